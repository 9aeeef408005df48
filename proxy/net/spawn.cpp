#include "net/spawn.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace sidestep::net {

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

pid_t spawn(const std::string& program, const std::vector<std::string>& words,
            const std::vector<int>& descriptors, Signals signals) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int next = 0;
  for (const int fd : descriptors) posix_spawn_file_actions_adddup2(&actions, fd, next++);
  posix_spawn_file_actions_addclosefrom_np(&actions, next);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t set;
  // sigfillset would leave out glibc's own two signals, and the child would find them ignored.
  std::memset(&set, 0xff, sizeof set);
  posix_spawnattr_setsigdefault(&attributes, &set);
  signals == Signals::blocked ? sigfillset(&set) : sigemptyset(&set);
  posix_spawnattr_setsigmask(&attributes, &set);

  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, program.c_str(), &actions, &attributes, c_strings(words).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT && program.find('/') == program.npos) {
    throw std::runtime_error(program + ": command not found in PATH");
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
  return pid;
}

}  // namespace sidestep::net
