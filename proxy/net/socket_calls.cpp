#include "net/socket_calls.hpp"

#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>

namespace sidestep::net {
namespace {

void tune_for_backend(int fd, const SocketAddress& address) {
  if (address.family() == AF_UNIX) return;
  send_at_once(fd);
  // Loopback has no queue to protect, and where BBR is the default its pacing timers are costly.
  constexpr std::string_view unpaced = "reno";
  if (address.ip().is_loopback()) {
    setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, unpaced.data(), unpaced.size());
  }
}

// Connecting a UDP socket sends nothing, and needs no TCP port.
bool has_source_for(const SocketAddress& address) {
  const base::Descriptor test(socket(address.family(), SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return connect(test.get(), address.get(), address.size) == 0;
}

}  // namespace

base::Descriptor begin_connecting(const SocketAddress& address, int& error) {
  base::Descriptor descriptor(
      socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (descriptor) {
    tune_for_backend(descriptor.get(), address);
    if (connect(descriptor.get(), address.get(), address.size) == 0 || errno == EINPROGRESS) {
      return descriptor;
    }
  }
  error = errno;
  // It means either that the ports are used up, or that there is no address of this family.
  if (error == EADDRNOTAVAIL && !has_source_for(address)) error = ENETUNREACH;
  return {};
}

bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM ||
         error == EADDRNOTAVAIL;
}

void send_at_once(int fd) {
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
}

void delay_acks(int fd, bool delayed) {
  const int quick = delayed ? 0 : 1;
  setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &quick, sizeof(quick));
}

int pending_error(int fd) {
  int error = 0;
  socklen_t size = sizeof(error);
  getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

std::optional<base::Duration> time_since_last_send(int fd) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return std::nullopt;
  return std::chrono::milliseconds(info.tcpi_last_data_sent);
}

size_t send_room(int fd) {
  uint32_t memory[SK_MEMINFO_VARS] = {};
  socklen_t size = sizeof(memory);
  if (getsockopt(fd, SOL_SOCKET, SO_MEMINFO, memory, &size) != 0) return 0;
  // TCP counts its backlog in the first, and a Unix socket in the second.
  const uint32_t used = std::max(memory[SK_MEMINFO_WMEM_QUEUED], memory[SK_MEMINFO_WMEM_ALLOC]);
  return memory[SK_MEMINFO_SNDBUF] - std::min(used, memory[SK_MEMINFO_SNDBUF]);
}

}  // namespace sidestep::net
