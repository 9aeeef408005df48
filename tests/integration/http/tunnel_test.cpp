#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(tunnels)

#define TUNNEL_TEST(name) \
  PAIRING_TEST_IF(name, !is_http2(pairing.client) && !is_http2(pairing.backend))

TUNNEL_TEST(a_websocket_carries_bytes_both_ways_until_it_closes) {
  Proxy proxy(pairing);
  Tunnel tunnel(proxy, "/chat?room=1");
  const Head& asked = tunnel.backend.request();
  BOOST_TEST(asked.target == "/chat?room=1");
  BOOST_TEST(asked.fields["sec-websocket-version"] == "13");
  BOOST_TEST(asked.method == "GET");
  BOOST_TEST(asked.fields["upgrade"] == "websocket");
  BOOST_TEST(asked.fields["sec-websocket-key"].size() == 24U);

  const std::string bytes = noise(1'000'000);
  tunnel.client.send_data(bytes);
  tunnel.backend.send_data(bytes);
  BOOST_TEST((tunnel.backend.read_data(bytes.size()) == bytes));
  BOOST_TEST((tunnel.client.read_data(bytes.size()) == bytes));

  tunnel.client.send_end();
  BOOST_TEST(tunnel.backend.read_some().empty());
  tunnel.backend.send_data("goodbye");
  tunnel.backend.send_end();
  BOOST_TEST(tunnel.client.read_body() == "goodbye");
}

BOOST_AUTO_TEST_CASE(a_pool_that_speaks_http2_is_asked_for_a_tunnel_over_http1) {
  for (const Protocol protocol : {Protocol::http1, Protocol::http1_tls}) {
    Proxy proxy({.backend = protocol},
                {.pool = "protocol: http2, health: off, avoid_stalls: false"});
    BOOST_TEST(Tunnel(proxy).works());
  }
}

TUNNEL_TEST(a_refused_upgrade_is_an_ordinary_response) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream asked = client.send(tunnel_request());
  proxy.next().send(response(401, "who?"));
  const Message answer = asked.read();
  BOOST_TEST(answer.head.status == 401);
  BOOST_TEST(answer.body == "who?");
  proxy.backend.handle();
  BOOST_TEST(client.fetch(get()).body == "a");
  BOOST_TEST(proxy.backend.requests().back().fields["x-forwarded-for"] == "127.0.0.1");
}

TUNNEL_TEST(frames_in_the_packet_of_the_101_are_not_lost) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.send(tunnel_request());
  proxy.next().send_raw(
      "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n"
      "\x81\x02hi");
  BOOST_TEST(asked.read_head().status == 101);
  BOOST_TEST(asked.read_data(4) == "\x81\x02hi");
}

BOOST_AUTO_TEST_CASE(frames_in_the_packet_of_the_request_wait_for_the_101) {
  Proxy proxy;
  proxy.hold();
  Socket client(proxy.daemon.address());
  client.send(
      "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nearly");
  Stream served = proxy.next();
  grant_tunnel(served);
  BOOST_TEST(served.read_data(5) == "early");
}

PAIRING_TEST_IF(a_101_that_nobody_asked_for_is_a_502, !is_http2(pairing.backend)) {
  Proxy proxy(pairing);
  proxy.backend.handle(grant_tunnel);
  BOOST_TEST(proxy.send().read_head().status == 502);
}

TUNNEL_TEST(a_reload_leaves_tunnels_open) {
  Proxy proxy(pairing);
  Tunnel tunnel(proxy);
  proxy.config.pool += "policy: random";
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(tunnel.works());
}

TUNNEL_TEST(when_one_end_goes_the_other_is_told_and_nothing_is_left_open) {
  Proxy proxy(pairing, {.pool = "health: off, avoid_stalls: false"});
  const size_t descriptors = open_descriptors(proxy.daemon.process().pid());
  for (const bool client_goes : {true, false}) {
    Tunnel tunnel(proxy);
    (client_goes ? tunnel.client : tunnel.backend).close_connection();
    BOOST_TEST((client_goes ? tunnel.backend : tunnel.client).read_some().empty());
    (client_goes ? tunnel.backend : tunnel.client).close_connection();
  }
  BOOST_TEST(
      eventually([&] { return open_descriptors(proxy.daemon.process().pid()) <= descriptors; }));
}

BOOST_AUTO_TEST_SUITE_END()
