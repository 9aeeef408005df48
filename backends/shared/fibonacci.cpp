#include "shared/fibonacci.hpp"

#include <fmt/core.h>

namespace sidestep::sample {

uint64_t fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

unsigned requested_n(const Request& request) {
  return request.number("n", {.fallback = 44, .most = 50});
}

void reply_with_fibonacci(Request& request, unsigned n, uint64_t result) {
  request.reply(200, plain_text, fmt::format("fibonacci({}) = {}\n", n, result));
}

}  // namespace sidestep::sample
