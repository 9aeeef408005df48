#include "balance/picker.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <cmath>

namespace sidestep::balance {
namespace {

constexpr unsigned load_bits = 24;
constexpr double load_scale = 1024;
constexpr double least_share = 0.1;  // Of its weight, at the beginning of slow start.
constexpr int ramp_steps = 10;
constexpr base::Duration relief_interval = std::chrono::milliseconds(500);
constexpr unsigned most_rounds_benched = 4;
constexpr unsigned failures_when_failing = 4;
constexpr size_t most_compared = 8;
constexpr unsigned most_rehashes = 64;

bool has_failed(const Backend& backend, const Claim& claim) {
  const auto* const end = claim.tried.begin() + claim.tries;
  return std::find(claim.tried.begin(), end, backend.id) != end;
}

}  // namespace

void Picker::reset(HashTables tables) {
  const Backends& members = roster_.members();
  tables_ = std::move(tables);
  by_load_ = settings_.policy != Policy::round_robin && settings_.policy != Policy::random;
  ranking_.reset(members.size());
  bench_.reset(members.size());
  total_weight_ = 0;
  census_ = {};
  for (const auto& backend : members) {
    total_weight_ += backend->weight;
    backend->benched = false;
    backend->counted_as = Standing::out;
    backend->stride = 1.0 / std::max(1U, backend->weight);
    // First turns are staggered, so that backends of equal weight do not come in a clump.
    const double phase = (backend->index + 0.5) / static_cast<double>(members.size());
    if (backend->turn < 0) backend->turn = clock_ + phase * next_step(*backend);
    rank(*backend);
  }
}

Obstacle Picker::obstacle_of(const Backend& backend) const {
  if (backend.benched && backend.failures_in_a_row >= failures_when_failing)
    return Obstacle::failing;
  if (settings_.avoid_stalls != AvoidStalls::on) return Obstacle::none;
  if (backend.pulse.stalled()) return Obstacle::stalled;
  if (backend.pulse.liveness() != Liveness::alive) return Obstacle::doubted;
  if (backend.block_by != base::never) return Obstacle::expecting;
  return backend.drainer ? Obstacle::draining : Obstacle::none;
}

void Picker::recount(Backend& backend, Obstacle obstacle) {
  Census& before = census_[static_cast<size_t>(backend.counted_as)];
  --before.all;
  before.open -= backend.obstacle == Obstacle::none;
  backend.counted_as = backend.standing;
  backend.obstacle = obstacle;
  Census& after = census_[static_cast<size_t>(backend.counted_as)];
  ++after.all;
  after.open += obstacle == Obstacle::none;
}

Picker::Census Picker::census() const {
  return ranking_.empty() ? Census() : census_[static_cast<size_t>(leader()->standing)];
}

void Picker::rank(Backend& backend) {
  if (!backend.member) return;
  const Obstacle obstacle = obstacle_of(backend);
  if (obstacle != backend.obstacle || backend.standing != backend.counted_as) {
    recount(backend, obstacle);
  }
  if (backend.standing == Standing::out) return ranking_.remove(backend.index);
  auto order = static_cast<uint32_t>(backend.standing);
  order = order << 1 | full(backend);
  order = order << 3 | static_cast<uint32_t>(obstacle);
  order = order << 1 | backend.benched;
  // A request that has not been followed by any sign of life may be blocking, so it counts twice.
  const unsigned hidden =
      settings_.avoid_stalls == AvoidStalls::on ? backend.orphans + backend.unheard : 0;
  const double load = by_load_ ? (backend.in_flight + hidden) * backend.stride * load_scale : 0;
  order = order << load_bits | static_cast<uint32_t>(std::min(load, (1 << load_bits) - 1.0));
  // Positive doubles sort as their bits do.
  ranking_.set(backend.index, order, std::bit_cast<uint64_t>(backend.turn));
}

Backend* Picker::leader() const {
  return ranking_.empty() ? nullptr : roster_.members()[ranking_.winner()].get();
}

Backend* Picker::pinned(const Claim& claim) const {
  if (ranking_.empty()) return nullptr;
  if (settings_.policy == Policy::hash) return claim.demand.hash ? hashed(claim) : nullptr;
  if (settings_.policy != Policy::sticky) return nullptr;
  Backend* const backend = roster_.find(claim.demand.token);
  if (!backend || backend->standing == Standing::out || has_failed(*backend, claim)) return nullptr;
  return backend->up() || !leader()->up() ? backend : nullptr;
}

Backend* Picker::hashed(const Claim& claim) const {
  const Backend& serving = *leader();
  const HashSlots& slots = serving.backup ? tables_.backups : tables_.primaries;
  uint64_t hash = *claim.demand.hash;
  for (unsigned round = 0; round < most_rehashes; ++round) {
    hash = base::mix(hash + round + 1);
    Backend& owner = *roster_.members()[slots.owner(hash)];
    if (owner.standing == serving.standing && !has_failed(owner, claim)) return &owner;
  }
  return nullptr;
}

Backend* Picker::best(const Claim& claim) {
  if (claim.tries == 0) return leader();
  boost::container::static_vector<Backend*, std::tuple_size_v<decltype(claim.tried)>> passed_over;
  Backend* backend = leader();
  while (backend && has_failed(*backend, claim) && passed_over.size() < claim.tries) {
    passed_over.push_back(backend);
    ranking_.remove(backend->index);
    backend = leader();
  }
  for (Backend* other : passed_over) rank(*other);
  return backend;
}

Backend& Picker::least_loaded(Backend& best, const Claim& claim, base::Time stalled_after) {
  const Backends& members = roster_.members();
  const auto load = [](const Backend& backend) { return backend.in_flight * backend.stride; };
  Backend* least = &best;
  const size_t first = random_.below(members.size());
  for (size_t step = 0; step < std::min(members.size(), most_compared); ++step) {
    Backend& other = *members[(first + step) % members.size()];
    const bool stuck = other.pulse.stalled() && other.pulse.stall().proven < stalled_after;
    const bool usable = other.standing == best.standing && !other.benched && !full(other);
    if (usable && !stuck && load(other) < load(*least) && !has_failed(other, claim)) least = &other;
  }
  return *least;
}

double Picker::next_step(const Backend& backend) {
  return backend.stride * (settings_.policy == Policy::random ? -std::log(1 - random_.unit()) : 1);
}

void Picker::ramp_up(Backend& backend, base::Time now) const {
  double share = 1;
  if (now - backend.returned >= settings_.slow_start || settings_.slow_start == base::Duration()) {
    backend.returned = base::never;
  } else {
    share = base::seconds(now - backend.returned) / base::seconds(settings_.slow_start);
  }
  backend.stride = 1 / (backend.weight * std::max(share, least_share));
}

void Picker::take_turn(Backend& backend, base::Time now) {
  if (backend.returned != base::never) ramp_up(backend, now);
  // Turns that a backend missed are not made up.
  clock_ = std::max(clock_, backend.turn);
  backend.turn = clock_ + next_step(backend);
  ++picks_;
  while (!bench_.empty() && bench_.minor() <= picks_) unbench_first();
}

void Picker::unbench_first() {
  Backend& rested = *roster_.members()[bench_.winner()];
  bench_.remove(rested.index);
  rested.benched = false;
  rank(rested);
}

void Picker::try_relief(base::Time now) {
  if (now < next_relief_ || !leader() || !leader()->pulse.stalled()) return;
  next_relief_ = now + relief_interval;
  unbench_first();
}

void Picker::begin_slow_start(Backend& backend, base::Time now) {
  backend.returned = now;
  next_ramp_ = std::min(next_ramp_, now + settings_.slow_start / ramp_steps);
}

base::Time Picker::advance_slow_starts(base::Time now) {
  if (now < next_ramp_) return next_ramp_;
  next_ramp_ = base::never;
  for (const auto& backend : roster_.members()) {
    if (backend->returned == base::never) continue;
    ramp_up(*backend, now);
    rank(*backend);
    if (backend->returned != base::never) next_ramp_ = now + settings_.slow_start / ramp_steps;
  }
  return next_ramp_;
}

void Picker::bench(Backend& backend) {
  if (!by_load_ || backend.standing == Standing::out) return;
  const uint64_t rounds = std::min(backend.failures_in_a_row, most_rounds_benched);
  backend.benched = true;
  bench_.set(backend.index, 0, picks_ + rounds * total_weight_ / backend.weight);
}

}  // namespace sidestep::balance
