#include "daemon/backend_notes.hpp"

#include <fmt/core.h>

#include <map>

namespace sidestep::daemon {
namespace {

using NotesByName = std::map<std::pair<std::string, std::string>, const Handover::Note*>;

const char* noted_state(balance::BackendState state) {
  if (state == balance::BackendState::drained) return "drained";
  return state == balance::BackendState::down ? "down" : nullptr;
}

void apply_note(const Handover::Note& note, Pool& pool, const balance::Target& backend,
                base::Time now) {
  if (note.state == "drained") pool.set_drained(backend.name, true);
  const core::PoolSettings& settings = pool.settings();
  // An instance is a new process, and without checks nothing would bring a backend back.
  if (note.state != "down" || settings.spawn || !settings.health.enabled) return;
  for (unsigned i = 0; i < settings.balance.fall; ++i) {
    pool.balancer().checked(backend, balance::CheckResult::failed, "it was down before the upgrade",
                            now, now);
  }
}

}  // namespace

std::vector<Handover::Note> take_notes(const Pools& pools, base::Time now) {
  std::vector<Handover::Note> notes;
  for (const auto& [name, pool] : pools.by_name()) {
    for (const auto& backend : pool->balancer().report(now).backends) {
      if (const char* const state = noted_state(backend.state)) {
        notes.push_back({state, name, backend.name});
      }
    }
    for (const balance::Member& member : pool->members()) {
      if (static_cast<const transport::Backend&>(*member.target).destination()) continue;
      notes.push_back({"absent", name, member.target->name});
    }
  }
  return notes;
}

void apply_notes(const std::vector<Handover::Note>& notes, const Pools& pools, base::Time now) {
  NotesByName noted;
  NotesByName absent;
  for (const auto& note : notes) {
    (note.state == "absent" ? absent : noted)[{note.pool, note.backend}] = &note;
  }
  for (const auto& [name, pool] : pools.by_name()) {
    for (const auto& backend : pool->balancer().report(now).backends) {
      if (backend.state != balance::BackendState::absent || absent[{name, backend.name}]) continue;
      throw std::runtime_error(fmt::format("backend {} of pool {} would be missing: {}",
                                           backend.name, name, backend.cause));
    }
    for (const balance::Member& member : pool->members()) {
      if (const auto* const note = noted[{name, member.target->name}]) {
        apply_note(*note, *pool, *member.target, now);
      }
    }
  }
}

}  // namespace sidestep::daemon
