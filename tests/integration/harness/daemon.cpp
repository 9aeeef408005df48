#include "harness/daemon.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <csignal>

#include "base/text.hpp"
#include "harness/message.hpp"
#include "harness/wait.hpp"

namespace harness {
namespace {

constexpr std::string_view config_name = "sidestep.yaml";

}  // namespace

std::string Config::yaml() const {
  std::string backend_list;
  for (const auto& backend : backends) {
    backend_list += backend.starts_with('{') ? backend + ", " : fmt::format("'{}', ", backend);
  }
  std::string earlier_routes;
  for (const auto& settings : routes) earlier_routes += fmt::format("{{{}}}, ", settings);
  return fmt::format(R"({{
  listeners: [{{address: '{}', {}}}],
  pools: {{app: {{backends: [{}], {}}}}},
  routes: [{}{{pool: app, {}}}],
  workers: {}, {}
}})",
                     address, listener, backend_list, pool, earlier_routes, route, workers, top);
}

Daemon::Daemon(const std::string& yaml, Strings environment)
    : command_{program("sidestep"), "run", "--config", folder_.path(config_name)},
      extra_environment_(std::move(environment)) {
  write_config(yaml);
  start();
}

Daemon::Daemon(const Flags& flags) : command_{flags.path, "run"} {
  command_.insert(command_.end(), flags.words.begin(), flags.words.end());
  start();
}

Daemon::~Daemon() {
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    BOOST_ERROR("the daemon's log:\n" << log());
    return;
  }
  try {
    stop();
  } catch (const std::exception& error) {
    BOOST_ERROR(error.what());
  }
}

std::string Daemon::url(std::string_view path) const {
  return fmt::format("http://{}{}", address(), path);
}

void Daemon::write_config(const std::string& yaml) const {
  folder_.write(config_name, yaml);
}

void Daemon::reload(const std::string& yaml) {
  write_config(yaml);
  process_->signal(SIGHUP);
  process_->wait_for("reloaded", ++reloads_);
}

Finished Daemon::command(const Strings& arguments) const {
  Strings words{program("sidestep")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run(words, environment());
}

void Daemon::upgrade() {
  const Finished finished = command({"upgrade"});
  if (finished.status != 0) throw std::runtime_error(finished.err);
  successor_ = std::stoi(finished.out.substr(finished.out.find("pid ") + 4));
}

void Daemon::stop() {
  if (std::exchange(stopped_, true)) return;
  if (successor_ == 0) {
    process_->signal(SIGTERM);
  } else if (!has_exited(successor_)) {
    kill(successor_, SIGTERM);
    BOOST_TEST(eventually([this] { return has_exited(successor_); }));
  }
  const int status = process_->wait();
  if (status != 0 || contains(log(), "Sanitizer") || contains(log(), "runtime error:")) {
    BOOST_ERROR("the daemon exited with status " << status << ":\n" << log());
  }
}

void Daemon::start() {
  process_.emplace(command_, environment());
  stopped_ = false;
  successor_ = 0;
  reloads_ = 0;
  const auto ready = [this] { return contains('\n' + log(), "\nready\n"); };
  if (!eventually([&] { return ready() || !process_->running(); }) || !ready()) {
    throw std::runtime_error("the daemon did not start:\n" + log());
  }
  addresses_.clear();
  const std::string text = log();
  for (std::string_view lines = text; !lines.empty();) {
    constexpr std::string_view prefix = "listening on ";
    const auto line = sidestep::base::take_until(lines, '\n');
    if (line.starts_with(prefix)) addresses_.emplace_back(line.substr(prefix.size()));
  }
}

Strings Daemon::environment() const {
  // With RUNTIME_DIRECTORY set, commands look nowhere else, so they cannot reach a real daemon.
  Strings entries{"XDG_STATE_HOME=" + folder_.path(), "RUNTIME_DIRECTORY=" + folder_.path()};
  entries.insert(entries.end(), extra_environment_.begin(), extra_environment_.end());
  return entries;
}

}  // namespace harness
