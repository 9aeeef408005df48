#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// HTTP/2 written by hand, since nghttp2 will not send what is wrong.
namespace sidestep::test {

enum class Frame : uint8_t { data = 0, headers = 1, reset = 3, settings = 4 };
inline constexpr uint8_t end_stream = 1;
inline constexpr uint8_t end_headers = 4;

inline std::string frame(Frame type, uint8_t flags, uint8_t stream, std::string_view payload) {
  const auto byte = [](auto value) { return static_cast<char>(value); };
  const size_t size = payload.size();
  return std::string{
      byte(size >> 16), byte(size >> 8), byte(size), byte(type), byte(flags), 0, 0, 0, byte(stream)}
      .append(payload);
}

// RFC 7541 §6.2.2: a literal field that is not indexed.
inline std::string literal(std::string_view name, std::string_view value) {
  std::string bytes(1, '\0');
  for (const auto text : {name, value}) {
    size_t size = text.size();
    if (size >= 127) {
      bytes += '\x7f';
      for (size -= 127; size >= 128; size /= 128) bytes += static_cast<char>(size % 128 + 128);
    }
    (bytes += static_cast<char>(size)) += text;
  }
  return bytes;
}

}  // namespace sidestep::test
