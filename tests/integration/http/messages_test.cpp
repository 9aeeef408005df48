// What a message keeps and loses on its way through, over every pairing of protocols.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(messages)

Fields thirty_kilobytes_of(const std::string& name) {
  Fields fields;
  for (char key = 'a'; key < 'k'; ++key)
    fields.emplace_back(name, key + ('=' + std::string(3000, key)));
  return fields;
}

PAIRING_TEST(heads_and_bodies_pass_both_ways) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream asked = proxy.send(request(
      "PATCH", "/items/7?x=1",
      {{"Host", "Shop.example:8443"}, {"x-list", "1"}, {"x-empty", ""}, {"x-list", "2"}}, "in"));
  Stream served = proxy.next();
  const Message got = served.read();
  BOOST_TEST(got.head.method == "PATCH");
  BOOST_TEST(got.head.target == "/items/7?x=1");
  BOOST_TEST(got.head.fields["host"] == "Shop.example:8443");
  BOOST_TEST(got.head.fields["x-list"] == "1\n2");
  BOOST_TEST(got.head.fields.has("x-empty"));
  BOOST_TEST(got.head.fields["content-length"] == "2");
  BOOST_TEST(got.head.fields["x-forwarded-for"] == "127.0.0.1");
  BOOST_TEST(got.head.fields["x-forwarded-host"] == "Shop.example:8443");
  BOOST_TEST(got.head.fields["x-forwarded-proto"] == (is_tls(pairing.client) ? "https" : "http"));
  BOOST_TEST(got.body == "in");

  served.send(response(418, "out", {{"x-text", "caf\xc3\xa9"}}));
  const Message answer = asked.read();
  BOOST_TEST(answer.head.status == 418);
  BOOST_TEST(answer.head.fields["x-text"] == "caf\xc3\xa9");
  BOOST_TEST(answer.head.fields["content-length"] == "3");
  BOOST_TEST(answer.body == "out");
}

PAIRING_TEST(bodies_of_any_size_share_one_connection_on_each_side) {
  Proxy proxy(pairing, {.pool = "keep_alive: 1h"});
  proxy.backend.handle(echo);
  Client client = proxy.client();
  for (const size_t size : {0, 1, 16'384, 16'385, 65'536, 1'000'003}) {
    const std::string body = noise(size);
    BOOST_TEST((client.fetch(post("/", body)).body == body), size << " bytes with a length");
    Stream streamed = client.begin(post("/", ""));
    streamed.send_data(body);
    streamed.send_end();
    BOOST_TEST((streamed.read().body == body), size << " bytes without one");
  }
  BOOST_TEST(proxy.backend.connections() == 1U);
}

PAIRING_TEST(responses_without_a_body_leave_the_connection_in_step) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  const auto exchange = [&](const std::string& method, const Message& reply) {
    Stream asked = client.send(request(method, "/"));
    proxy.next().send(reply);
    return asked.read();
  };
  const Fields length{{"content-length", "5"}};
  BOOST_TEST(exchange("HEAD", response(200, "", length)).head.fields["content-length"] == "5");
  BOOST_TEST(!exchange("HEAD", response(200)).head.fields.has("content-length"));
  BOOST_TEST(exchange("GET", response(304, "", length)).head.status == 304);
  const Head empty = exchange("DELETE", response(204)).head;
  BOOST_TEST(!empty.fields.has("content-length"));
  BOOST_TEST(!empty.fields.has("transfer-encoding"));
  BOOST_TEST(exchange("GET", response(200, "last")).body == "last");
}

PAIRING_TEST(the_target_keeps_its_bytes) {
  Proxy proxy(pairing);
  for (const std::string target : {"/t/%2F/a//b;c=%7e?q=a+b", "/a/./b/../c", "/?", "/%zz?%"}) {
    BOOST_TEST(proxy.fetch(get(target)).head.status == 200, target);
    BOOST_TEST(proxy.backend.requests().back().target == target);
  }
}

PAIRING_TEST(thirty_kilobytes_of_cookies_pass) {
  Proxy proxy(pairing);
  proxy.hold();
  const std::string cookie = "big=" + std::string(30'000, 'c');
  Stream asked = proxy.send(get("/", {{"cookie", cookie}}));
  Stream served = proxy.next();
  BOOST_TEST((served.request().fields["cookie"] == cookie));
  const Fields cookies = thirty_kilobytes_of("set-cookie");
  served.send(response(200, "", cookies));
  BOOST_TEST((asked.read().head.fields.all("set-cookie") == cookies.all("set-cookie")));
}

PAIRING_TEST(trailers_pass_announced_or_not) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  for (const Fields& announcement : {Fields{{"trailer", "checksum"}}, Fields{}}) {
    Message upload = post("/", "up", announcement);
    upload.head.fields.emplace_back("te", "trailers");
    upload.trailers = {{"checksum", "1"}};
    Stream asked = client.send(upload);
    Stream served = proxy.next();
    const Message got = served.read();
    BOOST_TEST(got.head.fields["te"] == "trailers");
    BOOST_TEST(got.head.fields["trailer"] == announcement["trailer"]);
    BOOST_TEST(got.trailers["checksum"] == "1");

    served.send({response(200, "", announcement).head, "down", {{"checksum", "2"}}});
    const Message answer = asked.read();
    BOOST_TEST(answer.body == "down");
    BOOST_TEST(answer.trailers["checksum"] == "2");
  }
}

PAIRING_TEST(a_strangers_forwarding_fields_are_dropped) {
  Proxy proxy(pairing);
  proxy.fetch(get("/", {{"x-forwarded-for", "203.0.113.9"},
                        {"x-forwarded-proto", "gopher"},
                        {"x-forwarded-host", "forged.example"},
                        {"x-forwarded-port", "1"},
                        {"x-forwarded-prefix", "/forged"},
                        {"forwarded", "for=203.0.113.9"}}));
  const Fields got = proxy.backend.requests().at(0).fields;
  BOOST_TEST(got["x-forwarded-for"] == "127.0.0.1");
  BOOST_TEST(got["x-forwarded-proto"] == (is_tls(pairing.client) ? "https" : "http"));
  BOOST_TEST(got["x-forwarded-host"] == "localhost");
  for (const char* name : {"x-forwarded-port", "x-forwarded-prefix", "forwarded"}) {
    BOOST_TEST(!got.has(name), name);
  }
}

PAIRING_TEST_IF(a_requests_hop_by_hop_fields_are_dropped, !is_http2(pairing.client)) {
  Proxy proxy(pairing);
  proxy.fetch(get("/", {{"Connection", "X-Secret, keep-alive"},
                        {"connection", "x-forwarded-for"},
                        {"x-secret", "1"},
                        {"Keep-Alive", "timeout=5"},
                        {"Proxy-Connection", "keep-alive"},
                        {"TE", "gzip"},
                        {"X-Kept", "1"}}));
  const Fields got = proxy.backend.requests().at(0).fields;
  for (const char* name : {"x-secret", "keep-alive", "proxy-connection", "te"}) {
    BOOST_TEST(!got.has(name), name);
  }
  BOOST_TEST(got["x-kept"] == "1");
  BOOST_TEST(got["x-forwarded-for"] == "127.0.0.1");
}

PAIRING_TEST_IF(a_responses_hop_by_hop_fields_are_dropped, !is_http2(pairing.backend)) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  Stream asked = client.send(get());
  proxy.next().send(response(
      200, "", {{"Connection", "X-Secret, close"}, {"X-Secret", "1"}, {"Keep-Alive", "max=7"}}));
  const Fields got = asked.read().head.fields;
  BOOST_TEST(!got.has("x-secret"));
  BOOST_TEST(!got.has("keep-alive"));

  proxy.backend.handle();
  BOOST_TEST(client.fetch(post("/", "next")).head.status == 200);
  BOOST_TEST(proxy.backend.connections() == 2U);
}

PAIRING_TEST_IF(offers_of_h2c_and_tls_are_dropped, !is_http2(pairing.client)) {
  Proxy proxy(pairing);
  for (const char* offer : {"h2c", "TLS/1.2"}) {
    const Fields fields{{"Connection", "Upgrade, HTTP2-Settings"},
                        {"Upgrade", offer},
                        {"HTTP2-Settings", "AAMAAABk"}};
    BOOST_TEST(proxy.fetch(post("/", "body", fields)).body == "a");
    const Head got = proxy.backend.requests().back();
    BOOST_TEST(got.method == "POST");
    BOOST_TEST(!got.fields.has("upgrade"));
    BOOST_TEST(!got.fields.has("http2-settings"));
  }
}

PAIRING_TEST_IF(split_cookies_are_joined, is_http2(pairing.client) && !is_http2(pairing.backend)) {
  Proxy proxy(pairing);
  proxy.fetch(
      get("/", {{"cookie", "a=1"}, {"x-between", "1"}, {"cookie", "b=2"}, {"cookie", "c=3"}}));
  BOOST_TEST(proxy.backend.requests().at(0).fields["cookie"] == "a=1; b=2; c=3");
}

PAIRING_TEST(set_cookie_lines_stay_apart_under_sticky) {
  Proxy proxy(pairing, {.pool = "policy: sticky"});
  proxy.hold();
  Stream asked = proxy.send();
  const Fields cookies{{"set-cookie", "a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT"},
                       {"set-cookie", "b=2"},
                       {"set-cookie", "c=3"}};
  proxy.next().send(response(200, "", cookies));
  Strings lines = asked.read().head.fields.all("set-cookie");
  BOOST_TEST(std::erase_if(lines, [](auto& line) { return line.starts_with("sidestep_app="); }) ==
             1U);
  BOOST_TEST(lines == cookies.all("set-cookie"));
}

BOOST_AUTO_TEST_SUITE_END()
