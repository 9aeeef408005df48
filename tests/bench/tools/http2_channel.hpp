#pragma once

#include <nghttp2/nghttp2.h>

#include <string>
#include <string_view>
#include <unordered_map>

#include "channel.hpp"

namespace sidestep::bench {

// The views must last until the field is submitted.
nghttp2_nv http2_field(std::string_view name, std::string_view value);

// A gRPC message whose payload is `size` bytes.
std::string grpc_message(uint32_t size);

// An HTTP/2 connection in either role, with windows as large as a browser's.
class Http2Channel : public Channel {
 public:
  enum class Role : uint8_t { client, server };
  Http2Channel(Loop& loop, int fd, SSL_CTX* tls, Role role);

 protected:
  // The body must outlive the stream. A server ends it with gRPC's trailer for success.
  int32_t request(std::span<const nghttp2_nv> fields, std::string_view body);
  void respond(int32_t stream, std::span<const nghttp2_nv> fields, std::string_view body);
  bool takes_requests() { return nghttp2_session_check_request_allowed(session_.get()); }

  virtual void on_field(int32_t /*stream*/, std::string_view /*name*/, std::string_view /*value*/) {
  }
  virtual void on_body(int32_t /*stream*/, size_t /*size*/) {}
  virtual void on_message_end(int32_t /*stream*/) {}
  virtual void on_stream_closed(int32_t /*stream*/) {}

 private:
  struct Callbacks;
  void on_data(std::string_view bytes) final;
  void send_frames();

  Role role_;
  base::Owned<nghttp2_session, nghttp2_session_del> session_;
  std::unordered_map<int32_t, std::string_view> bodies_;  // What is still to be sent.
  std::string frames_;
  bool receiving_ = false;
};

}  // namespace sidestep::bench
