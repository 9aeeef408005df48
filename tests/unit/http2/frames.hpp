#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// HTTP/2 written by hand, since nghttp2 will not send what is wrong.
namespace sidestep::test {

// RFC 9113 §6.
enum class Frame : uint8_t {
  data = 0,
  headers = 1,
  reset = 3,
  settings = 4,
  ping = 6,
  window_update = 8,
  continuation = 9
};
inline constexpr uint8_t end_stream = 1;
inline constexpr uint8_t end_headers = 4;

inline std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

inline std::string frame(Frame type, uint8_t flags, uint32_t stream,
                         std::string_view payload = {}) {
  return big_endian(payload.size()).substr(1) + static_cast<char>(type) + static_cast<char>(flags) +
         big_endian(stream).append(payload);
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
