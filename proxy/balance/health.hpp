#pragma once

#include <string>
#include <string_view>

#include "balance/settings.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

// Whether a backend is up, going by its checks and by its connections. Failed checks keep it down
// until enough pass. Failed connections eject it for a while, as there may be no checks.
class Health {
 public:
  Health() = default;
  // Checks that began earlier say nothing of this process.
  explicit Health(base::Time now) : judged_from_(now) {}

  bool up() const { return !failing_checks_ && ejected_until_ == base::never; }
  const std::string& cause() const { return cause_; }
  // `base::never` unless it is ejected.
  base::Time ejected_until() const { return ejected_until_; }

  void checked(bool passed, std::string_view cause, base::Time started, base::Time now,
               const Settings& settings);
  void unreachable(base::Time now, const Settings& settings);
  void broke(base::Time now, const Settings& settings);
  void answered() {
    strikes_ = 0;
    ejections_ = 0;
  }
  void end_ejection() { ejected_until_ = base::never; }

 private:
  void strike(unsigned strikes, std::string_view cause, base::Time now, const Settings& settings);

  unsigned strikes_ = 0;
  unsigned ejections_ = 0;  // Since it last answered.
  unsigned passes_ = 0;
  unsigned failures_ = 0;
  bool failing_checks_ = false;
  base::Time ejected_until_ = base::never;
  base::Time judged_from_;
  std::string cause_;
};

}  // namespace sidestep::balance
