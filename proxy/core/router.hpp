#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace sidestep::core {

// Finds the first route that matches a request. Immutable, so workers can share one.
//
// Routes form a tree: a level for each segment of the prefix, then the host, then the method.
// One hash table holds all its edges, so a search costs the same for any number of routes.
// Letter case counts nowhere.
class Router {
 public:
  explicit Router(const std::vector<Match>& matches);

  // `host` is as the client sent it, and the path comes from normalise_path. Allocates nothing.
  std::optional<size_t> find(std::string_view host, std::string_view normalised_path,
                             std::string_view method) const {
    const Index route = edge_count_ == 0 ? nodes_[0].route : search(host, normalised_path, method);
    return route == none ? std::nullopt : std::optional<size_t>(route);
  }

  // Whether a backend could take `raw_path` to lie under another route's prefix than the one
  // that `find` gives, as with `/admin/../x` and `//x/admin`. Such a request gets 400. Only a path
  // that normalise_path changed can be ambiguous, so there is no need to ask about others.
  bool is_ambiguous(std::string_view host, std::string_view raw_path, std::string_view method,
                    std::string& scratch) const;

  // The last route needed to take all that `match` describes. If that comes before the route
  // that `match` belongs to, the route can never match.
  std::optional<size_t> last_to_cover(const Match& match) const;

 private:
  using Index = uint32_t;
  static constexpr Index none = UINT32_MAX;

  enum class By : uint8_t { segment, host, host_suffix, method };

  struct Node {
    Index route = none;    // The first that asks for nothing more.
    uint8_t branches = 0;  // A bit for each `By` that leads on from here.
    std::string label;
    bool branches_by(By by) const { return (branches >> static_cast<int>(by) & 1) != 0; }
  };
  struct Edge {
    uint64_t hash = 0;
    Index from = 0;  // See `pack`.
    Index to = none;
  };

  static Index pack(Index parent, By by) { return parent << 2 | static_cast<Index>(by); }

  void add(const Match& match, Index route);
  void add_methods(Index node, const Match& match, Index route);
  Index add_child(Index parent, By by, std::string_view label);
  void place(const Edge& edge);

  Index child(Index parent, By by, std::string_view label) const;
  Index search(std::string_view host, std::string_view path, std::string_view method) const;
  Index first_by_host(Index node, std::string_view host, std::string_view method) const;
  Index first_by_method(Index node, std::string_view method) const;

  std::vector<Node> nodes_{1};
  std::vector<Edge> edges_{8};  // Open addressing; a power of two, at most half full.
  size_t edge_count_ = 0;
  size_t longest_suffix_ = 0;
  std::vector<bool> has_prefix_;  // For each route.
};

}  // namespace sidestep::core
