#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace sidestep::balance {

// A request's method and path, with the segments that look like ids folded.
class Shape {
 public:
  static constexpr unsigned most_segments = 8;
  using Mask = uint8_t;  // One bit for each segment.

  Shape() = default;
  // The secret `seed` keeps clients from choosing paths whose keys collide.
  Shape(std::string_view method, std::string_view path, uint64_t seed);

  unsigned depth() const { return depth_; }
  // Never 0. The segments in `folded` count as ids too.
  uint64_t key(Mask folded = 0) const;
  // The segments that differ; all bits if the method or the depth does.
  Mask difference(const Shape& other) const;

  // Such as `GET /api/reports/{id}/export`.
  static std::string name(std::string_view method, std::string_view path, Mask folded);

 private:
  uint64_t method_ = 0;
  std::array<uint64_t, most_segments> segments_{};
  unsigned depth_ = 0;
};

}  // namespace sidestep::balance
