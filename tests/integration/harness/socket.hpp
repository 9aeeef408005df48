#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/files.hpp"
#include "harness/tls.hpp"

// Addresses are written as in the config: `127.0.0.1:80`, `[::1]:80` or `unix:/path`.
namespace harness {

// Bytes over TCP or a Unix socket, for one thread at a time.
class Socket {
 public:
  // `from` is the IP address to connect from, such as 127.0.0.2.
  explicit Socket(const std::string& address, const std::string& from = {});
  explicit Socket(Descriptor accepted);

  // A client's handshake is finished here, or throws. A server's goes on with the first reads.
  void start_tls(const TlsOptions& options = {}, Role role = Role::client);
  TlsFacts tls() const { return tls_ ? facts_of(tls_.get()) : TlsFacts{}; }

  // False if the peer closed first.
  bool send(std::string_view bytes);
  // These two throw if the peer closes first.
  std::string read(size_t size);
  std::string read_through(std::string_view marker);
  std::string read_to_end();

  void shutdown_sending();
  void close();

  // These two do not wait, and return nothing once the peer has closed.
  std::optional<size_t> try_send(std::string_view bytes);
  std::optional<std::string> try_read();
  // For poll(2).
  int fd() const { return fd_.get(); }
  short events(bool reading, bool sending) const;

 private:
  std::optional<size_t> progress(ssize_t result) const;
  void wait_until_ready(bool sending) const;
  bool read_more();

  Descriptor fd_;
  std::shared_ptr<ssl_st> tls_;
  std::string unread_;
};

// Keeps an address from other tests. It refuses connections except while something listens on it.
class ReservedAddress {
 public:
  explicit ReservedAddress(const std::string& address = "127.0.0.1:0");
  const std::string& text() const { return text_; }
  Descriptor listen(int backlog = 1024) const;

 private:
  Descriptor holder_;
  std::string text_;
};

std::string port_of(const std::string& address);

}  // namespace harness
