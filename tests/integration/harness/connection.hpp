#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/codec.hpp"
#include "harness/socket.hpp"
#include "harness/stream.hpp"

namespace harness {

// Inside the harness: a socket, its codec, and the thread that moves bytes between them.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `on_request` runs under the lock, so it must not use the stream that it is given.
  using OnRequest = std::function<void(const Head&, Stream)>;

  static std::shared_ptr<Connection> start(Socket socket, Protocol protocol, Role role,
                                           TlsOptions tls, OnRequest on_request = {});
  Connection(Socket socket, std::unique_ptr<Codec> codec);
  ~Connection() { close(); }

  // Runs `action` under the lock, then sends what it left in the codec.
  void act(const std::function<void(Codec&)>& action);
  // `condition` is tested under the lock.
  void wait(std::string_view what, const std::function<bool(const Codec&)>& condition);
  void close();

  // Whether either side has closed.
  bool closed();
  TlsFacts tls();
  // How the peer broke the protocol, if it did.
  std::string violation();

 private:
  void pump();
  void read_input();
  void write_output();

  std::mutex mutex_;
  std::condition_variable changed_;
  Socket socket_;
  std::unique_ptr<Codec> codec_;
  Descriptor wake_;
  bool closing_ = false;
  bool peer_closed_ = false;
  std::string violation_;
  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace harness
