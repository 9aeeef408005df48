#include "daemon/listed_source.hpp"

#include <algorithm>

namespace sidestep::daemon {

void ListedSource::configure() {
  // The old names are held until the new ones are, so those in both keep their addresses.
  const auto before = std::exchange(names_, {});
  for (const auto& backend : pool_.settings().backends) {
    const base::Address& address = backend.address;
    if (address.is_unix() || base::Ip::parse(address.host)) continue;
    names_[address.host] = pool_.surroundings.names.hold(address.host);
  }
  publish();
}

void ListedSource::names_changed() {
  if (!names_.empty()) publish();
}

std::vector<ListedSource::Wanted> ListedSource::wanted() const {
  std::vector<Wanted> wanted;
  for (const auto& backend : pool_.settings().backends) {
    const base::Address& address = backend.address;
    const auto at = [&](const base::Ip& ip) {
      return net::SocketAddress::from_ip(ip, address.port);
    };
    Wanted whole{address.text(), &backend};
    if (address.is_unix()) {
      whole.addresses = {net::SocketAddress::from_path(address.path)};
    } else if (const auto ip = base::Ip::parse(address.host)) {
      whole.addresses = {at(*ip)};
    } else {
      const Names::Name& name = *names_.at(address.host);
      whole.absence = name.error.empty() ? "its name is being resolved" : name.error;
      for (const base::Ip& each : name.addresses) whole.addresses.push_back(at(each));
    }
    if (!backend.all_addresses || whole.addresses.empty()) {
      wanted.push_back(std::move(whole));
      continue;
    }
    for (const auto& each : whole.addresses)
      wanted.push_back({each.address().text(), &backend, {each}});
  }
  return wanted;
}

void ListedSource::publish() {
  resolving_ = std::ranges::any_of(names_, [](const auto& held) {
    return held.second->addresses.empty() && held.second->error.empty();
  });
  auto before = std::exchange(backends_, {});
  std::vector<balance::Member> members;
  std::vector<std::pair<const transport::Backend*, std::string>> changes;
  for (Wanted& each : wanted()) {
    auto& backend = backends_[each.name];
    if (backend) continue;  // Two names for one address.
    backend = std::move(before[each.name]);
    const bool was_present = !backend || backend->destination();
    if (!backend) backend = pool_.make_backend(each.name);
    const bool is_present = !each.addresses.empty();
    if (!is_present || !was_present) changes.emplace_back(backend.get(), each.absence);
    backend->move_to(pool_.make_way(*each.settings, std::move(each.addresses)));
    members.push_back({backend, each.settings->weight, each.settings->backup});
  }
  pool_.set_members(std::move(members));
  for (const auto& [backend, absence] : changes) {
    const bool is_present = backend->destination() != nullptr;
    pool_.balancer().set_present(*backend, is_present, is_present ? "it has an address" : absence,
                                 pool_.surroundings.main.now());
  }
}

}  // namespace sidestep::daemon
