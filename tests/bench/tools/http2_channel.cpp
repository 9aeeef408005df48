#include "http2_channel.hpp"

#include <arpa/inet.h>

#include <array>
#include <cstring>

namespace sidestep::bench {

nghttp2_nv http2_field(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

std::string grpc_message(uint32_t size) {
  std::string message(5, '\0');
  const uint32_t length = htonl(size);
  std::memcpy(&message[1], &length, sizeof length);
  return message.append(size, 'x');
}

struct Http2Channel::Callbacks {
  static Http2Channel& of(void* self) { return *static_cast<Http2Channel*>(self); }

  static int field(nghttp2_session*, const nghttp2_frame* frame, const uint8_t* name,
                   size_t name_size, const uint8_t* value, size_t value_size, uint8_t, void* self) {
    of(self).on_field(frame->hd.stream_id, {reinterpret_cast<const char*>(name), name_size},
                      {reinterpret_cast<const char*>(value), value_size});
    return 0;
  }

  static int body(nghttp2_session*, uint8_t, int32_t stream, const uint8_t*, size_t size,
                  void* self) {
    of(self).on_body(stream, size);
    return 0;
  }

  static int frame(nghttp2_session*, const nghttp2_frame* frame, void* self) {
    const bool of_message = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    if (of_message && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)) {
      of(self).on_message_end(frame->hd.stream_id);
    }
    return 0;
  }

  static int closed(nghttp2_session*, int32_t stream, uint32_t, void* self) {
    of(self).bodies_.erase(stream);
    of(self).on_stream_closed(stream);
    return 0;
  }

  static ssize_t provide(nghttp2_session* session, int32_t stream, uint8_t* buffer, size_t room,
                         uint32_t* flags, nghttp2_data_source*, void* self) {
    std::string_view& body = of(self).bodies_.at(stream);
    const size_t size = body.copy(reinterpret_cast<char*>(buffer), room);
    body.remove_prefix(size);
    if (body.empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (body.empty() && of(self).role_ == Role::server) {
      *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      const auto trailer = http2_field("grpc-status", "0");
      nghttp2_submit_trailer(session, stream, &trailer, 1);
    }
    return static_cast<ssize_t>(size);
  }

  static constexpr nghttp2_data_provider provider{.read_callback = provide};
};

Http2Channel::Http2Channel(Loop& loop, int fd, SSL_CTX* tls, Role role)
    : Channel(loop, fd, tls), role_(role) {
  nghttp2_session_callbacks* callbacks = nullptr;
  nghttp2_session_callbacks_new(&callbacks);
  const base::Owned<nghttp2_session_callbacks, nghttp2_session_callbacks_del> owner(callbacks);
  nghttp2_session_callbacks_set_on_header_callback(callbacks, Callbacks::field);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, Callbacks::body);
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, Callbacks::frame);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, Callbacks::closed);

  nghttp2_session* session = nullptr;
  const auto create =
      role == Role::client ? nghttp2_session_client_new : nghttp2_session_server_new;
  create(&session, callbacks, this);
  session_.reset(session);

  const std::array<nghttp2_settings_entry, 2> settings{
      {{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, 6 << 20},
       {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, 100}}};
  nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, 15 << 20);
  send_frames();
}

int32_t Http2Channel::request(std::span<const nghttp2_nv> fields, std::string_view body) {
  const int32_t stream =
      nghttp2_submit_request(session_.get(), nullptr, fields.data(), fields.size(),
                             body.empty() ? nullptr : &Callbacks::provider, nullptr);
  if (!body.empty()) bodies_[stream] = body;
  if (!receiving_) send_frames();
  return stream;
}

void Http2Channel::respond(int32_t stream, std::span<const nghttp2_nv> fields,
                           std::string_view body) {
  bodies_[stream] = body;
  nghttp2_submit_response(session_.get(), stream, fields.data(), fields.size(),
                          &Callbacks::provider);
}

void Http2Channel::on_data(std::string_view bytes) {
  receiving_ = true;
  const ssize_t used = nghttp2_session_mem_recv(
      session_.get(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  send_frames();
  receiving_ = false;
  if (used < 0 || !nghttp2_session_want_read(session_.get())) close();
}

void Http2Channel::send_frames() {
  const uint8_t* frame = nullptr;
  ssize_t size = 0;
  while ((size = nghttp2_session_mem_send(session_.get(), &frame)) > 0) {
    frames_.append(reinterpret_cast<const char*>(frame), size);
  }
  send(frames_);
  frames_.clear();
}

}  // namespace sidestep::bench
