#include "core/router.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "core/path.hpp"

using namespace sidestep::core;

namespace {

int route_of(const Router& router, std::string_view host, std::string_view path,
             std::string_view method = "GET") {
  std::string scratch;
  const auto route = router.find(host, normalise_path(path, scratch), method);
  return route ? static_cast<int>(*route) : -1;
}

bool matches_by_definition(const Match& match, const std::string& host, const std::string& path,
                           const std::string& method) {
  const auto is_host = [&](const std::string& name) {
    return name[0] == '*' ? host.ends_with(name.substr(1)) : name == host;
  };
  const auto is_method = [&](const std::string& name) {
    return name == method || (name == "GET" && method == "HEAD");
  };
  return (match.hosts.empty() || std::ranges::any_of(match.hosts, is_host)) &&
         (match.methods.empty() || std::ranges::any_of(match.methods, is_method)) &&
         (path + "/").starts_with(match.path_prefix + "/");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(routing)

BOOST_AUTO_TEST_CASE(prefixes_match_whole_segments_in_any_spelling) {
  const Router router({{.path_prefix = "/api/"}, {.path_prefix = "/café"}, {}});
  for (const auto* path : {"/api", "/api/", "/API/x", "/x/../api", "/%61pi;a", "/api%2Fx"}) {
    BOOST_TEST(route_of(router, "", path) == 0, path);
  }
  BOOST_TEST(route_of(router, "", "/caf%c3%a9/x") == 1);
  for (const auto* path : {"/apiary", "/", "/x/api", "*", ""}) {
    BOOST_TEST(route_of(router, "", path) == 2, path);
  }
  BOOST_TEST(route_of(Router(std::vector<Match>()), "a", "/") == -1);
  BOOST_TEST(route_of(Router(std::vector<Match>(2)), "a", "/") == 0);
}

BOOST_AUTO_TEST_CASE(hosts_match_as_clients_send_them) {
  const Router router({{.hosts = {"example.com", "[::1]"}}, {.hosts = {"*.example.com"}}});
  for (const auto* host :
       {"example.com", "EXAMPLE.Com:8080", "example.com.:1", "[::1]:80", "[::1]"}) {
    BOOST_TEST(route_of(router, host, "/") == 0, host);
  }
  BOOST_TEST(route_of(router, "a.B.example.com.", "/") == 1);
  for (const auto* host : {"", ".", "[", "badexample.com", ".example.com", "example.com.org"}) {
    BOOST_TEST(route_of(router, host, "/") == -1, host);
  }
}

BOOST_AUTO_TEST_CASE(paths_that_backends_read_differently_are_ambiguous) {
  const Router router({{.path_prefix = "/admin"}, {}});
  std::string scratch;
  for (const auto* path : {"/admin/../x", "/admin/%2e%2e/x", "/a%2Fb/../admin", "/admin//../x",
                           "/x#/../admin", "/;%2F..%2Fadmin", "//x/admin", "/\\x\\admin"}) {
    BOOST_TEST(router.is_ambiguous("", path, "GET", scratch), path);
    BOOST_TEST(!Router(std::vector<Match>(1)).is_ambiguous("", path, "GET", scratch), path);
  }
  for (const auto* path :
       {"/x/../admin", "/admin/a/../b", "//admin/x", "/t/%2F/a//b;c=%7e", "/a..b//c", "//"}) {
    BOOST_TEST(!router.is_ambiguous("", path, "GET", scratch), path);
  }
}

BOOST_AUTO_TEST_CASE(the_index_agrees_with_trying_each_route_in_turn) {
  const std::vector<std::string> patterns{"a.com", "b.a.com", "*.a.com", "*.com"};
  const std::vector<std::string> hosts{"a.com", "b.a.com", "z.a.com", "z.com", "z.org"};
  const std::vector<std::string> paths{"", "/a", "/a/b", "/b", "/ab"};
  const std::vector<std::string> methods{"GET", "HEAD", "POST", "PUT"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Match> matches(1 + random() % 12);
    for (auto& match : matches) {
      for (auto n = random() % 3; n > 0; --n) match.hosts.push_back(patterns[random() % 4]);
      for (auto n = random() % 3; n > 0; --n) match.methods.push_back(methods[random() % 3]);
      match.path_prefix = paths[random() % paths.size()];
    }
    const Router router(matches);
    std::vector<bool> reached(matches.size());
    for (size_t i = 0; i < hosts.size() * paths.size() * methods.size(); ++i) {
      const auto& host = hosts[i % hosts.size()];
      const auto& path = paths[i / hosts.size() % paths.size()];
      const auto& method = methods[i / hosts.size() / paths.size()];
      const auto first = std::ranges::find_if(matches, [&](const Match& match) {
        return matches_by_definition(match, host, path, method);
      });
      const auto expected = first == matches.end() ? -1 : first - matches.begin();
      BOOST_REQUIRE_EQUAL(route_of(router, host, path + "/z", method), expected);
      if (expected >= 0) reached[expected] = true;
    }
    for (size_t i = 0; i < matches.size(); ++i) {
      BOOST_REQUIRE_EQUAL(router.last_to_cover(matches[i]) == i, bool(reached[i]));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
