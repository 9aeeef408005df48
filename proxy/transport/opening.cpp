#include "transport/opening.hpp"

#include "transport/http1_client.hpp"
#include "transport/http2_client.hpp"
#include "transport/proxy_protocol.hpp"
#include "transport/worker.hpp"

namespace sidestep::transport {

Opening::Opening(ClientConnection& connection, std::shared_ptr<const Entrance> entrance)
    : connection_(connection), entrance_(std::move(entrance)) {
  if (entrance_->proxy_protocol || entrance_->tls) connection_.expect_more();
  if (!entrance_->proxy_protocol) enter({});
}

void Opening::enter(std::string_view early) {
  const auto entrance = std::move(entrance_);
  if (entrance->tls) {
    connection_.start_tls(std::make_unique<net::TlsStream>(entrance->tls), early);
  } else if (!early.empty()) {
    received(early);
  }
}

void Opening::received(std::string_view bytes) {
  base::Buffer earlier = std::move(held_);
  if (!earlier.empty()) {
    earlier.append(bytes);
    bytes = earlier.view();
  }
  if (entrance_) {
    const auto header = ProxyHeader::parse(bytes);
    if (header.state == ProxyHeader::State::invalid) return connection_.hang_up();
    if (header.state == ProxyHeader::State::complete) {
      if (header.client) connection_.set_ip(*header.client);
      return enter(bytes.substr(header.size));
    }
  } else {
    constexpr auto mark = http2::Connection::preface.substr(0, 6);
    const bool is_http2 = bytes.starts_with(mark);
    if (!is_http2 && !mark.starts_with(bytes))
      return connection_.become(new Http1Client(connection_), bytes);
    connection_.expect_more();
    if (is_http2) return connection_.become(new Http2Client(connection_), bytes);
  }
  if (earlier.empty()) earlier.append(bytes);
  held_ = std::move(earlier);
}

void Opening::drain() {
  // Longer than for an idle connection: a client does not retry its first request.
  connection_.set_deadline(4 * Worker::drain_grace);
}

}  // namespace sidestep::transport
