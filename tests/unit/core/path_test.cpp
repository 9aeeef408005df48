#include "core/path.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <vector>

using namespace sidestep::core;

BOOST_AUTO_TEST_SUITE(paths)

BOOST_AUTO_TEST_CASE(a_plain_path_is_not_copied) {
  std::string scratch;
  for (const std::string_view path : {"/", "/api/Users/12/", "/a.b/@c", "*", ""}) {
    BOOST_TEST((normalise_path(path, scratch).data() == path.data()), path);
  }
}

BOOST_AUTO_TEST_CASE(spellings_come_to_one) {
  const std::vector<std::pair<std::string, std::string>> cases{{"/%61dmin", "/admin"},
                                                               {"/x/../admin", "/admin"},
                                                               {"/x/%2e%2E/admin", "/admin"},
                                                               {"//admin///a/", "/admin/a/"},
                                                               {"/./admin/.", "/admin/"},
                                                               {"/../../admin", "/admin"},
                                                               {"/admin%2fa", "/admin/a"},
                                                               {"/admin\\a%5cb", "/admin/a/b"},
                                                               {"/admin;v=1/a", "/admin/a"},
                                                               {"/x/..;/admin", "/admin"},
                                                               {"/;a%2Fb/admin", "/admin"},
                                                               {"/admin#x/y", "/admin"},
                                                               {"/caf%c3%a9", "/caf%C3%A9"},
                                                               {"/café", "/caf%C3%A9"},
                                                               {"/%40a", "/@a"},
                                                               {"/%2561", "/%2561"},
                                                               {"/%", "/%25"},
                                                               {"/%6", "/%256"},
                                                               {"/%-1", "/%25-1"},
                                                               {"/%00%0a", "/%00%0A"},
                                                               {"/.../.a", "/.../.a"},
                                                               {"/a/..", "/"},
                                                               {"/t/%2F/a//b;c=%7e", "/t/a/b"}};
  std::string scratch;
  for (const auto& [path, normal] : cases) BOOST_TEST(normalise_path(path, scratch) == normal);
}

BOOST_AUTO_TEST_CASE(stripping_keeps_the_rest_as_it_was_sent) {
  const std::vector<std::pair<std::string, std::string>> cases{{"/api", "/"},
                                                               {"/api/", "/"},
                                                               {"/API/%7e//b;c", "/%7e//b;c"},
                                                               {"/%61pi;v=1/a", "/a"},
                                                               {"/x/../api/a", "/a"},
                                                               {"/api/../api/a", "/a"},
                                                               {"/api/a/../b", "/a/../b"},
                                                               {"/api%2Fa", "/a"},
                                                               {"/api/%2Fa", "/%2Fa"},
                                                               {"//api//a", "/a"},
                                                               {"/api/\\a", "/a"},
                                                               {"/api%2F/a", "/a"}};
  std::string scratch;
  for (const auto& [path, rest] : cases) BOOST_TEST(strip_prefix(path, "/api/", scratch) == rest);
  BOOST_TEST(strip_prefix("/a/b/c", "/a/b", scratch) == "/c");
  BOOST_TEST(strip_prefix("//a", "/", scratch) == "//a");
}

BOOST_AUTO_TEST_CASE(any_path_normalises_once_and_strips_to_what_was_matched) {
  const std::vector<std::string> pieces{"/",   "/",   "/a", "a", ".", "..",
                                        "%2e", "%2F", "\\", ";", "%", "#"};
  std::mt19937 random(1);
  int stripped = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string path = "/";
    for (auto count = random() % 9; count > 0; --count) path += pieces[random() % pieces.size()];
    std::string scratch;
    const std::string normal(normalise_path(path, scratch));
    BOOST_REQUIRE_EQUAL(normalise_path(normal, scratch), normal);
    if (!normal.starts_with("/a/")) continue;
    ++stripped;
    const std::string rest(strip_prefix(path, "/a", scratch));
    BOOST_REQUIRE_EQUAL(normalise_path("/a" + rest, scratch), normal);
    BOOST_REQUIRE_EQUAL(normalise_path(rest, scratch), normal.substr(2));
  }
  BOOST_TEST(stripped > 500);
}

BOOST_AUTO_TEST_SUITE_END()
