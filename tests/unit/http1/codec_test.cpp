#include <boost/test/unit_test.hpp>

#include "transcript.hpp"

using namespace sidestep;
using http::Fault;
using Role = http1::Decoder::Role;

namespace {

// What is forwarded, or the fault's name. It must be the same when the bytes come one at a time.
std::string relayed(const std::string& bytes, http1::Asked asked = {}) {
  const Role role = bytes.starts_with("HTTP") ? Role::responses : Role::requests;
  const auto whole = test::decode(role, bytes, asked);
  const auto split = test::decode(role, bytes, asked, [] { return 1; });
  BOOST_TEST((whole.messages == split.messages && whole.fault == split.fault), bytes);
  if (whole.fault == Fault::malformed) return "malformed";
  if (whole.fault) return whole.fault == Fault::too_large ? "too large" : "unsupported";
  std::string text;
  for (const auto& message : whole.forwarded) text += message;
  return text;
}

std::string put(std::string_view rest) {
  return std::string("PUT / HTTP/1.1\r\nHost: a\r\n").append(rest);
}

std::string put_chunks(std::string_view chunks) {
  return put("Transfer-Encoding: chunked\r\n\r\n").append(chunks);
}

std::string ok(std::string_view rest) {
  return std::string("HTTP/1.1 200 OK\r\n").append(rest);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(codec)

BOOST_AUTO_TEST_CASE(requests_are_written_afresh) {
  BOOST_TEST(relayed("\r\nGET /%2F//;?a+b HTTP/1.1\r\nx:\t1 \r\nhost:a\r\n\r\n"
                     "POST HTTP://b?c HTTP/1.0\r\nHost: a\r\nContent-Length: 02\r\n\r\nab") ==
             "GET /%2F//;?a+b HTTP/1.1\r\nHost: a\r\nx: 1\r\n\r\n"
             "POST /?c HTTP/1.1\r\nHost: b\r\nContent-Length: 2\r\n\r\nab");
  BOOST_TEST(relayed(put("\r\n")) == put("Content-Length: 0\r\n\r\n"));
  BOOST_TEST(relayed(put_chunks("00A ;x=\"y\"\r\n0123456789\r\n0\r\nS: 1\r\nHost: b\r\n\r\n")) ==
             put_chunks("a\r\n0123456789\r\n0\r\nS: 1\r\n\r\n"));
}

BOOST_AUTO_TEST_CASE(a_request_with_a_body_offers_no_upgrade) {
  const std::string offer = "Connection: Upgrade\r\nUpgrade: websocket\r\n";
  const std::string empty = "Content-Length: 0\r\n\r\n";
  const std::string body = "Content-Length: 1\r\n\r\na";
  BOOST_TEST(relayed(put(offer + empty)) == put(offer + empty));
  BOOST_TEST(relayed(put(offer + body)) == put(body));
}

BOOST_AUTO_TEST_CASE(doubtful_heads_are_refused) {
  for (const char* fields :
       {"Content-Length: 1\r\nContent-Length: 1", "Content-Length: 1\r\nTransfer-Encoding: chunked",
        "Transfer-Encoding: chunked\r\nContent-Length: 0", "Content-Length: -1", "Host: a", "A : 1",
        "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked", "A: 1\r\n 2", "A:\r\n 2",
        "A:\r\n ", "A: 1\nB: 2", "A: 1\rB: 2", ": 1", "A"}) {
    BOOST_TEST(relayed(put(fields) + "\r\n\r\n") == "malformed", fields);
  }
  BOOST_TEST(relayed(put("A: " + std::string(5000, 'a') + "\r\n b\r\n\r\n")) == "malformed");
  for (const char* head :
       {"GET / HTTP/1.1\r\n\r\n", "GET / HTTP/1.0\n\n", "GET /a b HTTP/1.0\r\n\r\n",
        "GET ftp://a/ HTTP/1.0\r\n\r\n", "\x16\x03", "HTTP/1.1 099 a\r\n\r\n",
        "PUT / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n"}) {
    BOOST_TEST(relayed(head) == "malformed", head);
  }
  for (const std::string coding : {"gzip", "gzip, chunked", "identity"}) {
    BOOST_TEST(relayed(put("Transfer-Encoding: " + coding + "\r\n\r\n")) == "unsupported");
  }
}

BOOST_AUTO_TEST_CASE(doubtful_chunks_are_refused) {
  for (const char* chunks : {"\r\n", "1\na", "1\r\nab", "1\r\na\n", "0x1", "-1", " 1", "1 1",
                             "1;a\nb", "10000000000000001", "0\r\n\n", "0\r\n a: 1\r\n\r\n"}) {
    BOOST_TEST(relayed(put_chunks(chunks)) == "malformed", chunks);
  }
  BOOST_TEST(relayed(put_chunks("1;" + std::string(4096, 'a'))) == "malformed");
}

BOOST_AUTO_TEST_CASE(the_limits_on_a_head_are_exact) {
  const auto sized = [](size_t size) {
    return ok("A: " + std::string(size - 24, 'a') + "\r\n\r\n");
  };
  BOOST_TEST(relayed(sized(http::max_head_size)).starts_with("HTTP"));
  BOOST_TEST(relayed(sized(http::max_head_size + 1)) == "too large");
  std::string fields;
  for (size_t i = 0; i < http::max_fields; ++i) fields += "A: 1\r\n";
  BOOST_TEST(relayed(ok(fields + "\r\n")).starts_with("HTTP"));
  BOOST_TEST(relayed(ok(fields + "A: 1\r\n\r\n")) == "too large");
}

BOOST_AUTO_TEST_CASE(responses_are_framed_for_the_client_that_asked) {
  const std::string chunked = ok("Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
  const std::string sized = ok("Content-Length: 2\r\n\r\n");
  BOOST_TEST(relayed("HTTP/1.0 200\r\n\r\nab") == chunked);
  BOOST_TEST(relayed(chunked, {.is_http1_0 = true}) == ok("Connection: close\r\n\r\nab"));
  BOOST_TEST(relayed(sized + "ab", {.is_http1_0 = true}) ==
             ok("Content-Length: 2\r\nConnection: keep-alive\r\n\r\nab"));
  BOOST_TEST(relayed(sized + sized, {.is_head = true}) == sized + sized);
  const std::string bodiless =
      "HTTP/1.1 103 a\r\n\r\nHTTP/1.1 304 b\r\nContent-Length: 2\r\n\r\nHTTP/1.1 204 c\r\n\r\n"
      "HTTP/1.1 101 d\r\nConnection: Upgrade\r\nUpgrade: e\r\n\r\n0\r\n\r\n";
  BOOST_TEST(relayed(bodiless) == bodiless);
}

BOOST_AUTO_TEST_CASE(a_cut_body_gets_no_last_chunk) {
  const std::string head = ok("Transfer-Encoding: chunked\r\n\r\n");
  BOOST_TEST(relayed(head + "5\r\nab") == head + "2\r\nab\r\n");
  BOOST_TEST(relayed(head + "0\r\nA: 1\r\n") == head);
}

BOOST_AUTO_TEST_CASE(a_keep_alive_timeout_holds_for_one_response) {
  http1::Decoder decoder(Role::responses);
  std::string_view input =
      "HTTP/1.1 204\r\nKeep-Alive: max=1, Timeout=5\r\n\r\nHTTP/1.1 204\r\n\r\n";
  for (const int seconds : {5, 0}) {
    http::Head head;
    BOOST_TEST(decoder.next(input, head).end);
    BOOST_TEST(decoder.keep_alive().value_or(0) == seconds);
  }
}

BOOST_AUTO_TEST_SUITE_END()
