#pragma once

#include <sys/resource.h>

#include "harness/harness.hpp"

namespace harness {

// Sanitizers map terabytes for themselves, so there the limits are tried without the caps.
#ifdef SIDESTEP_SANITIZED
inline constexpr bool can_cap_memory = false;
#else
inline constexpr bool can_cap_memory = true;
#endif

inline constexpr size_t mebibyte = 1 << 20;

// From now on, the daemon dies of taking `more` bytes than it has. Its destructor reports that.
inline void cap_memory(Daemon& daemon, size_t more) {
  if (!can_cap_memory) return;
  const pid_t pid = daemon.process().pid();
  const std::string status = read_file(fmt::format("/proc/{}/status", pid));
  const rlim_t cap = std::stoul(status.substr(status.find("VmData:") + 7)) * 1024 + more;
  const rlimit limit{cap, cap};
  checked(prlimit(pid, RLIMIT_DATA, &limit, nullptr), "prlimit");
}

// Connections that have each sent `bytes`.
inline std::vector<Socket> open_many(const Daemon& daemon, size_t count, std::string_view bytes) {
  rlimit own{};
  getrlimit(RLIMIT_NOFILE, &own);
  own.rlim_cur = own.rlim_max;
  setrlimit(RLIMIT_NOFILE, &own);
  std::vector<Socket> sockets;
  sockets.reserve(count);
  while (sockets.size() < count) sockets.emplace_back(daemon.address()).send(bytes);
  return sockets;
}

inline int read_status(Socket& socket) {
  return std::stoi(socket.read_through("\r\n\r\n").substr(9));
}

// Whether a new connection gets a 200.
inline bool serves(const Daemon& daemon, const std::string& path = "/") {
  try {
    return fetch(daemon.address(), get(path)).head.status == 200;
  } catch (const StreamReset&) {
    return false;
  }
}

}  // namespace harness
