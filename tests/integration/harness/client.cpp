#include "harness/client.hpp"

#include "harness/connection.hpp"

namespace harness {

Client::Client(const std::string& address, Protocol protocol, const TlsOptions& tls)
    : Client(Socket(address), protocol, tls) {}

Client::Client(Socket socket, Protocol protocol, const TlsOptions& tls)
    : connection_(Connection::start(std::move(socket), protocol, Role::client, tls)) {}

Stream Client::send(const Message& request) {
  Stream stream = open(request.head);
  stream.send(request);
  abandon_if_closed();
  return stream;
}

Stream Client::begin(const Message& request) {
  Stream stream = open(request.head);
  stream.send_head(request.head);
  abandon_if_closed();
  return stream;
}

// The connection may close after a stream is opened and before the codec has heard of it.
void Client::abandon_if_closed() {
  if (closed()) connection_->act([](Codec& codec) { codec.abandon(); });
}

void Client::shutdown_sending() {
  connection_->act([](Codec& codec) { codec.shut_down_after_output = true; });
}

void Client::close() {
  connection_->close();
}

bool Client::closed() const {
  return connection_->closed();
}

bool Client::got_goaway() const {
  bool got = false;
  connection_->act([&](Codec& codec) { got = codec.got_goaway; });
  return got;
}

TlsFacts Client::tls() const {
  return connection_->tls();
}

Stream Client::open(const Head& head) {
  return {connection_,
          std::make_shared<StreamState>(StreamState{.request = head, .reset = closed()})};
}

Message fetch(const std::string& address, const Message& request) {
  return Client(address).fetch(request);
}

}  // namespace harness
