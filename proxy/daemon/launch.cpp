#include "daemon/launch.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "daemon/systemd.hpp"

namespace sidestep::daemon {
namespace {

// Not /proc/self/exe, which is the old file once a package or a link has put a new one here.
std::string started_path() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it.
  return std::filesystem::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
}

Handover read_handover(const base::Descriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  std::string text(status.st_size, '\0');
  if (pread(file.get(), text.data(), text.size(), 0) <= 0) {
    base::throw_errno(std::string("cannot read ") + handover_variable);
  }
  return Handover::decode(text);
}

// systemd sees its main process die only if it is the parent, and the old daemon may drain for
// long.
void leave_parent() {
  const pid_t child = fork();
  if (child < 0) base::throw_errno("cannot fork");
  if (child > 0) _exit(EXIT_SUCCESS);
}

void accept_handover(Launch& launch, Handover handover) {
  using Origin = ListeningSocket::Origin;
  for (const int fd : handover.descriptors()) fcntl(fd, F_SETFD, FD_CLOEXEC);
  launch.predecessor = base::Descriptor(handover.channel);
  for (const int fd : handover.elders) launch.elders.emplace_back(fd);
  for (const Handover::Socket& socket : handover.sockets) {
    launch.sockets.inherit(socket.key, base::Descriptor(socket.fd),
                           socket.from_systemd ? Origin::systemd : Origin::predecessor);
  }
  launch.notes = std::move(handover.notes);
  leave_parent();
  send_packet(handover.channel, Packet::started, std::to_string(getpid()));
}

}  // namespace

Launch Launch::read(char** argv) {
  Launch launch{.program = started_path()};
  for (char** word = argv; *word; ++word) launch.arguments.emplace_back(*word);
  inherit_systemd_sockets(launch.sockets);
  if (const char* const number = std::getenv(handover_variable)) {
    const base::Descriptor file(base::parse_number<int>(number).value_or(-1));
    unsetenv(handover_variable);
    unsetenv("WATCHDOG_PID");  // It names the first process, and the duty is now this one's.
    accept_handover(launch, read_handover(file));
  }
  return launch;
}

}  // namespace sidestep::daemon
