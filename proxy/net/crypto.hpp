#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sidestep::net {

// From the system's secure generator.
std::string random_bytes(size_t count);
uint64_t random_seed();

std::string hmac_sha256(std::string_view key, std::string_view text);

std::string to_hex(std::string_view bytes);

}  // namespace sidestep::net
