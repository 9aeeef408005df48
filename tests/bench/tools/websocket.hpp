#pragma once

#include <string>
#include <string_view>

// The one WebSocket conversation of the benchmarks: the sample handshake of RFC 6455, and then
// binary messages of one size, each answered by one.
namespace sidestep::bench::websocket {

constexpr std::string_view offer =
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

constexpr std::string_view acceptance =
    "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n";

constexpr size_t message_size = 120;

inline std::string client_frame() {
  return std::string{'\x82', static_cast<char>(0x80 | message_size)} + "mask" +
         std::string(message_size, 'x');
}

inline std::string server_frame() {
  return std::string{'\x82', message_size} + std::string(message_size, 'x');
}

}  // namespace sidestep::bench::websocket
