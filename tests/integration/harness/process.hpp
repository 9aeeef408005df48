#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/files.hpp"

namespace harness {

using Strings = std::vector<std::string>;

// A child in a process group of its own, which is killed when this is destroyed.
class Process {
 public:
  // `environment` holds NAME=value entries, which go on top of the test's own.
  explicit Process(const Strings& command, const Strings& environment = {});
  Process(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  bool running();
  // The exit status, or 128 plus the signal that ended it.
  int wait();

  // Standard output and standard error so far.
  std::string out() const;
  std::string err() const;
  // Waits for the `nth` line of either that holds `text`, and returns what follows `text` on it.
  std::string wait_for(std::string_view text, int nth = 1);

  size_t resident_bytes() const;
  // User and system time, in hundredths of a second.
  uint64_t cpu_ticks() const;

 private:
  std::string name_;
  Descriptor out_;
  Descriptor err_;
  pid_t pid_;
  std::optional<int> status_;
};

size_t open_descriptors(pid_t pid);
// For a process that is not the test's child, and so may stay a zombie.
bool has_exited(pid_t pid);

struct Finished {
  int status;
  std::string out;
  std::string err;
};

Finished run(const Strings& command, const Strings& environment = {});

}  // namespace harness
