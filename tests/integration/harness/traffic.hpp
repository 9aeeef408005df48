#pragma once

#include <string>

#include "harness/pairing.hpp"

namespace harness {

// The bodies of `count` answers in a row, which for a Proxy's backends spell out their names. Each
// request takes a new connection, so all workers have their turn.
std::string answerers(const Daemon& daemon, size_t count, const Message& request = get());

// Requests that stay in flight. The backends must be holding.
std::vector<Stream> send_and_hold(Proxy& proxy, size_t count, const Message& request = get());

// The `name=value` of the only cookie that `answer` sets, or nothing.
std::string cookie_set_by(const Message& answer);

}  // namespace harness
