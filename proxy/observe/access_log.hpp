#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "core/record.hpp"
#include "observe/log_file.hpp"
#include "observe/log_line.hpp"

namespace sidestep::observe {

// What became of the lines, over all the files that one daemon opens.
struct LogTally {
  std::atomic<uint64_t> written = 0;
  std::atomic<uint64_t> dropped = 0;
  std::atomic<int> error = 0;  // Behind the latest drop; EAGAIN if the file was too slow.
};

// One opening of the access log. Each worker writes lines into a buffer of its own, which a thread
// swaps for an empty one and writes out. A line that finds its buffer full is dropped and counted.
class AccessLog {
 public:
  static constexpr size_t buffer_size = size_t{8} * 1024 * 1024;
  // How long a closed log waits for its file.
  static constexpr base::Duration closing_patience = std::chrono::seconds(2);

  AccessLog(LogFile file, LogFormat format, size_t workers, std::shared_ptr<LogTally> tally);
  ~AccessLog();

  std::shared_ptr<core::Recorder> recorder(size_t worker) const;
  bool is_displaced(const std::string& path) const;

  // No worker will record any more: write what is left. It does not wait.
  void close();
  // Closes, and waits, though not much past the patience. False if a write has not come back.
  bool finish();
  bool has_finished() const;

 private:
  class Lane;
  struct Shared;

  const std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace sidestep::observe
