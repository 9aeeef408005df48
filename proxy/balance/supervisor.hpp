#pragma once

#include <string_view>

#include "balance/dispatcher.hpp"
#include "balance/timers.hpp"

namespace sidestep::balance {

// Keeps each backend's standing true to its health and to what the operator and the daemon say.
class Supervisor {
 public:
  Supervisor(const Settings& settings, Roster& roster, Ticker& ticker, Picker& picker,
             Dispatcher& dispatcher)
      : settings_(settings),
        roster_(roster),
        ticker_(ticker),
        picker_(picker),
        dispatcher_(dispatcher) {}

  // Follows any change of members or settings, and leaves ranking to the caller.
  void reset();
  // Follows any change to a backend's health, or to whether it is hung.
  void restand(Backend& backend, base::Time now);
  // Ends the ejections whose time is up.
  void expire(base::Time now);
  base::Time next() const { return ejections_.next(); }

  void set_drained(Backend& backend, bool drained, base::Time now);
  void set_present(Backend& backend, bool present, std::string_view cause, base::Time now);

  // Empty if it is not down.
  std::string_view why_down(const Backend& backend) const;

 private:
  Standing standing_of(const Backend& backend) const;

  const Settings& settings_;
  Roster& roster_;
  Ticker& ticker_;
  Picker& picker_;
  Dispatcher& dispatcher_;
  Timers ejections_;
};

}  // namespace sidestep::balance
