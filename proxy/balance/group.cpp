#include "balance/group.hpp"

#include <utility>

namespace sidestep::balance {

namespace {

constexpr float voter_memory = 1 - 1.0F / 16;
constexpr float hazard_memory = 1 - 1.0F / 256;
constexpr uint32_t vote_lasts_seconds = 600;
// The shares of a client's requests that must block for it to vote for a change.
constexpr float condemning_share = 0.5F;
constexpr float acquitting_share = 0.25F;
constexpr float least_evidence = 2.2F;  // More than two stalls can give.

uint32_t tag(uint64_t client) {
  return static_cast<uint32_t>(client ^ client >> 32);
}

// Fading must end at 0, since arithmetic on denormal numbers is slow.
float faded(float value, float memory) {
  return value < 1e-6F ? 0 : value * memory;
}

// No single request moves it far.
void follow(float& mean, float sample, float floor) {
  mean += (std::min(sample, 3 * mean + floor) - mean) / 4;
}

}  // namespace

Group::Voter& Group::voter(uint64_t client, uint32_t second) {
  Voter* vacant = nullptr;
  for (Voter& voter : voters_) {
    const bool gone = voter.requests == 0 || voter.second + vote_lasts_seconds < second;
    if (!gone && voter.client == tag(client)) return voter;
    if (gone && !vacant) vacant = &voter;
  }
  return vacant ? *vacant = {.client = tag(client)} : voters_[tag(client) % voters_.size()];
}

void Group::record(const Observation& seen, base::Time now) {
  used_ = now;
  requests_ = std::min(requests_ + 1, 1'000'000U);
  usual_ += (seen.waited - usual_) / static_cast<float>(std::min(requests_, 16U));
  recent_blame_ = faded(recent_blame_, hazard_memory) + seen.blame;
  recent_waiting_ = faded(recent_waiting_, hazard_memory) + seen.waited;

  const auto second = static_cast<uint32_t>(now.time_since_epoch() / 1s);
  Voter& sender = voter(seen.client, second);
  sender.second = second;
  sender.requests = sender.requests * voter_memory + 1;
  sender.evidence = faded(sender.evidence, voter_memory) + seen.evidence;

  if (seen.evidence >= 0.5F) {
    if (block_ == 0) {
      block_ = seen.blocked;
      lead_ = seen.lead;
    }
    follow(block_, seen.blocked, 0.1F);
    follow(lead_, seen.lead, 0.1F);
  }
  evidence_ = faded(evidence_, hazard_memory) + seen.evidence;
  stalls += seen.evidence;
  blocked += seen.evidence * seen.blocked;
  if (blocking_ || seen.evidence >= 0.5F) count_votes(second);
}

void Group::count_votes(uint32_t second) {
  const float bar = blocking_ ? acquitting_share : condemning_share;
  int majority = 0;
  for (const Voter& voter : voters_) {
    if (voter.requests == 0 || voter.second + vote_lasts_seconds < second) continue;
    majority += voter.evidence >= bar * voter.requests ? 1 : -1;
  }
  if (majority > 0 && evidence_ >= least_evidence) blocking_ = true;
  if (majority < 0 && std::exchange(blocking_, false)) evidence_ = 0;
}

float Group::hazard(float age) const {
  const float learned = (recent_blame_ + 0.1F) / (recent_waiting_ + age + 0.02F);
  return blocking_ ? std::max(learned, 1 / (lead_ + 0.02F)) : learned;
}

bool Group::used_only_by(uint64_t client) const {
  return voters_[0].client == tag(client) && voters_[1].requests == 0;
}

float Group::worth(base::Time now) const {
  if (now - used_ > (blocking_ ? 24h : 10min)) return 0;
  return static_cast<float>(std::min(requests_, 100U)) + 100 * std::min(evidence_, 3.0F) +
         (blocking_ ? 1000.0F : 0.0F);
}

}  // namespace sidestep::balance
