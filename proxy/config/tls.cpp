#include "config/addresses.hpp"
#include "config/files.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

namespace sidestep::config {
namespace {

base::Certificate read_certificate(const Value& value) {
  base::Certificate certificate;
  const bool sound = Fields::of(value, [&](Fields& fields) {
    fields.read("cert", certificate.cert, read_path);
    fields.read("key", certificate.key, read_path);
    fields.require("cert");
    fields.require("key");
  });
  const auto& check = value.source().checks.certificate;
  if (sound && check) run_file_check(value, [&] { check(certificate); });
  return certificate;
}

std::string read_ca(const Value& value) {
  auto path = read_path(value);
  if (const auto& check = value.source().checks.ca) run_file_check(value, [&] { check(path); });
  return path;
}

}  // namespace

base::ListenerTls read_listener_tls(const Value& value) {
  if (!value.is_mapping()) value.expected("{certificates: [{cert: FILE, key: FILE}]}");
  base::ListenerTls tls;
  Fields::of(value, [&](Fields& fields) {
    fields.read("certificates", tls.certificates, each(read_certificate));
    fields.read("client_ca", tls.client_ca, read_ca);
    fields.read("require_client_cert", tls.require_client_cert, read_switch);
    fields.require("certificates");
    if (!fields.has("client_ca")) fields.forbid({"require_client_cert"}, "needs client_ca");
  });
  return tls;
}

std::optional<base::BackendTls> read_backend_tls(const Value& value) {
  base::BackendTls tls;
  if (const auto on = as_switch(value)) return *on ? std::optional(tls) : std::nullopt;
  if (!value.is_mapping()) value.expected("true, false or a mapping");
  Fields::of(value, [&](Fields& fields) {
    fields.read("verify", tls.verify, read_switch);
    fields.read("ca", tls.ca, read_ca);
    fields.read("server_name", tls.server_name, read_host);
    fields.read("certificate", tls.certificate, read_certificate);
    if (!tls.verify) fields.forbid({"ca"}, "has no effect with verify: false");
  });
  // Here an IPv6 address is written as in base::Address.
  std::erase_if(tls.server_name, [](char c) { return c == '[' || c == ']'; });
  return tls;
}

}  // namespace sidestep::config
