#include "daemon/pool.hpp"

#include <algorithm>

#include "daemon/listed_source.hpp"
#include "daemon/spawned_source.hpp"
#include "net/crypto.hpp"

namespace sidestep::daemon {

Pool::Pool(const Surroundings& surroundings, const std::string& name)
    : surroundings(surroundings), watcher_(surroundings.main, name, surroundings.fleet.size()) {}

void Pool::configure(const core::PoolSettings& settings, const core::Timeouts& timeouts,
                     std::shared_ptr<const BackendContexts> contexts) {
  settings_ = settings;
  timeouts_ = timeouts;
  contexts_ = std::move(contexts);
  if (!source_ && settings.spawn) source_ = std::make_unique<SpawnedSource>(*this);
  if (!source_) source_ = std::make_unique<ListedSource>(*this);
  source_->configure();
  const auto before = std::exchange(drained_, {});
  for (const balance::Member& member : members_) {
    if (before.contains(member.target->name)) drained_.insert(member.target->name);
  }
}

bool Pool::set_drained(const std::string& backend, bool drained) {
  const auto member = std::ranges::find(
      members_, backend, [](const auto& each) -> const std::string& { return each.target->name; });
  const bool was_drained = !drained && drained_.erase(backend) > 0;
  if (member == members_.end()) return was_drained;
  if (drained) drained_.insert(backend);
  balancer().set_drained(*member->target, drained, surroundings.main.now());
  return true;
}

bool Pool::is_busy() const {
  const auto report = balancer().report(surroundings.main.now());
  return report.queued > 0 || std::ranges::any_of(report.backends, [](const auto& backend) {
           return backend.in_flight + backend.tunnels > 0;
         });
}

std::shared_ptr<transport::Backend> Pool::make_backend(const std::string& name) const {
  const auto signature = net::hmac_sha256(surroundings.secret, settings_.name + '\n' + name);
  // One more set of connections than there are workers, for this thread's checks and probes.
  return std::make_shared<transport::Backend>(name, net::to_hex(signature.substr(0, 16)),
                                              surroundings.fleet.size() + 1);
}

transport::Way Pool::make_way(const core::BackendSettings& backend,
                              std::vector<net::SocketAddress> addresses) const {
  const base::Address& address = backend.address;
  transport::Way way{
      .addresses = std::move(addresses),
      .authority = address.is_unix() ? "localhost" : address.text(),
      .protocol = settings_.protocol,
      .connect_timeout = timeouts_.connect,
      .keep_alive = settings_.keep_alive,
  };
  if (backend.tls) {
    way.tls = contexts_->find(*backend.tls);
    way.server_name = backend.tls->server_name;
    if (way.server_name.empty()) way.server_name = address.is_unix() ? "localhost" : address.host;
  }
  return way;
}

void Pool::set_members(std::vector<balance::Member> members) {
  members_ = std::move(members);
  for (balance::Member& member : members_) member.drained = drained_.contains(member.target->name);
  watcher_.configure(settings_, members_);
}

}  // namespace sidestep::daemon
