#include "daemon/control_paths.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <functional>

#include "base/state_directory.hpp"
#include "base/text.hpp"
#include "net/crypto.hpp"
#include "net/socket_address.hpp"

namespace sidestep::daemon {
namespace {

using Path = std::filesystem::path;

constexpr std::string_view service_runtime_directory = "/run/sidestep";
constexpr std::string_view control_suffix = ".control";

Path systemd_runtime_directory() {
  std::string_view list = base::absolute_path_in("RUNTIME_DIRECTORY");
  return base::take_until(list, ':');
}

// The best first.
std::vector<Path> user_runtime_directories() {
  std::vector<Path> folders;
  if (const Path xdg = base::absolute_path_in("XDG_RUNTIME_DIR"); !xdg.empty()) {
    folders.push_back(xdg / "sidestep");
  }
  const Path temporary = base::absolute_path_in("TMPDIR");
  folders.push_back((temporary.empty() ? "/tmp" : temporary) /
                    fmt::format("sidestep-{}", geteuid()));
  return folders;
}

// Anybody can make a folder of any name in /tmp.
bool is_private_folder(const Path& folder) {
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & 077) == 0;
}

std::vector<Path> searched_directories() {
  if (const Path own = systemd_runtime_directory(); !own.empty()) return {own};
  std::vector<Path> folders = user_runtime_directories();
  std::erase_if(folders, std::not_fn(is_private_folder));
  folders.emplace_back(service_runtime_directory);
  return folders;
}

std::string short_digest(const std::string& text) {
  return net::to_hex(net::hmac_sha256("control", text).substr(0, 6));
}

// Links are not followed, since a deploy may point them elsewhere while the daemon runs.
std::string entry_prefix(const std::string& config_file) {
  if (config_file.empty()) return "flags-";
  return short_digest(std::filesystem::absolute(config_file).lexically_normal()) + '-';
}

}  // namespace

Path make_runtime_directory() {
  if (Path own = systemd_runtime_directory(); !own.empty()) return own;
  const auto folders = user_runtime_directories();
  for (const Path& folder : folders) {
    mkdir(folder.c_str(), 0700);
    if (is_private_folder(folder)) return folder;
  }
  throw std::runtime_error(
      fmt::format("cannot have {} as a folder for this user only", folders.back().string()));
}

std::string control_entry_name(const std::string& config_file, const std::string& tag) {
  return fmt::format("{}{}{}", entry_prefix(config_file),
                     tag.starts_with('/') ? short_digest(tag) : tag, control_suffix);
}

std::vector<std::string> control_entries(const std::string& config_file) {
  const std::string prefix = config_file.empty() ? "" : entry_prefix(config_file);
  std::vector<std::string> entries;
  for (const Path& folder : searched_directories()) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(prefix) && name.ends_with(control_suffix)) {
        entries.push_back(entry.path());
      }
    }
  }
  std::ranges::sort(entries);
  return entries;
}

base::Descriptor connect_to_control(const std::string& path) {
  const auto address = net::SocketAddress::from_path(path);
  base::Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(connection.get(), address.get(), address.size) != 0) return {};
  return connection;
}

}  // namespace sidestep::daemon
