#include <fmt/core.h>

#include <random>

#include "support.hpp"

using namespace sidestep::config;
using namespace sidestep::config::testing;

BOOST_AUTO_TEST_SUITE(yaml)

BOOST_AUTO_TEST_CASE(files_load_however_editors_save_them) {
  for (const std::string text :
       {"\xef\xbb\xbflisteners: 80\r\nroutes:\r\n  respond:\r\n    body: a\r\n",
        "listeners: 80\rroutes: {respond: {body: a}}\rx-a: \u00a0\r",
        "%YAML 1.2\n---\nlisteners: 80\nroutes: {respond: {body: !!str a}}\n...\n",
        "listeners:\t80\t# a\n\t\nroutes: {respond: {body: a}}\n---\n",
        "{\n\t\"listeners\":[80],\n\t\"routes\":[{\"respond\":{\"body\":\"a\"}}]\n}"}) {
    BOOST_TEST(load_text(text, "c").routes.at(0).respond->page.body == "a");
  }
  const auto block = load_text("listeners: 80\nroutes:\n  respond:\n    body: |\n      a\n", "c");
  BOOST_TEST(block.routes.at(0).respond->page.body == "a\n");
}

BOOST_AUTO_TEST_CASE(own_keys_win_over_merged_ones_and_earlier_sources_over_later) {
  const auto config = load_text(
      "x-a: &a {queue_size: 1, max_in_flight: 1}\n"
      "x-b: &b {<<: {backends: a:1}, queue_size: 2}\n" +
          with_pool("<<: [*a, *b], max_in_flight: 3"),
      "c");
  BOOST_TEST(config.pools.at(0).balance.queue_size == 1U);
  BOOST_TEST(config.pools[0].balance.max_in_flight == 3U);
  BOOST_TEST(config.pools[0].backends.size() == 1U);
}

BOOST_AUTO_TEST_CASE(broken_yaml_is_explained) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1:1: the config is empty"},
      {"# nothing\n", "1:1: the config is empty"},
      {",", "1:1: unexpected text"},
      {"- a", "1:1: expected a mapping"},
      {"a: 1\n---\nb: 2\n", "2:1: a second YAML document"},
      {"a: &a [*a]", "1:8: this alias is inside"},
      {"a: &a {<<: *a}", "1:12: this alias is inside"},
      {"a: {<<: 1}", "1:5: <<: expected a mapping"},
      {"a:\n\tb: 1\n\tc: 2\n",
       "2:1: a tab is used to indent; YAML needs spaces\nc.yaml:3:1: a tab"},
      {"a:\n  b: 1\n\tc: 2\n", "3:1: a tab"},
      {"a:\n\t- b\n", "2:1: a tab"},
      {"a: *.example.com", "1:4: no anchor of this name"},
      {"a: [::1]:80", "quote text that starts with"},
      {"a: 1\nb: \"x\nc: 3\n", "2:1: a quote that opens after this point is never closed"},
      {"a:\u00a01\nb: 2", "1:3: this is a no-break space"},
      {"a: !env B", "1:4: unknown tag"},
      {"a: {{ b }}", "1:5: expected a key"}};
  for (const auto& [text, message] : cases) {
    BOOST_TEST(contains(mistakes_in(text), message), text << " gave: " << mistakes_in(text));
  }
}

BOOST_AUTO_TEST_CASE(limits_are_enforced) {
  const auto nested = [](size_t depth) {
    return with_top("x-a: " + std::string(depth - 1, '[') + std::string(depth - 1, ']'));
  };
  BOOST_TEST(mistakes_in(nested(32)) == "");
  BOOST_TEST(contains(mistakes_in(nested(33)), "nested more than 32 deep"));
  BOOST_TEST(mistakes_in(std::string(500'001, '[')) ==
             "c.yaml: more than 500000 opening brackets, commas and colons");
  BOOST_TEST(mistakes_in(std::string((4 << 20) + 1, ' ')) == "c.yaml: larger than 4 MiB");

  const auto doubled = [](const std::string& seed, int times) {
    std::string text = "x-0: &0 " + seed + "\n";
    for (int i = 1; i <= times; ++i) text += fmt::format("x-{0}: &{0} [*{1}, *{1}]\n", i, i - 1);
    return mistakes_in(with_top(text));
  };
  BOOST_TEST(doubled("a", 15) == "");
  BOOST_TEST(contains(doubled("a", 80), "aliases written out"));
  BOOST_TEST(contains(doubled(std::string(1000, 'a'), 15), "aliases written out"));

  std::string unknown;
  for (int i = 0; i < 300; ++i) unknown += fmt::format("k{}: 1\n", i);
  BOOST_TEST(mistakes_in(with_top(unknown)).ends_with(".yaml: stopped after 200 mistakes"));
}

BOOST_AUTO_TEST_CASE(a_damaged_file_loads_or_is_refused_with_a_place) {
  const auto sample = content_of(source_root / "conf/site.yaml");
  constexpr std::string_view marks = "{}[]:,-*&!|>'\"#?\n\t 0";
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    auto text = sample;
    text.replace(random() % text.size(), random() % 12, 1, marks[random() % marks.size()]);
    const auto report = mistakes_in(text);
    if (report.empty()) continue;
    ++refused;
    BOOST_TEST((report.starts_with("c.yaml:") && !report.starts_with("c.yaml: ")), report);
  }
  BOOST_TEST(refused > 50);
}

BOOST_AUTO_TEST_SUITE_END()
