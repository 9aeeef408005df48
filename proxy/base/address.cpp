#include "base/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstring>

#include "base/random.hpp"
#include "base/text.hpp"

namespace sidestep::base {
namespace {

constexpr std::array<uint8_t, 12> v4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<Ip> Ip::parse(std::string_view text) {
  Text terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != text.npos) return std::nullopt;
  text.copy(terminated.data(), text.size());
  Ip ip;
  if (inet_pton(AF_INET, terminated.data(), ip.bytes.data()) == 1) return from_v4(ip.bytes.data());
  if (inet_pton(AF_INET6, terminated.data(), ip.bytes.data()) == 1) return ip;
  return std::nullopt;
}

Ip Ip::from_v4(const void* four_bytes) {
  Ip ip;
  std::memcpy(ip.bytes.data(), v4_prefix.data(), v4_prefix.size());
  std::memcpy(ip.bytes.data() + v4_prefix.size(), four_bytes, 4);
  return ip;
}

bool Ip::is_v4() const {
  return std::memcmp(bytes.data(), v4_prefix.data(), v4_prefix.size()) == 0;
}

bool Ip::is_loopback() const {
  return is_v4() ? bytes[12] == 127
                 : std::memcmp(bytes.data(), &in6addr_loopback, bytes.size()) == 0;
}

std::string_view Ip::format(Text& storage) const {
  if (!is_v4()) return inet_ntop(AF_INET6, bytes.data(), storage.data(), storage.size());
  // This runs for every request, and inet_ntop goes through sprintf.
  char* end = storage.data();
  for (size_t i = v4_prefix.size(); i < bytes.size(); ++i) {
    end = std::to_chars(end, end + 3, bytes[i]).ptr;
    *end++ = '.';
  }
  return {storage.data(), end - 1};
}

std::string Ip::text() const {
  Text storage;
  return std::string(format(storage));
}

uint64_t Ip::subscriber_hash() const {
  return stable_hash({reinterpret_cast<const char*>(bytes.data()), is_v4() ? bytes.size() : 8});
}

std::optional<Network> Network::parse(std::string_view text) {
  const auto slash = text.find('/');
  const auto address = text.substr(0, slash);
  const auto ip = Ip::parse(address);
  if (!ip) return std::nullopt;
  if (slash == text.npos) return Network{*ip};
  const auto bits = parse_number<uint8_t>(text.substr(slash + 1));
  const unsigned mapped_bits = address.find(':') == text.npos ? 96 : 0;
  if (!bits || *bits + mapped_bits > 128) return std::nullopt;
  return Network{*ip, *bits + mapped_bits};
}

bool Network::contains(const Ip& ip) const {
  const unsigned whole = prefix_bits / 8;
  const unsigned rest = prefix_bits % 8;
  return std::memcmp(first.bytes.data(), ip.bytes.data(), whole) == 0 &&
         (rest == 0 || (first.bytes[whole] ^ ip.bytes[whole]) >> (8 - rest) == 0);
}

std::string Address::text() const {
  if (is_unix()) return "unix:" + path;
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

}  // namespace sidestep::base
