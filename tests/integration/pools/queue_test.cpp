// `max_in_flight` and the pool's queue, on two workers.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(queue)

Config capped(const std::string& settings) {
  return {.pool = "max_in_flight: 1, " + settings, .workers = 2};
}

void check_turned_away(const Message& answer) {
  BOOST_TEST(answer.head.status == 503);
  BOOST_TEST(std::stoi(answer.head.fields["retry-after"]) >= 1);
}

// Sends one request more than the queue holds, and returns those that were let in.
std::vector<Stream> fill_queue(const Proxy& proxy, size_t size, const Message& request = get()) {
  std::vector<Stream> waiting;
  while (waiting.size() <= size) waiting.push_back(proxy.send(request));
  BOOST_REQUIRE(eventually([&] { return std::ranges::any_of(waiting, &Stream::has_head); }));
  const auto refused = std::ranges::find_if(waiting, &Stream::has_head);
  check_turned_away(refused->read());
  waiting.erase(refused);
  return waiting;
}

CLIENT_TEST(requests_wait_for_a_slot_and_the_rest_are_turned_away) {
  Proxy proxy(pairing, capped("queue_size: 3, queue_timeout: 1h"), 2);
  proxy.hold();
  const auto running = send_and_hold(proxy, 2);
  const Message upload = post("/", noise(100'000));
  auto waiting = fill_queue(proxy, 3, upload);
  BOOST_TEST(proxy.delivered() == 2U);

  // Only one backend frees its slot, and so takes the whole queue.
  proxy.backend.handle(echo);
  proxy.backend.next().send(response(200));
  for (Stream& asked : waiting) BOOST_TEST((asked.read().body == upload.body));
  BOOST_TEST(proxy.backend.requests().size() == 4U);
}

BOOST_AUTO_TEST_CASE(a_wait_that_is_too_long_ends_in_503) {
  Proxy proxy(capped("queue_timeout: 100ms"));
  proxy.hold();
  const auto running = send_and_hold(proxy, 1);
  check_turned_away(proxy.fetch());
  BOOST_TEST(proxy.delivered() == 1U);
}

BOOST_AUTO_TEST_CASE(a_cancelled_request_gives_up_its_place) {
  Proxy proxy({.client = Protocol::http2}, capped("queue_size: 1, queue_timeout: 1h"));
  proxy.hold();
  Client client = proxy.client();
  const Stream running = client.send(get("/running"));
  Stream served = proxy.next();
  client.send(get("/cancelled")).reset();
  const Stream waiting = client.send(get("/waiting"));
  check_turned_away(client.fetch(get("/refused")));
  served.send(response(200));
  BOOST_TEST(proxy.next().request().target == "/waiting");
}

BOOST_AUTO_TEST_CASE(a_tunnel_takes_no_slot) {
  Proxy proxy(capped("queue_size: 0"));
  Tunnel tunnel(proxy);
  BOOST_TEST(tunnel.works());
  proxy.backend.handle();
  BOOST_TEST(proxy.fetch().body == "a");
}

BOOST_AUTO_TEST_SUITE_END()
