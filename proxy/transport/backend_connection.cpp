#include "transport/backend_connection.hpp"

#include "transport/worker.hpp"

namespace sidestep::transport {
namespace {

// A name with many dead addresses must not hold a request for long.
constexpr size_t max_addresses_tried = 4;

size_t tries_for(const Destination& destination) {
  return std::min(destination.addresses.size(), max_addresses_tried);
}

}  // namespace

BackendConnection::BackendConnection(Worker& worker, Backend& backend)
    : Socket(worker), backend_(backend.shared_from_this()), destination_(backend.destination()) {
  worker.backend_connections_.push_back(*this);
}

Worker& BackendConnection::worker() const {
  return static_cast<Worker&>(loop());
}

Backend::Connections& BackendConnection::siblings() const {
  return backend_->connections(worker().index);
}

void BackendConnection::dial(core::Protocol protocol) {
  if (!destination_) return loop().set(*this, {});
  protocol_ = protocol;
  first_address_ = static_cast<uint32_t>(destination_->preferred);
  try_next_address();
}

void BackendConnection::try_next_address() {
  const Destination& way = *destination_;
  connect(way.addresses[(first_address_ + tried_++) % way.addresses.size()]);
  if (way.tls) {
    start_tls(std::make_unique<net::TlsStream>(way.tls, way.server_name,
                                               protocol_ == core::Protocol::http2));
  }
  loop().set(*this, way.connect_timeout / tries_for(way));
}

void BackendConnection::connected() {
  connected_ = true;
  destination_->preferred = (first_address_ + tried_ - 1) % destination_->addresses.size();
  Deadline::cancel();
  ready();
}

void BackendConnection::failed(std::string_view cause) {
  if (connected_) return lose(http::Reset::closed, cause);
  if (is_exhausted()) return lose(http::Reset::exhausted, cause);
  if (tried_ < tries_for(*destination_)) return try_next_address();
  destination_->preferred = (first_address_ + tried_) % destination_->addresses.size();
  lose(http::Reset::unreachable, cause);
}

void BackendConnection::expired() {
  if (is_closed()) return;
  if (connected_) return rested();
  if (!destination_) return lose(http::Reset::unreachable, "it has no address");
  failed("connecting timed out");
}

}  // namespace sidestep::transport
