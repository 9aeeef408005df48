#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sidestep::base {

// IPv4 is held in its IPv6-mapped form, so one comparison serves both families.
struct Ip {
  using Text = std::array<char, 46>;

  std::array<uint8_t, 16> bytes{};

  static std::optional<Ip> parse(std::string_view text);
  static Ip from_v4(const void* four_bytes);
  bool is_v4() const;
  bool is_loopback() const;
  std::string_view format(Text& storage) const;
  std::string text() const;
  // The same for all of an IPv6 /64, which one subscriber can roam at will.
  uint64_t subscriber_hash() const;
  auto operator<=>(const Ip&) const = default;
};

// A range such as `10.0.0.0/8` or `fd00::/8`. A lone address is a range of one.
struct Network {
  Ip first;
  unsigned prefix_bits = 128;  // Of the 128-bit form.

  static std::optional<Network> parse(std::string_view text);
  bool contains(const Ip& ip) const;
};

// Where to listen or connect, as a user writes it: a host and a port, or a Unix socket.
struct Address {
  std::string host;  // A lower-case name, or an IP address without brackets.
  uint16_t port = 0;
  std::string path;  // Set for a Unix socket only.

  bool is_unix() const { return !path.empty(); }
  // `host:port`, `[::1]:port` or `unix:/path`.
  std::string text() const;
  bool operator==(const Address&) const = default;
};

}  // namespace sidestep::base
