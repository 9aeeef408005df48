#pragma once

#include <optional>
#include <string>

#include "harness/files.hpp"
#include "harness/process.hpp"

namespace harness {

// The usual config: one listener, the pool `app`, and a last route to it. Settings are YAML in flow
// style, such as `.pool = "policy: sticky, health: off"`.
struct Config {
  Strings backends;  // Addresses, or `{address: ..., weight: 2}`.
  std::string pool;
  std::string route;
  Strings routes;  // The settings of routes that come before the last.
  std::string listener;
  std::string top;  // Top-level settings.
  unsigned workers = 1;
  std::string address = "127.0.0.1:0";

  std::string yaml() const;
};

// `sidestep run`, with a folder of its own for its config, state and sockets. It is ready when
// constructed. When destroyed it is stopped, and fails the test unless it exits cleanly.
class Daemon {
 public:
  struct Flags {
    Strings words;
    std::string path = program("sidestep");
  };

  explicit Daemon(const std::string& yaml, Strings environment = {});
  explicit Daemon(const Config& config) : Daemon(config.yaml()) {}
  explicit Daemon(const Flags& flags);
  ~Daemon();

  // Of each listener, in the config's order.
  const std::string& address(size_t listener = 0) const { return addresses_.at(listener); }
  std::string url(std::string_view path = "/") const;
  Process& process() { return *process_; }
  // Of the process that serves, which after an upgrade is no longer `process()`.
  pid_t pid() const { return successor_ != 0 ? successor_ : process_->pid(); }
  std::string log() const { return process_->err(); }
  // Holds `sidestep.yaml`, and is both XDG_STATE_HOME and RUNTIME_DIRECTORY.
  const TempDir& folder() const { return folder_; }

  void write_config(const std::string& yaml) const;
  // Writes the config, sends SIGHUP and waits for it to take effect.
  void reload(const std::string& yaml);
  // Runs `sidestep` with these arguments, in the daemon's environment.
  Finished command(const Strings& arguments) const;
  std::string status_json() const { return command({"status", "--json"}).out; }
  // Runs `sidestep upgrade`, and throws if that fails.
  void upgrade();
  // Sends SIGTERM and waits.
  void stop();
  // Runs it again after stop(), with the same folder.
  void start();
  Strings environment() const;

 private:
  TempDir folder_;
  Strings command_;
  Strings extra_environment_;
  std::optional<Process> process_;
  Strings addresses_;
  pid_t successor_ = 0;
  int reloads_ = 0;
  bool stopped_ = false;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace harness
