#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace harness {

// Returns `result`, or throws with errno's text if it is negative.
int checked(int result, std::string_view action);

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();
  int get() const { return fd_; }

 private:
  int fd_;
};

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  ~TempDir();

  std::string path(std::string_view name = {}) const;
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

// Empty if there is no such file.
std::string read_file(const std::string& path);
// One of the project's programs.
std::string program(std::string_view name);
// A path relative to the top of the checkout.
std::string source_file(std::string_view path);

}  // namespace harness
