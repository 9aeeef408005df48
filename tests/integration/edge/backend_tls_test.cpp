// TLS towards backends.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(backend_tls)

#define TLS_BACKEND_TEST(name) \
  PAIRING_TEST_IF(name, pairing.client == Protocol::http1 && is_tls(pairing.backend))

std::string trusting_test_ca(const std::string& more = {}) {
  return fmt::format("ca: '{}', {}", test_ca().cert, more);
}

// What the backend saw of the handshake, or nothing if the client got a 502 and it no request.
std::optional<TlsFacts> reach(Pairing pairing, const TlsOptions& server,
                              const std::string& settings) {
  Backend backend({.protocol = pairing.backend, .tls = server});
  backend.hold();
  const Daemon daemon(
      Config{.backends = {backend.address()},
             .pool = fmt::format("protocol: {}, tls: {{{}}}",
                                 is_http2(pairing.backend) ? "http2" : "http1", settings)});
  Stream asked = Client(daemon.address()).send(get());
  BOOST_REQUIRE(eventually([&] { return asked.has_head() || backend.held() > 0; }));
  if (backend.held() == 0) {
    BOOST_TEST(asked.read().head.status == 502);
    return std::nullopt;
  }
  Stream served = backend.next();
  served.send(response(200));
  BOOST_TEST(asked.read().head.status == 200);
  return served.tls();
}

TLS_BACKEND_TEST(the_chain_is_verified_by_default) {
  BOOST_TEST(!reach(pairing, {}, ""));
  BOOST_TEST(reach(pairing, {}, "verify: false").has_value());
  const Certificate expired = make_certificate({.names = {"127.0.0.1"}, .expired = true});
  BOOST_TEST(!reach(pairing, {.certificate = expired}, trusting_test_ca()));
}

TLS_BACKEND_TEST(the_name_is_verified) {
  const TlsOptions named{.certificate = make_certificate({.names = {"app.test"}})};
  BOOST_TEST(!reach(pairing, named, trusting_test_ca()));
  BOOST_TEST(!reach(pairing, named, trusting_test_ca("server_name: other.test")));
  BOOST_TEST(reach(pairing, named, trusting_test_ca("server_name: app.test")).value().server_name ==
             "app.test");
  // RFC 6066 §3: an address is never sent as a server name.
  BOOST_TEST(reach(pairing, {}, trusting_test_ca()).value().server_name == "");
}

TLS_BACKEND_TEST(a_client_certificate_is_presented) {
  const std::string own = "certificate: " + make_certificate({.names = {"edge"}}).yaml();
  BOOST_TEST(reach(pairing, {.verify = true}, trusting_test_ca(own)).value().peer_name == "edge");
  BOOST_TEST(!reach(pairing, {.verify = true}, trusting_test_ca()));
}

BOOST_AUTO_TEST_CASE(an_https_address_uses_the_systems_trust_store) {
  const Backend backend({.protocol = Protocol::http1_tls});
  const Daemon daemon(Config{.backends = {"https://" + backend.address()}}.yaml(),
                      {"SSL_CERT_FILE=" + test_ca().cert});
  BOOST_TEST(fetch(daemon.address()).body == "backend");
}

BOOST_AUTO_TEST_SUITE_END()
