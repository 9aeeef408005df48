#include "http2/stream.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"
#include "http/rules.hpp"

namespace sidestep::http2 {
namespace {

constexpr size_t stream_buffer_limit = size_t{32} * 1024;

// A header block in nghttp2's form. nghttp2 copies the text, and lowers the names' case.
class Block {
 public:
  Block() { pairs_.reserve(32); }

  void add(std::string_view name, std::string_view value) {
    const auto bytes = [](std::string_view text) {
      return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
    };
    pairs_.push_back({bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE});
  }
  void add_number(std::string_view name, uint64_t number) {
    char* const text = free_;
    free_ = std::to_chars(text, digits_.end(), number).ptr;
    add(name, {text, free_});
  }
  void add_fields(const http::Head& head) {
    for (const auto& field : head.fields) add(field.name, field.value);
    if (head.length && head.status != 204 && (head.status == 0 || head.status >= 200)) {
      add_number("content-length", *head.length);
    }
  }

  const nghttp2_nv* data() const { return pairs_.data(); }
  size_t size() const { return pairs_.size(); }

 private:
  std::vector<nghttp2_nv, base::PoolAllocator<nghttp2_nv>> pairs_;
  std::array<char, 40> digits_;
  char* free_ = digits_.data();
};

}  // namespace

void Stream::head(http::Head& head, bool end) {
  Block block;
  if (is_server()) {
    block.add_number(":status", head.status);
  } else {
    block.add(":method", head.method);
    block.add(":scheme", connection_.peer_.tls ? "https" : "http");
    block.add(":authority", head.authority.empty() ? connection_.authority_ : head.authority);
    block.add(":path", head.target);
  }
  block.add_fields(head);

  nghttp2_session* const session = connection_.session_;
  const nghttp2_data_provider body{
      .source = {.ptr = this},
      .read_callback = [](nghttp2_session*, int32_t, uint8_t*, size_t room, uint32_t* flags,
                          nghttp2_data_source* source, void*) {
        return static_cast<Stream*>(source->ptr)->offer_data(room, *flags);
      }};
  int result = 0;
  if (!is_server()) {
    result = id = nghttp2_submit_request(session, nullptr, block.data(), block.size(),
                                         end ? nullptr : &body, this);
  } else if (head.is_interim()) {
    result = nghttp2_submit_headers(session, NGHTTP2_FLAG_NONE, id, nullptr, block.data(),
                                    block.size(), nullptr);
  } else {
    result =
        nghttp2_submit_response(session, id, block.data(), block.size(), end ? nullptr : &body);
  }
  if (result == NGHTTP2_ERR_NOMEM) throw std::bad_alloc();
  end_output(end);
}

void Stream::data(std::string_view bytes, bool end) {
  outgoing_.append(bytes);
  end_output(end);
}

void Stream::trailers(http::Head& trailers) {
  outgoing_trailers_ = std::make_unique<http::Head>();
  auto& text = outgoing_trailers_->text;
  for (const auto& field : trailers.fields) {
    outgoing_trailers_->add(text.keep(field.name), text.keep(field.value));
  }
  end_output(true);
}

void Stream::end_output(bool end) {
  output_ended_ = end;
  if (end && input_ended_) peer = nullptr;
  if (std::exchange(deferred_, false)) nghttp2_session_resume_data(connection_.session_, id);
  connection_.owner_.output_ready();
  update_peer_pause();
}

void Stream::update_peer_pause() {
  const bool paused = !connection_.connected_ || outgoing_.size() >= stream_buffer_limit;
  if (peer && std::exchange(peer_paused_, paused) != paused) peer->pause(paused);
}

ssize_t Stream::offer_data(size_t room, uint32_t& flags) {
  const size_t size = std::min(room, outgoing_.size());
  if (size == 0 && !output_ended_) {
    deferred_ = true;
    return NGHTTP2_ERR_DEFERRED;
  }
  flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  if (output_ended_ && size == outgoing_.size()) {
    flags |= NGHTTP2_DATA_FLAG_EOF;
    if (outgoing_trailers_) {
      flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      Block block;
      block.add_fields(*outgoing_trailers_);
      nghttp2_submit_trailer(connection_.session_, id, block.data(), block.size());
    }
  }
  return static_cast<ssize_t>(size);
}

void Stream::write_data(base::Buffer& out, size_t size) {
  out.append(outgoing_.view().substr(0, size));
  outgoing_.consume(size);
  update_peer_pause();
  if (peer && peer_paused_) peer->pause(true);
}

void Stream::sent(const nghttp2_frame& frame) {
  if (frame.hd.type != NGHTTP2_HEADERS && frame.hd.type != NGHTTP2_DATA) return;
  head_sent = true;
  output_written_ = (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  if (output_written_ && is_server() && !peer && !input_ended_) cancel(NGHTTP2_NO_ERROR);
}

void Stream::reset(http::Reset, std::string_view) {
  peer = nullptr;
  if (!is_server()) return cancel(NGHTTP2_CANCEL);
  if (!output_ended_) return cancel(NGHTTP2_INTERNAL_ERROR);
  // RFC 9113 §8.1: the whole response goes first, and then the request is called off.
  if (output_written_) cancel(NGHTTP2_NO_ERROR);
}

void Stream::cancel(uint32_t code) {
  nghttp2_submit_rst_stream(connection_.session_, NGHTTP2_FLAG_NONE, id, code);
  connection_.owner_.output_ready();
}

void Stream::pause(bool paused) {
  paused_ = paused;
  if (paused || owed_credit_ == 0) return;
  nghttp2_session_consume_stream(connection_.session_, id, std::exchange(owed_credit_, 0));
  connection_.owner_.output_ready();
}

base::Duration Stream::stuck_for() const {
  const bool has_window =
      nghttp2_session_get_stream_remote_window_size(connection_.session_, id) > 0;
  return has_window ? connection_.owner_.stuck_for() : base::Duration::max();
}

void Stream::receive_field(std::string_view name, std::string_view value) {
  incoming_size_ += name.size() + value.size() + 4;
  if (incoming_size_ > http::max_head_size || incoming_.fields.size() > http::max_fields) return;
  value = incoming_.text.keep(value);
  if (!name.starts_with(':')) {
    if (incoming_.fields.empty()) incoming_.fields.reserve(24);
    incoming_.add(incoming_.text.keep(name), value);
  } else if (name == ":method") {
    incoming_.method = value;
  } else if (name == ":path") {
    incoming_.target = value;
  } else if (name == ":authority") {
    incoming_.authority = value;
  } else if (name == ":status") {
    incoming_.status = base::parse_number<unsigned>(value).value_or(0);
  }
}

// nghttp2 has checked the order of the heads, and every byte of their names and values.
void Stream::receive_head(bool end) {
  http::Head head = std::exchange(incoming_, {});
  head.version = http::Version::http2;
  const bool too_large = std::exchange(incoming_size_, 0) > http::max_head_size ||
                         head.fields.size() > http::max_fields;
  const bool is_first = !std::exchange(heard, true);
  if (is_server() && is_first) return accept_request(head, end, too_large);
  if (!peer) return;
  // nghttp2 takes any three digits for a status.
  if (too_large || (!final_head_received_ && (head.status < 100 || !http::settle_fields(head)))) {
    cancel(NGHTTP2_PROTOCOL_ERROR);
    return lose(http::Reset::malformed,
                too_large ? "a head that is too large" : "a response that is not valid HTTP/2");
  }
  if (final_head_received_) {
    http::settle_trailers(head);
    return peer_for_input(true)->trailers(head);
  }
  final_head_received_ = !head.is_interim();
  peer_for_input(end)->head(head, end);
}

void Stream::accept_request(http::Head& head, bool end, bool too_large) {
  final_head_received_ = true;
  input_ended_ = end;
  http::Responder& responder = connection_.service_->open(*this, connection_.peer_);
  peer = &responder;
  if (too_large) return responder.refuse(http::Fault::too_large);
  if (!http::settle_fields(head)) return responder.refuse(http::Fault::malformed);
  head.merge(http::Name::cookie, "; ");  // RFC 9113 §8.2.3.
  responder.head(head, end);
}

void Stream::receive_data(std::string_view bytes, bool end) {
  owed_credit_ += bytes.size();
  if (http::Stream* const receiver = peer_for_input(end)) receiver->data(bytes, end);
  pause(paused_);
}

http::Stream* Stream::peer_for_input(bool end) {
  input_ended_ = end;
  return end && output_ended_ ? std::exchange(peer, nullptr) : peer;
}

void Stream::lose(http::Reset reason, std::string_view detail) {
  if (peer) std::exchange(peer, nullptr)->reset(reason, detail);
}

}  // namespace sidestep::http2
