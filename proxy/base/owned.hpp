#pragma once

#include <memory>

namespace sidestep::base {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

// An object of a C library, and the function that frees it.
template <typename Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

}  // namespace sidestep::base
