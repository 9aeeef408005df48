#include "harness/certificate.hpp"

#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>

#include "base/address.hpp"
#include "harness/files.hpp"

namespace harness {
namespace {

using OwnedKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using OwnedX509 = std::unique_ptr<X509, decltype(&X509_free)>;

auto open_pem(const std::string& path, const char* mode) {
  return std::unique_ptr<BIO, decltype(&BIO_free)>(BIO_new_file(path.c_str(), mode), BIO_free);
}

void add_extension(X509* certificate, int nid, const std::string& value) {
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, nid, value.c_str());
  if (!extension) throw std::runtime_error("bad certificate extension: " + value);
  X509_add_ext(certificate, extension, -1);
  X509_EXTENSION_free(extension);
}

OwnedX509 unsigned_certificate(const CertificateOptions& options, EVP_PKEY* key, int serial) {
  constexpr long day = 86400;
  OwnedX509 made(X509_new(), X509_free);
  X509_set_version(made.get(), X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made.get()), serial);
  X509_gmtime_adj(X509_getm_notBefore(made.get()), -2 * day);
  X509_gmtime_adj(X509_getm_notAfter(made.get()), options.expired ? -day : 90 * day);
  X509_set_pubkey(made.get(), key);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_ASC,
                             reinterpret_cast<const uint8_t*>(options.names.at(0).c_str()), -1, -1,
                             0);
  std::string names;
  for (const auto& name : options.names) {
    names += fmt::format(",{}:{}", sidestep::base::Ip::parse(name) ? "IP" : "DNS", name);
  }
  if (!options.authority) add_extension(made.get(), NID_subject_alt_name, names.substr(1));
  add_extension(made.get(), NID_basic_constraints,
                options.authority ? "critical,CA:TRUE" : "CA:FALSE");
  return made;
}

// Returns the intermediates that must be sent along with `certificate`, as PEM.
std::string sign_with(X509* certificate, const Certificate& issuer) {
  const OwnedX509 parent(
      PEM_read_bio_X509(open_pem(issuer.cert, "r").get(), nullptr, nullptr, nullptr), X509_free);
  const OwnedKey key(
      PEM_read_bio_PrivateKey(open_pem(issuer.key, "r").get(), nullptr, nullptr, nullptr),
      EVP_PKEY_free);
  X509_set_issuer_name(certificate, X509_get_subject_name(parent.get()));
  X509_sign(certificate, key.get(), EVP_sha256());
  return X509_self_signed(parent.get(), 0) == 1 ? "" : read_file(issuer.cert);
}

}  // namespace

std::string Certificate::yaml() const {
  return fmt::format("{{cert: '{}', key: '{}'}}", cert, key);
}

const Certificate& test_ca() {
  static const Certificate ca =
      make_certificate({.names = {"test-ca"}, .issuer = std::nullopt, .authority = true});
  return ca;
}

const Certificate& localhost_certificate() {
  static const Certificate local = make_certificate({.names = {"localhost", "127.0.0.1", "::1"}});
  return local;
}

Certificate make_certificate(const CertificateOptions& options) {
  static const TempDir folder;
  static int serial = 0;
  ++serial;
  const OwnedKey key(options.rsa ? EVP_RSA_gen(2048) : EVP_EC_gen("P-256"), EVP_PKEY_free);
  const OwnedX509 made = unsigned_certificate(options, key.get(), serial);
  std::string chain;
  if (options.issuer) {
    chain = sign_with(made.get(), *options.issuer);
  } else {
    X509_set_issuer_name(made.get(), X509_get_subject_name(made.get()));
    X509_sign(made.get(), key.get(), EVP_sha256());
  }

  Certificate files{folder.path(fmt::format("{}.pem", serial)),
                    folder.path(fmt::format("{}.key", serial))};
  const auto pem = open_pem(files.cert, "w");
  PEM_write_bio_X509(pem.get(), made.get());
  BIO_puts(pem.get(), chain.c_str());
  PEM_write_bio_PrivateKey(open_pem(files.key, "w").get(), key.get(), nullptr, nullptr, 0, nullptr,
                           nullptr);
  return files;
}

}  // namespace harness
