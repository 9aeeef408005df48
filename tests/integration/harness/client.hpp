#pragma once

#include <memory>
#include <string>

#include "harness/socket.hpp"
#include "harness/stream.hpp"

namespace harness {

// One connection. Requests that overlap are pipelined over HTTP/1, and multiplexed over HTTP/2.
class Client {
 public:
  explicit Client(const std::string& address, Protocol protocol = Protocol::http1,
                  const TlsOptions& tls = {});
  // For a socket with a chosen source, or one that has sent a PROXY header.
  explicit Client(Socket socket, Protocol protocol = Protocol::http1, const TlsOptions& tls = {});

  Message fetch(const Message& request) { return send(request).read(); }
  Stream send(const Message& request);
  // Sends only the head; the body is for the caller to send and end.
  Stream begin(const Message& request);

  void shutdown_sending();
  void close();
  bool closed() const;
  bool got_goaway() const;
  TlsFacts tls() const;

 private:
  void abandon_if_closed();
  Stream open(const Head& head);

  std::shared_ptr<Connection> connection_;
};

// On an HTTP/1.1 connection of its own.
Message fetch(const std::string& address, const Message& request = get());

}  // namespace harness
