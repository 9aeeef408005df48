#include "harness/socket.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <stdexcept>

#include "harness/wait.hpp"

namespace harness {
namespace {

// OpenSSL writes without MSG_NOSIGNAL.
[[maybe_unused]] const auto previous_sigpipe = std::signal(SIGPIPE, SIG_IGN);

constexpr std::string_view unix_prefix = "unix:";

struct Endpoint {
  union {
    sockaddr any;
    sockaddr_in ip;  // IPv6 keeps its port at the same offset.
    sockaddr_un local{};
  };
  socklen_t size = sizeof local;

  explicit Endpoint(const std::string& address) {
    if (address.starts_with(unix_prefix)) {
      local.sun_family = AF_UNIX;
      address.copy(local.sun_path, sizeof local.sun_path - 1, unix_prefix.size());
      return;
    }
    std::string host = address.substr(0, address.rfind(':'));
    if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
    const addrinfo hints{.ai_flags = AI_NUMERICHOST};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), port_of(address).c_str(), &hints, &found) != 0) {
      throw std::runtime_error("not an address: " + address);
    }
    size = found->ai_addrlen;
    std::memcpy(&local, found->ai_addr, size);
    freeaddrinfo(found);
  }

  Descriptor open() const {
    Descriptor fd(checked(socket(any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
    const int on = 1;
    setsockopt(fd.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    return fd;
  }

  void bind(const Descriptor& fd) const { checked(::bind(fd.get(), &any, size), "bind"); }
};

Descriptor connected(const std::string& address, const std::string& from) {
  const Endpoint peer(address);
  Descriptor fd = peer.open();
  if (!from.empty()) Endpoint(from + ":0").bind(fd);
  checked(connect(fd.get(), &peer.any, peer.size), "connect to " + address);
  return fd;
}

}  // namespace

Socket::Socket(const std::string& address, const std::string& from)
    : Socket(connected(address, from)) {}

Socket::Socket(Descriptor accepted) : fd_(std::move(accepted)) {
  const int on = 1;
  setsockopt(fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  checked(fcntl(fd(), F_SETFL, O_NONBLOCK), "fcntl");
}

void Socket::start_tls(const TlsOptions& options, Role role) {
  tls_ = make_tls(role, options);
  SSL_set_fd(tls_.get(), fd());
  if (role == Role::server) return;
  ERR_clear_error();
  for (int result = 0; (result = SSL_do_handshake(tls_.get())) != 1; wait_until_ready(false)) {
    if (progress(result)) continue;
    const char* reason = ERR_reason_error_string(ERR_peek_last_error());
    throw std::runtime_error(std::string("TLS handshake failed: ") + (reason ? reason : "closed"));
  }
}

bool Socket::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto sent = try_send(bytes);
    if (!sent) return false;
    if (*sent == 0) wait_until_ready(true);
    bytes.remove_prefix(*sent);
  }
  return true;
}

std::string Socket::read(size_t size) {
  while (unread_.size() < size) {
    if (!read_more()) throw std::runtime_error("the peer closed after: " + unread_);
  }
  std::string bytes = unread_.substr(0, size);
  unread_.erase(0, size);
  return bytes;
}

std::string Socket::read_through(std::string_view marker) {
  while (unread_.find(marker) == std::string::npos) {
    if (!read_more()) throw std::runtime_error("the peer closed after: " + unread_);
  }
  return read(unread_.find(marker) + marker.size());
}

std::string Socket::read_to_end() {
  while (read_more()) continue;
  return std::exchange(unread_, {});
}

void Socket::shutdown_sending() {
  if (tls_) SSL_shutdown(tls_.get());
  shutdown(fd(), SHUT_WR);
}

void Socket::close() {
  fd_ = Descriptor();
}

std::optional<size_t> Socket::try_send(std::string_view bytes) {
  const int size = static_cast<int>(std::min<size_t>(bytes.size(), 1 << 20));
  ERR_clear_error();
  return progress(tls_ ? SSL_write(tls_.get(), bytes.data(), size)
                       : write(fd(), bytes.data(), size));
}

std::optional<std::string> Socket::try_read() {
  constexpr int size = 1 << 16;  // More than a record, so OpenSSL keeps nothing from poll(2).
  std::string bytes(size, 0);
  ERR_clear_error();
  const auto got =
      progress(tls_ ? SSL_read(tls_.get(), bytes.data(), size) : ::read(fd(), bytes.data(), size));
  if (!got) return std::nullopt;
  bytes.resize(*got);
  return bytes;
}

short Socket::events(bool reading, bool sending) const {
  if (tls_ && SSL_in_init(tls_.get())) return SSL_want_write(tls_.get()) ? POLLOUT : POLLIN;
  return static_cast<short>((reading ? POLLIN : 0) | (sending ? POLLOUT : 0));
}

std::optional<size_t> Socket::progress(ssize_t result) const {
  if (result > 0) return result;
  bool again = result < 0 && errno == EAGAIN;
  if (tls_) {
    const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
    again = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
  }
  return again ? std::optional<size_t>(0) : std::nullopt;
}

void Socket::wait_until_ready(bool sending) const {
  pollfd ready{fd(), events(!sending, sending)};
  if (poll(&ready, 1, std::chrono::milliseconds(patience).count()) == 0) {
    throw std::runtime_error("timed out on a socket, with this unread: " + unread_.substr(0, 2000));
  }
}

bool Socket::read_more() {
  for (;; wait_until_ready(false)) {
    const auto bytes = try_read();
    if (!bytes) return false;
    unread_ += *bytes;
    if (!bytes->empty()) return true;
  }
}

ReservedAddress::ReservedAddress(const std::string& address) : text_(address) {
  if (address.starts_with(unix_prefix)) return;
  Endpoint endpoint(address);
  holder_ = endpoint.open();
  endpoint.bind(holder_);
  checked(getsockname(holder_.get(), &endpoint.any, &endpoint.size), "getsockname");
  text_ = address.substr(0, address.rfind(':') + 1) + std::to_string(ntohs(endpoint.ip.sin_port));
}

Descriptor ReservedAddress::listen(int backlog) const {
  const Endpoint endpoint(text_);
  if (text_.starts_with(unix_prefix)) unlink(endpoint.local.sun_path);
  Descriptor fd = endpoint.open();
  endpoint.bind(fd);
  checked(::listen(fd.get(), backlog), "listen");
  return fd;
}

std::string port_of(const std::string& address) {
  return address.substr(address.rfind(':') + 1);
}

}  // namespace harness
