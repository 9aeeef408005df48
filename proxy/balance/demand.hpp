#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "balance/settings.hpp"

// What a request and a pool tell each other.
namespace sidestep::balance {

// What balancing knows of a request. The views must stay valid until the lease is closed or
// becomes a tunnel.
struct Demand {
  std::string_view method;
  std::string_view path;  // Normalised, without its query.
  uint64_t client = 0;    // A hash of the client's address.
  Blocking blocking = Blocking::learn;
  std::optional<uint64_t> hash;  // For `hash`. Without one, the request goes to the least loaded.
  std::string_view token;        // For `sticky`: the cookie's value as the client sent it.
  bool uploading = false;        // Some of the body has yet to arrive.
  bool rescuable = false;        // It may be sent to a second backend.
};

// How one attempt on one backend ended.
enum class Outcome : uint8_t {
  completed,    // A whole response, of any status, or a tunnel that has closed.
  unreachable,  // No connection could be made, so nothing was sent.
  stale,        // A reused connection closed before any byte of a response.
  broken,       // The backend closed early, reset, or sent something that is not HTTP.
  timed_out,    // It did not answer in time, and may still be working.
  abandoned,    // The client left or a rescue won; the backend may still be working.
  unused,       // Given back with nothing sent, through no fault of the backend.
};

enum class Verdict : uint8_t {
  granted,     // Send the request to `target()`.
  waiting,     // `wake` will fire. Waits are bounded by the pool.
  queue_full,  // This and the rest are refusals, which leave the lease closed.
  queue_timeout,
  no_backend,   // The pool is empty or drained, or a retry has nowhere left to go.
  over_budget,  // Only for a retry or a rescue.
};

}  // namespace sidestep::balance
