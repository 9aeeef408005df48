#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "harness/message.hpp"
#include "harness/tls.hpp"

namespace harness {

class Connection;
struct StreamState;

// Thrown by a read that cannot finish, as the stream was reset or its connection closed.
struct StreamReset : std::runtime_error {
  StreamReset() : runtime_error("the stream was reset") {}
};

// One end of a request and its response, in any HTTP version. Copies are the same stream, and keep
// its connection open. Sends are queued. What is not read holds the peer back.
class Stream {
 public:
  Stream(std::shared_ptr<Connection> connection, std::shared_ptr<StreamState> state);

  // A whole message: with its length, unless it has trailers.
  void send(const Message& message);
  // Without `Content-Length`, the body is chunked over HTTP/1. After a 101, data goes bare.
  void send_head(const Head& head, bool end = false);
  void send_data(std::string_view data);
  void send_end(const Fields& trailers = {});
  // Past the codec, straight onto the connection.
  void send_raw(std::string_view bytes);
  // Waits until all that was sent has left. False if it never will.
  bool flush();
  // RST_STREAM, or over HTTP/1 the same as close_connection().
  void reset();
  void close_connection();

  // A whole message, past any interim heads.
  Message read();
  Head read_head();
  // What has arrived, at least one byte; or nothing at the end of the body.
  std::string read_some();
  std::string read_data(size_t size);
  std::string read_body();
  // Once the body has been read.
  Fields trailers() const;

  bool has_head() const;
  // Whether the peer reset the stream or closed its connection.
  bool was_reset() const;
  // The head that began the stream, whether or not it has been read.
  const Head& request() const;
  TlsFacts tls() const;

 private:
  std::string take_data(size_t most);

  std::shared_ptr<Connection> connection_;
  std::shared_ptr<StreamState> state_;
};

}  // namespace harness
