// One side goes away, or talks nonsense.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(failures)

PAIRING_TEST(a_get_is_repeated_when_its_kept_connection_closes) {
  Proxy proxy(pairing, {.pool = "keep_alive: 1h"});
  proxy.fetch();
  proxy.hold();
  Stream asked = proxy.send();
  proxy.next().close_connection();
  proxy.next().send(response(200, "again"));
  BOOST_TEST(asked.read().body == "again");
}

PAIRING_TEST(a_post_that_meets_a_refused_connection_goes_elsewhere_whole) {
  Proxy proxy(pairing, {.pool = "policy: round-robin, health: off"}, 2);
  proxy.backends[0].stop();
  proxy.backends[1].handle(echo);
  const std::string body = noise(500'000);
  for (int turn = 0; turn < 2; ++turn) BOOST_TEST((proxy.fetch(post("/", body)).body == body));
}

PAIRING_TEST(a_post_whose_backend_dies_runs_once) {
  Proxy proxy(pairing, {}, 2);
  // Kept connections are the ones that tempt a proxy to try again.
  proxy.fetch();
  proxy.fetch();
  proxy.hold();
  Stream asked = proxy.send(post("/pay", "10"));
  Stream served = proxy.next();
  served.read();
  served.close_connection();
  BOOST_TEST(asked.read().head.status == 502);
  BOOST_TEST(proxy.delivered() == 3U);
}

PAIRING_TEST(a_backend_that_dies_in_mid_body_leaves_a_visible_cut) {
  Proxy proxy(pairing, {}, 2);
  proxy.hold();
  for (const Fields& fields : {Fields{}, Fields{{"content-length", "100"}}}) {
    for (const auto die : {&Stream::reset, &Stream::close_connection}) {
      Stream asked = proxy.send();
      Stream served = proxy.next();
      served.send_head(response(200, "", fields).head);
      served.send_data("half");
      BOOST_TEST(asked.read_data(4) == "half");
      (served.*die)();
      BOOST_CHECK_THROW(asked.read_some(), StreamReset);
    }
  }
  BOOST_TEST(proxy.delivered() == 4U);
}

PAIRING_TEST(a_client_that_leaves_in_mid_response_is_released_once) {
  Proxy proxy(pairing, {.pool = "max_in_flight: 1, queue_size: 0"});
  proxy.hold();
  // Each round needs the only slot, and then shows that there is no second one.
  for (const auto leave : {&Stream::reset, &Stream::close_connection, &Stream::reset}) {
    Stream asked = proxy.send();
    Stream served = proxy.next();
    served.send_head(response(200).head);
    asked.read_head();
    BOOST_TEST(proxy.fetch().head.status == 503);
    (asked.*leave)();
    // Over HTTP/1.1 only a write tells a client that left from one that stopped sending.
    BOOST_TEST(eventually([&] {
      served.send_data("more");
      return served.was_reset();
    }));
  }
}

PAIRING_TEST(a_client_that_leaves_in_mid_upload_leaves_a_visible_cut) {
  Proxy proxy(pairing);
  proxy.hold();
  for (const Fields& fields : {Fields{}, Fields{{"content-length", "100"}}}) {
    Stream asked = proxy.client().begin(post("/", "", fields));
    asked.send_data("half");
    Stream served = proxy.next();
    BOOST_TEST(served.read_data(4) == "half");
    asked.close_connection();
    BOOST_CHECK_THROW(served.read_some(), StreamReset);
  }
}

CLIENT_TEST(an_unreachable_pool_is_a_502_that_keeps_the_connection) {
  Proxy proxy(pairing);
  proxy.backend.stop();
  Client client = proxy.client();
  const Message answer = client.fetch(get());
  BOOST_TEST(answer.head.status == 502);
  BOOST_TEST(!contains(answer.body, port_of(proxy.backend.address())));
  BOOST_TEST(client.fetch(request("HEAD", "/")).head.status == 502);
  proxy.backend.start();
  BOOST_TEST(client.fetch(get()).body == "a");
}

CLIENT_TEST(a_malformed_response_is_a_502) {
  Proxy proxy(pairing);
  proxy.hold();
  for (const char* bytes : {
           "SSH-2.0-OpenSSH\r\n\r\n",
           "HTTP/1.1 20 Short\r\n\r\n",
           "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
           "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
           "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n",
           "HTTP/1.1 200 OK\r\nX: a\rSet-Cookie: b\r\nContent-Length: 0\r\n\r\n",
       }) {
    Stream asked = proxy.send(post("/", "once"));
    Stream served = proxy.next();
    served.send_raw(bytes);
    BOOST_TEST(asked.read().head.status == 502, bytes);
    BOOST_TEST(eventually([&] { return served.was_reset(); }), bytes);
  }
}

BOOST_AUTO_TEST_CASE(bytes_after_a_response_reach_no_other_client) {
  Proxy proxy;
  proxy.hold();
  Stream first = proxy.send();
  proxy.next().send_raw(
      "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\none"
      "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nstray");
  BOOST_TEST(first.read().body == "one");
  proxy.backend.handle();
  BOOST_TEST(proxy.fetch().body == "a");
}

BACKEND_TEST(a_post_is_not_sent_on_a_connection_that_has_closed) {
  Proxy proxy(pairing, {.pool = "keep_alive: 1h"});
  proxy.hold();
  for (int turn = 0; turn < 3; ++turn) {
    Stream asked = proxy.send(post("/", "body"));
    Stream served = proxy.next();
    echo(served);
    BOOST_TEST(asked.read().body == "body");
    served.close_connection();
  }
}

// With neither chunks nor a length, only a reset can tell the client.
BOOST_AUTO_TEST_CASE(an_http_1_0_client_can_tell_a_cut_too) {
  Proxy proxy;
  proxy.hold();
  Process client(curl_command({"--http1.0", "--no-buffer", proxy.daemon.url()}));
  Stream served = proxy.next();
  served.send_head(response(200).head);
  served.send_data("half\n");
  client.wait_for("half");
  served.reset();
  BOOST_TEST(client.wait() != 0);
}

BOOST_AUTO_TEST_CASE(a_backend_that_speaks_another_protocol_is_a_502) {
  const NodeServer server;
  for (const char* mistaken : {"protocol: http2", "tls: true"}) {
    const Daemon daemon(Config{.backends = {server.address}, .pool = mistaken});
    BOOST_TEST(fetch(daemon.address()).head.status == 502, mistaken);
  }
}

BOOST_AUTO_TEST_CASE(a_client_that_leaves_a_quiet_stream_is_noticed) {
  Proxy proxy;
  proxy.hold();
  Stream asked = proxy.send();
  Stream served = proxy.next();
  served.send_head(response(200).head);
  asked.read_head();
  asked.close_connection();
  BOOST_TEST(eventually([&] { return served.was_reset(); }));
}

BOOST_AUTO_TEST_CASE(a_client_that_stops_sending_in_mid_response_gets_the_rest) {
  Proxy proxy;
  proxy.hold();
  Socket client(proxy.daemon.address());
  client.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  Stream served = proxy.next();
  served.send_head(response(200).head);
  client.read_through("\r\n\r\n");
  client.shutdown_sending();
  BOOST_TEST(client.read(1) == "0");
  served.send_data("rest");
  served.send_end();
  BOOST_TEST(client.read_to_end() == "4\r\nrest\r\n0\r\n\r\n");
}

BOOST_AUTO_TEST_CASE(a_page_that_is_malformed_takes_no_backend_out) {
  Proxy proxy;
  proxy.hold();
  for (int turn = 0; turn < 30; ++turn) {
    Stream asked = proxy.send();
    proxy.next().send_raw("HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n");
    BOOST_REQUIRE(asked.read().head.status == 502);
  }
  proxy.daemon.stop();
  BOOST_TEST(!contains(proxy.daemon.log(), "is down"));
}

BOOST_AUTO_TEST_SUITE_END()
