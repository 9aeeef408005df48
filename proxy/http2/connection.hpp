#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "base/list.hpp"
#include "http/stream.hpp"

struct nghttp2_session;

namespace sidestep::http2 {

class Stream;

// One HTTP/2 connection in either role: bytes in, bytes out, and an http::Stream for each request.
//
// A stream's window reopens only while its peer is taking the data. The connection's reopens at
// once, so a stream that is stuck holds up no other.
class Connection {
 public:
  static constexpr std::string_view preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  static constexpr uint32_t max_streams = 128;

  class Owner {
   public:
    // There is something for `produce`, or a stream has gone.
    virtual void output_ready() = 0;
    // As http::Stream's, for the connection as a whole.
    virtual base::Duration stuck_for() const { return base::Duration::max(); }

   protected:
    ~Owner() = default;
  };

  // As the server.
  Connection(Owner& owner, http::Service& service, const http::Peer& peer);
  // As the client, not yet connected. `authority` stands in for one that a request lacks, and
  // `stream_limit` for the server's until that is known.
  Connection(Owner& owner, bool https, std::string authority, uint32_t stream_limit = max_streams);
  Connection(const Connection&) = delete;
  ~Connection();

  // False if the connection is beyond repair.
  bool consume(std::string_view bytes);
  // Appends frames until `out` holds `limit` bytes. False as above.
  bool produce(base::Buffer& out, size_t limit);
  bool wants_to_write() const;
  // Both sides are done with it.
  bool is_over() const;
  // Resets every stream. A client's are `unsent` or `stale` where they can be, unless `reason` is
  // that there never was a connection.
  void lose(http::Reset reason, std::string_view detail);

  bool has_streams() const { return !streams_.empty(); }
  // Whether any stream is still paired, as opposed to only waiting to be written.
  bool has_live_streams() const;
  bool is_reading_head() const { return reading_head_; }

  // A server's graceful end: a warning, then, a round trip later, the last word.
  void warn_of_end();
  void go_away();

  // For the client.
  void set_connected();
  uint32_t stream_limit() const;
  bool has_room() const;
  http::Stream& open(http::Stream& listener);

 private:
  friend class Stream;
  struct Callbacks;

  void start(uint32_t stream_limit);
  Stream& add_stream();
  void remove_stream(Stream& stream);

  Owner& owner_;
  http::Service* const service_ = nullptr;  // Null in a client.
  const http::Peer peer_;
  const std::string authority_;
  nghttp2_session* session_ = nullptr;
  base::List<Stream> streams_;
  uint32_t stream_count_ = 0;
  uint32_t idle_frames_ = 0;  // In a row, that moved no request on.
  base::Buffer* out_ = nullptr;
  size_t out_limit_ = 0;
  bool connected_ = true;
  bool has_answered_ = false;
  bool reading_head_ = false;
};

}  // namespace sidestep::http2
