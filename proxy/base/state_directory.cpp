#include "base/state_directory.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/text.hpp"

namespace sidestep::base {

std::string_view absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value && *value == '/' ? value : "";
}

std::string state_directory() {
  if (auto list = absolute_path_in("STATE_DIRECTORY"); !list.empty()) {
    return std::string(take_until(list, ':'));
  }
  std::filesystem::path state = absolute_path_in("XDG_STATE_HOME");
  if (state.empty()) state = std::filesystem::path(absolute_path_in("HOME")) / ".local/state";
  if (state.is_relative()) {
    throw std::runtime_error("no state directory: set STATE_DIRECTORY, XDG_STATE_HOME or HOME");
  }
  std::filesystem::path folder;
  for (const auto& step : state / "sidestep") {
    folder /= step;
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      throw_errno("cannot create " + folder.string());
    }
  }
  return folder;
}

}  // namespace sidestep::base
