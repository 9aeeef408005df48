// HTTP/1.x, byte by byte.
#include "base/text.hpp"
#include "harness/harness.hpp"

using namespace harness;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(wire)

#define WIRE_TEST(name) PAIRING_TEST_IF(name, !is_http2(pairing.client) && !is_tls(pairing.backend))

Socket send_bytes(const Proxy& proxy, std::string_view bytes) {
  Socket socket(proxy.daemon.address());
  if (is_tls(proxy.pairing.client)) socket.start_tls();
  socket.send(bytes);
  return socket;
}

std::string read_head(Socket& socket) {
  return sidestep::base::lower(socket.read_through("\r\n\r\n"));
}

WIRE_TEST(ambiguous_requests_are_refused_and_reach_no_backend) {
  const std::string post = "POST / HTTP/1.1\r\nHost: a\r\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {post + "Content-Length: 5\r\nContent-Length: 6\r\n", "400"},
      {post + "Content-Length: 5, 6\r\n", "400"},
      {post + "Content-Length: +5\r\n", "400"},
      {post + "Content-Length: 0x5\r\n", "400"},
      {post + "Content-Length: 99999999999999999999999\r\n", "400"},
      {post + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n", "400"},
      {post + "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n", "400"},
      {post + "Transfer-Encoding: gzip\r\n", "400 501"},
      {post + "Transfer-Encoding: gzip, chunked\r\n", "400 501"},
      {post + "Transfer-Encoding: chunked, identity\r\n", "400 501"},
      {post + "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n", "400 501"},
      {post + "Transfer-Encoding: \vchunked\r\n", "400 501"},
      {post + "Transfer-Encoding : chunked\r\n", "400"},
      {post + "X: a\r\n Transfer-Encoding: chunked\r\n", "400"},
      {post + "X: a\nTransfer-Encoding: chunked\r\n", "400"},
      {post + "X: a\rTransfer-Encoding: chunked\r\n", "400"},
      {post + "X: a\0b\r\n"s, "400"},
      {post + ": empty\r\n", "400"},
      {post + "Host: b\r\n", "400"},
      {"POST / HTTP/1.0\r\nHost: a\r\nTransfer-Encoding: chunked\r\n", "400 501"},
      {"GET / HTTP/1.1\r\n", "400"},
      {"GET / HTTP/1.1\r\nHost: a b\r\n", "400"},
      {"GET / HTTP/1.1\r\nHost: a@b\r\n", "400"},
      {"GET /a b HTTP/1.1\r\nHost: a\r\n", "400"},
      {"GET admin HTTP/1.1\r\nHost: a\r\n", "400"},
      {"GET / HTTP/3.0\r\nHost: a\r\n", "400 505"},
      {"CONNECT localhost:1 HTTP/1.1\r\nHost: localhost:1\r\n", "400 405 501"},
  };
  Proxy proxy(pairing);
  for (const auto& [head, statuses] : cases) {
    const std::string reply =
        send_bytes(proxy, head + "\r\n0\r\n\r\nGET /hidden HTTP/1.1\r\nHost: a\r\n\r\n")
            .read_to_end();
    BOOST_TEST_CONTEXT(sidestep::base::printable(head)) {
      BOOST_REQUIRE(reply.starts_with("HTTP/1.1 "));
      CHECK_CONTAINS(statuses, reply.substr(9, 3));
      BOOST_TEST(reply.rfind("HTTP/1.1 ") == 0U);
    }
  }
  proxy.fetch();
  BOOST_TEST(proxy.delivered() == 1U);
}

WIRE_TEST(a_bad_chunk_never_ends_the_request) {
  Proxy proxy(pairing);
  proxy.hold();
  for (const std::string chunk : {"zz\r\n", "-1\r\n", "1\nx\r\n", "1;a\nb\r\nx\r\n", "1\r\nxyz\r\n",
                                  "10000000000000000\r\n\r\n"}) {
    BOOST_TEST_INFO_SCOPE(sidestep::base::printable(chunk));
    Socket client =
        send_bytes(proxy, "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n");
    Stream served = proxy.next();
    client.send(chunk + "0\r\n\r\n");
    BOOST_TEST(client.read_to_end().substr(0, 12) == "HTTP/1.1 400");
    BOOST_CHECK_THROW(served.read_body(), StreamReset);
  }
}

WIRE_TEST(a_request_may_come_one_byte_at_a_time) {
  Proxy proxy(pairing);
  proxy.hold();
  Socket client = send_bytes(proxy, "\r\n");
  for (const char byte :
       "POST / HTTP/1.1\r\nhOsT:\ta \r\nTransfer-Encoding: Chunked\r\n\r\n"
       "A;name=\"v\"\r\n0123456789\r\n000\r\nSum: 1\r\nHost: b\r\n\r\n"s) {
    client.send({&byte, 1});
  }
  const Message got = proxy.next().read();
  BOOST_TEST(got.head.fields["host"] == "a");
  BOOST_TEST(got.body == "0123456789");
  BOOST_TEST(got.trailers["sum"] == "1");
  BOOST_TEST(!got.trailers.has("host"));
}

WIRE_TEST(naming_the_length_in_connection_hides_no_request_in_the_body) {
  Proxy proxy(pairing);
  proxy.backend.handle(echo);
  const std::string hidden = "GET /hidden HTTP/1.1\r\nHost: a\r\n\r\n";
  BOOST_TEST(proxy.fetch(post("/", hidden, {{"Connection", "Content-Length, Host"}})).body ==
             hidden);
  BOOST_TEST(proxy.delivered() == 1U);
}

WIRE_TEST(an_absolute_target_names_the_host) {
  Proxy proxy(pairing);
  proxy.fetch(get("http://localhost:81/a?b", {{"Host", "other"}}));
  const Head got = proxy.backend.requests().at(0);
  BOOST_TEST(got.target == "/a?b");
  BOOST_TEST(got.fields["host"] == "localhost:81");
}

WIRE_TEST(pipelined_requests_are_answered_in_order) {
  Proxy proxy(pairing, {}, 2);
  for (auto& backend : proxy.backends) backend.handle(echo);
  std::string requests;
  for (int n = 100; n < 200; ++n) {
    requests += fmt::format("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\n{}", n);
  }
  Socket client = send_bytes(proxy, requests);
  client.shutdown_sending();
  for (int n = 100; n < 200; ++n) {
    read_head(client);
    BOOST_REQUIRE_EQUAL(client.read(3), std::to_string(n));
  }
  BOOST_TEST(client.read_to_end().empty());
}

WIRE_TEST(nothing_is_served_after_connection_close) {
  Proxy proxy(pairing);
  Socket client = send_bytes(proxy,
                             "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
                             "GET /late HTTP/1.1\r\nHost: a\r\n\r\n");
  CHECK_CONTAINS(read_head(client), "connection: close\r\n");
  BOOST_TEST(client.read_to_end() == "a");
  proxy.fetch();
  BOOST_TEST(proxy.delivered() == 2U);
}

WIRE_TEST(an_http_1_0_client_gets_no_chunks_and_no_interim_response) {
  Proxy proxy(pairing);
  proxy.hold();
  Socket client = send_bytes(proxy, "GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  Stream served = proxy.next();
  served.send_head(response(103).head);
  served.send({response(200).head, "plain bytes", {{"sum", "1"}}});
  const std::string head = read_head(client);
  CHECK_CONTAINS(head, " 200 ");
  BOOST_TEST(!contains(head, "transfer-encoding"));
  BOOST_TEST(!contains(head, "keep-alive"));
  BOOST_TEST(client.read_to_end() == "plain bytes");
}

WIRE_TEST(an_http_1_0_connection_is_kept_only_on_request) {
  Proxy proxy(pairing);
  Socket client = send_bytes(proxy, "GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
  CHECK_CONTAINS(read_head(client), "connection: keep-alive\r\n");
  BOOST_TEST(client.read(1) == "a");
  client.send("GET / HTTP/1.0\r\n\r\n");
  read_head(client);
  BOOST_TEST(client.read_to_end() == "a");
}

CLIENT_TEST(a_body_that_ends_with_its_connection_keeps_the_clients_open) {
  Proxy proxy(pairing);
  proxy.hold();
  Client client = proxy.client();
  for (const char* version : {"HTTP/1.0", "HTTP/1.1"}) {
    Stream asked = client.send(get());
    Stream served = proxy.next();
    served.send_raw(version + " 200\r\n\r\nto the end"s);
    served.close_connection();
    BOOST_TEST(asked.read().body == "to the end");
  }
}

BOOST_AUTO_TEST_CASE(names_keep_their_letter_case) {
  Proxy proxy;
  proxy.hold();
  Stream asked = proxy.send(get("/", {{"SOAPAction", "x"}}));
  Stream served = proxy.next();
  CHECK_CONTAINS(served.request().raw, "\r\nSOAPAction: x\r\n");
  served.send(response(200, "", {{"ETag", "y"}}));
  CHECK_CONTAINS(asked.read().head.raw, "\r\nETag: y\r\n");
}

BOOST_AUTO_TEST_SUITE_END()
