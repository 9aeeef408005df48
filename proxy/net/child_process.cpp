#include "net/child_process.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/text.hpp"
#include "net/spawn.hpp"

namespace sidestep::net {

ChildProcess::ChildProcess(Loop& loop, const Command& command, std::function<void()> started,
                           Ended ended)
    : started_(std::move(started)), ended_(std::move(ended)) {
  const base::Descriptor orders(memfd_create("command", MFD_CLOEXEC));
  const std::string text = command.encode();
  std::array<int, 2> ends{};
  if (!orders || pwrite(orders.get(), text.data(), text.size(), 0) != std::ssize(text) ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    base::throw_errno("cannot prepare a process");
  }
  lifeline_ = base::Descriptor(ends[0]);
  const base::Descriptor keepers_end(ends[1]);
  // This path leads to the running program even after a package upgrade has replaced its file.
  keeper_ =
      spawn("/proc/self/exe", {std::string(keeper_name), command.name},
            {orders.get(), STDERR_FILENO, STDERR_FILENO, keepers_end.get()}, Signals::blocked);
  watch_.emplace(loop, lifeline_.get(), Watch::For::reading, [this] { read_lifeline(); });
}

ChildProcess::~ChildProcess() {
  if (keeper_ == 0) return;
  kill();
  reap_keeper();
}

void ChildProcess::terminate() const {
  if (keeper_ != 0) ::kill(keeper_, SIGTERM);
}

void ChildProcess::kill() const {
  shutdown(lifeline_.get(), SHUT_WR);
}

void ChildProcess::read_lifeline() {
  std::array<char, 1024> bytes{};
  const ssize_t size = recv(lifeline_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  if (size > 0) {
    const std::string_view packet(bytes.data(), static_cast<size_t>(size));
    if (pid_) {
      how_ = packet;
    } else {
      pid_ = base::parse_number<pid_t>(packet);
      if (pid() != 0) started_();
    }
    return;
  }
  if (how_.empty()) {
    if (pid() > 0) ::kill(-pid(), SIGKILL);
    how_ = "was ended along with its keeper";
  }
  watch_->stop();
  reap_keeper();
  std::exchange(ended_, nullptr)(std::string(how_));
}

void ChildProcess::reap_keeper() {
  while (waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) continue;
  keeper_ = 0;
}

}  // namespace sidestep::net
