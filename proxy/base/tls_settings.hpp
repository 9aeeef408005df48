#pragma once

#include <optional>
#include <string>
#include <vector>

// Plain data that config/ fills in and net/ acts on. Every path is absolute.
namespace sidestep::base {

struct Certificate {
  std::string cert;  // PEM, the leaf first and then its chain.
  std::string key;
  bool operator==(const Certificate&) const = default;
};

struct ListenerTls {
  std::vector<Certificate> certificates;  // The first is for clients whose name matches none.
  std::string client_ca;                  // If set, clients are asked for a certificate.
  bool require_client_cert = true;        // Only with `client_ca`.
};

struct BackendTls {
  bool verify = true;
  std::string ca;           // Empty: the system's trust store.
  std::string server_name;  // Empty: the host in the backend's address.
  std::optional<Certificate> certificate;
  bool operator==(const BackendTls&) const = default;
};

}  // namespace sidestep::base
