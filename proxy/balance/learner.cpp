#include "balance/learner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sidestep::balance {

namespace {

// Stalls a second that no request causes, such as garbage collection.
constexpr float background_hazard = 0.1F;
constexpr float declared_hazard = 100;
// A handler that blocks usually responds straight after, ahead of all that it held up.
constexpr float first_to_answer_odds = 20;
// Blame proves nothing if a request of that length would meet this many stalls anyway.
constexpr double chance_stalls = 0.3;

}  // namespace

void Learner::activate() {
  if (active()) return;
  table_.open();
  patterns_ = std::make_unique<Patterns>();
}

Shape Learner::shape_of(const Claim& claim) const {
  return {claim.demand.method, claim.demand.path, seed_};
}

void Learner::identify(Claim& claim) const {
  const Shape shape = shape_of(claim);
  claim.group = shape.key();
  const Group* const own = table_.find(claim.group);
  const bool settled = own && own->established() && (!own->blocking() || !own->name.empty());
  claim.pattern = settled ? 0 : patterns_->match(shape).key;
}

uint64_t Learner::key_of(const Claim& claim) const {
  if (claim.pattern == 0) return claim.group;
  const Group* const own = table_.find(claim.group);
  return own && !own->name.empty() ? claim.group : claim.pattern;
}

const Group* Learner::group_of(const Claim& claim) const {
  return table_.find(key_of(claim));
}

void Learner::on_stall(base::Time now) {
  activate();
  stalls_.add(1, now);
}

float Learner::suspicion_of(const Claim& claim, const Stall& stall, const Claim* first) const {
  if (claim.since > stall.proven || claim.demand.uploading) return 0;
  if (claim.demand.blocking == Blocking::no) return 0;
  static const Group unknown;
  const Group* const group = group_of(claim);
  const float hazard =
      claim.demand.blocking == Blocking::yes
          ? declared_hazard
          : (group ? *group : unknown).hazard(seconds_between(claim.since, stall.last_sign));
  return &claim == first ? hazard * first_to_answer_odds : hazard;
}

void Learner::blame(Backend& backend, Claim* first, base::Time now) {
  const Stall& stall = backend.pulse.stall();
  const base::Time start = stall.start(now);
  const bool shared_out = std::exchange(backend.blamed, true);
  float total = background_hazard;
  backend.each_recent([&](Claim& claim) {
    if (claim.group == 0) identify(claim);
    total += suspicion_of(claim, stall, first);
  });
  backend.each_recent([&](Claim& claim) {
    Claim::Attempt& attempt = claim.attempt;
    const float share = shared_out ? attempt.blame : suspicion_of(claim, stall, first) / total;
    if (share < attempt.blame) return;
    attempt.blame = share;
    attempt.blocked = seconds_between(std::max(start, claim.since), now);
    attempt.lead = seconds_between(claim.since, start);
    attempt.ended_stall = &claim == first;
    if (shared_out) return;
    if (share >= 0.5F) backend.culprit = key_of(claim);
    const Group* const group = table_.find(claim.group);
    if (share >= 0.1F && !(group && group->established())) patterns_->on_blamed(shape_of(claim));
  });
}

Observation Learner::observe(const Claim& claim, base::Time now) const {
  const Claim::Attempt& attempt = claim.attempt;
  Observation seen{.client = claim.demand.client,
                   .waited = std::max(0.0F, seconds_between(claim.since, now) - attempt.blocked),
                   .blame = attempt.blame,
                   .blocked = attempt.blocked,
                   .lead = attempt.lead};
  if (attempt.blame == 0) return seen;
  const double stalls_met = seen.waited * stalls_.get(now) /
                            static_cast<double>(std::max<size_t>(1, roster_.members().size()));
  if (attempt.ended_stall || stalls_met < chance_stalls) seen.evidence = attempt.blame;
  return seen;
}

void Learner::record(const Claim& claim, base::Time now) {
  if (claim.group == 0 || claim.demand.uploading) return;
  const Observation seen = observe(claim, now);
  Group* const own = table_.find_or_add(claim.group, seen, now);
  if (own) own->record(seen, now);
  // Under a pattern, a group's own name could hold an id.
  if (claim.pattern == 0) {
    if (own && own->blocking() && own->name.empty()) announce(*own, claim, 0, now);
    return;
  }
  Group* const wider = table_.find_or_add(claim.pattern, seen, now);
  if (!wider) return;
  wider->record(seen, now);
  if (wider->blocking() && wider->name.empty()) {
    announce(*wider, claim, patterns_->match(shape_of(claim)).folded, now);
  }
}

void Learner::record_upload(const Claim& claim, base::Time now) {
  if (Group* group = table_.find(key_of(claim))) {
    group->record_upload(seconds_between(claim.since, now));
  }
}

void Learner::announce(Group& group, const Claim& claim, Shape::Mask folded, base::Time now) {
  group.name = Shape::name(claim.demand.method, claim.demand.path, folded);
  ticker_.say(
      fmt::format("{} blocks its backend for about {:.0f} ms", group.name, group.block() * 1000),
      now);
}

std::string_view Learner::name_of(uint64_t key) const {
  const Group* const group = table_.find(key);
  return group ? std::string_view(group->name) : std::string_view();
}

std::vector<GroupReport> Learner::report() const {
  std::vector<GroupReport> lines;
  for (const Group& group : table_.groups()) {
    if (!group.blocking() || group.name.empty()) continue;
    lines.push_back({group.name, static_cast<uint64_t>(std::llround(group.stalls)),
                     from_seconds(group.blocked)});
  }
  std::ranges::sort(lines, std::greater(), &GroupReport::blocked);
  return lines;
}

}  // namespace sidestep::balance
