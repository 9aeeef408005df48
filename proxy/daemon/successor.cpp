#include "daemon/successor.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/text.hpp"
#include "net/spawn.hpp"

namespace sidestep::daemon {
namespace {

// Unlike net::spawn, this keeps the process group, and the descriptors keep their numbers.
pid_t start_again(const Launch& launch, const Handover& handover) {
  const base::Descriptor file(memfd_create("handover", MFD_CLOEXEC));
  const std::string text = handover.encode();
  if (!file || write(file.get(), text.data(), text.size()) != std::ssize(text)) {
    base::throw_errno("cannot write the handover");
  }
  std::vector<std::string> environment{fmt::format("{}={}", handover_variable, file.get())};
  for (char** entry = environ; *entry; ++entry) environment.emplace_back(*entry);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Onto itself, which clears close-on-exec in the child alone.
  posix_spawn_file_actions_adddup2(&actions, file.get(), file.get());
  for (const int fd : handover.descriptors()) posix_spawn_file_actions_adddup2(&actions, fd, fd);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, launch.program.c_str(), &actions, nullptr,
                  net::c_strings(launch.arguments).data(), net::c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + launch.program);
  }
  return pid;
}

}  // namespace

Successor::Successor(net::Loop& loop, const Launch& launch, Handover handover,
                     base::Duration patience, Settled settled)
    : settled_(std::move(settled)), timer_(loop, [this, patience] {
        settle(fmt::format("the new process was not ready within {:g}s", base::seconds(patience)));
      }) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    base::throw_errno("cannot make a channel to the new process");
  }
  channel_ = base::Descriptor(ends[0]);
  const base::Descriptor far_end(ends[1]);
  handover.channel = far_end.get();
  starter_ = start_again(launch, handover);
  watch_.emplace(loop, channel_.get(), net::Watch::For::reading, [this] { read_channel(); });
  timer_.start(patience);
}

Successor::~Successor() {
  if (ours_to_kill_ && pid_ > 0) kill(pid_, SIGKILL);
  reap_starter();
}

void Successor::let_go() {
  ours_to_kill_ = false;
  send_packet(channel_.release(), Packet::go);
}

void Successor::read_channel() {
  std::string packet(size_t{64} * 1024, '\0');
  const ssize_t size = recv(channel_.get(), packet.data(), packet.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  if (size <= 0) {
    ours_to_kill_ = false;
    if (!failure_.empty()) return settle(failure_);
    return settle(fmt::format("the new process {} before it was ready",
                              pid_ > 0 ? "died" : net::describe_end(reap_starter())));
  }
  const auto kind = static_cast<Packet>(packet.front());
  const std::string text = packet.substr(1, size - 1);
  if (kind == Packet::started) pid_ = base::parse_number<pid_t>(text).value_or(0);
  if (kind == Packet::failed) failure_ = text;
  if (kind != Packet::ready) return;
  reap_starter();
  settle({});
}

void Successor::settle(const std::string& failure) {
  watch_->stop();
  timer_.stop();
  std::exchange(settled_, nullptr)(std::string(failure));
}

int Successor::reap_starter() {
  int status = 0;
  if (starter_ == 0) return status;
  kill(starter_, SIGKILL);  // It has exited, unless it is some other program.
  while (waitpid(starter_, &status, 0) < 0 && errno == EINTR) continue;
  starter_ = 0;
  return status;
}

}  // namespace sidestep::daemon
