#include "balance/health.hpp"

#include <algorithm>

namespace sidestep::balance {
namespace {

// A broken connection may be the request's fault, so it weighs less than a refused one.
constexpr unsigned strikes_for_unreachable = 3;
constexpr unsigned strikes_for_broken = 1;
constexpr base::Duration first_ejection = std::chrono::seconds(3);
constexpr unsigned most_doublings = 3;

}  // namespace

void Health::checked(bool passed, std::string_view cause, base::Time started, base::Time now,
                     const Settings& settings) {
  if (started < judged_from_) return;
  passes_ = passed ? passes_ + 1 : 0;
  failures_ = passed ? 0 : failures_ + 1;
  if (passes_ >= settings.rise && passed) {
    failing_checks_ = false;
    end_ejection();
  } else if (failures_ >= settings.fall && !passed) {
    failing_checks_ = true;
    cause_ = cause;
  } else if (!passed && ejected_until_ != base::never) {
    ejected_until_ = std::max(ejected_until_, now + first_ejection);
  }
}

void Health::unreachable(base::Time now, const Settings& settings) {
  strike(strikes_for_unreachable, "connections fail", now, settings);
}

void Health::broke(base::Time now, const Settings& settings) {
  strike(strikes_for_broken, "connections break before a response", now, settings);
}

void Health::strike(unsigned strikes, std::string_view cause, base::Time now,
                    const Settings& settings) {
  if (!up()) return;
  // Only an answer clears the strikes, so after an ejection one more failure is enough.
  strikes_ += strikes;
  if (strikes_ < settings.fall * strikes_for_unreachable) return;
  ejected_until_ = now + first_ejection * (1 << std::min(ejections_++, most_doublings));
  judged_from_ = now;
  passes_ = 0;
  cause_ = cause;
}

}  // namespace sidestep::balance
