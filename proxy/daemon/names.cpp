#include "daemon/names.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace sidestep::daemon {
namespace {

constexpr base::Duration shortest_lifetime = std::chrono::seconds(1);
constexpr base::Duration longest_lifetime = std::chrono::minutes(5);

}  // namespace

void Names::use_servers(const std::vector<base::Address>& servers) {
  std::erase_if(names_, [](const auto& entry) { return entry.second.expired(); });
  if (servers == servers_) return;
  servers_ = servers;
  resolver_.reset();
  for (const auto& [text, name] : names_) name.lock()->timer_.start({});
}

std::shared_ptr<const Names::Name> Names::hold(const std::string& text) {
  auto name = names_[text].lock();
  if (!name) names_[text] = name = std::make_shared<Name>(*this, text);
  return name;
}

Names::Name::Name(Names& names, std::string text)
    : names_(names), text_(std::move(text)), timer_(names.loop_, [this] { look_up(); }) {
  timer_.start({});
}

void Names::Name::look_up() {
  // Many a hosts file lists only one of the two, and a server may have chosen the other.
  if (text_ == "localhost") {
    return take({.addresses = {*base::Ip::parse("127.0.0.1"), *base::Ip::parse("::1")},
                 .lifetime = longest_lifetime});
  }
  try {
    if (!names_.resolver_) names_.resolver_.emplace(names_.loop_, names_.servers_);
  } catch (const std::runtime_error& failure) {
    return take({.error = failure.what()});
  }
  names_.resolver_->resolve(text_, [self = names_.names_[text_]](const auto& answer) {
    if (const auto name = self.lock()) name->take(answer);
  });
}

void Names::Name::take(const net::Resolver::Answer& answer) {
  timer_.start(std::clamp(answer.lifetime, shortest_lifetime, longest_lifetime));
  const bool same_error = std::exchange(error, answer.error) == answer.error;
  if (!error.empty()) {
    if (same_error) return;
    base::log("cannot resolve {}: {}{}", text_, error,
              addresses.empty() ? "" : "; keeping its last addresses");
  } else {
    if (same_error && addresses == answer.addresses) return;
    addresses = answer.addresses;
    base::log("{} is {}{}", text_, addresses.front().text(),
              addresses.size() > 1 ? fmt::format(" and {} more", addresses.size() - 1) : "");
  }
  names_.changed_.start({});
}

}  // namespace sidestep::daemon
