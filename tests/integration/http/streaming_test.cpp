// When the parts of a message pass, and what holds them back.
#include <atomic>
#include <future>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(streaming)

// Sends far more than any chain of buffers holds. The sender must be stopped while `reader` reads
// nothing, and every byte must arrive once it does.
void check_backpressure(Stream sender, Stream reader) {
  constexpr size_t pieces = 192;
  const std::string piece = noise(1 << 18);
  std::atomic<size_t> sent = 0;
  auto sending = std::async(std::launch::async, [&] {
    for (; sent < pieces && sender.flush(); ++sent) sender.send_data(piece);
    sender.send_end();
  });
  BOOST_TEST(settled([&] { return sent.load(); }) < pieces);
  size_t intact = 0;
  while (intact < pieces && reader.read_data(piece.size()) == piece) ++intact;
  BOOST_TEST(intact == pieces);
  BOOST_TEST(reader.read_some().empty());
  sending.get();
}

constexpr bool covers_each_protocol(Pairing pairing) {
  return is_tls(pairing.client) == is_tls(pairing.backend) &&
         (is_http2(pairing.client) == is_http2(pairing.backend) || !is_tls(pairing.client));
}

PAIRING_TEST(the_head_and_each_piece_pass_at_once) {
  Proxy proxy(pairing);
  proxy.hold();
  for (const Fields& fields : {Fields{{"content-type", "text/event-stream; charset=utf-8"}},
                               Fields{{"content-type", "text/html"}, {"content-length", "6"}}}) {
    Stream asked = proxy.send();
    Stream served = proxy.next();
    served.send_head(response(200, "", fields).head);
    BOOST_TEST(asked.read_head().status == 200);
    for (const char* event : {"one", "two"}) {
      served.send_data(event);
      BOOST_TEST(asked.read_data(3) == event);
    }
    served.send_end();
    BOOST_TEST(asked.read_some().empty());
  }
}

PAIRING_TEST(both_bodies_flow_at_the_same_time) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.client().begin(post("/", ""));
  Stream served = proxy.next();
  served.send_head(response(200).head);
  BOOST_TEST(asked.read_head().status == 200);
  for (const char* piece : {"one", "two"}) {
    asked.send_data(piece);
    served.send_data(served.read_data(3));
    BOOST_TEST(asked.read_data(3) == piece);
  }
  asked.send_end();
  BOOST_TEST(served.read_some().empty());
  served.send_end();
  BOOST_TEST(asked.read_some().empty());
}

PAIRING_TEST(interim_responses_pass) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.send();
  Stream served = proxy.next();
  for (const char* link : {"</a.css>; rel=preload", "</b.js>; rel=preload"}) {
    served.send_head(response(103, "", {{"link", link}}).head);
    const Head hints = asked.read_head();
    BOOST_TEST(hints.status == 103);
    BOOST_TEST(hints.fields["link"] == link);
  }
  served.send(response(200, "page"));
  const Message page = asked.read();
  BOOST_TEST(page.body == "page");
  BOOST_TEST(!page.head.fields.has("link"));
}

PAIRING_TEST(expect_100_continue_never_hangs) {
  Proxy proxy(pairing);
  proxy.hold();
  const Message expecting = post("/", "", {{"expect", "100-continue"}, {"content-length", "4"}});
  for (const bool backend_says_100 : {true, false}) {
    Stream asked = proxy.client().begin(expecting);
    Stream served = proxy.next();
    if (backend_says_100) {
      served.send_head(response(100).head);
      BOOST_TEST(asked.read_head().status == 100);
    }
    asked.send_data("body");
    asked.send_end();
    echo(served);
    BOOST_TEST(asked.read().body == "body");
  }

  Stream refused = proxy.client().begin(expecting);
  proxy.next().send(response(403, "no"));
  BOOST_TEST(refused.read().body == "no");
  // The backend still waits for that body, so its connection is of no use to another request.
  proxy.backend.handle(echo);
  BOOST_TEST(proxy.fetch(post("/", "next")).body == "next");
}

PAIRING_TEST(an_early_413_reaches_a_client_that_is_still_uploading) {
  Proxy proxy(pairing);
  proxy.hold();
  static const Message upload = post("/", noise(20'000'000));
  Stream asked = proxy.send(upload);
  Stream served = proxy.next();
  served.read_data(1000);
  served.send(response(413, "too large"));
  served.reset();
  const Message answer = asked.read();
  BOOST_TEST(answer.head.status == 413);
  BOOST_TEST(answer.body == "too large");
}

PAIRING_TEST(a_client_that_stops_sending_gets_its_response) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream asked = client.send(post("/", "body"));
  client.shutdown_sending();
  Stream served = proxy.next();
  BOOST_TEST(served.read().body == "body");
  // A round trip on the same worker, so that the proxy has seen the shutdown.
  proxy.backend.handle();
  proxy.fetch();
  served.send(response(200, "answer"));
  BOOST_TEST(asked.read().body == "answer");
  BOOST_TEST(eventually([&] { return client.closed(); }));
}

PAIRING_TEST_IF(a_reader_that_stops_holds_the_backend_back, covers_each_protocol(pairing)) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.send();
  Stream served = proxy.next();
  served.send_head(response(200).head);
  check_backpressure(served, asked);
}

PAIRING_TEST_IF(a_backend_that_stops_holds_the_uploader_back, covers_each_protocol(pairing)) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.client().begin(request("PUT", "/"));
  check_backpressure(asked, proxy.next());
}

BOOST_AUTO_TEST_CASE(a_tunnel_holds_either_side_back) {
  Proxy proxy;
  const Tunnel tunnel(proxy);
  check_backpressure(tunnel.client, tunnel.backend);
  check_backpressure(tunnel.backend, tunnel.client);
}

PAIRING_TEST(an_upload_goes_on_after_an_early_success) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream asked = client.begin(post("/", ""));
  Stream served = proxy.next();
  served.send(response(202, "accepted"));
  BOOST_TEST(asked.read().body == "accepted");
  asked.send_data("the rest");
  asked.send_end();
  BOOST_TEST(served.read_body() == "the rest");
  proxy.backend.handle();
  BOOST_TEST(client.fetch(get()).body == "a");
}

BOOST_AUTO_TEST_SUITE_END()
