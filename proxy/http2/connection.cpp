#include "http2/connection.hpp"

#include <algorithm>
#include <new>

#include "http2/stream.hpp"

namespace sidestep::http2 {
namespace {

constexpr uint32_t stream_window = 256 * 1024;
constexpr int32_t connection_window = 16 * 1024 * 1024;
constexpr size_t full_frame = 16'384;

// Pings, settings, priorities and empty frames that may come in a row with no request moving.
constexpr uint32_t max_idle_frames = 1000;
// A request that is opened only to be reset holds its memory until the end of the loop's round.
constexpr uint32_t reset_weight = 3;
// Frames that may wait for a peer that is not reading.
constexpr size_t max_queued_frames = 2000;

std::string_view as_text(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

Stream* find_stream(nghttp2_session* session, int32_t id) {
  return id == 0 ? nullptr
                 : static_cast<Stream*>(nghttp2_session_get_stream_user_data(session, id));
}

}  // namespace

struct Connection::Callbacks {
  using Session = nghttp2_session;
  using Frame = nghttp2_frame;

  static Connection& self(void* context) { return *static_cast<Connection*>(context); }

  static int begin_frame(Session* session, const nghttp2_frame_hd* frame, void* context) {
    auto& idle_frames = self(context).idle_frames_;
    if (frame->type == NGHTTP2_DATA && frame->length > 0) {
      idle_frames = 0;
    } else if (frame->type != NGHTTP2_HEADERS && frame->type != NGHTTP2_WINDOW_UPDATE) {
      idle_frames += frame->type == NGHTTP2_RST_STREAM ? reset_weight : 1;
      if (idle_frames >= max_idle_frames) {
        nghttp2_session_terminate_session(session, NGHTTP2_ENHANCE_YOUR_CALM);
      }
    }
    return 0;
  }

  static int begin_head(Session* session, const Frame* frame, void* context) {
    Connection& connection = self(context);
    connection.reading_head_ = true;
    if (!connection.service_ || frame->headers.cat != NGHTTP2_HCAT_REQUEST) return 0;
    Stream& stream = connection.add_stream();
    stream.id = frame->hd.stream_id;
    return nghttp2_session_set_stream_user_data(session, stream.id, &stream);
  }

  static int field(Session* session, const Frame* frame, const uint8_t* name, size_t name_size,
                   const uint8_t* value, size_t value_size, uint8_t, void*) {
    if (Stream* const stream = find_stream(session, frame->hd.stream_id)) {
      stream->receive_field(as_text(name, name_size), as_text(value, value_size));
    }
    return 0;
  }

  static int data(Session* session, uint8_t, int32_t id, const uint8_t* bytes, size_t size, void*) {
    nghttp2_session_consume_connection(session, size);
    if (Stream* const stream = find_stream(session, id)) {
      stream->receive_data(as_text(bytes, size), false);
    }
    return 0;
  }

  static int frame_received(Session* session, const Frame* frame, void* context) {
    self(context).reading_head_ = false;
    Stream* const stream = find_stream(session, frame->hd.stream_id);
    const bool end = (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
    if (stream && frame->hd.type == NGHTTP2_HEADERS) stream->receive_head(end);
    if (stream && frame->hd.type == NGHTTP2_DATA && end) stream->receive_data({}, true);
    return 0;
  }

  static int frame_refused(Session* session, const Frame* frame, int error, void* context) {
    self(context).reading_head_ = false;
    if (Stream* const stream = find_stream(session, frame->hd.stream_id)) {
      stream->lose(http::Reset::malformed, nghttp2_strerror(error));
    }
    return 0;
  }

  static ssize_t send(Session*, const uint8_t* bytes, size_t size, int, void* context) {
    Connection& connection = self(context);
    if (connection.out_->size() >= connection.out_limit_) return NGHTTP2_ERR_WOULDBLOCK;
    connection.out_->append(as_text(bytes, size));
    return static_cast<ssize_t>(size);
  }

  static int send_data(Session* session, Frame*, const uint8_t* frame_head, size_t size,
                       nghttp2_data_source* source, void* context) {
    if (send(session, frame_head, 9, 0, context) < 0) return NGHTTP2_ERR_WOULDBLOCK;
    Connection& connection = self(context);
    connection.idle_frames_ = 0;
    base::Buffer& out = *connection.out_;
    // A full frame is seldom the last, and a buffer that grew by steps would copy them all again.
    if (size >= full_frame && out.size() < connection.out_limit_) {
      out.reserve(connection.out_limit_ - out.size() + size);
    }
    static_cast<Stream*>(source->ptr)->write_data(out, size);
    return 0;
  }

  static int frame_sent(Session* session, const Frame* frame, void* context) {
    if (frame->hd.type == NGHTTP2_HEADERS) self(context).idle_frames_ = 0;
    if (Stream* const stream = find_stream(session, frame->hd.stream_id)) stream->sent(*frame);
    return 0;
  }

  static int stream_closed(Session* session, int32_t id, uint32_t code, void* context) {
    Stream* const stream = find_stream(session, id);
    if (!stream) return 0;
    Connection& connection = self(context);
    connection.has_answered_ |= stream->heard;
    // RFC 9113 §8.7: a refused stream, or one past a GOAWAY's last, was not acted on.
    const bool unsent = code == NGHTTP2_REFUSED_STREAM && !stream->heard;
    stream->lose(unsent ? http::Reset::unsent : http::Reset::closed, nghttp2_http2_strerror(code));
    connection.remove_stream(*stream);
    return 0;
  }

  static const nghttp2_session_callbacks* table() {
    static const nghttp2_session_callbacks* const table = [] {
      nghttp2_session_callbacks* made = nullptr;
      if (nghttp2_session_callbacks_new(&made) != 0) throw std::bad_alloc();
      nghttp2_session_callbacks_set_on_begin_frame_callback(made, begin_frame);
      nghttp2_session_callbacks_set_on_begin_headers_callback(made, begin_head);
      nghttp2_session_callbacks_set_on_header_callback(made, field);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(made, data);
      nghttp2_session_callbacks_set_on_frame_recv_callback(made, frame_received);
      nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(made, frame_refused);
      nghttp2_session_callbacks_set_send_callback(made, send);
      nghttp2_session_callbacks_set_send_data_callback(made, send_data);
      nghttp2_session_callbacks_set_on_frame_send_callback(made, frame_sent);
      nghttp2_session_callbacks_set_on_stream_close_callback(made, stream_closed);
      return made;
    }();
    return table;
  }
};

Connection::Connection(Owner& owner, http::Service& service, const http::Peer& peer)
    : owner_(owner), service_(&service), peer_(peer) {
  start(max_streams);
}

Connection::Connection(Owner& owner, bool https, std::string authority, uint32_t stream_limit)
    : owner_(owner), peer_{.tls = https}, authority_(std::move(authority)), connected_(false) {
  start(stream_limit);
}

void Connection::start(uint32_t stream_limit) {
  nghttp2_option* options = nullptr;
  if (nghttp2_option_new(&options) != 0) throw std::bad_alloc();
  nghttp2_option_set_no_auto_window_update(options, 1);
  nghttp2_option_set_no_closed_streams(options, 1);
  nghttp2_option_set_peer_max_concurrent_streams(options, stream_limit);
  // Our own limit decides what is too large; this one counts a field's overhead differently.
  nghttp2_option_set_max_send_header_block_length(options, 4 * http::max_head_size);
  const auto make = service_ ? nghttp2_session_server_new2 : nghttp2_session_client_new2;
  const int result = make(&session_, Callbacks::table(), this, options);
  nghttp2_option_del(options);
  if (result != 0) throw std::bad_alloc();

  const nghttp2_settings_entry settings[] = {
      {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, stream_window},
      service_ ? nghttp2_settings_entry{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, max_streams}
               : nghttp2_settings_entry{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
  };
  nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings, std::size(settings));
  nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, connection_window);
}

Connection::~Connection() {
  nghttp2_session_del(session_);
  streams_.clear_and_dispose(std::default_delete<Stream>());
}

bool Connection::consume(std::string_view bytes) {
  const auto* const data = reinterpret_cast<const uint8_t*>(bytes.data());
  return nghttp2_session_mem_recv(session_, data, bytes.size()) >= 0 &&
         nghttp2_session_get_outbound_queue_size(session_) < max_queued_frames;
}

bool Connection::produce(base::Buffer& out, size_t limit) {
  out_ = &out;
  out_limit_ = limit;
  return nghttp2_session_send(session_) == 0;
}

bool Connection::wants_to_write() const {
  return nghttp2_session_want_write(session_) != 0;
}

bool Connection::is_over() const {
  return nghttp2_session_want_read(session_) == 0 && !wants_to_write();
}

void Connection::lose(http::Reset reason, std::string_view detail) {
  for (Stream& stream : streams_) {
    const bool unanswered = reason == http::Reset::closed && !service_ && !stream.heard;
    if (unanswered && !stream.head_sent) {
      stream.lose(http::Reset::unsent, detail);
    } else {
      stream.lose(unanswered && has_answered_ ? http::Reset::stale : reason, detail);
    }
  }
}

bool Connection::has_live_streams() const {
  return std::ranges::any_of(streams_, [](const Stream& stream) { return stream.peer != nullptr; });
}

void Connection::warn_of_end() {
  nghttp2_submit_shutdown_notice(session_);
  owner_.output_ready();
}

void Connection::go_away() {
  nghttp2_submit_goaway(session_, NGHTTP2_FLAG_NONE,
                        nghttp2_session_get_last_proc_stream_id(session_), NGHTTP2_NO_ERROR,
                        nullptr, 0);
  owner_.output_ready();
}

void Connection::set_connected() {
  connected_ = true;
  for (Stream& stream : streams_) stream.update_peer_pause();
}

uint32_t Connection::stream_limit() const {
  return std::min(max_streams, nghttp2_session_get_remote_settings(
                                   session_, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS));
}

bool Connection::has_room() const {
  return stream_count_ < stream_limit() && nghttp2_session_check_request_allowed(session_) != 0;
}

http::Stream& Connection::open(http::Stream& listener) {
  Stream& stream = add_stream();
  stream.peer = &listener;
  return stream;
}

Stream& Connection::add_stream() {
  streams_.push_back(*new Stream(*this));
  ++stream_count_;
  return streams_.back();
}

void Connection::remove_stream(Stream& stream) {
  delete &stream;
  --stream_count_;
  owner_.output_ready();
}

}  // namespace sidestep::http2
