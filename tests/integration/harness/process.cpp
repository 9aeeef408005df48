#include "harness/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "base/text.hpp"
#include "harness/wait.hpp"

namespace harness {
namespace {

// A file rather than a pipe: the child never blocks on it, and nothing has to drain it.
Descriptor capture_file() {
  Descriptor file(checked(memfd_create("output", MFD_CLOEXEC), "memfd_create"));
  checked(fcntl(file.get(), F_SETFL, O_APPEND), "fcntl");
  return file;
}

std::string captured(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

std::optional<std::string> rest_of_line(std::string_view lines, std::string_view text, int nth) {
  while (lines.find('\n') != std::string_view::npos) {
    const auto line = sidestep::base::take_until(lines, '\n');
    const auto at = line.find(text);
    if (at != std::string_view::npos && --nth == 0) {
      return std::string(line.substr(at + text.size()));
    }
  }
  return std::nullopt;
}

}  // namespace

Process::Process(const Strings& command, const Strings& environment)
    : name_(command.at(0)), out_(capture_file()), err_(capture_file()) {
  std::vector<const char*> arguments{"env"};
  for (const auto& entry : environment) arguments.push_back(entry.c_str());
  for (const auto& word : command) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  const Descriptor nothing(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"));

  pid_ = checked(fork(), "fork");
  if (pid_ != 0) return;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGPIPE, SIG_DFL);
  dup2(nothing.get(), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  execv("/usr/bin/env", const_cast<char**>(arguments.data()));
  _exit(127);
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  signal(SIGKILL);  // It may not have made its group yet.
  if (!status_) waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

bool Process::running() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

int Process::wait() {
  if (eventually([this] { return !running(); })) return *status_;
  throw std::runtime_error(fmt::format("{} did not exit:\n{}{}", name_, out(), err()));
}

std::string Process::out() const {
  return captured(out_);
}

std::string Process::err() const {
  return captured(err_);
}

std::string Process::wait_for(std::string_view text, int nth) {
  std::optional<std::string> rest;
  const bool in_time = eventually([&] {
    const bool exited = !running();
    rest = rest_of_line(out() + err(), text, nth);
    return rest || exited;
  });
  if (in_time && rest) return *rest;
  throw std::runtime_error(fmt::format("{} never said \"{}\":\n{}{}", name_, text, out(), err()));
}

size_t Process::resident_bytes() const {
  size_t size = 0;
  size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> size >> resident;
  return resident * getpagesize();
}

uint64_t Process::cpu_ticks() const {
  std::istringstream stat(read_file(fmt::format("/proc/{}/stat", pid_)));
  const Strings columns(std::istream_iterator<std::string>(stat), {});
  return std::stoul(columns.at(13)) + std::stoul(columns.at(14));
}

size_t open_descriptors(pid_t pid) {
  return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid)), {});
}

bool has_exited(pid_t pid) {
  return kill(pid, 0) != 0 ||
         read_file(fmt::format("/proc/{}/stat", pid)).find(") Z ") != std::string::npos;
}

Finished run(const Strings& command, const Strings& environment) {
  Process process(command, environment);
  return {process.wait(), process.out(), process.err()};
}

}  // namespace harness
