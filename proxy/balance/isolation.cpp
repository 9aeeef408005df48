#include "balance/isolation.hpp"

#include <utility>

namespace sidestep::balance {

namespace {

constexpr float assumed_block = 0.1F;  // For a declared route, until it has been measured.
constexpr float slow_upload = 0.02F;
constexpr base::Duration block_slack = 30ms;
// Heavy work fits if it would keep the backends that it may use no busier than this.
constexpr double fitting_use = 0.85;
constexpr double most_blocks_waited = 4;
constexpr float blocks_averaged = 25;
// Unforeseen blocks a second, on each backend.
constexpr double often_blocking = 1.5;
constexpr double always_blocking = 4;

}  // namespace

Isolation::Profile Isolation::profile_of(const Claim& claim) const {
  const Group* const group = learner_.group_of(claim);
  if (!group) return {assumed_block, 0, 0};
  return {group->block() > 0 ? group->block() : assumed_block, group->lead(), group->upload()};
}

void Isolation::classify(Claim& claim, base::Time now) {
  const Group* const group = learner_.group_of(claim);
  // One that mostly waits would hold a backend that has nothing to do.
  const bool learned = group && group->blocking() && group->lead() <= group->block();
  claim.heavy =
      claim.demand.blocking == Blocking::learn ? learned : claim.demand.blocking == Blocking::yes;
  (claim.heavy ? heavy_ : light_).add(1, now);
  if (!claim.heavy) {
    claim.spread = meets_stalls_anyway(group, now);
    return;
  }
  const Profile profile = profile_of(claim);
  heavy_work_.add(profile.block + profile.lead, now,
                  std::max(0.5F, blocks_averaged * profile.block));
  claim.spread = blocks_late(claim) && (!fits(now) || meets_stalls_anyway(group, now));
  claim.heavy = !claim.spread && (fits(now) || light_.get(now) > heavy_.get(now) / 2);
  if (!claim.heavy && meets_stalls_anyway(group, now)) claim.spread = true;
}

// Where short blocks come thick and fast, as in server-side rendering, it does not matter to a slow
// request which backend is blocked just now. Steering would only bunch up the blocks to come.
bool Isolation::meets_stalls_anyway(const Group* group, base::Time now) const {
  const double each_second = doubts_.get(now) / std::max(1U, picker_.serving());
  return each_second >= always_blocking ||
         (each_second >= often_blocking && group && each_second * group->usual() >= 0.3);
}

bool Isolation::blocks_late(const Claim& claim) const {
  const Profile profile = profile_of(claim);
  return profile.lead > profile.block / 10;
}

bool Isolation::fits(base::Time now) const {
  return heavy_work_.get(now) < fitting_use * (static_cast<double>(picker_.serving()) - kept());
}

unsigned Isolation::kept() const {
  return std::max(1U, picker_.serving() / 8);
}

bool Isolation::lane_free() const {
  return picker_.open() > kept();
}

base::Duration Isolation::lane_patience(const Claim& claim, base::Time now) const {
  const Profile profile = profile_of(claim);
  if (claim.demand.uploading && profile.upload > slow_upload) return {};
  if (!fits(now)) return {};
  // The wait is paid by one request, and spares all the light ones that come meanwhile.
  const double light_for_each = light_.get(now) / std::max(heavy_.get(now), 1e-3);
  return from_seconds(profile.block *
                      std::clamp((light_for_each - 1) / 2, 0.0, most_blocks_waited));
}

base::Duration Isolation::begin_drain(Claim& claim, Backend& backend, base::Time now) const {
  const Profile profile = profile_of(claim);
  if (claim.demand.uploading && profile.upload > slow_upload) return {};
  const float bound = std::clamp(profile.block / 2, std::min(profile.block, 0.03F), 0.25F);
  backend.each_recent([&](Claim& other) {
    if (other.group == 0) learner_.identify(other);
    const Group* const group = learner_.group_of(other);
    const float age = seconds_between(other.since, now);
    const float usual = group ? group->usual() : 0;
    if (other.heavy || other.demand.uploading || usual > bound || age > usual + bound) return;
    other.attempt.awaited = true;
    ++backend.awaited;
  });
  if (backend.awaited == 0) return {};
  backend.drainer = &claim;
  return from_seconds(bound);
}

void Isolation::end_drain(Backend& backend) {
  backend.drainer = nullptr;
  if (std::exchange(backend.awaited, 0) == 0) return;
  for (Claim& other : backend.unanswered) other.attempt.awaited = false;
}

void Isolation::announce(Claim& claim, base::Time now) const {
  const Profile profile = profile_of(claim);
  Backend& backend = *claim.backend;
  if (!backend.single_file() || (claim.demand.uploading && profile.upload > slow_upload)) return;
  if (!claim.attempt.announced) ++backend.announced;
  claim.attempt.announced = true;
  const base::Duration lead = from_seconds(profile.lead);
  const base::Time by = now + 2 * lead + block_slack;
  backend.block_by = backend.block_by == base::never ? by : std::max(backend.block_by, by);
  backend.pulse.expect_block(now + lead + 2ms);
}

void Isolation::withdraw(Claim& claim, bool done, base::Time now) {
  Backend& backend = *claim.backend;
  if (claim.attempt.awaited) --backend.awaited;
  if (claim.attempt.announced && --backend.announced > 0) {
    backend.block_by = now + block_slack;
  } else if (claim.attempt.announced && done) {
    backend.block_by = base::never;
  }
}

}  // namespace sidestep::balance
