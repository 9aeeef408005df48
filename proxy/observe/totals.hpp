#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/record.hpp"

namespace sidestep::observe {

// core::Traffic as plain numbers, added up over the workers.
struct Totals {
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;
  uint64_t nanoseconds_to_head = 0;
  std::array<uint64_t, 5> by_class{};
  std::array<uint64_t, core::Traffic::bucket_limits.size() + 1> to_head{};
  std::array<uint64_t, core::failures.size()> by_failure{};

  static Totals of(std::span<const core::Traffic> workers);
  void add(const core::Traffic& traffic);
  void add(const Totals& other);
  // What has been counted since `before`. A pool that was made anew counts from nothing.
  Totals since(const Totals& before) const;

  uint64_t requests() const;
  uint64_t server_errors() const { return by_class[4]; }
  uint64_t client_errors() const { return by_class[3]; }
  // Of the time to a response's head, in seconds. Both are 0 if there was no request.
  double mean() const;
  // Estimated from the buckets, as Prometheus does it.
  double quantile(double rank) const;
};

}  // namespace sidestep::observe
