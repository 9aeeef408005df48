#include "base/text.hpp"

#include <fmt/core.h>

namespace sidestep::base {

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t at) { return at < text.size() ? uint8_t(text[at]) : 0; };
    // U+0080 to U+009F are controls too, and some terminals obey them.
    const auto starts_c1 = [&](size_t at) { return byte(at) == 0xc2 && byte(at + 1) >> 5 == 4; };
    if (byte(i) < 0x20 || byte(i) == 0x7f || starts_c1(i) || starts_c1(i - 1)) {
      result += fmt::format("\\x{:02x}", byte(i));
    } else {
      result += text[i];
    }
  }
  return result;
}

}  // namespace sidestep::base
