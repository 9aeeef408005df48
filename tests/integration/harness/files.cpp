#include "harness/files.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace harness {

int checked(int result, std::string_view action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), std::string(action));
  return result;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "sidestep-XXXXXX") {
  checked(mkdtemp(path_.data()) ? 0 : -1, "mkdtemp");
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view name) const {
  return name.empty() ? path_ : path_ + '/' + std::string(name);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string program(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string source_file(std::string_view path) {
  return std::filesystem::path(SIDESTEP_SOURCE_DIR) / path;
}

}  // namespace harness
