// Who the client is: by its socket, by a trusted proxy's headers, or by the PROXY protocol.
#include "base/text.hpp"
#include "harness/harness.hpp"

using namespace harness;
using namespace std::string_literals;

BOOST_AUTO_TEST_SUITE(forwarding)

const std::string v2_signature = "\r\n\r\n\0\r\nQUIT\n"s;
// From 192.0.2.7:1 to 192.0.2.1:2.
const std::string v2_addresses = "\xc0\x00\x02\x07\xc0\x00\x02\x01\x00\x01\x00\x02"s;

std::string v2_header(char command, char family, const std::string& rest) {
  return v2_signature + command + family + static_cast<char>(rest.size() >> 8) +
         static_cast<char>(rest.size()) + rest;
}

BOOST_AUTO_TEST_CASE(listeners_and_backends_take_ipv4_ipv6_and_unix_sockets) {
  const TempDir folder;
  for (const auto& [address, client] : Fields{{"127.0.0.1:0", "127.0.0.1"},
                                              {"[::1]:0", "::1"},
                                              {"unix:" + folder.path("socket"), "127.0.0.1"}}) {
    const Backend backend({.address = address.starts_with("unix:") ? address + "2" : address});
    const Daemon daemon(Config{.backends = {backend.address()}, .address = address});
    BOOST_TEST(fetch(daemon.address()).body == "backend");
    BOOST_TEST(backend.requests().at(0).fields["x-forwarded-for"] == client);
  }
}

CLIENT_TEST(only_a_trusted_proxys_headers_count) {
  const Proxy proxy(pairing, {.top = "trusted_proxies: [127.0.0.2]"});
  const auto seen_from = [&](const char* ip) {
    Client(Socket(proxy.daemon.address(), ip), pairing.client)
        .fetch(get("/", {{"x-forwarded-for", "192.0.2.7"},
                         {"x-forwarded-for", "192.0.2.8"},
                         {"x-forwarded-proto", "https"},
                         {"x-forwarded-host", "shop.test"},
                         {"forwarded", "for=192.0.2.7"}}));
    return proxy.backend.requests().back().fields;
  };
  const Fields trusted = seen_from("127.0.0.2");
  BOOST_TEST(trusted["x-forwarded-for"] == "192.0.2.7, 192.0.2.8, 127.0.0.2");
  BOOST_TEST(trusted["x-forwarded-proto"] == "https");
  BOOST_TEST(trusted["x-forwarded-host"] == "shop.test");
  BOOST_TEST(trusted["forwarded"] == "for=192.0.2.7");
  BOOST_TEST(seen_from("127.0.0.3")["x-forwarded-for"] == "127.0.0.3");
}

BOOST_AUTO_TEST_CASE(the_client_is_the_last_address_that_is_not_a_trusted_proxy) {
  const Proxy proxy({.route = "allow: [192.0.2.7]", .top = "trusted_proxies: [127.0.0.0/8]"});
  const auto status_for = [&](const char* hops) {
    return proxy.fetch(get("/", {{"X-Forwarded-For", hops}})).head.status;
  };
  BOOST_TEST(status_for("192.0.2.7") == 200);
  BOOST_TEST(status_for("192.0.2.9, 192.0.2.7, 127.0.0.5") == 200);
  BOOST_TEST(status_for("192.0.2.7, 192.0.2.9") == 403);
  BOOST_TEST(status_for("192.0.2.7, nonsense") == 403);
}

BOOST_AUTO_TEST_CASE(tls_that_ended_at_a_trusted_proxy_counts_as_https) {
  const Proxy proxy({.pool = "policy: sticky",
                     .routes = {"redirect: https"},
                     .top = "trusted_proxies: [127.0.0.1]"});
  BOOST_TEST(proxy.fetch().head.status == 308);
  CHECK_CONTAINS(proxy.fetch(get("/", {{"X-Forwarded-Proto", "https"}})).head.fields["set-cookie"],
                 "; Secure");
}

CLIENT_TEST(a_proxy_header_names_the_client) {
  const std::string v6 = "\x20\x01\x0d\xb8"s + std::string(11, 0) + '\x07';
  const std::string padding = "\x04\x01\x2c"s + std::string(300, 0);
  const Proxy proxy(pairing, {.listener = "proxy_protocol: true"});
  for (const auto& [header, client] : Fields{
           {"PROXY TCP4 192.0.2.7 192.0.2.1 1 2\r\n", "192.0.2.7"},
           {"PROXY TCP6 2001:db8::7 2001:db8::1 1 2\r\n", "2001:db8::7"},
           {"PROXY UNKNOWN\r\n", "127.0.0.1"},
           {v2_header(0x21, 0x11, v2_addresses), "192.0.2.7"},
           {v2_header(0x21, 0x11, v2_addresses + padding), "192.0.2.7"},
           {v2_header(0x21, 0x21, v6 + v6 + "\0\1\0\2"s), "2001:db8::7"},
           {v2_header(0x20, 0x00, ""), "127.0.0.1"},
       }) {
    Socket socket(proxy.daemon.address());
    for (const char byte : header) socket.send({&byte, 1});
    Client connection(std::move(socket), pairing.client);
    for (int turn = 0; turn < 2; ++turn) {
      BOOST_TEST(connection.fetch(get()).body == "a");
      BOOST_TEST(proxy.backend.requests().back().fields["x-forwarded-for"] == client);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_request_may_share_the_proxy_headers_packet) {
  const Proxy proxy({.listener = "proxy_protocol: true"});
  BOOST_TEST(curl({"--haproxy-protocol", proxy.daemon.url()}).out == "a");
  Socket socket(proxy.daemon.address());
  socket.send(v2_header(0x21, 0x11, v2_addresses) + "GET / HTTP/1.0\r\n\r\n");
  CHECK_CONTAINS(socket.read_to_end(), " 200 ");
}

BOOST_AUTO_TEST_CASE(a_missing_or_bad_proxy_header_closes_the_connection) {
  const Proxy proxy({.listener = "proxy_protocol: true"});
  for (const std::string& header :
       {""s, "PROXY TCP4 192.0.2.7\r\n"s, "PROXY TCP4 nonsense 192.0.2.1 1 2\r\n"s,
        "PROXY TCP4 192.0.2.7 192.0.2.1 1 99999\r\n"s, "PROXY " + std::string(200, 'x'),
        v2_header(0x31, 0x11, v2_addresses), v2_header(0x21, 0x11, "short")}) {
    Socket socket(proxy.daemon.address());
    socket.send(header + "GET / HTTP/1.0\r\n\r\n");
    BOOST_TEST(socket.read_to_end() == "", sidestep::base::printable(header));
  }
  BOOST_TEST(proxy.delivered() == 0U);
}

BOOST_AUTO_TEST_CASE(an_ordinary_listener_takes_no_proxy_header) {
  const Proxy proxy;
  Socket socket(proxy.daemon.address());
  socket.send("PROXY TCP4 192.0.2.7 192.0.2.1 1 2\r\nGET / HTTP/1.0\r\n\r\n");
  CHECK_CONTAINS(socket.read_to_end(), " 400 ");
}

BOOST_AUTO_TEST_SUITE_END()
