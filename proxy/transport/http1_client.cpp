#include "transport/http1_client.hpp"

#include "transport/worker.hpp"

namespace sidestep::transport {
namespace {

using Ending = ClientConnection::Ending;

constexpr uint64_t short_body_size = uint64_t{64} * 1024;

}  // namespace

void Http1Client::received(std::string_view bytes) {
  if (held_.empty()) decode(bytes);
  if (done_) return;
  held_.append(bytes);
  await_more();
}

// Takes the buffer itself: a copy for each request of a long pipeline would cost its square.
void Http1Client::take_over(base::Buffer pipelined) {
  auto rest = pipelined.view();
  decode(rest);
  if (done_) return;
  pipelined.consume(pipelined.size() - rest.size());
  held_ = std::move(pipelined);
  await_more();
  if (connection_.has_ended()) ended();
}

void Http1Client::await_more() {
  update_pause();
  if (!input_ended_) connection_.expect_more();
  // Nothing more will come, and most responses are out before its leaving could matter.
  if (client_closes_ && input_ended_ && connection_.put_off_watching()) {
    connection_.set_deadline(base::Agenda::grain);
  }
  if (!responder_ && !std::exchange(timing_head_, true)) {
    connection_.set_deadline(connection_.worker().timeouts.request_head);
  }
}

void Http1Client::decode(std::string_view& bytes) {
  while (!bytes.empty() && !input_ended_ && !done_) {
    http::Head head;
    const http1::Event event = decoder_.next(bytes, head);
    if (event.kind == http1::Event::Kind::none) return;
    if (event.kind == http1::Event::Kind::fault) return refuse(event.fault);
    if (event.kind == http1::Event::Kind::head) begin(head);
    deliver(event, head);
  }
}

void Http1Client::begin(const http::Head& request) {
  // Left to fire, it could come between the response's end and its writing, and destroy it.
  connection_.cancel_deadline();
  asked_.is_head = request.method == "HEAD";
  asked_.is_http1_0 = request.version == http::Version::http1_0;
  asked_.wants_trailers = request.find(http::Name::te) != nullptr;
  closing_ = client_closes_ = request.closing;
  short_body_ = request.length && *request.length <= short_body_size && !request.expects_continue();
  peer_ = responder_ = &connection_.worker().service->open(*this, connection_.peer());
}

void Http1Client::refuse(http::Fault fault) {
  closing_ = true;
  short_body_ = false;
  if (!responder_)
    peer_ = responder_ = &connection_.worker().service->open(*this, connection_.peer());
  if (!peer_) return end(Ending::linger);
  responder_->refuse(fault);
}

void Http1Client::head(http::Head& head, bool end) {
  if (head.is_interim() && asked_.is_http1_0) return;
  // A refusal may stop the upload, and then there is no finding where the next request starts.
  closing_ |= !head.is_interim() && (connection_.worker().is_draining() ||
                                     (!input_ended_ && head.status >= 300 && !short_body_));
  closing_ |= head.closing;
  asked_.closing = closing_;
  if (std::exchange(first_byte_sent_, false)) {
    base::Buffer text;
    encoder_.response(text, head, end, asked_);
    connection_.output().append(text.view().substr(1));
  } else {
    encoder_.response(connection_.output(), head, end, asked_);
  }
  closing_ |= encoder_.ends_at_close();
  responding_ = !head.is_interim();
  if (head.status == 101) start_tunnel();
  after_output(end);
}

void Http1Client::reset(http::Reset, std::string_view) {
  peer_ = nullptr;
  if (!output_ended_) {
    return end(encoder_.ends_at_close() && !is_tunnel_ ? Ending::abort : Ending::linger);
  }
  if (closing_ || !short_body_) return end(Ending::linger);
  pause(false);
  connection_.set_deadline(connection_.worker().timeouts.silence);
}

void Http1Client::completed() {
  if (closing_) return end(client_closes_ && held_.empty() ? Ending::close : Ending::linger);
  connection_.schedule();
}

void Http1Client::end(Ending ending) {
  done_ = true;
  connection_.end(ending);
}

void Http1Client::pause(bool paused) {
  paused_ = paused;
  update_pause();
}

void Http1Client::update_pause() {
  connection_.pause_reading(paused_ || !held_.empty());
}

void Http1Client::flushing() {
  if (!is_tunnel_ || input_ended_) return;
  // What came behind the upgrade request was waiting for the 101.
  if (!held_.empty()) {
    const base::Buffer early = std::move(held_);
    received(early.view());
  }
  if (connection_.has_ended() && !done_) ended();
}

void Http1Client::flushed() {
  if (!input_ended_ || !output_ended_) return output_moved();
  done_ = true;
  connection_.pause_reading(false);
  if (held_.empty()) return connection_.rest();
  auto& next = *new Http1Client(connection_);
  connection_.become(&next, {});
  next.take_over(std::move(held_));
}

void Http1Client::blocked() {
  if (!peer_) return connection_.set_deadline(connection_.worker().timeouts.silence);
  output_moved();
}

void Http1Client::ended() {
  if (is_tunnel_) {
    http::Head none;
    if (held_.empty()) deliver({.kind = http1::Event::Kind::data, .end = true}, none);
  } else if (input_ended_) {
    if (peer_) test_presence();
  } else if (output_ended_ || !responder_) {
    lost();
    end(Ending::close);
  } else {
    connection_.hang_up();
  }
}

// A client that has closed its side may have left, or may be waiting for its response. Only
// sending tells the two apart: one that has left answers with a reset.
void Http1Client::test_presence() {
  if (responding_) {
    // A chunk's size may start with any number of zeros.
    if (encoder_.is_chunked()) connection_.output().append("0");
  } else if (!std::exchange(first_byte_sent_, true)) {
    connection_.output().append("H");  // Every response starts with it.
  }
}

void Http1Client::expired() {
  if (connection_.resume_watching()) return;
  if (!responder_) {
    if (decoder_.is_between_messages()) return end(Ending::close);
    return refuse(http::Fault::too_slow);
  }
  // While the pair lasts, time-outs are the responder's.
  if (!peer_) connection_.hang_up();
}

void Http1Client::lost() {
  done_ = true;
  if (responding_ && !output_ended_ && !is_tunnel_) connection_.abort();
  if (peer_) std::exchange(peer_, nullptr)->reset(http::Reset::cancelled);
}

}  // namespace sidestep::transport
