#include "transport/http2_backend.hpp"

#include "transport/worker.hpp"

namespace sidestep::transport {

http::Stream& Http2Backend::open(Worker& worker, Backend& backend, http::Stream& listener,
                                 core::Reuse reuse) {
  auto& shared = backend.connections(worker.index).shared;
  for (Http2Backend& connection : shared) {
    // Those that must have a new connection share one that is still being made.
    if (reuse == core::Reuse::none && connection.is_connected()) continue;
    if (connection.takes_requests()) return connection.add_stream(listener);
  }
  auto& connection = *new Http2Backend(worker, backend);
  shared.push_front(connection);
  connection.dial(core::Protocol::http2);
  return connection.add_stream(listener);
}

http::Stream& Http2Backend::open_alone(Worker& worker, Backend& backend, http::Stream& listener) {
  auto& connection = *new Http2Backend(worker, backend);
  connection.dial(core::Protocol::http2);
  return connection.add_stream(listener);
}

bool Http2Backend::takes_requests() const {
  // A firewall may have dropped the flow without a word, which TCP takes many minutes to notice.
  return !is_retired() && http2_.has_room() &&
         unanswered_since_ > loop().now() - destination_->connect_timeout;
}

http::Stream& Http2Backend::add_stream(http::Stream& listener) {
  unanswered_since_ = std::min(unanswered_since_, loop().now());
  return http2_.open(listener);
}

Http2Backend::Http2Backend(Worker& worker, Backend& backend)
    : BackendConnection(worker, backend),
      http2_(*this, destination_ && destination_->tls, destination_ ? destination_->authority : "",
             destination_ ? destination_->stream_limit.load() : 1) {}

void Http2Backend::lose(http::Reset reason, std::string_view cause) {
  base::Link<Http2Backend>::unlink();
  if (is_idle()) say_goodbye();
  close();
  http2_.lose(reason, cause);
}

void Http2Backend::rested() {
  if (!http2_.has_live_streams()) lose(http::Reset::cancelled, {});
}

void Http2Backend::received(std::string_view bytes) {
  unanswered_since_ = base::never;
  if (!http2_.consume(bytes)) return lose(http::Reset::malformed, "bytes that are not HTTP/2");
  const uint32_t limit = std::max(http2_.stream_limit(), 1U);
  if (destination_->stream_limit != limit) destination_->stream_limit = limit;
  schedule();
}

void Http2Backend::ended(bool) {
  lose(http::Reset::closed, "the connection closed");
}

void Http2Backend::write_failed(std::string_view cause) {
  // What the backend sent before it closed is still to be read.
  base::Link<Http2Backend>::unlink();
  if (!is_connected()) failed(cause);
}

void Http2Backend::flushing() {
  if (!is_connected()) return;
  if (!is_full() && !http2_.produce(output(), round_size)) {
    return lose(http::Reset::closed, "HTTP/2 failed");
  }
  loop().set(*this, is_idle() ? destination_->keep_alive : worker().timeouts.silence);
}

void Http2Backend::flushed() {
  if (!is_connected()) return;
  if (http2_.is_over() || (is_idle() && (is_retired() || !base::Link<Http2Backend>::is_linked()))) {
    return lose(http::Reset::closed, "the backend ended the HTTP/2 connection");
  }
  if (http2_.wants_to_write()) schedule();
}

}  // namespace sidestep::transport
