#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"

namespace sidestep::config {

// `what()` is every mistake that was found, one a line, as `file:line:column: message`.
class Invalid : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Checks that need net/. Each throws std::runtime_error with the cause, which is then reported at
// the setting's place in the file. One that is left empty is skipped.
struct FileChecks {
  std::function<void(const base::Certificate&)> certificate;
  std::function<void(const std::string& path)> ca;
};

// The short form of `sidestep run`, as typed.
struct Flags {
  std::vector<std::string> listen;
  std::vector<std::string> backends;
  std::string policy;
  std::string workers;
  std::string instances;
  std::vector<std::string> command;
};

// These throw Invalid.
Config load_file(const std::string& path, const FileChecks& checks = {});
// `path` names the text in messages, and anchors its relative paths.
Config load_text(std::string_view text, const std::string& path, const FileChecks& checks = {});
// One pool, `app`, and one route.
Config load_flags(const Flags& flags);

}  // namespace sidestep::config
