#pragma once

#include "http/stream.hpp"
#include "http1/decoder.hpp"
#include "http1/encoder.hpp"
#include "net/socket.hpp"

namespace sidestep::transport {

// What the two roles of an HTTP/1.1 connection share: bodies, tunnels and backpressure.
class Http1Stream : public http::Stream {
 public:
  void data(std::string_view bytes, bool end) final;
  void trailers(http::Head& trailers) final;
  base::Duration stuck_for() const final { return socket_.stuck_for(); }
  size_t pipe_room() final;
  void piped(base::Piped& bytes, bool end) final;

 protected:
  Http1Stream(net::Socket& socket, http1::Decoder::Role role) : socket_(socket), decoder_(role) {}
  ~Http1Stream() = default;

  // Fires once for each request, when both directions have ended and the pair is parted.
  virtual void completed() = 0;

  void start_tunnel();
  void after_output(bool end);
  // Hands an event other than a fault to the peer.
  void deliver(const http1::Event& event, http::Head& head);
  net::Intake plan_intake();
  void deliver_piped(base::Piped& bytes);
  // The socket has taken some or all of the output.
  void output_moved();

  // The stream that the next event goes to. The last event may part the pair.
  http::Stream* peer_for_input(bool end);

  net::Socket& socket_;
  http::Stream* peer_ = nullptr;
  http1::Decoder decoder_;
  http1::Encoder encoder_;
  bool input_ended_ = false;
  bool output_ended_ = false;
  bool peer_paused_ = false;
  bool is_tunnel_ = false;
  bool closing_ = false;  // The connection carries no further request.
};

}  // namespace sidestep::transport
