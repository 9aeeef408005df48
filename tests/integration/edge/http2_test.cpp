// What multiplexing adds to the cases that every protocol shares.
#include <csignal>

#include "harness/harness.hpp"

using namespace harness;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(http2)

#define HTTP2_CLIENT_TEST(name) \
  PAIRING_TEST_IF(name,         \
                  is_http2(pairing.client) && is_tls(pairing.client) == is_tls(pairing.backend))
#define HTTP2_BACKEND_TEST(name) \
  PAIRING_TEST_IF(name, pairing.client == Protocol::http1 && is_http2(pairing.backend))

HTTP2_CLIENT_TEST(each_stream_is_balanced_and_answered_on_its_own) {
  Proxy proxy(pairing, {.pool = "avoid_stalls: false"}, 3);
  proxy.hold();
  Client client = proxy.client();
  std::vector<Stream> asked;
  while (asked.size() < 9) asked.push_back(client.send(post("/", std::to_string(asked.size()))));
  BOOST_TEST(eventually([&] { return proxy.delivered() == 9; }));
  for (const auto& backend : proxy.backends) BOOST_TEST(backend.held() == 3U);
  for (int n = 0; n < 9; ++n) {
    Stream served = proxy.next();
    const std::string number = served.read().body;
    served.send(response(200, number));
    BOOST_TEST(asked.at(std::stoi(number)).read().body == number);
  }
}

HTTP2_BACKEND_TEST(clients_share_a_connection_to_the_backend) {
  Proxy proxy(pairing);
  proxy.hold();
  const auto in_flight = send_and_hold(proxy, 20);
  BOOST_TEST(proxy.backend.connections() == 1U);
}

HTTP2_CLIENT_TEST(streams_that_are_stuck_hold_up_no_other) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  const std::string bulk(8'000'000, 'x');
  std::vector<Stream> stuck;
  for (int n = 0; n < 3; ++n) {
    stuck.push_back(client.send(post("/never-read", bulk)));
    proxy.next().send(response(200, bulk));
  }
  proxy.backend.handle(echo);
  const std::string body = noise(2'000'000);
  for (int turn = 0; turn < 3; ++turn) BOOST_TEST((client.fetch(post("/", body)).body == body));
}

HTTP2_CLIENT_TEST(a_reset_on_either_side_ends_only_its_stream) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream kept = client.send(get());
  Stream serves_kept = proxy.next();

  Stream cancelled = client.send(get());
  const Stream serves_cancelled = proxy.next();
  cancelled.reset();
  BOOST_TEST(eventually([&] { return serves_cancelled.was_reset(); }));

  Stream dropped = client.send(post("/", "once"));
  proxy.next().reset();
  BOOST_TEST(dropped.read().head.status == 502);

  serves_kept.send(response(200, "whole"));
  BOOST_TEST(kept.read().body == "whole");
}

HTTP2_CLIENT_TEST(cancelled_uploads_give_their_window_back) {
  Proxy proxy(pairing, {.routes = {"match: {path_prefix: /refused}, respond: 403"}});
  proxy.backend.handle(echo);
  Client client = proxy.client();
  const std::string body = noise(200'000);
  for (int turn = 0; turn < 150; ++turn) {
    BOOST_REQUIRE_EQUAL(client.fetch(post("/refused", body)).head.status, 403);
  }
  BOOST_TEST((client.fetch(post("/", body)).body == body));
}

HTTP2_CLIENT_TEST(a_drain_sends_goaway_and_finishes_open_streams) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream asked = client.send(get());
  Stream served = proxy.next();
  proxy.daemon.process().signal(SIGTERM);
  BOOST_TEST(eventually([&] { return client.got_goaway(); }));
  served.send(response(200, "finished"));
  BOOST_TEST(asked.read().body == "finished");
  BOOST_TEST(eventually([&] { return client.closed(); }));
  client.close();
  BOOST_TEST(proxy.daemon.process().wait() == 0);
}

// Whether the request was reset or answered 400.
bool is_refused(Stream asked) {
  try {
    return asked.read().head.status == 400;
  } catch (const StreamReset&) {
    return true;
  }
}

BOOST_AUTO_TEST_CASE(no_field_can_split_an_http1_request) {
  const std::string split = "\r\n\r\nGET /hidden HTTP/1.1\r\nHost: a\r\nX: ";
  const Proxy proxy(Pairing{.client = Protocol::http2});
  int number = 0;
  for (const Message& hostile : {
           get("/", {{"x", "1" + split + "1"}}),
           get("/", {{"x", "1\nx-injected: 1"}}),
           get("/", {{"x", "1\0"s}}),
           get("/", {{"x: 1" + split, "1"}}),
           get("/", {{"x y", "1"}}),
           get("/", {{"x:y", "1"}}),
           get("/", {{"Host", "a" + split}}),
           get("/", {{"Host", "a/admin"}}),
           get("/", {{":authority", "a"}, {"host", "b"}}),
           get("/ HTTP/1.1" + split),
           get("/a b"),
           get("/a\tb"),
           get("http://other/"),
           request("GET /hidden", "/"),
           post("/", "0\r\n\r\n", {{"transfer-encoding", "chunked"}}),
           post("/", "x", {{"content-length", "1"}, {"content-length", "0"}}),
           get("/", {{"connection", "upgrade"}, {"upgrade", "websocket"}}),
           get("/", {{"content-length", "5"}}),
       }) {
    ++number;
    BOOST_TEST(is_refused(proxy.send(hostile)), "case " << number);
  }
  proxy.fetch();
  BOOST_TEST(proxy.delivered() == 1U);
}

BOOST_AUTO_TEST_CASE(no_body_or_trailer_can_split_an_http1_request) {
  const std::string hidden = "GET /hidden HTTP/1.1\r\nHost: a\r\n\r\n";
  Proxy proxy(Pairing{.client = Protocol::http2});
  proxy.hold();
  const auto check_cut = [&](const Fields& fields, const Fields& trailers) {
    Stream asked = proxy.client().begin(post("/", "", fields));
    Stream served = proxy.next();
    asked.send_data("x" + hidden);
    asked.send_end(trailers);
    BOOST_TEST(is_refused(asked));
    BOOST_CHECK_THROW(served.read(), StreamReset);
  };
  check_cut({{"content-length", "1"}}, {});
  check_cut({{"content-length", "1000"}}, {});
  check_cut({}, {{"x", "1\r\n\r\n" + hidden}});
  BOOST_TEST(proxy.delivered() == 3U);
}

HTTP2_BACKEND_TEST(no_field_can_split_an_http1_response) {
  Proxy proxy(pairing);
  proxy.backend.handle(
      [](Stream& stream) { stream.send(response(200, "", {{"x", "1\r\nSet-Cookie: a=1"}})); });
  const Head head = proxy.fetch().head;
  BOOST_TEST(head.status == 502);
  BOOST_TEST(!head.fields.has("set-cookie"));
}

HTTP2_BACKEND_TEST(a_post_that_a_goaway_disowns_is_sent_again) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.send(post("/", "body"));
  // GOAWAY, with no stream processed and no error.
  proxy.next().send_raw("\0\0\x08\x07"s + std::string(13, 0));
  Stream again = proxy.next();
  echo(again);
  BOOST_TEST(asked.read().body == "body");
}

HTTP2_CLIENT_TEST(more_streams_than_one_connection_takes_all_get_through) {
  Proxy proxy(pairing);
  proxy.hold();
  std::array clients{proxy.client(), proxy.client()};
  std::vector<Stream> asked;
  while (asked.size() < 150) asked.push_back(clients.at(asked.size() % 2).send(get()));
  BOOST_TEST(eventually([&] { return proxy.backend.held() == asked.size(); }));
  while (proxy.backend.held() > 0) proxy.next().send(response(204));
  for (Stream& stream : asked) BOOST_TEST(stream.read().head.status == 204);
}

BOOST_AUTO_TEST_SUITE_END()
