#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(retries)

void read_and_die(Stream& stream) {
  stream.read();
  stream.close_connection();
}

BACKEND_TEST(an_idempotent_request_goes_to_another_backend_with_its_body) {
  for (const char* method : {"GET", "PUT", "DELETE"}) {
    Proxy proxy(pairing, {}, 2);
    proxy.hold();
    const std::string body = noise(10'000);
    Stream asked = proxy.send(request(method, "/", {}, body));
    Stream first = proxy.next();
    read_and_die(first);
    Stream second = proxy.next();
    BOOST_TEST(second.request().fields["x-forwarded-for"] == "127.0.0.1");
    echo(second);
    BOOST_TEST((asked.read().body == body), method);
    BOOST_TEST(proxy.backend.requests().size() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(nothing_else_is_repeated) {
  for (const Message& once : {post("/", ""), request("PATCH", "/"), request("PURGE", "/"),
                              request("PUT", "/", {}, std::string(8'000'000, 'x'))}) {
    Proxy proxy(Config{}, 2);
    for (auto& backend : proxy.backends) backend.handle(read_and_die);
    BOOST_TEST(proxy.fetch(once).head.status == 502);
    BOOST_TEST(proxy.delivered() == 1U, once.head.method);
  }
}

BOOST_AUTO_TEST_CASE(an_error_status_is_an_answer) {
  Proxy proxy(Config{}, 2);
  for (auto& backend : proxy.backends) {
    backend.handle([](Stream& stream) { stream.send(response(503, "busy")); });
  }
  BOOST_TEST(proxy.fetch().body == "busy");
  BOOST_TEST(proxy.delivered() == 1U);
}

BACKEND_TEST(a_request_that_kills_backends_reaches_two_at_most) {
  for (const size_t warming : {0, 8}) {
    Proxy proxy(pairing, {}, 4);
    answerers(proxy.daemon, warming);
    for (auto& backend : proxy.backends) backend.handle(read_and_die);
    BOOST_TEST(proxy.fetch().head.status == 502);
    BOOST_TEST(proxy.delivered() == warming + 2);
  }
}

BOOST_AUTO_TEST_CASE(a_request_finds_the_one_backend_that_accepts) {
  Proxy proxy({.pool = "policy: round-robin, health: off"}, 4);
  for (const int dead : {0, 1, 2}) proxy.backends[dead].stop();
  BOOST_TEST(answerers(proxy.daemon, 4, post("/", "body")) == "dddd");
}

BOOST_AUTO_TEST_CASE(all_that_was_in_flight_on_a_dead_backend_is_saved) {
  Proxy proxy({.pool = "policy: round-robin, avoid_stalls: false", .workers = 2}, 2);
  proxy.backend.hold();
  auto in_flight = send_and_hold(proxy, 160);
  proxy.backend.stop();
  for (Stream& asked : in_flight) BOOST_TEST(asked.read().body == "b");
}

BOOST_AUTO_TEST_CASE(a_lasting_fault_does_not_double_the_traffic) {
  Proxy proxy(Config{}, 2);
  for (auto& backend : proxy.backends) backend.handle(read_and_die);
  constexpr size_t requests = 200;
  answerers(proxy.daemon, requests);
  BOOST_TEST(proxy.delivered() >= requests);
  BOOST_TEST(proxy.delivered() < requests * 2);
}

BOOST_AUTO_TEST_SUITE_END()
