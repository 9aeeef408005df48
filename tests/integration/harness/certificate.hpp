#pragma once

#include <optional>
#include <string>
#include <vector>

namespace harness {

// Paths of PEM files that last until the test program ends.
struct Certificate {
  std::string cert;  // With the intermediates that lead to its root.
  std::string key;

  // `{cert: ..., key: ...}`
  std::string yaml() const;
};

// Signs every certificate that names no other issuer, and is what the harness trusts.
const Certificate& test_ca();
// For localhost, 127.0.0.1 and ::1.
const Certificate& localhost_certificate();

struct CertificateOptions {
  std::vector<std::string> names;  // Host names and addresses. The first is the common name.
  std::optional<Certificate> issuer = test_ca();  // None: it signs itself.
  bool authority = false;
  bool rsa = false;  // Otherwise ECDSA.
  bool expired = false;
};

Certificate make_certificate(const CertificateOptions& options);

}  // namespace harness
