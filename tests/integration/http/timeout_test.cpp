// Each test shortens one time-out and leaves the others longer than the harness will wait.
#include <thread>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(timeouts)

#define TIMEOUT_TEST(name) \
  PAIRING_TEST_IF(name, pairing.client == pairing.backend && !is_tls(pairing.client))

TIMEOUT_TEST(a_late_response_is_a_504_and_is_not_asked_for_again) {
  Proxy proxy(pairing, {.top = "timeouts: {response: 200ms}"}, 2);
  proxy.hold();
  BOOST_TEST(proxy.fetch().head.status == 504);
  Stream served = proxy.next();
  BOOST_TEST(eventually([&] { return served.was_reset(); }));
  BOOST_TEST(proxy.delivered() == 1U);
}

BOOST_AUTO_TEST_CASE(a_route_has_its_own_time_outs) {
  Proxy proxy({.routes = {"match: {path_prefix: /brief}, pool: app, timeouts: {response: 100ms}"}});
  proxy.hold();
  Stream patient = proxy.send();
  Stream served = proxy.next();
  BOOST_TEST(proxy.fetch(get("/brief")).head.status == 504);
  served.send(response(200));
  BOOST_TEST(patient.read().head.status == 200);
}

BOOST_AUTO_TEST_CASE(a_backend_that_never_accepts_is_passed_over) {
  // Once a listener's queue is full, the kernel ignores further attempts to connect.
  const ReservedAddress deaf;
  const Descriptor listener = deaf.listen(0);
  const Socket fills_the_queue(deaf.text());
  Proxy proxy({.backends = {deaf.text()},
               .pool = "policy: round-robin, health: off, avoid_stalls: false",
               .top = "timeouts: {connect: 300ms}"});
  for (int turn = 0; turn < 2; ++turn) BOOST_TEST(proxy.fetch(post("/", "body")).body == "a");
}

BOOST_AUTO_TEST_CASE(a_head_that_trickles_is_cut_off) {
  Proxy proxy({.top = "timeouts: {request_head: 200ms}"});
  Socket client(proxy.daemon.address());
  client.send("GET / HTTP/1.1\r\nHost: a\r\nX: ");
  std::string reply;
  BOOST_TEST(eventually([&] {
    client.send("x");
    reply = client.try_read().value_or("closed");
    return !reply.empty();
  }));
  BOOST_TEST(reply.substr(0, 12) == "HTTP/1.1 408");
}

BOOST_AUTO_TEST_CASE(a_client_that_never_gets_to_a_request_is_closed) {
  for (const Protocol protocol : {Protocol::http1, Protocol::http1_tls}) {
    Proxy proxy({.client = protocol}, {.top = "timeouts: {request_head: 100ms}"});
    BOOST_CHECK_NO_THROW(Socket(proxy.daemon.address()).read_to_end());
  }
}

CLIENT_TEST(an_idle_client_is_closed) {
  Proxy proxy(pairing, {.top = "timeouts: {keep_alive: 300ms}"});
  Client client = proxy.client();
  BOOST_TEST(client.fetch(get()).body == "a");
  BOOST_TEST(eventually([&] { return client.closed(); }));
  BOOST_TEST(client.got_goaway() == is_http2(pairing.client));
}

TIMEOUT_TEST(a_body_that_falls_silent_is_cut) {
  Proxy proxy(pairing, {.top = "timeouts: {silence: 300ms}"});
  proxy.hold();
  Stream download = proxy.send();
  proxy.next().send_head(response(200).head);
  Stream upload = proxy.client().begin(post("/", ""));
  BOOST_TEST(download.read_head().status == 200);
  BOOST_CHECK_THROW(download.read_some(), StreamReset);
  BOOST_TEST(upload.read_head().status == 408);
  BOOST_CHECK_THROW(proxy.next().read(), StreamReset);
}

TIMEOUT_TEST(a_client_that_stops_reading_is_cut) {
  Proxy proxy(pairing, {.top = "timeouts: {silence: 300ms}"});
  proxy.hold();
  const Stream never_read = proxy.send();
  Stream served = proxy.next();
  served.send_head(response(200).head);
  served.send_data(noise(40'000'000));
  BOOST_TEST(!served.flush());
}

TIMEOUT_TEST(bodies_that_keep_flowing_outlast_the_time_outs) {
  Proxy proxy(pairing,
              {.top = "timeouts: {silence: 1s, response: 1s, request_head: 1s, keep_alive: 1s}"});
  proxy.hold();
  Stream upload = proxy.client().begin(post("/", ""));
  Stream receiver = proxy.next();
  Stream download = proxy.send();
  Stream sender = proxy.next();
  sender.send_head(response(200).head);
  for (int piece = 0; piece < 26; ++piece) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    upload.send_data("u");
    sender.send_data("d");
  }
  upload.send_end();
  sender.send_end();
  echo(receiver);
  BOOST_TEST(upload.read().body == std::string(26, 'u'));
  BOOST_TEST(download.read().body == std::string(26, 'd'));
}

BOOST_AUTO_TEST_CASE(a_tunnel_has_a_time_out_of_its_own) {
  Proxy proxy({.routes = {"match: {path_prefix: /brief}, pool: app, timeouts: {tunnel: 500ms}"},
               .top = "timeouts: {silence: 100ms}"});
  Tunnel quiet(proxy);
  Tunnel brief(proxy, "/brief");
  BOOST_TEST(brief.client.read_some().empty());
  BOOST_TEST(quiet.works());
}

BACKEND_TEST(an_idle_backend_connection_is_retired) {
  Proxy proxy(pairing, {.pool = "keep_alive: 100ms, avoid_stalls: false"});
  proxy.fetch();
  BOOST_TEST(eventually([&] { return proxy.backend.open_connections() == 0; }));
}

BOOST_AUTO_TEST_CASE(a_backends_own_keep_alive_time_is_honoured) {
  Proxy proxy({.pool = "keep_alive: 1h"});
  proxy.hold();
  Stream asked = proxy.send();
  proxy.next().send(response(200, "", {{"Keep-Alive", "timeout=1, max=100"}}));
  asked.read();
  BOOST_TEST(eventually([&] { return proxy.backend.open_connections() == 0; }));
}

BOOST_AUTO_TEST_CASE(a_slow_reader_is_not_taken_for_a_silent_one) {
  Proxy proxy({.top = "timeouts: {silence: 1s}"});
  const std::string body = noise(12'000'000);
  proxy.backend.handle([&](Stream& stream) { stream.send(response(200, body)); });
  Socket client(proxy.daemon.address());
  client.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  client.read_through("\r\n\r\n");
  // Too little to make the proxy's socket writable again within the time-out.
  std::string got;
  for (int piece = 0; piece < 25; ++piece) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    got += client.read(60'000);
  }
  BOOST_TEST((got + client.read(body.size() - got.size()) == body));
}

BOOST_AUTO_TEST_CASE(an_http2_connection_that_has_gone_quiet_gets_no_new_requests) {
  Proxy proxy({.backend = Protocol::http2}, {.pool = "avoid_stalls: false, keep_alive: 1h",
                                             .top = "timeouts: {connect: 500ms, response: 1s}"});
  proxy.fetch();
  proxy.hold();
  BOOST_TEST(proxy.fetch().head.status == 504);
  proxy.backend.handle();
  BOOST_TEST(proxy.fetch().head.status == 200);
  BOOST_TEST(proxy.backend.connections() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
