#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/certificate.hpp"

struct ssl_st;
struct ssl_session_st;

namespace harness {

using TlsSession = std::shared_ptr<ssl_session_st>;

struct TlsOptions {
  // What to present. A server's default is localhost_certificate().
  std::optional<Certificate> certificate;
  // Whether the peer must present a certificate that leads to test_ca(). By default a server must.
  std::optional<bool> verify;
  std::vector<std::string> alpn;
  // Settings by their names in SSL_CONF_cmd(3), such as {"MaxProtocol", "TLSv1.2"}.
  std::vector<std::pair<std::string, std::string>> commands;

  // For clients only.
  std::string server_name = "localhost";  // Empty: no SNI, and no check of the name.
  TlsSession session;
};

// What a handshake agreed on.
struct TlsFacts {
  std::string version;
  std::string alpn;
  std::string server_name;
  std::string peer_name;      // The common name in the peer's certificate, if it sent one.
  std::string peer_key_type;  // RSA or EC.
  bool resumed = false;
  TlsSession session;  // Under TLS 1.3 it can be resumed only after something has been read.
};

enum class Role : bool { client, server };

std::shared_ptr<ssl_st> make_tls(Role role, const TlsOptions& options);
TlsFacts facts_of(ssl_st* tls);

}  // namespace harness
