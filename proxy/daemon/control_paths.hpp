#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

// Where control sockets are. Each daemon has an entry in a runtime directory, named after its
// config file: the socket itself, or a link to the one that `control_socket` names.
namespace sidestep::daemon {

// systemd's RUNTIME_DIRECTORY, else a folder for the owner only, in XDG_RUNTIME_DIR or the
// temporary directory. Throws with the cause.
std::filesystem::path make_runtime_directory();
// `config_file` is empty for a daemon started with flags. `tag` tells apart those that share one.
std::string control_entry_name(const std::string& config_file, const std::string& tag);

// The entries that this user may use, abandoned ones included. Without a file, those of all
// daemons.
std::vector<std::string> control_entries(const std::string& config_file);

// A blocking connection, or none, with errno set.
base::Descriptor connect_to_control(const std::string& path);

}  // namespace sidestep::daemon
