#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace sidestep::observe {

// Where the access log goes. During an upgrade two processes write to it, so each write is whole
// lines, and no larger than the kernel keeps in one piece. On a pipe, that splits a line of over
// 4 KiB.
class LogFile {
 public:
  struct Result {
    size_t written;  // Bytes of whole lines.
    int error = 0;   // Why the rest were not.
  };

  // An empty path is standard output. Throws with the cause.
  explicit LogFile(const std::string& path);

  // Whether it is a file that is no longer at `path`.
  bool is_displaced(const std::string& path) const;

  // While a reader is not reading, it waits for as long as `keep_waiting` says.
  Result write(std::string_view lines, const std::function<bool()>& keep_waiting);

 private:
  std::string_view next_piece(std::string_view lines) const;
  void take_back(size_t count);

  base::Descriptor descriptor_;
  bool is_regular_ = false;
};

}  // namespace sidestep::observe
