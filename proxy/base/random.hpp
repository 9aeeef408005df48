#pragma once

#include <cstdint>
#include <string_view>

namespace sidestep::base {

// Spreads every input bit over the result (the SplitMix64 finaliser).
constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The same on every machine and in every release, so that separate daemons agree. Not secret.
constexpr uint64_t stable_hash(std::string_view text, uint64_t seed = 0) {
  uint64_t hash = 0xcbf29ce484222325 ^ seed;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return mix(hash);
}

// A small seeded generator for choices and jitter, never for secrets.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  // In [0, bound).
  uint64_t below(uint64_t bound) { return (static_cast<__uint128_t>(next()) * bound) >> 64; }
  // In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace sidestep::base
