#include "observe/escape.hpp"

#include <cstdint>

#include "base/buffer.hpp"

namespace sidestep::observe {
namespace {

constexpr bool needs_escape(char c) {
  return static_cast<uint8_t>(c - ' ') > '~' - ' ' || c == '"' || c == '\\';
}

char* put_escaped(char* to, std::string_view text, std::string_view prefix) {
  // Hardly any text needs it, and a loop with no early exit is one that the compiler vectorises.
  uint8_t any = 0;
  for (const char c : text) any |= static_cast<uint8_t>(needs_escape(c));
  if (any == 0) return base::put(to, text);

  for (const char c : text) {
    if (needs_escape(c)) {
      to = base::put(to, prefix);
      *to++ = "0123456789ABCDEF"[static_cast<uint8_t>(c) >> 4];
      *to++ = "0123456789ABCDEF"[c & 15];
    } else {
      *to++ = c;
    }
  }
  return to;
}

}  // namespace

char* put_json_escaped(char* to, std::string_view text) {
  return put_escaped(to, text, "\\u00");
}

char* put_hex_escaped(char* to, std::string_view text) {
  return put_escaped(to, text, "\\x");
}

std::string hex_escaped(std::string_view text) {
  std::string result(text.size() * escape_growth, '\0');
  result.resize(put_hex_escaped(result.data(), text) - result.data());
  return result;
}

}  // namespace sidestep::observe
