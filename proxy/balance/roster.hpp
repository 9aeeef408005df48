#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "balance/backend.hpp"

namespace sidestep::balance {

// Owns a pool's backends, and finds them.
class Roster {
 public:
  void assign(const std::vector<Member>& members);
  // Hands over the removed backends that nothing is using any more.
  Backends take_finished();

  void set_availability(Backend& backend, bool present, bool drained);
  // Whether an absent backend may yet appear and take requests.
  bool any_expected() const { return expected_ > 0; }

  const Backends& members() const { return members_; }
  const Backends& removed() const { return removed_; }
  Backend* find(const Target& target) const;
  Backend* find(std::string_view token) const;

 private:
  Backends members_;
  Backends removed_;
  std::unordered_map<const Target*, Backend*> by_target_;
  std::unordered_map<std::string_view, Backend*> by_token_;
  unsigned expected_ = 0;
  uint16_t next_id_ = 0;
};

}  // namespace sidestep::balance
