#pragma once

#include <cstddef>

namespace sidestep::base {

// Bytes that wait in a kernel pipe, on their way from one socket to another without a copy.
struct Piped {
  int fd;
  size_t size;  // Whoever takes bytes out counts them off.
};

}  // namespace sidestep::base
