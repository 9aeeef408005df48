#include "daemon/daemon.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/cpus.hpp"
#include "base/log.hpp"
#include "config/load.hpp"
#include "daemon/planning.hpp"
#include "daemon/secret.hpp"

namespace sidestep::daemon {
namespace {

constexpr std::string_view reload_failed = "reload failed, the old config stays";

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

// The operator may have changed the descriptor limit since the start.
size_t connection_limit(const config::Config& config) {
  const size_t descriptors = raise_descriptor_limit();
  // Clients must not take them all, or none of their requests could reach a backend.
  return config.max_connections > 0 ? config.max_connections : descriptors - descriptors / 4;
}

std::string connections(size_t count) {
  return fmt::format("{} connection{}", count, count == 1 ? "" : "s");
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

Daemon::Daemon(config::Config config, Launch& launch)
    : had_terminal_(launch.has_terminal),
      main_(worker_count(config), net::Loop::Timers::precise),
      fleet_(main_.index),
      pools_(main_, fleet_, sticky_secret(config)),
      sockets_(launch.sockets),
      control_(main_, sockets_, config),
      upgrades_(main_, launch, pools_, [this] { stop(); }),
      stop_timer_(main_, [this] { continue_stopping(); }),
      hang_up_(main_, SIGHUP, [this] { hung_up(); }),
      terminate_(main_, SIGTERM, [this] { stop(); }),
      interrupt_(main_, SIGINT, [this] { stop(); }) {
  raise_descriptor_limit();  // Before the listeners, of which there may be many.
  if (!upgrades_.has_predecessor()) ask_systemd_for(longest_start(config));
  apply(prepare(std::move(config)));
  add_commands();
}

Daemon::~Daemon() {
  // Requests call into their pools, so they end first.
  fleet_.accept_at({}, 0);
  fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.close_all(); });
}

void Daemon::run(const std::function<void()>& ready) {
  if (!upgrades_.has_predecessor()) control_.open();
  std::exception_ptr failure;
  net::Timer awaiting_pools(main_, [&] {
    if (stop_deadline_ != base::never) return;
    try {
      try_to_become_ready() ? ready() : awaiting_pools.start(std::chrono::milliseconds(10));
    } catch (const std::runtime_error&) {
      failure = std::current_exception();
      main_.stop();
    }
  });
  awaiting_pools.start({});
  main_.run();
  if (failure) std::rethrow_exception(failure);
}

bool Daemon::try_to_become_ready() {
  const Source::Startup startup = pools_.startup();
  if (!startup.error.empty()) throw std::runtime_error(startup.error);
  // A slow name server need not delay a start, but in an upgrade somebody else is serving
  // meanwhile.
  if (startup.pending || (startup.resolving && upgrades_.has_predecessor())) return false;
  upgrades_.take_over();
  observer_.start();
  if (!accepting_) open_doors();
  control_.open();
  base::log("ready");
  notify_systemd("READY=1");
  watchdog_.emplace(main_, fleet_);
  return true;
}

Daemon::Prepared Daemon::prepare(config::Config config) {
  auto contexts = std::make_shared<const BackendContexts>(config.pools);
  Listeners listeners(config.listeners, listeners_, sockets_);
  Observer::Opened observed = observer_.open(config, sockets_);
  return {std::move(config), std::move(contexts), std::move(listeners), std::move(observed)};
}

void Daemon::apply(Prepared prepared) {
  config::Config& config = prepared.config;
  pools_.configure(config, prepared.contexts);
  plan_ = make_plan(config, pools_, prepared.listeners.https_port(), plan_.get());
  main_.timeouts = config.timeouts;
  fleet_.for_each([&](transport::Worker& worker, core::Proxy& proxy) {
    worker.timeouts = config.timeouts;
    proxy.use(plan_);
  });
  // Sockets that are no longer wanted stay open until the workers have let go of them.
  const Listeners before = std::exchange(listeners_, std::move(prepared.listeners));
  observed_ = std::move(prepared.observed);
  config_ = std::move(config);
  if (accepting_) open_doors();
  listeners_.log_changes_since(before);
}

void Daemon::open_doors() {
  accepting_ = true;
  observer_.use(std::exchange(observed_, {}));
  fleet_.accept_at(listeners_.doors(), connection_limit(config_));
}

void Daemon::add_commands() {
  using Reply = Control::Reply;
  // Each of these has a fixed number of arguments, which are empty if they were left out.
  const auto add = [this](const char* name, size_t count, const Control::Handler& handler) {
    control_.add(name, [=, this](Words arguments, const Reply& reply) {
      require_steady();
      arguments.resize(count);
      handler(arguments, reply);
    });
  };
  control_.add("reload", [this](const Words&, const Reply& reply) { reload(reply); });
  add("upgrade", 0, [this](const Words&, const Reply& reply) { upgrades_.begin(config_, reply); });
  add("drain", 3, [this](const Words& words, const Reply& reply) {
    pool_commands_.drain(words[0], words[1], words[2] == "wait", reply);
  });
  add("resume", 2, [this](const Words& words, const Reply& reply) {
    pool_commands_.resume(words[0], words[1], reply);
  });
  add("restart", 1,
      [this](const Words& words, const Reply& reply) { pool_commands_.restart(words[0], reply); });
}

// A change made here now would be lost with this process.
void Daemon::require_steady() const {
  if (stop_deadline_ != base::never) throw std::runtime_error("the daemon is stopping");
  if (!accepting_) throw std::runtime_error("the daemon is still starting");
  if (reloading_) throw std::runtime_error("a reload is under way; try again when it has ended");
  if (upgrades_.is_under_way()) {
    throw std::runtime_error("an upgrade is under way; try again when it has ended");
  }
}

void Daemon::hung_up() {
  // With no file to reload, the signal can only mean that nobody is left to press Ctrl-C.
  const bool terminal_closed = had_terminal_ && isatty(STDERR_FILENO) == 0;
  if (!terminal_closed || !config_.file.empty()) return reload_when_steady();
  if (stop_deadline_ == base::never) stop();
}

// A signal's sender cannot be told to try again, and may have just renewed a certificate.
void Daemon::reload_when_steady() {
  const bool busy = !accepting_ || reloading_ || upgrades_.is_under_way();
  reload_wanted_ = busy && stop_deadline_ == base::never;
  if (reload_wanted_) return wanted_reload_timer_.start(std::chrono::milliseconds(50));
  reload({});
}

void Daemon::reload(const Control::Reply& reply) {
  try {
    require_steady();
    if (config_.file.empty()) {
      throw std::runtime_error("the daemon was started without a config file");
    }
    config::Config config = load_config(config_.file);
    require_same(config.workers == config_.workers || worker_count(config) == fleet_.size(),
                 "workers");
    require_same(config.sticky_secret == config_.sticky_secret, "sticky_secret");
    require_same(config.control_socket == config_.control_socket, "control_socket");
    reloading_ = prepare(std::move(config));
  } catch (const std::runtime_error& error) {
    return reply.fail_and_log(reload_failed, error.what());
  }
  reload_reply_ = reply;
  pools_.stage(reloading_->config, reloading_->contexts);
  continue_reloading();
}

void Daemon::continue_reloading() {
  const Source::Startup startup = pools_.staged_startup();
  if (!startup.failure.empty()) {
    return abandon_reload(startup.failure + "; its output is in the daemon's log");
  }
  if (startup.pending) return reload_timer_.start(std::chrono::milliseconds(10));
  apply(*std::exchange(reloading_, std::nullopt));
  base::log("reloaded {}", config_.file);
  reload_reply_.succeed("reloaded " + config_.file);
}

void Daemon::abandon_reload(std::string_view reason) {
  reload_timer_.stop();
  reloading_.reset();
  pools_.unstage();
  reload_reply_.fail_and_log(reload_failed, reason);
}

void Daemon::stop() {
  if (stop_deadline_ != base::never) {
    stop_deadline_ = main_.now();  // Asked twice, so the operator will not wait.
    if (drained_) main_.stop();
    return;
  }
  stop_deadline_ = main_.now() + config_.timeouts.drain;
  upgrades_.cancel("the daemon is stopping");
  if (reloading_) abandon_reload("the daemon is stopping");
  wanted_reload_timer_.stop();
  if (upgrades_.is_replaced()) {
    if (reload_wanted_) kill(upgrades_.successor_pid(), SIGHUP);
    watchdog_.reset();
    observer_.hand_over();
  } else {
    observer_.stop();
    notify_systemd("STOPPING=1");
    ask_systemd_for(config_.timeouts.drain + std::chrono::seconds(30));
  }
  fleet_.accept_at({}, 0);
  listeners_ = {};
  // `status` still answers, unless the next daemon needs the socket.
  upgrades_.is_replaced() || !config_.control_socket.empty() ? control_.close()
                                                             : control_.wind_down();
  fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.drain(); });
  base::log("stopping: draining {}", connections(fleet_.client_count()));
  continue_stopping();
}

void Daemon::continue_stopping() {
  const size_t left =
      fleet_.client_count() + (upgrades_.is_replaced() ? main_.client_count.load() : 0);
  // When its main process exits, systemd kills whatever is left.
  const bool awaits_elders = upgrades_.has_elders() && !upgrades_.is_replaced();
  if (!drained_ && (left == 0 || main_.now() >= stop_deadline_)) {
    drained_ = true;
    if (left > 0) base::log("closing {} at the drain deadline", connections(left));
    fleet_.for_each([](transport::Worker& worker, core::Proxy&) { worker.close_all(); });
    pool_commands_.review_waits();
    pools_.stop();
    if (awaits_elders) base::log("waiting for older processes to finish draining");
  }
  if (!drained_ || !pools_.have_stopped() || awaits_elders) {
    return stop_timer_.start(std::chrono::milliseconds(10));
  }
  base::log_line(upgrades_.is_replaced() ? "the old process has drained" : "stopped");
  main_.stop();
}

}  // namespace sidestep::daemon
