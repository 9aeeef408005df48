// Walks the JSON Schema, and at each place in it hands the parser a wrong value. The parser's
// answer lists what it accepts there, which must be just what the schema lists.
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <set>

#include "support.hpp"

using namespace sidestep::config::testing;

namespace {

using Words = std::set<std::string>;

// What a report lists as `a, b or c`, between `before` and `after`.
Words words_between(const std::string& report, const std::string& before,
                    const std::string& after) {
  Words words;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    line += '\n';
    const size_t end = line.find(after);
    const size_t start = line.rfind(before, end);
    if (start == line.npos || end == line.npos) continue;
    std::istringstream list(line.substr(start + before.size(), end - start - before.size()));
    for (std::string word; list >> word;) words.insert(word.substr(0, word.find(',')));
  }
  words.erase("or");
  return words;
}

// The text around one value in a config.
struct Hole {
  std::string before;
  std::string after;

  Hole inside(const std::string& open, const std::string& close) const {
    return {before + open, close + after};
  }
  std::string report(const std::string& value) const { return mistakes_in(before + value + after); }
};

struct SchemaWalk {
  const YAML::Node root = YAML::LoadFile(source_root / "conf/sidestep.schema.json");
  const std::string manual = content_of(source_root / "docs/config.md");
  int keys_seen = 0;

  void visit(const YAML::Node& schema, const Hole& hole, bool only_form = true) {
    if (const auto target = schema["$ref"]) {
      visit(root["definitions"][target.Scalar().substr(target.Scalar().rfind('/') + 1)], hole,
            only_form);
    }
    for (const auto& part : schema["allOf"]) visit(part, hole, only_form);
    for (const auto& form : schema["anyOf"]) visit(form, hole, false);
    if (schema["items"]) visit(schema["items"], hole.inside("[", "]"));
    if (const auto value = schema["additionalProperties"]; value && value.IsMap()) {
      visit(value, hole.inside("{name: ", "}"));
    }
    if (schema["properties"]) compare_keys(schema, hole);
    if (schema["enum"]) compare_words(schema["enum"], hole, only_form);
    if (schema["default"] && schema["default"].IsScalar())
      expect_accepted(schema["default"].Scalar(), hole);
    if (schema["minimum"]) {
      const auto range =
          fmt::format("from {} to {},", schema["minimum"].Scalar(), schema["maximum"].Scalar());
      BOOST_TEST(contains(hole.report("-1"), range), hole.before << " is not " << range);
    }
  }

  void compare_keys(const YAML::Node& schema, const Hole& hole) {
    Words keys;
    for (const auto& property : schema["properties"]) {
      const auto key = property.first.Scalar();
      keys.insert(key);
      ++keys_seen;
      BOOST_TEST(property.second["description"].IsDefined(), key << " has no description");
      const bool documented = contains(manual, key + "` |") || contains(manual, "`" + key + "`") ||
                              contains(manual, "{" + key + ":");
      BOOST_TEST(documented, key << " is not in docs/config.md");
      visit(property.second, hole.inside("{" + key + ": ", "}"));
    }
    const auto report = hole.report("{zzzzzz: 1}");
    BOOST_TEST((words_between(report, "\"zzzzzz\"; expected ", "\n") == keys),
               hole.before << report);
    const auto missing = words_between(report, "missing key ", "\n");
    for (const auto& key : schema["required"]) BOOST_TEST(missing.contains(key.Scalar()), report);
  }

  void compare_words(const YAML::Node& values, const Hole& hole, bool only_form) const {
    Words words;
    for (const auto& value : values) {
      words.insert(value.Scalar());
      expect_accepted(value.Scalar(), hole);
    }
    if (!only_form) return;
    const auto report = hole.report("zzzzzz");
    BOOST_TEST((words_between(report, "expected ", ", but found \"zzzzzz\"") == words), report);
  }

  static void expect_accepted(const std::string& value, const Hole& hole) {
    const auto report = hole.report("'" + value + "'");
    BOOST_TEST(!contains(report, '"' + value + '"'), report);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(the_schema_and_the_manual_agree_with_the_parser, SchemaWalk) {
  visit(root, {});
  BOOST_TEST(keys_seen > 100);
}
