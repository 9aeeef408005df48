#pragma once

#include "transport/client_connection.hpp"
#include "transport/http1_stream.hpp"

namespace sidestep::transport {

// One HTTP/1.1 request from a client, from its first byte until its response is written. Bytes of
// the next request are held until then, so answers go in order.
class Http1Client final : public Session, public Http1Stream {
 public:
  explicit Http1Client(ClientConnection& connection)
      : Http1Stream(connection, http1::Decoder::Role::requests), connection_(connection) {}

  void head(http::Head& head, bool end) override;
  void reset(http::Reset reason, std::string_view detail) override;
  void pause(bool paused) override;

 private:
  net::Intake intake() override { return plan_intake(); }
  void received(std::string_view bytes) override;
  void received_piped(base::Piped& bytes) override { deliver_piped(bytes); }
  void ended() override;
  void expired() override;
  void flushing() override;
  void flushed() override;
  void blocked() override;
  void lost() override;
  void completed() override;

  void take_over(base::Buffer pipelined);
  void await_more();
  void decode(std::string_view& bytes);
  void begin(const http::Head& request);
  void refuse(http::Fault fault);
  void test_presence();
  void end(ClientConnection::Ending ending);
  void update_pause();

  ClientConnection& connection_;
  http::Responder* responder_ = nullptr;  // Valid while `peer_` is set.
  base::Buffer held_;
  http1::Asked asked_;
  bool timing_head_ = false;
  bool short_body_ = false;  // It is cheaper to read the rest than to close.
  bool client_closes_ = false;
  bool responding_ = false;
  bool first_byte_sent_ = false;
  bool paused_ = false;
  bool done_ = false;  // No longer the connection's session.
};

}  // namespace sidestep::transport
