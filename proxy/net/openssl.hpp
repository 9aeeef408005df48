#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/owned.hpp"
#include "net/tls.hpp"

// What the TLS files of net/ share. Nothing outside them includes this.
namespace sidestep::net {

using base::Owned;

inline void free_chain(STACK_OF(X509) * chain) {
  sk_X509_pop_free(chain, X509_free);
}
using Chain = Owned<STACK_OF(X509), free_chain>;

// A certificate with its key and the rest of its chain.
struct Identity {
  Owned<X509, X509_free> leaf;
  Owned<EVP_PKEY, EVP_PKEY_free> key;
  Chain chain;

  // In lower case, wildcards as they are written.
  std::vector<std::string> names() const;
};

// Both throw std::runtime_error naming the file and what is wrong with it.
Identity read_identity(const base::Certificate& files);
Chain read_certificates(const std::string& path);

// Lets any worker, under any config of this process, resume the sessions that `context` makes.
void use_shared_tickets(SSL_CTX* context);

struct TlsContext::Impl {
  Owned<SSL_CTX, SSL_CTX_free> context;
  std::vector<Identity> identities;
  // For each name, an identity for each type of key. The empty name has the default ones.
  std::unordered_map<std::string, std::vector<const Identity*>> by_name;
};

}  // namespace sidestep::net
