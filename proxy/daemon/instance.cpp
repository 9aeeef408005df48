#include "daemon/instance.hpp"

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "net/acceptor.hpp"

namespace sidestep::daemon {
namespace {

constexpr const char* instance_host = "127.0.0.1";
constexpr base::Duration longest_exit = std::chrono::seconds(10);

// The kernel takes a port for free until its instance binds it, and may offer it again meanwhile.
// Holding it bound instead would lock out any server that does not set SO_REUSEADDR.
std::set<uint16_t>& promised_ports() {
  static std::set<uint16_t> ports;
  return ports;
}

uint16_t promise_port() {
  std::vector<base::Descriptor> offers;
  for (;;) {
    offers.push_back(net::listen_on({.host = instance_host}));
    const uint16_t port = net::SocketAddress::of(offers.back().get()).address().port;
    if (promised_ports().insert(port).second) return port;
  }
}

net::Command command_for(const std::string& name, const core::SpawnSettings& settings,
                         uint16_t port) {
  net::Command command{name, settings.directory, settings.command};
  const auto set = [&](std::string_view variable, const auto& value) {
    command.environment.push_back(fmt::format("{}={}", variable, value));
  };
  for (const auto& [variable, value] : settings.environment) set(variable, value);
  set("PORT", port);
  set("HOST", instance_host);
  set("SIDESTEP_INSTANCE", name);
  return command;
}

}  // namespace

Instance::Instance(Pool& pool, const std::string& name, const core::SpawnSettings& settings,
                   unsigned passes, std::function<void()> changed)
    : pool_(pool),
      name_(name),
      settings_(settings),
      changed_(std::move(changed)),
      started_(pool.surroundings.main.refresh()),
      leave_timer_(pool.surroundings.main, [this] { continue_leaving(); }) {
  try {
    port_ = promise_port();
    process_.emplace(
        pool.surroundings.main, command_for(name, settings, port_),
        [this] { become_ready_if_known(); }, [this](const std::string& how) { ended(how); });
  } catch (const std::runtime_error& error) {
    fate_ = fmt::format("could not start: {}", error.what());
    become(State::gone);
    return;
  }
  vitals_.emplace(pool, name, way(), passes, settings,
                  Vitals::Callbacks{[this] {
                                      passed_checks_ = true;
                                      become_ready_if_known();
                                    },
                                    [this](const std::string& why) { give_up(why); }});
}

Instance::~Instance() {
  promised_ports().erase(port_);
}

transport::Way Instance::way() const {
  return pool_.make_way({.address = {instance_host, port_}},
                        {net::SocketAddress::from_ip(*base::Ip::parse(instance_host), port_)});
}

bool start_alike(const core::SpawnSettings& one, const core::SpawnSettings& other) {
  return one.command == other.command && one.directory == other.directory &&
         std::ranges::is_permutation(one.environment, other.environment);
}

void Instance::set_limits(const core::SpawnSettings& settings) {
  if (vitals_) vitals_->set_limits(settings);
}

void Instance::add_old_destination(std::weak_ptr<transport::Destination> destination) {
  std::erase_if(old_destinations_, [](const auto& old) { return old.expired(); });
  old_destinations_.push_back(std::move(destination));
}

void Instance::retire() {
  if (state_ == State::gone) return;
  state_ = State::leaving;
  vitals_.reset();
  drain_deadline_ = pool_.surroundings.main.refresh() + pool_.timeouts().drain;
  pool_.surroundings.fleet.close_retired();
  pool_.surroundings.main.close_retired();
  continue_leaving();
}

void Instance::stop() {
  if (state_ == State::gone || std::exchange(terminated_, true)) return;
  state_ = State::leaving;
  vitals_.reset();
  process_->terminate();
  leave_timer_.start(std::min(longest_exit, pool_.timeouts().drain));
}

void Instance::continue_leaving() {
  if (terminated_) {
    base::log("instance {} did not exit on SIGTERM, so it is killed", name_);
    return process_->kill();
  }
  const bool unused =
      std::ranges::all_of(old_destinations_, [](const auto& old) { return old.expired(); });
  if (unused || pool_.surroundings.main.refresh() >= drain_deadline_) return stop();
  leave_timer_.start(std::chrono::milliseconds(20));
}

// No SIGTERM first: a frozen event loop would never run its handler.
void Instance::give_up(const std::string& why) {
  fate_ = why;
  process_->kill();
}

void Instance::ended(const std::string& how) {
  if (fate_.empty())
    fate_ = state_ == State::starting && pid() != 0 ? how + " before it was ready" : how;
  vitals_.reset();
  leave_timer_.stop();
  become(State::gone);
}

// A quick app can pass its check before its keeper has reported its pid.
void Instance::become_ready_if_known() {
  if (state_ == State::starting && passed_checks_ && pid() != 0) become(State::ready);
}

void Instance::become(State state) {
  state_ = state;
  changed_();
}

}  // namespace sidestep::daemon
