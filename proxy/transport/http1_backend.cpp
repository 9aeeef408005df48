#include "transport/http1_backend.hpp"

#include "transport/worker.hpp"

namespace sidestep::transport {
namespace {

using namespace std::chrono_literals;

// No common server closes an idle connection this soon, so the two cannot cross.
constexpr auto recently = 1s;

base::Duration idle_allowance(base::Duration configured, std::optional<uint16_t> announced) {
  if (!announced) return configured;
  const base::Duration limit = std::chrono::seconds(*announced);
  return std::min(configured, std::max<base::Duration>(limit - 1s, limit / 2));
}

}  // namespace

http::Stream& Http1Backend::open(Worker& worker, Backend& backend, http::Stream& listener,
                                 core::Reuse reuse, core::Protocol offer) {
  auto& idle = backend.connections(worker.index).idle;
  while (reuse != core::Reuse::none && !idle.empty()) {
    Http1Backend& connection = idle.front();
    // Too old for this request, but others can still use it.
    if (reuse == core::Reuse::recent && worker.now() - connection.idle_since_ > recently) break;
    if (connection.is_worn(reuse)) {
      connection.lose(http::Reset::cancelled, {});
      continue;
    }
    idle.pop_front();
    connection.peer_ = &listener;
    connection.reused_ = true;
    return connection;
  }
  auto& connection = *new Http1Backend(worker, backend);
  connection.peer_ = &listener;
  connection.peer_paused_ = true;
  connection.dial(offer);
  return connection;
}

bool Http1Backend::is_worn(core::Reuse reuse) const {
  const base::Time now = loop().now();
  if (is_retired() || now >= due()) return true;
  // The loop may not have come round to a close that the kernel already knows of.
  return reuse == core::Reuse::recent && now - idle_since_ > 5ms && !is_quiet();
}

void Http1Backend::head(http::Head& head, bool end) {
  input_ended_ = heard_ = false;
  closing_ = head.closing;
  forget_sent();
  decoder_.expect_bodiless(head.method == "HEAD");
  encoder_.request(output(), head, end,
                   destination_ ? destination_->authority : std::string_view());
  if (!is_connected()) peer_->pause(true);
  after_output(end);
}

void Http1Backend::reset(http::Reset reason, std::string_view) {
  peer_ = nullptr;
  lose(reason, {});
}

void Http1Backend::lose(http::Reset reason, std::string_view cause) {
  base::Link<Http1Backend>::unlink();
  if (reason == http::Reset::closed && !heard_) {
    if (reused_) reason = http::Reset::stale;
    if (!has_sent()) reason = http::Reset::unsent;
  }
  if (unsent() == 0) say_goodbye();
  close();
  if (peer_) std::exchange(peer_, nullptr)->reset(reason, cause);
}

void Http1Backend::ready() {
  forget_sent();
  if (unsent() == 0) output_moved();
}

void Http1Backend::received(std::string_view bytes) {
  heard_ = true;
  while (!bytes.empty() && !is_closed()) {
    if (!peer_ || input_ended_) return lose(http::Reset::malformed, "bytes after the response");
    http::Head head;
    const http1::Event event = decoder_.next(bytes, head);
    if (event.kind == http1::Event::Kind::none) return;
    if (event.kind == http1::Event::Kind::fault) {
      return lose(http::Reset::malformed, event.fault == http::Fault::too_large
                                              ? "a head that is too large"
                                              : "a response that is not valid HTTP/1.1");
    }
    if (head.status == 101) start_tunnel();
    // Whatever follows a response must never be taken for the next one.
    closing_ |= head.closing || (event.end && !bytes.empty());
    deliver(event, head);
  }
}

void Http1Backend::ended(bool clean) {
  // Many servers end TLS without its goodbye, but a body that was cut must not look whole.
  if (!peer_ || !decoder_.ends_at_close() || (!clean && !is_tunnel_)) {
    return lose(http::Reset::closed, "the connection closed");
  }
  http::Head none;
  deliver({.kind = http1::Event::Kind::data, .end = true}, none);
  if (peer_ && !is_tunnel_) lose(http::Reset::closed, "the connection closed");
}

void Http1Backend::write_failed(std::string_view cause) {
  // A backend that refuses an upload may close at once, and its answer is still to be read.
  closing_ = true;
  if (!is_connected() || !peer_ || input_ended_) failed(cause);
}

void Http1Backend::completed() {
  pause_reading(false);
  peer_paused_ = false;
  if (closing_ || unsent() > 0 || is_retired()) {
    closing_ = true;
    finish();
    return loop().set(*this, worker().timeouts.silence);
  }
  idle_since_ = loop().now();
  loop().set(*this, idle_allowance(destination_->keep_alive, decoder_.keep_alive()));
  siblings().idle.push_front(*this);
}

void Http1Backend::flushed() {
  if (closing_ && !peer_) return close();
  if (is_connected()) output_moved();
}

void Http1Backend::rested() {
  if (!peer_) lose(http::Reset::cancelled, {});
}

}  // namespace sidestep::transport
