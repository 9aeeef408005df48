#include <openssl/err.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "net/crypto.hpp"
#include "net/openssl.hpp"

namespace sidestep::net {
namespace {

void require(bool succeeded, const std::string& what) {
  if (succeeded) return;
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw std::runtime_error("cannot use " + what + ": " + (reason ? reason : "OpenSSL failed"));
}

std::unique_ptr<TlsContext::Impl> make_impl(const SSL_METHOD* method) {
  auto impl = std::make_unique<TlsContext::Impl>();
  impl->context.reset(SSL_CTX_new(method));
  SSL_CTX* const context = impl->context.get();
  // Forward secrecy and authenticated encryption only.
  require(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1 &&
              SSL_CTX_set_cipher_list(context, "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20") &&
              SSL_CTX_set_ciphersuites(context,
                                       "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:"
                                       "TLS_CHACHA20_POLY1305_SHA256"),
          "TLS");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE |
                                   SSL_OP_PRIORITIZE_CHACHA);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  return impl;
}

void present(SSL_CTX* context, const Identity& identity, const std::string& file) {
  require(SSL_CTX_use_cert_and_key(context, identity.leaf.get(), identity.key.get(),
                                   identity.chain.get(), 1) == 1,
          file);
}

// Returns the fingerprints of what is now trusted.
std::string trust(SSL_CTX* context, const std::string& path) {
  std::string fingerprints;
  const Chain authorities = read_certificates(path);
  for (int i = 0; i < sk_X509_num(authorities.get()); ++i) {
    X509* const authority = sk_X509_value(authorities.get(), i);
    std::array<unsigned char, 32> digest{};
    require(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority) == 1 &&
                SSL_CTX_add_client_CA(context, authority) == 1 &&
                X509_digest(authority, EVP_sha256(), digest.data(), nullptr) == 1,
            path);
    fingerprints.append(digest.begin(), digest.end());
  }
  // What the operator names is trusted, though it be an intermediate.
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_PARTIAL_CHAIN);
  return fingerprints;
}

void index_names(TlsContext::Impl& impl) {
  const auto first_names = impl.identities.front().names();
  for (const Identity& identity : impl.identities) {
    auto names = identity.names();
    if (names == first_names) names.emplace_back();
    const int key_type = EVP_PKEY_get_base_id(identity.key.get());
    for (const auto& name : names) {
      auto& chosen = impl.by_name[name];
      const auto same_type = [&](const Identity* other) {
        return EVP_PKEY_get_base_id(other->key.get()) == key_type;
      };
      if (std::ranges::none_of(chosen, same_type)) chosen.push_back(&identity);
    }
  }
}

int choose_certificate(SSL* ssl, void* context) {
  const auto& by_name = static_cast<const TlsContext::Impl*>(context)->by_name;
  const char* const asked = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
  const std::string name = base::lower(asked ? asked : "");
  auto found = by_name.find(name);
  if (const auto dot = name.find('.'); found == by_name.end() && dot != std::string::npos) {
    found = by_name.find('*' + name.substr(dot));
  }
  if (found == by_name.end()) found = by_name.find("");
  SSL_certs_clear(ssl);
  // OpenSSL picks among these by what the client can verify.
  return std::ranges::all_of(found->second, [ssl](const Identity* identity) {
    return SSL_use_cert_and_key(ssl, identity->leaf.get(), identity->key.get(),
                                identity->chain.get(), 1) == 1;
  });
}

int choose_protocol(SSL*, const unsigned char** chosen, unsigned char* size,
                    const unsigned char* offered, unsigned offered_size, void*) {
  static constexpr unsigned char ours[] = "\x02h2\x08http/1.1\x08http/1.0";
  return SSL_select_next_proto(const_cast<unsigned char**>(chosen), size, ours, sizeof(ours) - 1,
                               offered, offered_size) == OPENSSL_NPN_NEGOTIATED
             ? SSL_TLSEXT_ERR_OK
             : SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace

TlsContext::TlsContext(const base::ListenerTls& settings) : impl_(make_impl(TLS_server_method())) {
  SSL_CTX* const context = impl_->context.get();
  for (const auto& files : settings.certificates) {
    present(context, impl_->identities.emplace_back(read_identity(files)), files.cert);
  }
  if (impl_->identities.size() > 1) {
    index_names(*impl_);
    SSL_CTX_set_cert_cb(context, choose_certificate, impl_.get());
  }
  SSL_CTX_set_alpn_select_cb(context, choose_protocol, nullptr);
  use_shared_tickets(context);

  std::string authorities;
  if (!settings.client_ca.empty()) {
    authorities = trust(context, settings.client_ca);
    const int strictness = settings.require_client_cert ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | strictness, nullptr);
  }
  // Resuming skips the client's certificate, so a session holds only under the same demands.
  const std::string id = hmac_sha256(settings.require_client_cert ? "must" : "may", authorities);
  SSL_CTX_set_session_id_context(context, reinterpret_cast<const unsigned char*>(id.data()),
                                 static_cast<unsigned>(id.size()));
}

TlsContext::TlsContext(const base::BackendTls& settings) : impl_(make_impl(TLS_client_method())) {
  SSL_CTX* const context = impl_->context.get();
  if (const auto& files = settings.certificate)
    present(context, read_identity(*files), files->cert);
  if (!settings.verify) return;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (settings.ca.empty()) {
    require(SSL_CTX_set_default_verify_paths(context) == 1, "the system's trust store");
  } else {
    trust(context, settings.ca);
    SSL_CTX_set_client_CA_list(context, nullptr);
  }
}

TlsContext::~TlsContext() = default;

}  // namespace sidestep::net
