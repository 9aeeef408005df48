#include "balance/roster.hpp"

#include <utility>

namespace sidestep::balance {
namespace {

bool expected(const Backend& backend) {
  return !backend.present && !backend.drained;
}

}  // namespace

void Roster::assign(const std::vector<Member>& members) {
  Backends before = std::exchange(members_, {});
  const auto known = std::exchange(by_target_, {});
  by_token_.clear();
  expected_ = 0;
  for (const Member& member : members) {
    const auto found = known.find(member.target.get());
    auto backend = found == known.end() ? std::make_unique<Backend>(member.target, next_id_++)
                                        : std::move(before[found->second->index]);
    if (found == known.end()) backend->drained = member.drained;
    backend->index = static_cast<uint32_t>(members_.size());
    backend->weight = member.weight;
    backend->backup = member.backup;
    by_target_[member.target.get()] = backend.get();
    if (!member.target->token.empty()) by_token_[member.target->token] = backend.get();
    expected_ += expected(*backend);
    members_.push_back(std::move(backend));
  }
  for (auto& backend : before) {
    if (!backend) continue;
    backend->member = false;
    backend->standing = Standing::out;
    removed_.push_back(std::move(backend));
  }
}

Backends Roster::take_finished() {
  Backends finished;
  for (auto& backend : removed_) {
    if (backend->unused()) finished.push_back(std::move(backend));
  }
  std::erase(removed_, nullptr);
  return finished;
}

void Roster::set_availability(Backend& backend, bool present, bool drained) {
  expected_ -= expected(backend);
  backend.present = present;
  backend.drained = drained;
  expected_ += expected(backend);
}

Backend* Roster::find(const Target& target) const {
  const auto found = by_target_.find(&target);
  return found == by_target_.end() ? nullptr : found->second;
}

Backend* Roster::find(std::string_view token) const {
  const auto found = by_token_.find(token);
  return found == by_token_.end() ? nullptr : found->second;
}

}  // namespace sidestep::balance
