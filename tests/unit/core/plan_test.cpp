#include <boost/test/unit_test.hpp>

#include "core/actions.hpp"

using namespace sidestep;

BOOST_AUTO_TEST_CASE(no_spelling_gets_a_request_out_from_under_a_guard) {
  const base::Ip insider = *base::Ip::parse("10.0.0.1");
  const base::Ip stranger = *base::Ip::parse("192.0.2.1");
  const core::Plan plan({{.settings = {.match = {.path_prefix = "/public"}}},
                         {.settings = {.allow = {base::Network{insider}}}}},
                        {}, 0);
  const auto is_let_in = [&](const char* path, const base::Ip& client) {
    http::Head request{.method = "GET", .target = path};
    const auto found = plan.find(request, false);
    return found.route && core::admit(found, request, client, {}).failure == core::Failure::none;
  };
  for (const auto* path : {"/public", "/public/", "/public/A%20b//c", "/public/a/../b"}) {
    BOOST_TEST(is_let_in(path, stranger), path);
  }
  for (const auto* path : {"/secret", "/PUBLIC", "/secret/../public", "/%70ublic", "/public%2Fx"}) {
    BOOST_TEST(!is_let_in(path, stranger), path);
    BOOST_TEST(is_let_in(path, insider), path);
  }
  BOOST_TEST(!is_let_in("/public/../secret", stranger));
}
