#include "channel.hpp"

#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace sidestep::bench {

Channel::Channel(Loop& loop, int fd, SSL_CTX* tls)
    : loop_(loop),
      fd_(fd),
      readable_(loop, fd, EV_READ | EV_PERSIST, [this] { read(); }),
      writable_(loop, fd, EV_WRITE, [this] { flush(); }) {
  if (tls) {
    tls_.reset(SSL_new(tls));
    SSL_set_fd(tls_.get(), fd);
    SSL_set_connect_state(tls_.get());
  }
  readable_.add();
}

Channel::~Channel() {
  readable_.remove();
  writable_.remove();
  ::close(fd_);
}

void Channel::send(std::string_view bytes) {
  if (unsent_.empty() && !bytes.empty()) bytes.remove_prefix(write(bytes));
  unsent_ += bytes;
}

void Channel::close() {
  if (std::exchange(closed_, true)) return;
  readable_.remove();
  writable_.remove();
  loop_.retire(*this);
  on_closed();
}

void Channel::read() {
  const auto buffer = loop_.read_buffer();
  if (!tls_) {
    const ssize_t size = recv(fd_, buffer.data(), buffer.size(), 0);
    if (size > 0) return on_data({buffer.data(), static_cast<size_t>(size)});
    if (size == 0 || errno != EAGAIN) close();
    return;
  }
  do {
    size_t size = 0;
    if (SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &size) == 1) {
      on_data({buffer.data(), size});
    } else if (SSL_get_error(tls_.get(), 0) == SSL_ERROR_WANT_READ) {
      break;
    } else {
      ERR_clear_error();
      close();
    }
  } while (!closed_ && SSL_has_pending(tls_.get()));
  if (!closed_ && backed_up()) flush();  // The handshake may just have ended.
}

void Channel::flush() {
  unsent_.erase(0, write(unsent_));
  if (unsent_.empty()) on_drained();
}

size_t Channel::write(std::string_view bytes) {
  if (closed_) return bytes.size();
  size_t size = 0;
  if (tls_) {
    if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &size) == 1) return size;
    if (SSL_get_error(tls_.get(), 0) == SSL_ERROR_WANT_WRITE) writable_.add();
    ERR_clear_error();
    return 0;
  }
  const ssize_t sent = ::send(fd_, bytes.data(), bytes.size(), 0);
  if (sent < 0 && errno != EAGAIN) return bytes.size();
  if (sent > 0) size = sent;
  if (size < bytes.size()) writable_.add();
  return size;
}

}  // namespace sidestep::bench
