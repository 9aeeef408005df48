#include <nghttp2/nghttp2.h>

#include <map>
#include <stdexcept>

#include "harness/codec.hpp"

namespace harness {
namespace {

std::vector<nghttp2_nv> name_values(const Fields& fields) {
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  };
  std::vector<nghttp2_nv> list;
  for (const auto& [name, value] : fields) {
    list.push_back({bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE});
  }
  return list;
}

// nghttp2 checks what it receives but not what it sends, so a test can send forbidden fields.
class Http2Codec final : public Codec {
 public:
  Http2Codec(Role role, bool tls) : role_(role), scheme_(tls ? "https" : "http") {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_field);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(callbacks, on_invalid_frame);
    nghttp2_option* options = nullptr;
    nghttp2_option_new(&options);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_option_set_max_send_header_block_length(options, 1 << 20);
    (role == Role::client ? nghttp2_session_client_new2 : nghttp2_session_server_new2)(
        &session_, callbacks, this, options);
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);

    const nghttp2_settings_entry window{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, 1 << 18};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, &window, 1);
    nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, 1 << 30);
    produce();
  }

  ~Http2Codec() override { nghttp2_session_del(session_); }

  void receive(std::string_view bytes) override {
    const auto result = nghttp2_session_mem_recv(
        session_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    if (result < 0) error_ = static_cast<int>(result);
    if (error_) throw std::runtime_error(std::string("bad HTTP/2: ") + nghttp2_strerror(error_));
    produce();
  }

  void receive_close() override { abandon(); }

  void abandon() override {
    for (const auto& [id, stream] : streams_) stream->reset = true;
  }

  bool wants_input() const override { return true; }

  void consumed(StreamState& stream, size_t size) override {
    nghttp2_session_consume(session_, stream.id, size);
    produce();
  }

  void send_head(const SharedStream& stream, const Head& head, bool end) override {
    const Fields fields = with_pseudo_fields(head);
    const auto list = name_values(fields);
    const nghttp2_data_provider provider{{.ptr = stream.get()}, provide_data};
    const auto* body = end ? nullptr : &provider;
    stream->sent_end = end;
    if (role_ == Role::client) {
      stream->id =
          nghttp2_submit_request(session_, nullptr, list.data(), list.size(), body, nullptr);
      stream->reset = stream->id < 0;
      streams_[stream->id] = stream;
    } else if (head.status < 200) {
      nghttp2_submit_headers(session_, NGHTTP2_FLAG_NONE, stream->id, nullptr, list.data(),
                             list.size(), nullptr);
    } else {
      nghttp2_submit_response(session_, stream->id, list.data(), list.size(), body);
    }
    produce();
  }

  void send_data(StreamState& stream, std::string_view data) override {
    stream.unsent.append(data);
    nghttp2_session_resume_data(session_, stream.id);
    produce();
  }

  void send_end(StreamState& stream, const Fields& trailers) override {
    stream.unsent_trailers = trailers;
    stream.sent_end = true;
    send_data(stream, {});
  }

  bool send_reset(StreamState& stream) override {
    // RFC 9113 §8.1: how a server that has answered in full declines the rest of a request.
    const bool answered = role_ == Role::server && stream.sent_end;
    const auto cause = role_ == Role::client ? NGHTTP2_CANCEL : NGHTTP2_INTERNAL_ERROR;
    nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, stream.id,
                              answered ? NGHTTP2_NO_ERROR : cause);
    produce();
    return true;
  }

 private:
  static Http2Codec& self(void* user) { return *static_cast<Http2Codec*>(user); }

  static int on_field(nghttp2_session*, const nghttp2_frame*, const uint8_t* name_bytes,
                      size_t name_size, const uint8_t* value_bytes, size_t value_size, uint8_t,
                      void* user) {
    Head& head = self(user).incoming_;
    const std::string name(name_bytes, name_bytes + name_size);
    const std::string value(value_bytes, value_bytes + value_size);
    if (name == ":method") {
      head.method = value;
    } else if (name == ":path") {
      head.target = value;
    } else if (name == ":status") {
      head.status = std::stoi(value);
    } else {
      head.fields.emplace_back(name == ":authority" ? "host" : name, value);
    }
    return 0;
  }

  static int on_frame(nghttp2_session*, const nghttp2_frame* frame, void* user) {
    if (frame->hd.type == NGHTTP2_GOAWAY) self(user).got_goaway = true;
    if (frame->hd.type == NGHTTP2_HEADERS) self(user).take_head(frame->hd.stream_id);
    const bool of_message = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    if (of_message && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)) {
      self(user).streams_.at(frame->hd.stream_id)->ended = true;
    }
    return 0;
  }

  static int on_data(nghttp2_session*, uint8_t, int32_t id, const uint8_t* data, size_t size,
                     void* user) {
    self(user).streams_.at(id)->data.append(reinterpret_cast<const char*>(data), size);
    return 0;
  }

  static int on_stream_close(nghttp2_session*, int32_t id, uint32_t error, void* user) {
    if (const auto closed = self(user).streams_.extract(id)) {
      StreamState& stream = *closed.mapped();
      stream.reset = error != NGHTTP2_NO_ERROR || !stream.ended || !stream.sent_end ||
                     !stream.unsent.view().empty();
    }
    return 0;
  }

  static int on_invalid_frame(nghttp2_session*, const nghttp2_frame*, int error, void* user) {
    if (error != NGHTTP2_ERR_STREAM_CLOSED) self(user).error_ = error;
    return 0;
  }

  static ssize_t provide_data(nghttp2_session* session, int32_t id, uint8_t* buffer, size_t room,
                              uint32_t* flags, nghttp2_data_source* source, void*) {
    auto& stream = *static_cast<StreamState*>(source->ptr);
    const size_t size = stream.unsent.view().copy(reinterpret_cast<char*>(buffer), room);
    stream.unsent.drop(size);
    if (stream.sent_end && stream.unsent.view().empty()) {
      *flags |= NGHTTP2_DATA_FLAG_EOF;
      if (!stream.unsent_trailers.empty()) {
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        const auto list = name_values(stream.unsent_trailers);
        nghttp2_submit_trailer(session, id, list.data(), list.size());
      }
    } else if (size == 0) {
      return NGHTTP2_ERR_DEFERRED;
    }
    return static_cast<ssize_t>(size);
  }

  void take_head(int32_t id) {
    Head head = std::exchange(incoming_, {});
    if (!head.method.empty()) {
      streams_[id] =
          std::make_shared<StreamState>(StreamState{.id = id, .request = head, .heads = {head}});
      on_request(streams_[id]);
    } else if (head.status != 0) {
      streams_.at(id)->heads.push_back(std::move(head));
    } else {
      streams_.at(id)->trailers = std::move(head.fields);
    }
  }

  Fields with_pseudo_fields(const Head& head) const {
    Fields fields{{":status", std::to_string(head.status)}};
    if (role_ == Role::client) {
      fields = {{":method", head.method}, {":scheme", scheme_}, {":path", head.target}};
    }
    for (auto [name, value] : head.fields) {
      if (name == "Host" && !head.fields.has(":authority")) name = ":authority";
      fields.emplace(name.starts_with(':') ? fields.begin() : fields.end(), name, value);
    }
    return fields;
  }

  void produce() {
    const uint8_t* bytes = nullptr;
    for (ssize_t size = 0; (size = nghttp2_session_mem_send(session_, &bytes)) > 0;) {
      output.append({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
    }
  }

  Role role_;
  std::string scheme_;
  nghttp2_session* session_ = nullptr;
  std::map<int32_t, SharedStream> streams_;
  Head incoming_;
  int error_ = 0;
};

}  // namespace

std::unique_ptr<Codec> make_http2_codec(Role role, bool tls) {
  return std::make_unique<Http2Codec>(role, tls);
}

}  // namespace harness
