// Fields, one a line, as `Name:value`. They stand for a request's and then for a response's.

#include <algorithm>

#include "base/text.hpp"
#include "core/actions.hpp"
#include "fuzz.hpp"
#include "http/forwarding.hpp"

using namespace sidestep;

namespace {

constexpr std::string_view token = "c2lnbmVk";

http::Head make_head(std::string_view lines) {
  http::Head head{.method = "GET", .target = "/"};
  while (!lines.empty()) {
    auto value = base::take_until(lines, '\n');
    const auto name = base::take_until(value, ':');
    head.add(name, base::trim(value));
  }
  return head;
}

size_t count(const http::Head& head, std::string_view name) {
  return std::ranges::count_if(head.fields, [&](const http::Field& field) {
    return base::equals_ignoring_case(field.name, name);
  });
}

// Whether the request is kept on the busier of two backends, as only that one's token should do.
bool sticks(const balance::Demand& demand) {
  struct Lease final : balance::Lease {
    void wake() override {}
  } load, lease;
  const auto busy = std::make_shared<balance::Target>("busy", std::string(token));
  const auto idle = std::make_shared<balance::Target>("idle", "b3RoZXIh");
  balance::Pool pool("app", 1, [] {});
  pool.configure({.policy = balance::Policy::sticky}, {{busy}, {idle}}, {});
  REQUIRE(load.acquire(pool, {.token = token}, {}) == balance::Verdict::granted);
  REQUIRE(lease.acquire(pool, demand, {}) == balance::Verdict::granted);
  const bool stuck = &lease.target() == busy.get();
  for (Lease* each : {&load, &lease}) each->close(balance::Outcome::unused, {});
  return stuck;
}

void check_request(http::Head request, const core::Route& route) {
  const std::string value(request.cookie("s"));
  REQUIRE(value.find(';') == value.npos && base::trim(value) == value);
  request.merge(http::Name::cookie, "; ");
  REQUIRE(count(request, "cookie") <= 1);
  REQUIRE(request.cookie("s") == value);
  REQUIRE(sticks(core::make_demand(route, request, "/", {}, false)) == (value == token));
}

void check_response(http::Head response, const core::Route& route) {
  const size_t cookies = count(response, "set-cookie");
  core::set_sticky_cookie(route, token, false, response);
  REQUIRE(count(response, "set-cookie") == cookies + 1);
  REQUIRE(count(response, "cache-control") == 1);
  const auto caching = response.value("cache-control");
  REQUIRE(caching == "private" || caching.starts_with("private, "));
  REQUIRE(caching.find('"') != caching.npos || !http::has_token(caching, "public"));
}

void check_sender(http::Head request, const char* peer) {
  const base::Network trusted[] = {*base::Network::parse("10.0.0.0/8")};
  const base::Ip ip = *base::Ip::parse(peer);
  const http::Sender sender = http::add_forwarding(request, {ip}, trusted);
  REQUIRE(count(request, "x-forwarded-for") == 1);
  REQUIRE(request.value("x-forwarded-for").ends_with(peer));
  if (trusted[0].contains(ip)) return;
  REQUIRE(sender.ip == ip && !sender.https && request.value("x-forwarded-for") == peer);
  REQUIRE(count(request, "forwarded") + count(request, "x_forwarded_for") == 0);
}

}  // namespace

FUZZ(input) {
  const core::Route route{.sticky_cookie = "s"};
  check_request(make_head(input), route);
  check_response(make_head(input), route);
  for (const char* peer : {"10.0.0.1", "192.0.2.1"}) check_sender(make_head(input), peer);
}
