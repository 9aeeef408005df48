#include "http/rules.hpp"
#include "http/forwarding.hpp"

#include <boost/test/unit_test.hpp>

#include "base/text.hpp"

using namespace sidestep;
using namespace sidestep::http;

namespace {

// Fields are written as `Name:value|Name:value`.
Head head_with(std::string_view fields, unsigned status = 0) {
  Head head{.status = status};
  while (!fields.empty()) {
    auto value = base::take_until(fields, '|');
    const auto name = base::take_until(value, ':');
    head.add(name, value);
  }
  return head;
}

std::string text_of(const Head& head) {
  std::string text;
  for (const Field& field : head.fields) {
    text.append(text.empty() ? "" : "|").append(field.name).append(":").append(field.value);
  }
  return text;
}

Head settled(std::string_view fields, unsigned status = 0) {
  Head head = head_with(fields, status);
  BOOST_TEST(settle_fields(head), fields);
  return head;
}

Sender forward(Head& request, std::string_view peer) {
  const base::Network trusted[] = {*base::Network::parse("10.0.0.0/9")};
  return add_forwarding(request, {*base::Ip::parse(peer)}, trusted);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rules)

BOOST_AUTO_TEST_CASE(what_concerns_one_connection_is_dropped) {
  const Head head = settled(
      "Host:a|A:1|Connection:a, Close|Keep-Alive:x|B:2|connection:HOST,content-length,te|a:3|"
      "Proxy-Connection:x|TE:gzip, Trailers|Content-Length:5|Upgrade:websocket");
  BOOST_TEST(text_of(head) == "B:2|TE:trailers");
  BOOST_TEST((head.closing && head.authority == "a" && head.length == 5 && head.upgrade.empty()));
}

BOOST_AUTO_TEST_CASE(only_a_protocol_other_than_http_can_be_upgraded_to) {
  BOOST_TEST(settled("Host:|Connection:keep-alive, Upgrade|Upgrade:h2c, a/1").upgrade == "a/1");
  BOOST_TEST(settled("Host:|Connection:upgrade|Upgrade:H2C,TLS/1.2,HTTP/2.0").upgrade.empty());
  BOOST_TEST(settled("Upgrade:websocket", 101).upgrade == "websocket");
  BOOST_TEST(settled("Connection:upgrade|Upgrade:websocket", 200).upgrade.empty());
}

BOOST_AUTO_TEST_CASE(connection_may_name_32_headers) {
  for (const int count : {32, 33}) {
    std::string fields = "Host:a|Connection:a";
    for (int i = 1; i < count; ++i) fields += ",a";
    Head head = head_with(fields);
    BOOST_TEST(settle_fields(head) == (count == 32));
  }
}

BOOST_AUTO_TEST_CASE(ambiguous_heads_are_refused) {
  for (const char* fields :
       {"", "Host:a|Host:a", "Host:a|Content-Length:1|Content-Length:1", "Host:a|Content-Length:+1",
        "Host:a|Content-Length:1,1", "Host:a|Content-Length:18446744073709551616"}) {
    Head head = head_with(fields);
    BOOST_TEST(!settle_fields(head), fields);
  }
  BOOST_TEST((settled("Content-Length:1|Content-Length:1", 200).length == 1));
  Head response = head_with("Content-Length:1|Content-Length:2", 200);
  BOOST_TEST(!settle_fields(response));
}

BOOST_AUTO_TEST_CASE(trailers_cannot_frame_route_or_attribute) {
  Head trailers = head_with("Host:a|Sum:1|Content-Length:1|X-Forwarded-For:a|Cookie:a");
  settle_trailers(trailers);
  BOOST_TEST(text_of(trailers) == "Sum:1");
}

BOOST_AUTO_TEST_CASE(targets_and_hosts_must_have_one_meaning) {
  for (const char* host : {"", "a.b", "a:80", "a:", "[::1]", "[::1]:80"}) {
    BOOST_TEST(is_well_formed({.target = "/", .authority = host}), host);
  }
  for (const char* host : {"a b", "a@b", "a,b", "a/b", "a:b", "a:65536", "a:1:2", "[::1", "::1"}) {
    BOOST_TEST(!is_well_formed({.target = "/", .authority = host}), host);
  }
  for (const char* target : {"", "a", "*", "/a#b"}) {
    BOOST_TEST(!is_well_formed({.method = "GET", .target = target}), target);
  }
  BOOST_TEST(is_well_formed({.method = "OPTIONS", .target = "*"}));
}

BOOST_AUTO_TEST_CASE(a_stranger_cannot_say_who_it_is) {
  Head request = settled(
      "Host:a|X-Forwarded-For:b|x_forwarded_for:b|Forwarded:b|X-Real-IP:b|X-Forwarded-Port:1|"
      "X-Forwarded-Proto:https|X-Other:1");
  const Sender sender = forward(request, "10.128.0.0");
  BOOST_TEST(text_of(request) ==
             "X-Other:1|X-Forwarded-For:10.128.0.0|X-Forwarded-Proto:http|X-Forwarded-Host:a");
  BOOST_TEST((sender.ip.text() == "10.128.0.0" && !sender.https));
}

BOOST_AUTO_TEST_CASE(trusted_proxies_are_believed_up_to_the_first_stranger) {
  Head request = head_with(
      "X-Forwarded-For:192.0.2.1, "
      "[2001:db8::1]:5|X-Forwarded-Proto:https|X-Forwarded-For:10.0.0.2");
  const Sender sender = forward(request, "10.127.0.1");
  BOOST_TEST((sender.ip.text() == "2001:db8::1" && sender.https));
  BOOST_TEST(text_of(request) ==
             "X-Forwarded-For:192.0.2.1, [2001:db8::1]:5, 10.0.0.2, 10.127.0.1|"
             "X-Forwarded-Proto:https");
  request = head_with("X-Forwarded-For:192.0.2.1, unknown");
  BOOST_TEST(forward(request, "10.0.0.1").ip.text() == "10.0.0.1");
}

BOOST_AUTO_TEST_CASE(cookies_are_found_and_merged) {
  Head request = head_with("Cookie:|Cookie:ab=1;a = 2=3 |B:1|cookie:a=4; c=5|Cookie:");
  BOOST_TEST((request.cookie("a") == "2=3" && request.cookie("c") == "5"));
  BOOST_TEST(request.cookie("A").empty());
  // HTTP/2 forbids the space that an empty last piece would leave at the end.
  request.merge(Name::cookie, "; ");
  BOOST_TEST(text_of(request) == "Cookie:ab=1;a = 2=3 ; a=4; c=5|B:1");
}

BOOST_AUTO_TEST_CASE(a_private_response_keeps_the_rest_of_its_caching) {
  Head response = head_with(
      "Cache-Control:Public, no-cache=\"a, public\"|CDN-Cache-Control:x|"
      "cache-control:s-maxage=9,max-age=1");
  make_private(response);
  BOOST_TEST(text_of(response) == "Cache-Control:private, no-cache=\"a, public\", max-age=1");
}

BOOST_AUTO_TEST_SUITE_END()
