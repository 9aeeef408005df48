#pragma once

#include <sstream>

#include "harness/harness.hpp"

namespace harness {

// It outlasts any test.
inline const std::string endless = "?n=50";

inline Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A sample backend on a free port, with its jobs in `state`.
struct Sample {
  Process process;
  std::string address = process.wait_for("listening on ");

  Sample(std::string_view name, const TempDir& state, const Strings& flags = {},
         const Strings& variables = {})
      : process(joined({program(name)}, flags),
                joined({"PORT=0", "STATE_DIRECTORY=" + state.path()}, variables)) {}

  Message get(const std::string& target) const { return fetch(address, harness::get(target)); }
  Stream send(const std::string& target) const {
    return Client(address).send(harness::get(target));
  }

  void wait_while_it_computes() const {
    BOOST_REQUIRE(eventually(
        [this, before = process.cpu_ticks()] { return process.cpu_ticks() > before + 10; }));
  }
};

}  // namespace harness
