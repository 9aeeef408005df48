#include "transport/proxy_protocol.hpp"

#include <boost/test/unit_test.hpp>

using sidestep::transport::ProxyHeader;
using namespace std::string_literals;

namespace {

// The client that `header` names. No part of a good header may pass for the whole.
std::string client_in(const std::string& header) {
  const auto parsed = ProxyHeader::parse(header + "GET /" + std::string(200, 'a'));
  if (parsed.state != ProxyHeader::State::complete) {
    return parsed.state == ProxyHeader::State::invalid ? "invalid" : "incomplete";
  }
  BOOST_TEST(parsed.size == header.size());
  for (size_t size = 0; size < header.size(); ++size) {
    BOOST_TEST(
        (ProxyHeader::parse(header.substr(0, size)).state == ProxyHeader::State::incomplete));
  }
  return parsed.client ? parsed.client->text() : "none";
}

std::string binary(char command, char family, const std::string& addresses) {
  return "\r\n\r\n\0\r\nQUIT\n"s + command + family + '\0' + static_cast<char>(addresses.size()) +
         addresses;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(proxy_protocol)

BOOST_AUTO_TEST_CASE(version_1) {
  BOOST_TEST(client_in("PROXY TCP4 192.0.2.1 192.0.2.2 1 65535\r\n") == "192.0.2.1");
  BOOST_TEST(client_in("PROXY TCP6 2001:db8::1 ::1 1 2\r\n") == "2001:db8::1");
  BOOST_TEST(client_in("PROXY UNKNOWN anything\r\n") == "none");
  for (const char* line : {"", "PROXY \r\n", "PROXY TCP4 ::1 ::1 1 2\r\n", "PROXY UNKNOWN\n",
                           "PROXY TCP6 ::1 ::1 1 65536\r\n", "PROXY TCP6 ::1 ::1 1\r\n",
                           "PROXY TCP6 ::1 ::1 1 2 3\r\n", "proxy UNKNOWN\r\n"}) {
    BOOST_TEST(client_in(line) == "invalid", line);
  }
}

BOOST_AUTO_TEST_CASE(version_2) {
  const auto four = "\xc0\0\2\1\xc0\0\2\2\0\1\0\2"s;
  BOOST_TEST(client_in(binary(0x21, 0x11, four + "\4\0\1x"s)) == "192.0.2.1");
  BOOST_TEST(client_in(binary(0x21, 0x21, "\x20\1" + std::string(34, 0))) == "2001::");
  BOOST_TEST(client_in(binary(0x20, 0x11, four)) == "none");
  BOOST_TEST(client_in(binary(0x21, 0, "")) == "none");
  BOOST_TEST(client_in(binary(0x21, 0x21, four)) == "invalid");
  BOOST_TEST(client_in(binary(0x21, 0x41, four)) == "invalid");
  BOOST_TEST(client_in(binary(0x11, 0x11, four)) == "invalid");
}

BOOST_AUTO_TEST_SUITE_END()
