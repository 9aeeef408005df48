#include "config/addresses.hpp"

#include "base/text.hpp"
#include "config/files.hpp"
#include "config/scalars.hpp"

namespace sidestep::config {
namespace {

constexpr std::string_view address_forms = "host:port, \"[IPv6]:port\" or unix:/path";

bool remove_scheme(std::string_view& text, std::string_view scheme) {
  const bool present = base::equals_ignoring_case(text.substr(0, scheme.size()), scheme);
  if (present) text.remove_prefix(scheme.size());
  return present;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

// Underscores are not for host names, but Docker Compose makes them.
bool is_host_name(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.empty() || name.size() > 253 || name.ends_with('.')) return false;
  std::string_view label;
  while (!name.empty()) {
    label = base::take_until(name, '.');
    if (label.size() > 63 || !is_word(label, "-_")) return false;
  }
  return !is_digits(label);  // That would be a mistyped IPv4 address.
}

// One spelling for each host, so that duplicates show. IPv6 comes in brackets and loses them.
std::optional<std::string> canonical_host(std::string_view host) {
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (bracketed != (host.find(':') != host.npos)) return std::nullopt;
  if (const auto ip = base::Ip::parse(host)) return ip->text();
  if (is_host_name(host)) return base::lower(host);
  return std::nullopt;
}

struct AddressDefaults {
  std::string_view host;
  std::optional<uint16_t> port;
};

base::Address parse_host_and_port(const Value& value, std::string_view text,
                                  AddressDefaults defaults) {
  std::string_view host = text;
  auto port = defaults.port;
  const size_t colon = text.rfind(':');
  if (is_digits(text) || (colon != text.npos && !text.ends_with(']'))) {
    host = colon == text.npos || colon == 0 ? defaults.host : text.substr(0, colon);
    const auto digits = colon == text.npos ? text : text.substr(colon + 1);
    port = base::parse_number<uint16_t>(digits);
    if (!port) value.expected(is_digits(digits) ? "a port up to 65535" : address_forms);
  }
  const auto name = canonical_host(host);
  if (!name || !port) value.expected(address_forms);
  return {*name, *port};
}

base::Address parse_address(const Value& value, std::string_view text, AddressDefaults defaults) {
  if (!remove_scheme(text, "unix:")) return parse_host_and_port(value, text, defaults);
  return {.path = resolve_socket_path(value, text)};
}

std::string parse_host(const Value& value, std::string_view text, std::string_view what) {
  if (text.ends_with('.') && !text.ends_with("..")) text.remove_suffix(1);
  const auto host = canonical_host(text);
  if (!host) value.expected(what);
  return host->find(':') == host->npos ? *host : "[" + *host + "]";
}

}  // namespace

base::Address read_listen_address(const Value& value, std::string_view default_host) {
  std::string_view text = value.text(address_forms);
  if (remove_scheme(text, "*:")) return parse_host_and_port(value, text, {"0.0.0.0"});
  return parse_address(value, text, {default_host});
}

BackendAddress read_backend_address(const Value& value) {
  std::string_view text = value.text(address_forms);
  BackendAddress backend;
  AddressDefaults defaults{"localhost"};
  if (remove_scheme(text, "http://")) {
    backend.scheme = BackendAddress::Scheme::http;
    defaults.port = 80;
  } else if (remove_scheme(text, "https://")) {
    backend.scheme = BackendAddress::Scheme::https;
    defaults.port = 443;
  }
  if (backend.scheme == BackendAddress::Scheme::none) {
    backend.address = parse_address(value, text, defaults);
  } else {
    if (text.ends_with('/')) text.remove_suffix(1);
    if (text.find('@') != text.npos) value.fail("a backend's URL cannot have a user or password");
    if (text.find_first_of("/?#") != text.npos) value.expected("a URL without a path");
    backend.address = parse_host_and_port(value, text, defaults);
  }
  if (!backend.address.is_unix() && backend.address.port == 0) value.expected("a port above 0");
  return backend;
}

base::Address read_dns_server(const Value& value) {
  constexpr std::string_view what = "an IP address, with or without a port";
  constexpr uint16_t dns_port = 53;
  if (const auto ip = base::Ip::parse(value.text(what))) return {ip->text(), dns_port};
  auto address = parse_host_and_port(value, value.text(), {.port = dns_port});
  if (!base::Ip::parse(address.host) || address.port == 0) value.expected(what);
  return address;
}

base::Network read_network(const Value& value) {
  constexpr std::string_view what = "an IP address or a range such as 10.0.0.0/8";
  const auto network = base::Network::parse(value.text(what));
  if (!network) value.expected(what);
  return *network;
}

std::string read_host(const Value& value) {
  constexpr std::string_view what = "a host name in ASCII, without a scheme or port";
  return parse_host(value, value.text(what), what);
}

std::string read_host_pattern(const Value& value) {
  constexpr std::string_view what =
      "a name in ASCII such as example.com or \"*.example.com\", without a scheme or port";
  std::string_view text = value.text(what);
  if (!remove_scheme(text, "*.")) return parse_host(value, text, what);
  if (!is_host_name(text)) value.expected(what);
  return "*." + parse_host(value, text, what);
}

}  // namespace sidestep::config
