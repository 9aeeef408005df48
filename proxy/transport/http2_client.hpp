#pragma once

#include "http2/connection.hpp"
#include "transport/client_connection.hpp"

namespace sidestep::transport {

// HTTP/2 from a client, for the rest of its connection.
class Http2Client final : public Session, http2::Connection::Owner {
 public:
  explicit Http2Client(ClientConnection& connection);

 private:
  enum class Phase : uint8_t { open, warned, going };

  void output_ready() override { connection_.schedule(); }
  base::Duration stuck_for() const override { return connection_.stuck_for(); }
  bool has_step_due() const override { return phase_ == Phase::warned || timing_head_; }
  void received(std::string_view bytes) override;
  void ended() override;
  void expired() override;
  void flushing() override;
  void flushed() override;
  void blocked() override { restart_deadline(); }
  void drain() override;
  void lost() override;

  void restart_deadline();

  ClientConnection& connection_;
  http2::Connection http2_;
  Phase phase_ = Phase::open;
  bool timing_head_ = false;
};

}  // namespace sidestep::transport
