#include "observe/log_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>

namespace sidestep::observe {
namespace {

constexpr int poll_milliseconds = 50;

// O_NONBLOCK makes a FIFO with no reader an error, where it would have hung the main thread.
constexpr int open_flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;

}  // namespace

LogFile::LogFile(const std::string& path)
    : descriptor_(path.empty() ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path.c_str(), open_flags, S_IRUSR | S_IWUSR | S_IRGRP)) {
  struct stat facts{};
  if (!descriptor_ || fstat(descriptor_.get(), &facts) != 0) {
    base::throw_errno("cannot open the access log " + (path.empty() ? "stdout" : path));
  }
  is_regular_ = S_ISREG(facts.st_mode);
}

LogFile::Result LogFile::write(std::string_view lines, const std::function<bool()>& keep_waiting) {
  size_t done = 0;
  int error = 0;
  while (done < lines.size() && error == 0) {
    // Standard output is shared, so it cannot be made non-blocking. Once it is ready, though, it
    // takes one piece without blocking.
    pollfd wanted{.fd = descriptor_.get(), .events = POLLOUT};
    if (!is_regular_ && poll(&wanted, 1, poll_milliseconds) <= 0) {
      if (!keep_waiting()) error = EAGAIN;
      continue;
    }
    const auto piece = next_piece(lines.substr(done));
    const ssize_t count = ::write(descriptor_.get(), piece.data(), piece.size());
    if (count >= 0) {
      done += count;
    } else if (errno != EAGAIN && errno != EINTR) {
      error = errno;
    }
  }
  const size_t whole = lines.substr(0, done).rfind('\n') + 1;
  if (whole < done && is_regular_) take_back(done - whole);
  return {whole, error};
}

std::string_view LogFile::next_piece(std::string_view lines) const {
  if (is_regular_) return lines;
  const auto most = lines.substr(0, PIPE_BUF);
  const size_t last = most.rfind('\n');
  return last == most.npos ? most : most.substr(0, last + 1);
}

// The disk filled in the middle of a line, which would run into the next that is written.
void LogFile::take_back(size_t count) {
  const int fd = descriptor_.get();
  const off_t end = lseek(fd, 0, SEEK_CUR);
  if (end == lseek(fd, 0, SEEK_END) && ftruncate(fd, end - static_cast<off_t>(count)) == 0) {
    lseek(fd, 0, SEEK_END);
  }
}

bool LogFile::is_displaced(const std::string& path) const {
  struct stat own{};
  struct stat there{};
  if (path.empty() || !is_regular_ || fstat(descriptor_.get(), &own) != 0) return false;
  return stat(path.c_str(), &there) != 0 || own.st_ino != there.st_ino ||
         own.st_dev != there.st_dev;
}

}  // namespace sidestep::observe
