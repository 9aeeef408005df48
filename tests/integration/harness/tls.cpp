#include "harness/tls.hpp"

#include <openssl/ssl.h>

#include <array>
#include <stdexcept>

namespace harness {
namespace {

const uint8_t* as_bytes(const std::string& text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

int choose_alpn(SSL*, const uint8_t** chosen, uint8_t* size, const uint8_t* offer,
                unsigned offer_size, void* own) {
  const auto& list = *static_cast<std::string*>(own);
  const int result = SSL_select_next_proto(const_cast<uint8_t**>(chosen), size, as_bytes(list),
                                           list.size(), offer, offer_size);
  return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

void configure_context(SSL_CTX* context, Role role, const TlsOptions& options) {
  auto commands = options.commands;
  if (options.certificate || role == Role::server) {
    const auto certificate = options.certificate.value_or(localhost_certificate());
    commands.emplace_back("Certificate", certificate.cert);
    commands.emplace_back("PrivateKey", certificate.key);
  }
  if (options.verify.value_or(role == Role::client)) {
    commands.emplace_back("VerifyCAFile", test_ca().cert);
    commands.emplace_back("VerifyMode", role == Role::client ? "Peer" : "Require");
  }
  const std::unique_ptr<SSL_CONF_CTX, decltype(&SSL_CONF_CTX_free)> conf(SSL_CONF_CTX_new(),
                                                                         SSL_CONF_CTX_free);
  SSL_CONF_CTX_set_flags(conf.get(),
                         SSL_CONF_FLAG_FILE | SSL_CONF_FLAG_CERTIFICATE |
                             (role == Role::client ? SSL_CONF_FLAG_CLIENT : SSL_CONF_FLAG_SERVER));
  SSL_CONF_CTX_set_ssl_ctx(conf.get(), context);
  for (const auto& [name, value] : commands) {
    if (SSL_CONF_cmd(conf.get(), name.c_str(), value.c_str()) <= 0) {
      throw std::runtime_error("OpenSSL refused the setting " + name);
    }
  }
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
}

}  // namespace

std::shared_ptr<SSL> make_tls(Role role, const TlsOptions& options) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_method()),
                                                                  SSL_CTX_free);
  configure_context(context.get(), role, options);
  const auto alpn = std::make_shared<std::string>();
  for (const auto& name : options.alpn) *alpn += static_cast<char>(name.size()) + name;
  if (!alpn->empty()) SSL_CTX_set_alpn_select_cb(context.get(), choose_alpn, alpn.get());

  // The deleter keeps `alpn` alive for the callback.
  std::shared_ptr<SSL> tls(SSL_new(context.get()), [alpn](SSL* done) {
    // Otherwise OpenSSL spoils the session of a connection that sent no close_notify.
    SSL_set_shutdown(done, SSL_SENT_SHUTDOWN);
    SSL_free(done);
  });
  if (role == Role::server) {
    SSL_set_accept_state(tls.get());
    return tls;
  }
  SSL_set_connect_state(tls.get());
  SSL_set_alpn_protos(tls.get(), as_bytes(*alpn), alpn->size());
  if (options.session) SSL_set_session(tls.get(), options.session.get());
  if (!options.server_name.empty()) {
    SSL_set_tlsext_host_name(tls.get(), options.server_name.c_str());
    SSL_set1_host(tls.get(), options.server_name.c_str());
  }
  return tls;
}

TlsFacts facts_of(SSL* tls) {
  TlsFacts facts{.version = SSL_get_version(tls),
                 .resumed = SSL_session_reused(tls) == 1,
                 .session = TlsSession(SSL_get1_session(tls), SSL_SESSION_free)};
  const uint8_t* alpn = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(tls, &alpn, &size);
  facts.alpn.assign(alpn, alpn + size);
  if (const char* name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name)) {
    facts.server_name = name;
  }
  if (const X509* peer = SSL_get0_peer_certificate(tls)) {
    std::array<char, 256> name{};
    X509_NAME_get_text_by_NID(X509_get_subject_name(peer), NID_commonName, name.data(),
                              name.size());
    facts.peer_name = name.data();
    facts.peer_key_type = EVP_PKEY_get0_type_name(X509_get0_pubkey(peer));
  }
  return facts;
}

}  // namespace harness
