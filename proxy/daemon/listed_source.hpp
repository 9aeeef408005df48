#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "daemon/pool.hpp"

namespace sidestep::daemon {

// The backends that a pool's config lists, by address or by name.
class ListedSource final : public Source {
 public:
  explicit ListedSource(Pool& pool) : pool_(pool) {}

  void configure() override;
  void names_changed() override;
  Startup startup() const override { return {.resolving = resolving_}; }

 private:
  struct Wanted {
    std::string name;
    const core::BackendSettings* settings;
    std::vector<net::SocketAddress> addresses;
    std::string absence;  // Why there are none.
  };

  std::vector<Wanted> wanted() const;
  void publish();

  Pool& pool_;
  bool resolving_ = false;
  std::unordered_map<std::string, std::shared_ptr<const Names::Name>> names_;
  std::unordered_map<std::string, std::shared_ptr<transport::Backend>> backends_;
};

}  // namespace sidestep::daemon
