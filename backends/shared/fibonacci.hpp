#pragma once

#include <cstdint>

#include "shared/request.hpp"

// The heavy work. It stands for rendering a page, parsing a large document or hashing a password.
namespace sidestep::sample {

// Slow on purpose: each step up in `n` takes 1.6 times as long.
uint64_t fibonacci(unsigned n);

unsigned requested_n(const Request& request);
void reply_with_fibonacci(Request& request, unsigned n, uint64_t result);

}  // namespace sidestep::sample
