#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <stdexcept>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "net/openssl.hpp"

namespace sidestep::net {
namespace {

[[noreturn]] void refuse_file(const std::string& message) {
  ERR_clear_error();
  throw std::runtime_error(message);
}

Owned<BIO, BIO_free_all> open_pem(const std::string& path) {
  FILE* const file = std::fopen(path.c_str(), "re");
  if (!file) base::throw_errno("cannot read " + path);
  return Owned<BIO, BIO_free_all>(BIO_new_fp(file, BIO_CLOSE));
}

std::string text_of(const ASN1_STRING* text) {
  return base::lower({reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
                      static_cast<size_t>(ASN1_STRING_length(text))});
}

std::string date_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return fmt::format("{}-{:02}-{:02}", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

}  // namespace

Chain read_certificates(const std::string& path) {
  const auto file = open_pem(path);
  Chain chain(sk_X509_new_null());
  while (X509* const next = PEM_read_bio_X509(file.get(), nullptr, nullptr, nullptr)) {
    sk_X509_push(chain.get(), next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    refuse_file(path + " holds a damaged PEM certificate");
  }
  if (sk_X509_num(chain.get()) == 0) refuse_file(path + " is not a PEM certificate");
  ERR_clear_error();
  return chain;
}

Identity read_identity(const base::Certificate& files) {
  Identity identity{.chain = read_certificates(files.cert)};
  identity.leaf.reset(sk_X509_shift(identity.chain.get()));
  bool encrypted = false;
  const auto no_passphrase = [](char*, int, int, void* asked) {
    *static_cast<bool*>(asked) = true;
    return -1;
  };
  identity.key.reset(
      PEM_read_bio_PrivateKey(open_pem(files.key).get(), nullptr, no_passphrase, &encrypted));
  if (encrypted) refuse_file(files.key + " is encrypted; give the key without a passphrase");
  if (!identity.key) refuse_file(files.key + " is not a PEM private key");
  if (X509_check_private_key(identity.leaf.get(), identity.key.get()) != 1) {
    refuse_file(fmt::format("the key {} does not match the certificate {}", files.key, files.cert));
  }
  ERR_clear_error();
  return identity;
}

std::vector<std::string> Identity::names() const {
  std::vector<std::string> names;
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> alternatives(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(leaf.get(), NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(alternatives.get()); ++i) {
    const GENERAL_NAME* const name = sk_GENERAL_NAME_value(alternatives.get(), i);
    if (name->type == GEN_DNS) names.push_back(text_of(name->d.dNSName));
  }
  const X509_NAME* const subject = X509_get_subject_name(leaf.get());
  const int common_name = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (names.empty() && common_name >= 0) {
    names.push_back(text_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, common_name))));
  }
  return names;
}

void check_certificate(const base::Certificate& certificate) {
  const Identity identity = read_identity(certificate);
  const ASN1_TIME* const end = X509_get0_notAfter(identity.leaf.get());
  if (X509_cmp_current_time(end) < 0) {
    refuse_file(fmt::format("the certificate {} expired on {}", certificate.cert, date_of(end)));
  }
}

void check_ca(const std::string& path) {
  read_certificates(path);
}

}  // namespace sidestep::net
