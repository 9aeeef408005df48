#pragma once

#include "base/buffer.hpp"
#include "transport/client_connection.hpp"

namespace sidestep::transport {

// A connection's first session. It reads any PROXY header, starts any TLS, and then tells HTTP/2
// from HTTP/1.1 by the first bytes, which serves for ALPN and for prior knowledge alike.
class Opening final : public Session {
 public:
  Opening(ClientConnection& connection, std::shared_ptr<const Entrance> entrance);

  void received(std::string_view bytes) override;
  void ended() override { connection_.hang_up(); }
  void expired() override { connection_.hang_up(); }
  void drain() override;

 private:
  void enter(std::string_view early);

  ClientConnection& connection_;
  std::shared_ptr<const Entrance> entrance_;  // Null once only HTTP is to come.
  base::Buffer held_;
};

}  // namespace sidestep::transport
