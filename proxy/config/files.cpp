#include "config/files.hpp"

#include <fmt/core.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/text.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_included_file = mebibyte;
// Each route holds a copy of its pages.
constexpr size_t max_included_total = 64 * mebibyte;

}  // namespace

std::string read_whole_file(const std::string& path, size_t limit) {
  const auto unreadable = [&] {
    const int cause = errno;
    return std::system_error(cause, std::generic_category(), "cannot read " + path);
  };
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "re"), close);
  if (!file) throw unreadable();
  std::string content;
  std::array<char, 16384> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    content.append(block.data(), count);
    if (content.size() > limit) {
      throw std::runtime_error(fmt::format("{} is larger than {} MiB", path, limit / mebibyte));
    }
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return content;
}

std::string resolve_path(const Value& value, std::string_view path) {
  if (path.empty() || base::printable(path) != path) value.expected("a path");
  if (path.starts_with("~/")) value.fail("~ is not expanded; write the whole path");
  // `..` stays, since only the system knows where it leads after a symbolic link.
  std::filesystem::path resolved;
  for (const auto& part : value.source().directory / path) {
    if (part != "." && !part.empty()) resolved /= part;
  }
  return resolved;
}

std::string resolve_socket_path(const Value& value, std::string_view path) {
  constexpr size_t limit = sizeof(sockaddr_un::sun_path) - 1;
  auto resolved = resolve_path(value, path);
  if (resolved.size() > limit) {
    value.fail(fmt::format("a socket's path can have {} bytes, and {} has {}", limit,
                           quote(resolved), resolved.size()));
  }
  return resolved;
}

std::string read_path(const Value& value) {
  return resolve_path(value, value.text("a path"));
}

std::string read_included_file(const Value& value) {
  const auto path = read_path(value);
  size_t& total = value.source().bytes_included;
  std::string content;
  run_file_check(value, [&] { content = read_whole_file(path, max_included_file); });
  total += content.size();
  if (total > max_included_total) {
    value.source().mistakes.stop(value.place(),
                                 fmt::format("the files that the config names come to over {} MiB",
                                             max_included_total / mebibyte));
  }
  return content;
}

void run_file_check(const Value& value, const std::function<void()>& check) {
  try {
    check();
  } catch (const std::runtime_error& error) {
    value.fail(error.what());
  }
}

}  // namespace sidestep::config
