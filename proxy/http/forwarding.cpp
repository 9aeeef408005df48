#include "http/forwarding.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sidestep::http {
namespace {

bool is_trusted(const base::Ip& ip, std::span<const base::Network> trusted) {
  return std::ranges::any_of(trusted, [&](const auto& network) { return network.contains(ip); });
}

std::optional<base::Ip> parse_hop(std::string_view hop) {
  if (const auto ip = base::Ip::parse(hop)) return ip;
  hop = without_port(hop);
  if (hop.starts_with('[') && hop.ends_with(']')) hop = hop.substr(1, hop.size() - 2);
  return base::Ip::parse(hop);
}

// Each proxy appends its own peer, so the list can be believed from its end up to a stranger.
base::Ip last_stranger(std::string_view hops, base::Ip ip, std::span<const base::Network> trusted) {
  while (!hops.empty() && is_trusted(ip, trusted)) {
    const auto comma = hops.rfind(',');
    const auto hop = parse_hop(base::trim(hops.substr(comma + 1)));
    if (!hop) break;
    ip = *hop;
    hops = hops.substr(0, comma == hops.npos ? 0 : comma);
  }
  return ip;
}

bool tells_of_client(const Field& field) {
  return field.id == Name::forwarding || field.id == Name::x_forwarded_for ||
         field.id == Name::x_forwarded_host || field.id == Name::x_forwarded_proto;
}

}  // namespace

Sender add_forwarding(Head& request, const Peer& peer, std::span<const base::Network> trusted) {
  Sender sender{peer.ip, peer.tls};
  base::Ip::Text storage;
  const auto peer_text = request.text.keep(peer.ip.format(storage));
  bool has_for = false;
  bool has_proto = false;
  bool has_host = false;
  if (is_trusted(peer.ip, trusted)) {
    if (Field* const hops = request.merge(Name::x_forwarded_for, ", ")) {
      sender.ip = last_stranger(hops->value, peer.ip, trusted);
      hops->value = request.text.join({hops->value, ", ", peer_text});
      has_for = true;
    }
    if (const Field* const proto = request.find(Name::x_forwarded_proto)) {
      auto schemes = proto->value;
      sender.https = has_token(base::take_until(schemes, ','), "https");
      has_proto = true;
    }
    has_host = request.find(Name::x_forwarded_host) != nullptr;
  } else {
    std::erase_if(request.fields, tells_of_client);
  }
  auto& fields = request.fields;
  if (!has_for) fields.push_back({"X-Forwarded-For", peer_text, Name::x_forwarded_for});
  if (!has_proto) {
    fields.push_back({"X-Forwarded-Proto", peer.tls ? "https" : "http", Name::x_forwarded_proto});
  }
  if (!has_host && !request.authority.empty()) {
    fields.push_back({"X-Forwarded-Host", request.authority, Name::x_forwarded_host});
  }
  if (!peer.subject.empty()) {
    request.set("X-Forwarded-Client-Subject", request.text.keep(peer.subject));
  }
  return sender;
}

}  // namespace sidestep::http
