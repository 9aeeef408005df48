#include "daemon/daemon.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/cpus.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "config/load.hpp"
#include "daemon/planning.hpp"
#include "daemon/secret.hpp"

namespace sidestep::daemon {
namespace {

size_t worker_count(const config::Config& config) {
  return config.workers > 0 ? config.workers : base::usable_cpus();
}

size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

size_t connection_limit(const config::Config& config) {
  const size_t descriptors = raise_descriptor_limit();
  // Clients must not take them all, or none of their requests could reach a backend.
  return config.max_connections > 0 ? config.max_connections : descriptors - descriptors / 4;
}

void require_same(bool same, std::string_view setting) {
  if (same) return;
  throw std::runtime_error(fmt::format(
      "{} cannot change in a reload; use `sidestep upgrade` or start the daemon again", setting));
}

}  // namespace

config::Config load_config(const std::string& path) {
  return config::load_file(path, {net::check_certificate, net::check_ca});
}

Daemon::Daemon(config::Config config)
    : main_(worker_count(config), net::Loop::Timers::precise),
      fleet_(main_.index),
      pools_(main_, fleet_, sticky_secret(config)),
      control_(main_, sockets_, config),
      stop_timer_(main_, [this] { continue_stopping(); }),
      hang_up_(main_, SIGHUP, [this] { reload_and_tell({}); }),
      terminate_(main_, SIGTERM, [this] { stop(); }),
      interrupt_(main_, SIGINT, [this] { stop(); }) {
  apply(std::move(config));
  add_commands();
}

Daemon::~Daemon() {
  // Requests call into their pools, so they end first.
  fleet_.accept_at({}, 0);
  fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.close_all(); });
}

void Daemon::run(const std::function<void()>& ready) {
  control_.open();
  std::string error;
  net::Timer awaiting_pools(main_, [&] {
    if (stop_deadline_ != base::never) return;
    const Source::Startup startup = pools_.startup();
    error = startup.error;
    if (!error.empty()) return main_.stop();
    if (startup.pending) return awaiting_pools.start(std::chrono::milliseconds(10));
    base::log("ready");
    ready();
  });
  awaiting_pools.start({});
  main_.run();
  if (!error.empty()) throw std::runtime_error(error);
}

void Daemon::apply(config::Config config) {
  // All that can fail comes first.
  const size_t max_connections = connection_limit(config);
  const auto contexts = std::make_shared<const BackendContexts>(config.pools);
  Listeners listeners(config.listeners, listeners_, sockets_);
  Observer::Opened observed = observer_.open(config, sockets_);

  pools_.configure(config, contexts);
  plan_ = make_plan(config, pools_, listeners.https_port(), plan_.get());
  main_.timeouts = config.timeouts;
  fleet_.for_each([&](transport::Worker& worker, core::Proxy& proxy) {
    worker.timeouts = config.timeouts;
    proxy.use(plan_);
  });
  observer_.use(std::move(observed));
  fleet_.accept_at(listeners.doors(), max_connections);
  listeners.log_changes_since(listeners_);
  listeners_ = std::move(listeners);
  config_ = std::move(config);
}

void Daemon::reload() {
  if (stop_deadline_ != base::never) throw std::runtime_error("the daemon is stopping");
  if (config_.file.empty())
    throw std::runtime_error("the daemon was started without a config file");
  config::Config config = load_config(config_.file);
  require_same(config.workers == config_.workers || worker_count(config) == fleet_.size(),
               "workers");
  require_same(config.sticky_secret == config_.sticky_secret, "sticky_secret");
  require_same(config.control_socket == config_.control_socket, "control_socket");
  apply(std::move(config));
  base::log("reloaded {}", config_.file);
}

void Daemon::add_commands() {
  control_.add("reload", [this](const Words&, const auto& reply) { reload_and_tell(reply); });
}

void Daemon::reload_and_tell(const Control::Reply& reply) {
  try {
    reload();
    reply.succeed("reloaded " + config_.file);
  } catch (const std::runtime_error& error) {
    for (std::string_view lines = error.what(); !lines.empty();) {
      base::log("reload failed, the old config stays: {}", base::take_until(lines, '\n'));
    }
    reply.fail(fmt::format("reload failed, the old config stays:\n{}", error.what()));
  }
}

void Daemon::stop() {
  if (stop_deadline_ != base::never) {
    stop_deadline_ = main_.now();  // Asked twice, so the operator will not wait.
    if (drained_) main_.stop();
    return;
  }
  stop_deadline_ = main_.now() + config_.timeouts.drain;
  observer_.stop();
  fleet_.accept_at({}, 0);
  listeners_ = {};
  control_.close();
  fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.drain(); });
  base::log("stopping: draining {} connections", fleet_.client_count());
  continue_stopping();
}

void Daemon::continue_stopping() {
  const size_t left = fleet_.client_count();
  if (!drained_ && (left == 0 || main_.now() >= stop_deadline_)) {
    drained_ = true;
    if (left > 0) base::log("closing {} connections at the drain deadline", left);
    fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.close_all(); });
    pools_.stop();
  }
  if (!drained_ || !pools_.have_stopped()) return stop_timer_.start(std::chrono::milliseconds(10));
  base::log("stopped");
  main_.stop();
}

}  // namespace sidestep::daemon
