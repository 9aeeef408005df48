#include "transport/http1_stream.hpp"

namespace sidestep::transport {

void Http1Stream::data(std::string_view bytes, bool end) {
  socket_.write(bytes, encoder_.frame(socket_.output(), bytes.size(), end));
  after_output(end);
}

void Http1Stream::trailers(http::Head& trailers) {
  encoder_.trailers(socket_.output(), trailers);
  after_output(true);
}

size_t Http1Stream::pipe_room() {
  return encoder_.is_chunked() ? 0 : socket_.pipe_room();
}

void Http1Stream::piped(base::Piped& bytes, bool end) {
  socket_.write(bytes);
  after_output(end);
}

void Http1Stream::start_tunnel() {
  is_tunnel_ = closing_ = true;
  input_ended_ = output_ended_ = false;
  decoder_.tunnel();
  encoder_.tunnel();
}

void Http1Stream::after_output(bool end) {
  output_ended_ = end;
  if (end && encoder_.ends_at_close()) socket_.finish();
  if (end && input_ended_) {
    peer_ = nullptr;
    completed();
  } else if (!end && socket_.is_full() && !std::exchange(peer_paused_, true)) {
    peer_->pause(true);
  }
}

net::Intake Http1Stream::plan_intake() {
  if (decoder_.is_between_messages()) return net::Intake::first_look();
  const uint64_t remainder = decoder_.sized_remainder();
  if (!peer_ || remainder < net::Intake::worth_piping || socket_.tls()) return {};
  const size_t room = peer_->pipe_room();
  if (room < net::Intake::worth_piping) return {};
  return {.size = std::min<uint64_t>(remainder, room), .piped = true};
}

void Http1Stream::deliver_piped(base::Piped& bytes) {
  const bool end = decoder_.skip(bytes.size);
  peer_for_input(end)->piped(bytes, end);
}

http::Stream* Http1Stream::peer_for_input(bool end) {
  http::Stream* const peer = peer_;
  input_ended_ = end;
  if (input_ended_ && output_ended_) {
    peer_ = nullptr;
    completed();
  }
  return peer;
}

void Http1Stream::deliver(const http1::Event& event, http::Head& head) {
  http::Stream* const peer = peer_for_input(event.end);
  if (!peer) return;
  switch (event.kind) {
    case http1::Event::Kind::head: return peer->head(head, event.end);
    case http1::Event::Kind::trailers: return peer->trailers(head);
    default: return peer->data(event.data, event.end);
  }
}

void Http1Stream::output_moved() {
  if (peer_paused_ && !socket_.is_full()) {
    peer_paused_ = false;
    if (peer_) peer_->pause(false);
  }
}

}  // namespace sidestep::transport
