#pragma once

#include <filesystem>

#include "harness/harness.hpp"
#include "harness/traffic.hpp"
#include "harness/tunnel.hpp"
#include "instances/spawning.hpp"

namespace harness {

// What a command that must succeed prints.
inline std::string done(const Daemon& daemon, const Strings& arguments) {
  const Finished finished = daemon.command(arguments);
  BOOST_TEST(finished.status == 0, finished.err);
  return finished.out;
}

// The reason that a command which must fail gives.
inline std::string refused(const Daemon& daemon, const Strings& arguments) {
  const Finished finished = daemon.command(arguments);
  BOOST_TEST(finished.status == 1, finished.out);
  return finished.err;
}

// A command that runs while the test goes on.
inline Process begin_command(const Daemon& daemon, Strings arguments) {
  arguments.insert(arguments.begin(), program("sidestep"));
  return Process(arguments, daemon.environment());
}

inline size_t sockets_in(const TempDir& folder) {
  return std::ranges::count_if(
      std::filesystem::directory_iterator(folder.path()),
      [](const auto& entry) { return entry.is_socket() || entry.is_symlink(); });
}

// Always answers `text`.
inline std::string responding(const std::string& text, const std::string& top = {}) {
  return fmt::format("{{listeners: ['127.0.0.1:0'], routes: [{{respond: {{body: {}}}}}], {}}}",
                     text, top);
}

}  // namespace harness
