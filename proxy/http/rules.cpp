#include "http/rules.hpp"

#include <algorithm>
#include <array>
#include <ostream>  // Beast 1.74 needs it and does not include it.

#include <boost/beast/http/status.hpp>

#include "base/text.hpp"

namespace sidestep::http {
namespace {

using base::equals_ignoring_case;

// What the Connection fields of one message say.
struct ConnectionOptions {
  bool close = false;
  bool keep_alive = false;
  bool upgrade = false;
  // Each name costs a pass over the fields, so there is a limit.
  std::array<std::string_view, 32> names;
  size_t name_count = 0;

  bool read(std::string_view list) {
    while (!list.empty()) {
      const auto option = base::trim(base::take_until(list, ','));
      if (equals_ignoring_case(option, "keep-alive")) {
        keep_alive = true;
      } else if (equals_ignoring_case(option, "close")) {
        close = true;
      } else if (equals_ignoring_case(option, "upgrade")) {
        upgrade = true;
      } else if (!equals_ignoring_case(option, "te")) {
        if (name_count == names.size()) return false;
        names[name_count++] = option;
      }
    }
    return true;
  }
};

// A tunnel that carried HTTP itself would take requests past every route.
std::string_view first_tunnel_protocol(std::string_view offers) {
  while (!offers.empty()) {
    const auto offer = base::trim(base::take_until(offers, ','));
    if (!offer.empty() && !has_token("h2c,h2,http,tls", offer.substr(0, offer.find('/')))) {
      return offer;
    }
  }
  return {};
}

bool settle_length(Head& head, std::string_view value) {
  const auto length = base::parse_number(value);
  // Some servers repeat the field. From a client, that is how smuggling starts.
  if (!length || (head.length && (head.status == 0 || head.length != length))) return false;
  head.length = length;
  return true;
}

// A comma is left out, as it would start a second host in X-Forwarded-Host.
constexpr auto authority_bytes = [] {
  std::array<bool, 256> allowed{};
  for (int c = 0; c < 26; ++c) allowed['a' + c] = allowed['A' + c] = true;
  for (const char c : std::string_view("0123456789-._~!$&'()*+;=:[]")) allowed[c] = true;
  return allowed;
}();

}  // namespace

bool is_idempotent(std::string_view method) {
  return method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "PUT" ||
         method == "DELETE" || method == "TRACE";
}

bool settle_fields(Head& head) {
  ConnectionOptions options;
  const bool is_request = head.status == 0;
  std::optional<std::string_view> host;
  auto kept = head.fields.begin();
  for (const Field& field : head.fields) {
    switch (field.id) {
      case Name::connection:
        if (!options.read(field.value)) return false;
        break;
      case Name::content_length:
        if (!settle_length(head, field.value)) return false;
        break;
      case Name::host:
        if (is_request && host) return false;
        host = field.value;
        break;
      case Name::te:
        if (has_token(field.value, "trailers")) *kept++ = {field.name, "trailers", Name::te};
        break;
      case Name::upgrade:
        if (head.upgrade.empty()) head.upgrade = first_tunnel_protocol(field.value);
        break;
      case Name::keep_alive:
      case Name::proxy_connection:
      case Name::transfer_encoding: break;
      default: *kept++ = field;
    }
  }
  head.fields.erase(kept, head.fields.end());
  for (size_t i = 0; i < options.name_count; ++i) head.remove(options.names[i]);

  const bool is_old = head.version == Version::http1_0;
  head.closing = options.close || (is_old && !options.keep_alive);
  if (is_request ? !options.upgrade || is_old : head.status != 101) head.upgrade = {};
  if (host && head.authority.empty()) head.authority = *host;
  // RFC 9113 §8.3.1. In HTTP/1.1 an absolute target overrules Host instead.
  if (head.version == Version::http2 && is_request && host &&
      !equals_ignoring_case(*host, head.authority)) {
    return false;
  }
  return !is_request || host || head.version != Version::http1_1;
}

void settle_trailers(Head& trailers) {
  std::erase_if(trailers.fields, [](const Field& field) { return field.id != Name::other; });
}

bool is_well_formed(const Head& request) {
  const auto authority = request.authority;
  const auto host = without_port(authority);
  const auto port = authority.substr(std::min(host.size() + 1, authority.size()));
  return (request.target.starts_with('/') ||
          (request.target == "*" && request.method == "OPTIONS")) &&
         request.target.find('#') == std::string_view::npos &&
         std::ranges::all_of(authority, [](uint8_t c) { return authority_bytes[c]; }) &&
         (host.starts_with('[') ? host.ends_with(']') : host.find(':') == host.npos) &&
         (port.empty() || base::parse_number<uint16_t>(port));
}

void make_private(Head& response) {
  base::Buffer directives;
  directives.append("private");
  for (const Field& field : response.fields) {
    if (!equals_ignoring_case(field.name, "cache-control")) continue;
    for (auto rest = field.value; !rest.empty();) {
      auto end = rest.find_first_of(",\"");
      // A quoted argument may hold commas.
      if (end != rest.npos && rest[end] == '"') end = rest.find(',', rest.find('"', end + 1));
      const auto directive = base::trim(rest.substr(0, end));
      rest.remove_prefix(end == rest.npos ? rest.size() : end + 1);
      const auto name = directive.substr(0, directive.find('='));
      if (name.empty() || has_token("public,private,s-maxage", name)) continue;
      directives.append(", ");
      directives.append(directive);
    }
  }
  response.set("Cache-Control", response.text.keep(directives.view()));
  // These overrule Cache-Control in the caches that they address.
  response.remove("CDN-Cache-Control");
  response.remove("Surrogate-Control");
  response.remove("X-Accel-Expires");
}

std::string_view reason_phrase(unsigned status) {
  namespace beast = boost::beast::http;
  if (status == 103) return "Early Hints";
  const auto known = beast::int_to_status(status);
  if (known == beast::status::unknown) return {};
  const auto phrase = beast::obsolete_reason(known);
  return {phrase.data(), phrase.size()};
}

}  // namespace sidestep::http
