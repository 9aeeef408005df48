#include "daemon/spawned_source.hpp"

#include <algorithm>

#include "base/cpus.hpp"
#include "base/log.hpp"

namespace sidestep::daemon {
namespace {

using State = Instance::State;

constexpr base::Duration first_back_off = std::chrono::milliseconds(100);
constexpr base::Duration longest_back_off = std::chrono::seconds(30);
// An instance that lasted this long was not crashing in a loop.
constexpr auto steady_after = std::chrono::seconds(10);

}  // namespace

SpawnedSource::SpawnedSource(Pool& pool)
    : pool_(pool), timer_(pool.surroundings.main, [this] { advance(); }) {}

void SpawnedSource::configure() {
  settings_ = *pool_.settings().spawn;
  resize(settings_.instances > 0 ? settings_.instances : base::usable_cpus());
  for (Slot& slot : slots_) {
    slot.start_at = {};  // The reload may have mended what made it fail.
    if (slot.starting) slot.starting->set_limits(settings_);
    if (!slot.serving) continue;
    slot.serving->set_limits(settings_);
    // An instance of the old command may not speak the new settings' protocol.
    is_outdated(*slot.serving) ? begin_replacing() : point_at(slot, slot.serving.get());
  }
  advance_soon();
}

void SpawnedSource::resize(size_t count) {
  const size_t before = slots_.size();
  while (slots_.size() < count) {
    slots_.push_back(
        {pool_.make_backend(fmt::format("{}-{}", pool_.settings().name, slots_.size() + 1))});
  }
  std::vector<balance::Member> members(count);
  for (size_t i = 0; i < count; ++i) members[i].target = slots_[i].backend;
  pool_.set_members(std::move(members));
  for (size_t i = before; i < count; ++i) {
    pool_.balancer().set_present(*slots_[i].backend, false, "it is starting", now());
  }
  for (; slots_.size() > count; slots_.pop_back()) {
    Slot& slot = slots_.back();
    base::log("instance {} is retired", slot.backend->name);
    point_at(slot, nullptr);
    retire(slot.serving);
    retire(slot.starting);
  }
}

Source::Startup SpawnedSource::startup() const {
  return {.pending = !std::ranges::all_of(slots_, &Slot::tried),
          .error = cannot_start_,
          .failure = first_failure_};
}

void SpawnedSource::restart(const Restarted& done) {
  waiting_.push_back(done);
  restart_asked_ = now();
  for (Slot& slot : slots_) slot.start_at = {};
  begin_replacing();
  advance_soon();
}

void SpawnedSource::stop() {
  stopping_ = true;
  for (Slot& slot : slots_) {
    point_at(slot, nullptr);
    retire(slot.serving);
    retire(slot.starting);
  }
  slots_.clear();
  for (const auto& instance : leaving_) instance->stop();
  advance_soon();
}

bool SpawnedSource::has_stopped() const {
  return slots_.empty() && leaving_.empty() && !replacing_;
}

void SpawnedSource::advance() {
  std::erase_if(leaving_, [](const auto& instance) { return instance->state() == State::gone; });
  if (stopping_) return end_replacing("the pool is stopping");
  for (Slot& slot : slots_) take_stock(slot);

  base::Time next = base::never;
  for (const Slot& slot : slots_) {
    if (!slot.serving && !slot.starting) next = std::min(next, slot.start_at);
  }
  // Before anything starts, as a start that fails at once sets the timer sooner.
  if (next != base::never) timer_.start(std::max(next - now(), base::Duration()));
  for (Slot& slot : slots_) {
    if (!slot.serving && !slot.starting && slot.start_at <= now()) start_in(slot);
  }
  if (replacing_) continue_replacing();
}

void SpawnedSource::take_stock(Slot& slot) {
  if (slot.serving && slot.serving->state() == State::gone) {
    pool_.balancer().set_present(*slot.backend, false, "it " + slot.serving->fate(), now());
    point_at(slot, nullptr);
    if (now() - slot.serving->started() >= steady_after) slot.back_off = {};
    lose(slot, slot.serving);
  }
  if (!slot.starting) return;
  if (is_outdated(*slot.starting)) return retire(slot.starting);
  if (slot.starting->state() == State::ready) return promote(slot);
  if (slot.starting->state() != State::gone) return;
  if (!slot.serving) {
    pool_.balancer().set_present(*slot.backend, false, "it " + slot.starting->fate(), now());
  }
  lose(slot, slot.starting);
}

void SpawnedSource::start_in(Slot& slot) {
  // An empty slot is worse than a doubtful instance, but a working one is not.
  const unsigned passes = slot.serving ? pool_.settings().balance.rise : 1;
  slot.starting = std::make_unique<Instance>(pool_, slot.backend->name, settings_, passes,
                                             [this] { advance_soon(); });
}

void SpawnedSource::promote(Slot& slot) {
  const std::string& name = slot.backend->name;
  point_at(slot, slot.starting.get());
  retire(slot.serving);
  slot.serving = std::move(slot.starting);
  slot.tried = true;
  // Being absent clears what was held against the last instance, but also moves its sticky users.
  const auto report = pool_.balancer().report(now());
  const auto known = std::ranges::find(report.backends, name, &balance::BackendReport::name);
  if (known != report.backends.end() && known->state == balance::BackendState::down) {
    pool_.balancer().set_present(*slot.backend, false, "it is being replaced", now());
  }
  pool_.balancer().set_present(*slot.backend, true, {}, now());
  base::log("instance {} is ready on {} (pid {})", name, slot.serving->way().authority,
            slot.serving->pid());
}

void SpawnedSource::lose(Slot& slot, std::unique_ptr<Instance>& instance) {
  const auto lost = std::move(instance);
  const std::string news = fmt::format("instance {} {}", slot.backend->name, lost->fate());
  if (first_failure_.empty()) first_failure_ = news;
  const bool was_first = !std::exchange(slot.tried, true);
  if (was_first && lost->could_not_start()) cannot_start_ = news;
  if (!slot.serving && !slot.starting) {
    slot.back_off = std::clamp(slot.back_off * 2, first_back_off, longest_back_off);
    slot.start_at = now() + slot.back_off;
  }
  // A first failure may well end the start or the reload, and then there is no next try.
  const bool retried = !slot.serving && !slot.starting && !was_first;
  base::log("{}{}", news,
            retried ? fmt::format("; the next try is in {:g}s", base::seconds(slot.back_off)) : "");
  if (lost->started() >= replacing_since_) end_replacing(news);
}

void SpawnedSource::point_at(Slot& slot, const Instance* instance) {
  auto old = slot.backend->move_to(instance ? instance->way() : transport::Way{});
  if (slot.serving) slot.serving->add_old_destination(std::move(old));
}

void SpawnedSource::retire(std::unique_ptr<Instance>& instance) {
  if (!instance) return;
  instance->retire();
  if (instance->state() != State::gone) leaving_.push_back(std::move(instance));
  instance.reset();
}

bool SpawnedSource::is_outdated(const Instance& instance) const {
  return instance.started() < restart_asked_ || !instance.matches(settings_);
}

void SpawnedSource::begin_replacing() {
  replacing_since_ = now();
  if (std::exchange(replacing_, true)) return;
  base::log("pool {}: replacing its instances one by one", pool_.settings().name);
}

void SpawnedSource::continue_replacing() {
  const auto is_steady = [](const Slot& slot) { return slot.serving && !slot.starting; };
  if (!leaving_.empty() || !std::ranges::all_of(slots_, is_steady)) return;
  for (Slot& slot : slots_) {
    if (is_outdated(*slot.serving)) return start_in(slot);
  }
  end_replacing({});
}

void SpawnedSource::end_replacing(const std::string& failure) {
  if (!std::exchange(replacing_, false)) return;
  restart_asked_ = {};
  const std::string& pool = pool_.settings().name;
  if (failure.empty()) {
    base::log("pool {}: every instance is replaced", pool);
  } else {
    base::log("pool {}: the remaining instances stay as they are, since {}", pool, failure);
    for (Slot& slot : slots_) {
      if (slot.serving) retire(slot.starting);
    }
  }
  for (const Restarted& done : std::exchange(waiting_, {})) done(failure);
}

}  // namespace sidestep::daemon
