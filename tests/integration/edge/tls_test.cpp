// TLS towards clients.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(tls)

const Strings versions{"TLSv1.2", "TLSv1.3"};

Config serving(const std::vector<Certificate>& certificates, const std::string& more = {}) {
  std::string list;
  for (const auto& certificate : certificates) list += certificate.yaml() + ", ";
  return {.listener = fmt::format("tls: {{certificates: [{}], {}}}", list, more), .workers = 2};
}

TlsOptions only(const std::string& version, TlsOptions options = {}) {
  options.commands.emplace_back("MinProtocol", version);
  options.commands.emplace_back("MaxProtocol", version);
  return options;
}

// Nothing unless a request gets through. Under TLS 1.3 a refusal comes after the handshake.
std::optional<TlsFacts> visit(const Proxy& proxy, const TlsOptions& options,
                              const Message& request = get()) {
  try {
    Client client(proxy.daemon.address(), Protocol::http1_tls, options);
    BOOST_TEST(client.fetch(request).body == "a");
    return client.tls();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

BOOST_AUTO_TEST_CASE(only_current_versions_and_safe_ciphers_are_taken) {
  const Proxy proxy(
      serving({localhost_certificate(), make_certificate({.names = {"localhost"}, .rsa = true})}));
  for (const auto& version : versions)
    BOOST_TEST(visit(proxy, only(version)).value().version == version);
  const auto offering = [](const std::string& ciphers) {
    return TlsOptions{.commands = {{"CipherString", ciphers + ":@SECLEVEL=0"}}};
  };
  BOOST_TEST(!visit(proxy, only("TLSv1.1", offering("ALL"))));
  BOOST_TEST(!visit(proxy, only("TLSv1.2", offering("kRSA"))));
  BOOST_TEST(!visit(proxy, only("TLSv1.2", offering("ALL:eNULL:!AESGCM:!CHACHA20"))));
  BOOST_TEST(visit(proxy, only("TLSv1.2", offering("ECDHE+CHACHA20"))).has_value());
}

BOOST_AUTO_TEST_CASE(sni_chooses_the_certificate) {
  const Proxy proxy(serving({make_certificate({.names = {"default.test"}}),
                             make_certificate({.names = {"*.shop.test"}}),
                             make_certificate({.names = {"pay.shop.test", "other.test"}})}));
  for (const auto& version : versions) {
    for (const auto& [asked, expected] : Fields{{"a.shop.test", "*.shop.test"},
                                                {"pay.shop.test", "pay.shop.test"},
                                                {"OTHER.test", "pay.shop.test"},
                                                {"a.b.shop.test", "default.test"},
                                                {"shop.test", "default.test"},
                                                {"", "default.test"}}) {
      const auto facts = visit(proxy, only(version, {.verify = false, .server_name = asked}));
      BOOST_TEST(facts.value().peer_name == expected, version << " for " << asked);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_key_type_comes_with_its_whole_chain) {
  const auto chained = [](const std::string& issuer, bool rsa) {
    return make_certificate({.names = {"localhost"},
                             .issuer = make_certificate({.names = {issuer}, .authority = true}),
                             .rsa = rsa});
  };
  const Proxy proxy(serving({chained("first-ca", true), chained("second-ca", false)}));
  for (const auto& version : versions) {
    for (const auto& [algorithms, type] :
         Fields{{"RSA-PSS+SHA256", "RSA"}, {"ECDSA+SHA256", "EC"}}) {
      const auto facts =
          visit(proxy, only(version, {.commands = {{"SignatureAlgorithms", algorithms}}}));
      BOOST_TEST(facts.value().peer_key_type == type);
    }
  }
}

BOOST_AUTO_TEST_CASE(alpn_prefers_http2) {
  const Proxy proxy(serving({localhost_certificate()}));
  const auto agreed = [&](const Strings& offer) {
    Socket socket(proxy.daemon.address());
    socket.start_tls({.alpn = offer});
    return socket.tls().alpn;
  };
  BOOST_TEST(agreed({"http/1.1", "h2"}) == "h2");
  BOOST_TEST(agreed({"spdy/3", "http/1.1"}) == "http/1.1");
  BOOST_TEST(agreed({}) == "");
  BOOST_CHECK_THROW(agreed({"ftp"}), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(sessions_resume_on_every_worker_and_after_a_reload) {
  Proxy proxy(serving({localhost_certificate()}));
  for (const auto& version : versions) {
    TlsSession session = visit(proxy, only(version)).value().session;
    // These stay open, so that the next connection goes to the other worker.
    std::vector<Client> clients;
    for (int turn = 0; turn < 4; ++turn) {
      if (turn == 2) proxy.daemon.reload(proxy.config.yaml());
      Client& client = clients.emplace_back(proxy.daemon.address(), Protocol::http1_tls,
                                            only(version, {.session = session}));
      client.fetch(get());
      BOOST_TEST(client.tls().resumed, version << ", turn " << turn);
      session = client.tls().session;
    }
  }
}

BOOST_AUTO_TEST_CASE(a_required_client_certificate_must_be_good) {
  const Proxy proxy(serving({localhost_certificate()}, "client_ca: " + test_ca().cert));
  const Certificate good = make_certificate({.names = {"billing"}});
  const Certificate foreign = make_certificate({.names = {"billing"}, .issuer = std::nullopt});
  const Certificate expired = make_certificate({.names = {"billing"}, .expired = true});
  for (const auto& version : versions) {
    BOOST_TEST(!visit(proxy, only(version)));
    BOOST_TEST(!visit(proxy, only(version, {.certificate = foreign})));
    BOOST_TEST(!visit(proxy, only(version, {.certificate = expired})));
    const auto first = visit(proxy, only(version, {.certificate = good}));
    BOOST_TEST(visit(proxy, only(version, {.session = first.value().session})).value().resumed);
  }
  BOOST_TEST(proxy.delivered() == 4U);
  for (const Head& got : proxy.backend.requests()) {
    BOOST_TEST(got.fields["x-forwarded-client-subject"] == "CN=billing");
  }
}

BOOST_AUTO_TEST_CASE(an_optional_client_certificate_cannot_be_claimed_in_a_header) {
  const Proxy proxy(serving({localhost_certificate()},
                            "require_client_cert: false, client_ca: " + test_ca().cert));
  visit(proxy, {}, get("/", {{"X-Forwarded-Client-Subject", "CN=admin"}}));
  BOOST_TEST(!proxy.backend.requests().at(0).fields.has("x-forwarded-client-subject"));
  BOOST_TEST(!visit(
      proxy, {.certificate = make_certificate({.names = {"admin"}, .issuer = std::nullopt})}));
}

BOOST_AUTO_TEST_CASE(a_session_from_before_certificates_were_required_opens_no_door) {
  Proxy proxy(serving({localhost_certificate()}));
  const TlsSession session = visit(proxy, {}).value().session;
  proxy.config.listener =
      serving({localhost_certificate()}, "client_ca: " + test_ca().cert).listener;
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(!visit(proxy, {.session = session}));
}

BOOST_AUTO_TEST_CASE(plain_http_on_a_tls_listener_is_not_served) {
  const Proxy proxy(serving({localhost_certificate()}));
  Socket client(proxy.daemon.address());
  client.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  BOOST_TEST(!contains(client.read_to_end(), " 200 "));
  BOOST_TEST(proxy.delivered() == 0U);
}

BOOST_AUTO_TEST_CASE(check_names_what_is_wrong_with_a_certificate) {
  const TempDir folder;
  const Certificate& good = localhost_certificate();
  const Certificate expired = make_certificate({.names = {"localhost"}, .expired = true});
  const std::string junk = folder.write("junk.der", noise(500));
  const std::vector<std::pair<Certificate, std::string>> cases{
      {{good.cert, expired.key}, expired.key + " does not match"},
      {{junk, good.key}, junk + " is not a PEM certificate"},
      {{good.cert, junk}, junk + " is not a PEM private key"},
      {{folder.path("absent.pem"), good.key}, "absent.pem: No such file"},
      {expired, expired.cert + " expired on"},
  };
  for (const auto& [certificate, complaint] : cases) {
    const Config config{.backends = {"127.0.0.1:1"}, .listener = listener_tls(certificate)};
    const Finished check =
        run({program("sidestep"), "check", "--config", folder.write("site.yaml", config.yaml())});
    BOOST_TEST(check.status == 1);
    CHECK_CONTAINS(check.err, "site.yaml:2:");
    CHECK_CONTAINS(check.err, complaint);
  }
}

BOOST_AUTO_TEST_SUITE_END()
