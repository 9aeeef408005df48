#include <openssl/core_names.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "base/time.hpp"
#include "net/openssl.hpp"

namespace sidestep::net {
namespace {

// A key seals tickets for this long and opens them for as long again. Then it is forgotten, so
// that a later theft of the process's memory does not open old traffic.
constexpr auto key_term = std::chrono::hours(6);

struct TicketKey {
  std::array<unsigned char, 16> name;
  std::array<unsigned char, 32> cipher;
  std::array<unsigned char, 32> mac;
};

// The current key if `name` is null; otherwise the key of that name, if it is still known.
std::optional<TicketKey> find_ticket_key(const unsigned char* name) {
  static std::mutex mutex;
  static std::optional<TicketKey> current;
  static std::optional<TicketKey> previous;
  static base::Time made;

  const std::lock_guard lock(mutex);
  const base::Time now = base::Clock::now();
  if (!current || now - made > key_term) {
    TicketKey fresh{};
    if (RAND_bytes(reinterpret_cast<unsigned char*>(&fresh), sizeof(fresh)) != 1) return {};
    previous = now - made > 2 * key_term ? std::nullopt : current;
    current = fresh;
    made = now;
  }
  for (const auto& key : {current, previous}) {
    if (key && (!name || std::equal(key->name.begin(), key->name.end(), name))) return key;
  }
  return std::nullopt;
}

int prepare_ticket(SSL* ssl, unsigned char* name, unsigned char* iv, EVP_CIPHER_CTX* cipher,
                   EVP_MAC_CTX* mac, int sealing) {
  auto key = find_ticket_key(sealing != 0 ? nullptr : name);
  if (!key) return 0;
  if (sealing != 0) {
    std::ranges::copy(key->name, name);
    if (RAND_bytes(iv, EVP_MAX_IV_LENGTH) != 1) return -1;
  }
  char digest[] = "SHA256";
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_octet_string(OSSL_MAC_PARAM_KEY, key->mac.data(), key->mac.size()),
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
      OSSL_PARAM_construct_end(),
  };
  if (EVP_MAC_CTX_set_params(mac, parameters) != 1 ||
      EVP_CipherInit_ex(cipher, EVP_aes_256_cbc(), nullptr, key->cipher.data(), iv, sealing) != 1) {
    return -1;
  }
  // TLS 1.3 clients use a ticket once, so ask for a new one to be sent.
  return sealing == 0 && SSL_version(ssl) >= TLS1_3_VERSION ? 2 : 1;
}

}  // namespace

void use_shared_tickets(SSL_CTX* context) {
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_timeout(context, std::chrono::seconds(key_term).count());
  SSL_CTX_set_num_tickets(context, 1);
  SSL_CTX_set_tlsext_ticket_key_evp_cb(context, prepare_ticket);
}

}  // namespace sidestep::net
