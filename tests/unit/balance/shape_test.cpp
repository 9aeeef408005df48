#include "balance/shape.hpp"

#include "balance/group_table.hpp"
#include "base/random.hpp"
#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(shapes)

BOOST_AUTO_TEST_CASE(ids_and_tokens_are_folded_and_words_are_kept) {
  const std::pair<const char*, const char*> cases[] = {
      {"/", "/"},
      {"/api/v2/sign-in/", "/api/v2/sign-in"},
      {"/trpc/report.generatePdf", "/trpc/report.generatePdf"},
      {"/reports/42/export", "/reports/{id}/export"},
      {"/reports/42.pdf", "/reports/{id}.pdf"},
      {"/r/3f2504e0-4f89-11d3-9a0c-0305e82c3301", "/r/{id}"},
      {"/reset/aZkQpwRtYu", "/reset/{id}"},
      {"/reset/xkqzvbnmwp", "/reset/{id}"},
      {"/users/ann@example.com", "/users/{id}"},
      {"/a/\x1b[2J<b>", "/a/{id}"},
      {"/a/b/c/d/e/f/g/h/i/j", "/a/b/c/d/e/f/g/h/..."},
  };
  for (const auto& [path, shape] : cases) {
    BOOST_TEST(Shape::name("GET", path, 0) == std::string("GET ") + shape);
  }
}

BOOST_AUTO_TEST_CASE(keys_tell_shapes_apart) {
  const auto key = [](const char* method, const char* path) {
    return Shape(method, path, 1).key();
  };
  BOOST_TEST(key("GET", "/a/1/b") == key("GET", "/a/f00d/b"));
  BOOST_TEST(key("GET", "/a/1/b") == Shape("GET", "/a/ann/b", 1).key(0b10));
  const std::set<uint64_t> keys{key("GET", "/a/1/b"), key("PUT", "/a/1/b"), key("GET", "/b/1/a"),
                                key("GET", "/a/1"),   key("GET", "/a"),     key("GET", "/a/1.pdf")};
  BOOST_TEST(keys.size() == 6U);
}

BOOST_AUTO_TEST_CASE(a_flood_of_paths_from_one_client_pushes_out_no_group_of_another) {
  GroupTable table;
  table.open();
  const base::Time now{24h};
  const auto use = [&](uint64_t number, uint64_t client) {
    Group* const group = table.find_or_add(base::mix(number) | 1, {.client = client}, now);
    if (group) group->record({.client = client}, now);
    return group != nullptr;
  };
  for (uint64_t number = 1; number <= 30; ++number) use(number, 1);
  for (uint64_t number = 1000; number < 50'000; ++number) use(number / 3, 2);
  BOOST_TEST(table.groups().size() <= 1024U);
  for (uint64_t number = 1; number <= 30; ++number) {
    BOOST_TEST(table.find(base::mix(number) | 1));
    BOOST_TEST(use(100 + number, 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
