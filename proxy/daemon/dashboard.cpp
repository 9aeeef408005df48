#include "daemon/dashboard.hpp"

#include "base/log.hpp"

namespace sidestep::daemon {
namespace {

constexpr std::string_view dashboard_role = "dashboard";
// So that it cannot take the descriptors that requests need.
constexpr size_t max_dashboard_connections = 128;

}  // namespace

Dashboard::Dashboard(transport::Worker& main, const observe::Subject& subject)
    : main_(main), site_(main, subject), sample_timer_(main, [this] { sample(); }) {
  main.service = &site_;
}

Dashboard::Opened Dashboard::open(const std::optional<config::Dashboard>& settings,
                                  Sockets& sockets) const {
  if (!settings) return {};
  const bool stays = socket_ && socket_->key == Sockets::key_of(dashboard_role, settings->address);
  Opened opened{stays ? socket_ : sockets.open(dashboard_role, settings->address), settings->hosts};
  opened.hosts.push_back(settings->address.host);
  return opened;
}

void Dashboard::use(Opened opened) {
  if (opened.socket) site_.turn_on(std::move(opened.hosts));
  if (opened.socket == socket_) return;
  if (!socket_) sample();
  acceptor_.reset();
  socket_ = std::move(opened.socket);
  if (!socket_) {
    site_.turn_off();
    sample_timer_.stop();
    return base::log("closed the dashboard");
  }
  acceptor_.emplace(
      main_, socket_->descriptor.get(),
      [this](base::Descriptor client, const base::Ip& ip) { accept(std::move(client), ip); });
  base::log("dashboard at {}{}", socket_->bound.is_unix() ? "" : "http://", socket_->bound.text());
}

void Dashboard::hand_over() {
  acceptor_.reset();
  socket_.reset();
  main_.drain();
}

void Dashboard::accept(base::Descriptor client, const base::Ip& ip) {
  if (main_.client_count >= max_dashboard_connections) return;
  ++main_.client_count;
  transport::ClientConnection::start(main_, std::move(client), ip,
                                     std::make_shared<transport::Entrance>());
}

void Dashboard::sample() {
  site_.sample();
  sample_timer_.start(observe::History::step);
}

}  // namespace sidestep::daemon
