#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#define REQUIRE(condition)                                                         \
  do {                                                                             \
    if (condition) break;                                                          \
    std::fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
    std::abort();                                                                  \
  } while (false)

// Opens the body of a fuzzer, which gets its bytes as `input`.
#define FUZZ(input)                                                         \
  static void fuzz(std::string_view);                                       \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { \
    fuzz({reinterpret_cast<const char*>(data), size});                      \
    return 0;                                                               \
  }                                                                         \
  static void fuzz(std::string_view input)

namespace sidestep::test {

// `a~N` is 2^N more of `a`, N being one hexadecimal digit, so that short inputs reach the limits.
inline std::string stretched(std::string_view input) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < input.size(); ++i) {
    const size_t power = i + 1 < input.size() ? digits.find(input[i + 1]) : digits.npos;
    if (input[i] == '~' && power != digits.npos && !text.empty() && text.size() < 70'000) {
      text.append(size_t{1} << power, text.back());
      ++i;
    } else {
      text += input[i];
    }
  }
  return text;
}

}  // namespace sidestep::test
