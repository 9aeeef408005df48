#include "core/router.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "core/path.hpp"
#include "http/head.hpp"

namespace sidestep::core {
namespace {

// Setting bit 5 makes both cases of a letter hash alike. Only the config adds to the table, so
// clients cannot lengthen its chains.
uint64_t hash_edge(uint64_t from, std::string_view label) {
  uint64_t hash = from << 32 | label.size();
  const auto mix = [&](uint64_t word) {
    hash = (hash ^ (word | 0x2020202020202020)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  };
  uint64_t word = 0;
  mix(word);
  for (; label.size() >= sizeof word; label.remove_prefix(sizeof word)) {
    std::memcpy(&word, label.data(), sizeof word);
    mix(word);
  }
  word = 0;
  for (const char c : label) word = word << 8 | static_cast<uint8_t>(c);
  mix(word);
  return hash * 0x9e3779b97f4a7c15 >> 32;
}

std::string_view without_port_or_dot(std::string_view host) {
  host = http::without_port(host);
  if (host.ends_with('.')) host.remove_suffix(1);
  return host;
}

}  // namespace

Router::Router(const std::vector<Match>& matches) {
  for (Index route = 0; route < matches.size(); ++route) add(matches[route], route);
}

void Router::add(const Match& match, Index route) {
  std::string scratch;
  Index node = 0;
  for (auto rest = normalise_path(match.path_prefix, scratch); !rest.empty();) {
    const auto segment = base::take_until(rest, '/');
    if (!segment.empty()) node = add_child(node, By::segment, segment);
  }
  has_prefix_.push_back(node != 0);
  if (match.hosts.empty()) add_methods(node, match, route);
  for (std::string_view host : match.hosts) {
    const bool wildcard = host.starts_with('*');
    if (wildcard) {
      host.remove_prefix(1);
      longest_suffix_ = std::max(longest_suffix_, host.size());
    }
    add_methods(add_child(node, wildcard ? By::host_suffix : By::host, host), match, route);
  }
}

void Router::add_methods(Index node, const Match& match, Index route) {
  const auto claim = [&](Index at) { nodes_[at].route = std::min(nodes_[at].route, route); };
  if (match.methods.empty()) claim(node);
  for (const auto& method : match.methods) {
    claim(add_child(node, By::method, method));
    if (method == "GET") claim(add_child(node, By::method, "HEAD"));
  }
}

Router::Index Router::add_child(Index parent, By by, std::string_view label) {
  if (const Index known = child(parent, by, label); known != none) return known;
  if (++edge_count_ * 2 > edges_.size()) {
    for (const Edge& edge : std::exchange(edges_, std::vector<Edge>(edges_.size() * 2))) {
      if (edge.to != none) place(edge);
    }
  }
  const auto added = static_cast<Index>(nodes_.size());
  nodes_.push_back({.label = std::string(label)});
  nodes_[parent].branches |= 1U << static_cast<int>(by);
  const Index from = pack(parent, by);
  place({hash_edge(from, label), from, added});
  return added;
}

void Router::place(const Edge& edge) {
  const size_t mask = edges_.size() - 1;
  size_t slot = edge.hash & mask;
  while (edges_[slot].to != none) slot = (slot + 1) & mask;
  edges_[slot] = edge;
}

Router::Index Router::child(Index parent, By by, std::string_view label) const {
  const Index from = pack(parent, by);
  const uint64_t hash = hash_edge(from, label);
  const size_t mask = edges_.size() - 1;
  for (size_t slot = hash & mask; edges_[slot].to != none; slot = (slot + 1) & mask) {
    const Edge& edge = edges_[slot];
    if (edge.hash != hash || edge.from != from) continue;
    const std::string_view known = nodes_[edge.to].label;
    if (known == label || base::equals_ignoring_case(known, label)) return edge.to;
  }
  return none;
}

Router::Index Router::search(std::string_view host, std::string_view path,
                             std::string_view method) const {
  if (!path.starts_with('/')) return first_by_host(0, host, method);
  path.remove_prefix(1);
  Index first = none;
  for (Index node = 0; node != none;) {
    first = std::min(first, first_by_host(node, host, method));
    if (!nodes_[node].branches_by(By::segment)) break;
    node = child(node, By::segment, base::take_until(path, '/'));
  }
  return first;
}

Router::Index Router::first_by_host(Index node, std::string_view host,
                                    std::string_view method) const {
  Index first = first_by_method(node, method);
  const bool exact = nodes_[node].branches_by(By::host);
  const bool wildcard = nodes_[node].branches_by(By::host_suffix);
  if (!exact && !wildcard) return first;
  host = without_port_or_dot(host);
  if (exact) first = std::min(first, first_by_method(child(node, By::host, host), method));
  if (!wildcard) return first;
  const size_t earliest = host.size() > longest_suffix_ ? host.size() - longest_suffix_ : 1;
  for (size_t dot = host.find('.', earliest); dot != host.npos; dot = host.find('.', dot + 1)) {
    const Index below = child(node, By::host_suffix, host.substr(dot));
    first = std::min(first, first_by_method(below, method));
  }
  return first;
}

Router::Index Router::first_by_method(Index node, std::string_view method) const {
  if (node == none) return none;
  const Index any = nodes_[node].route;
  if (!nodes_[node].branches_by(By::method)) return any;
  const Index leaf = child(node, By::method, method);
  return leaf == none ? any : std::min(any, nodes_[leaf].route);
}

bool Router::is_ambiguous(std::string_view host, std::string_view raw_path, std::string_view method,
                          std::string& scratch) const {
  if (!nodes_[0].branches_by(By::segment)) return false;
  if (climbs_unpredictably(raw_path)) return true;
  const Index chosen = search(host, normalise_path(raw_path, scratch), method);
  const auto leads_elsewhere = [&](std::string_view reading) {
    const Index route = search(host, reading, method);
    return route != chosen && route != none && has_prefix_[route];
  };
  if (leads_elsewhere(normalise_path_keeping_parents(raw_path, scratch))) return true;

  // `new URL(request.url, base)` takes what follows two slashes for a host.
  const size_t authority = raw_path.find_first_not_of("/\\");
  const size_t path = raw_path.find_first_of("/\\", authority);
  if (authority < 2 || path == raw_path.npos) return false;
  const std::string rooted = std::string("/").append(raw_path.substr(path));
  return leads_elsewhere(normalise_path(rooted, scratch));
}

// A pattern is covered only by patterns at least as wide, and those are just the ones that match
// its own text: `*.a.com` matches the wildcards `*.a.com` and `*.com`, and "" matches no name.
std::optional<size_t> Router::last_to_cover(const Match& match) const {
  const std::vector<std::string> any{""};
  std::string scratch;
  const auto path = normalise_path(match.path_prefix, scratch);
  Index last = 0;
  for (const auto& host : match.hosts.empty() ? any : match.hosts) {
    for (const auto& method : match.methods.empty() ? any : match.methods) {
      last = std::max(last, search(host, path, method));
    }
  }
  return last == none ? std::nullopt : std::optional<size_t>(last);
}

}  // namespace sidestep::core
