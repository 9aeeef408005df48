#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <optional>

#include "base/descriptor.hpp"
#include "base/time.hpp"
#include "net/socket_address.hpp"

// What a Socket asks of the kernel.
namespace sidestep::net {

// glibc's recv and send are cancellation points, which adds 2% to a request in a threaded program.
inline ssize_t plain_recv(int fd, char* space, size_t size) {
  return syscall(SYS_recvfrom, fd, space, size, 0, nullptr, nullptr);
}

inline ssize_t plain_send(int fd, const char* bytes, size_t size, int flags) {
  return syscall(SYS_sendto, fd, bytes, size, flags, nullptr, 0);
}

// Returns no descriptor, and sets `error`, if it fails at once.
base::Descriptor begin_connecting(const SocketAddress& address, int& error);
// Whether `error` is a want of something on this machine, such as a descriptor or a port.
bool is_shortage(int error);

// Turns off Nagle's algorithm. Each call also sends what MSG_MORE held back.
void send_at_once(int fd);
void delay_acks(int fd, bool delayed);

int pending_error(int fd);
// Nothing unless it is TCP.
std::optional<base::Duration> time_since_last_send(int fd);
// How much more the kernel would take for sending.
size_t send_room(int fd);

}  // namespace sidestep::net
