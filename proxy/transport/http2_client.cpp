#include "transport/http2_client.hpp"

#include "transport/worker.hpp"

namespace sidestep::transport {

Http2Client::Http2Client(ClientConnection& connection)
    : connection_(connection), http2_(*this, *connection.worker().service, connection.peer()) {
  if (connection.worker().is_draining()) drain();
}

void Http2Client::received(std::string_view bytes) {
  if (!http2_.consume(bytes)) return connection_.hang_up();
  connection_.schedule();
}

void Http2Client::ended() {
  // HTTP/2 has its own way to end a request, so a client that does this has most likely left.
  // If it has, this frame draws a reset; if not, it gets its responses.
  if (!http2_.has_streams()) return connection_.hang_up();
  phase_ = Phase::going;
  http2_.go_away();
}

void Http2Client::flushing() {
  if (!connection_.is_full() && !http2_.produce(connection_.output(), round_size)) {
    connection_.hang_up();
  }
}

void Http2Client::flushed() {
  restart_deadline();
  if (http2_.wants_to_write()) return connection_.schedule();
  if (!http2_.is_over()) return;
  lost();
  connection_.end(ClientConnection::Ending::linger);
}

void Http2Client::restart_deadline() {
  const core::Timeouts& timeouts = connection_.worker().timeouts;
  const bool was_timing_head = std::exchange(timing_head_, http2_.is_reading_head());
  if (phase_ == Phase::warned || (timing_head_ && was_timing_head)) return;
  const bool is_busy = http2_.has_streams() || connection_.unsent() > 0;
  connection_.set_deadline(timing_head_ ? timeouts.request_head
                           : is_busy    ? timeouts.silence
                                        : timeouts.keep_alive);
}

void Http2Client::expired() {
  const bool is_idle = !http2_.has_streams() && connection_.unsent() == 0;
  if (phase_ == Phase::warned || (phase_ == Phase::open && is_idle && !timing_head_)) {
    phase_ = Phase::going;
    timing_head_ = false;
    return http2_.go_away();
  }
  // While a pair lasts, time-outs are its responder's, whose answer may be just about to go out.
  const bool is_answering = connection_.unsent() == 0 && http2_.wants_to_write();
  if (timing_head_ || !(http2_.has_live_streams() || is_answering)) return connection_.hang_up();
  restart_deadline();
}

void Http2Client::drain() {
  if (phase_ != Phase::open) return;
  phase_ = Phase::warned;
  http2_.warn_of_end();
  connection_.set_deadline(Worker::drain_grace);
}

void Http2Client::lost() {
  http2_.lose(http::Reset::cancelled, {});
}

}  // namespace sidestep::transport
