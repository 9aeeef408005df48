#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "harness/message.hpp"
#include "harness/tls.hpp"

// Inside the harness: what a Connection asks of each HTTP version, always under its lock.
namespace harness {

// Bytes that are appended at one end and dropped from the other.
class ByteQueue {
 public:
  void append(std::string_view bytes) { bytes_ += bytes; }
  std::string_view view() const { return std::string_view(bytes_).substr(start_); }
  void drop(size_t size) {
    start_ += size;
    if (start_ > bytes_.size() / 2) bytes_.erase(0, std::exchange(start_, 0));
  }

 private:
  std::string bytes_;
  size_t start_ = 0;
};

struct StreamState {
  int32_t id = 0;
  Head request;

  // What has arrived and is still to be read.
  std::deque<Head> heads;
  std::string data;
  Fields trailers;
  bool ended = false;
  bool reset = false;

  // What waits for HTTP/2's flow control.
  ByteQueue unsent;
  Fields unsent_trailers;
  bool sent_end = false;

  bool chunked = false;  // Of what is sent over HTTP/1.
};

using SharedStream = std::shared_ptr<StreamState>;

class Codec {
 public:
  virtual ~Codec() = default;

  // Throws if the peer breaks the protocol.
  virtual void receive(std::string_view bytes) = 0;
  virtual void receive_close() = 0;
  // Marks the open streams as reset.
  virtual void abandon() = 0;
  virtual bool wants_input() const = 0;
  // The test has read `size` bytes of the stream's data.
  virtual void consumed(StreamState& stream, size_t size) = 0;

  virtual void send_head(const SharedStream& stream, const Head& head, bool end) = 0;
  virtual void send_data(StreamState& stream, std::string_view data) = 0;
  virtual void send_end(StreamState& stream, const Fields& trailers) = 0;
  // False if only closing the connection can do it.
  virtual bool send_reset(StreamState& stream) = 0;

  ByteQueue output;
  bool output_lost = false;
  bool shut_down_after_output = false;
  bool got_goaway = false;
  std::function<void(const SharedStream&)> on_request;
};

std::unique_ptr<Codec> make_http1_codec(Role role);
std::unique_ptr<Codec> make_http2_codec(Role role, bool tls);

}  // namespace harness
