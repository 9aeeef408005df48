#include "transport/proxy_protocol.hpp"

#include <cstring>

#include "base/text.hpp"

namespace sidestep::transport {
namespace {

using State = ProxyHeader::State;

constexpr std::string_view text_signature = "PROXY ";
constexpr std::string_view binary_signature{"\r\n\r\n\0\r\nQUIT\n", 12};
constexpr size_t max_text_size = 107;
constexpr size_t binary_head_size = 16;

ProxyHeader parse_text(std::string_view bytes) {
  const size_t end = bytes.substr(0, max_text_size).find("\r\n");
  if (end == bytes.npos) return {bytes.size() < max_text_size ? State::incomplete : State::invalid};
  auto line = bytes.substr(text_signature.size(), end - text_signature.size());
  const auto family = base::take_until(line, ' ');
  if (family == "UNKNOWN") return {State::complete, end + 2};
  const auto address = [&]() -> std::optional<base::Ip> {
    const auto text = base::take_until(line, ' ');
    if (family != (text.find(':') == text.npos ? "TCP4" : "TCP6")) return std::nullopt;
    return base::Ip::parse(text);
  };
  const auto client = address();
  if (!client || !address() || !base::parse_number<uint16_t>(base::take_until(line, ' ')) ||
      !base::parse_number<uint16_t>(line)) {
    return {};
  }
  return {State::complete, end + 2, client};
}

ProxyHeader parse_binary(std::string_view bytes) {
  if (bytes.size() < binary_head_size) return {State::incomplete};
  const auto byte = [&](size_t at) -> size_t { return static_cast<uint8_t>(bytes[at]); };
  const bool is_local = byte(12) == 0x20;
  const size_t family = byte(13) >> 4;
  const size_t length = byte(14) << 8 | byte(15);
  // The addresses' sizes, for no family, IPv4, IPv6 and Unix sockets.
  constexpr size_t needed[] = {0, 12, 36, 216};
  if (!is_local && (byte(12) != 0x21 || family >= std::size(needed) || length < needed[family])) {
    return {};
  }
  ProxyHeader header{State::complete, binary_head_size + length};
  if (bytes.size() < header.size) return {State::incomplete};
  const char* const source = bytes.data() + binary_head_size;
  if (!is_local && family == 1) header.client = base::Ip::from_v4(source);
  if (!is_local && family == 2) {
    std::memcpy(header.client.emplace().bytes.data(), source, sizeof(base::Ip::bytes));
  }
  return header;
}

}  // namespace

ProxyHeader ProxyHeader::parse(std::string_view bytes) {
  if (bytes.starts_with(text_signature)) return parse_text(bytes);
  if (bytes.starts_with(binary_signature)) return parse_binary(bytes);
  const bool may_be = text_signature.starts_with(bytes) || binary_signature.starts_with(bytes);
  return {may_be ? State::incomplete : State::invalid};
}

}  // namespace sidestep::transport
