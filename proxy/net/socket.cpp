#include "net/socket.hpp"

#include <event2/event.h>
#include <event2/event_struct.h>
#include <fcntl.h>
#include <sys/socket.h>

#include <cstring>

#include "net/socket_calls.hpp"

namespace sidestep::net {
namespace {

// From this size, a system call of its own costs less than a copy.
constexpr size_t direct_write_size = size_t{16} * 1024;

}  // namespace

Socket::~Socket() {
  release_descriptor();
}

int Socket::fd() const {
  return event_.get()->ev_fd;
}

void Socket::adopt(base::Descriptor descriptor) {
  set_event(descriptor.release(), 0);
  has_descriptor_ = just_adopted_ = acks_delayed_ = true;
  schedule();
}

void Socket::expect_more() {
  if (acks_delayed_ && has_descriptor_) delay_acks(fd(), false);
  acks_delayed_ = false;
}

bool Socket::put_off_watching() {
  unwatched_ = event_.get()->ev_events == EV_PERSIST && !at_end_;
  return unwatched_;
}

bool Socket::resume_watching() {
  if (!unwatched_) return false;
  unwatched_ = false;
  schedule();
  return true;
}

void Socket::connect(const SocketAddress& address) {
  release_descriptor();
  connecting_ = at_end_ = kernel_full_ = write_error_told_ = false;
  write_error_ = 0;
  base::Descriptor descriptor = begin_connecting(address, write_error_);
  if (!descriptor) return schedule();
  set_event(descriptor.release(), EV_WRITE);
  has_descriptor_ = connecting_ = true;
}

bool Socket::is_exhausted() const {
  return is_shortage(write_error_);
}

void Socket::start_tls(std::unique_ptr<TlsStream> tls, std::string_view early) {
  tls_ = std::move(tls);
  if (!early.empty()) decrypt(early);
}

void Socket::set_event(int fd, short what) {
  if (has_descriptor_) event_del(event_.get());
  event_assign(event_.get(), loop_.base_.get(), fd, static_cast<short>(what | EV_PERSIST), on_event,
               this);
  if (what != 0) event_add(event_.get(), nullptr);
  watching_reads_ = (what & EV_READ) != 0;
}

void Socket::update_event() {
  // A pause takes effect only when bytes do come, as most are over before that.
  short what = watching_reads_ || !paused_ ? EV_READ : 0;
  // An ended input is always readable, so only an edge can tell of a reset.
  if (at_end_) what = EV_READ | EV_ET;
  if (unwatched_ && !kernel_full_) return;
  unwatched_ = false;
  if (kernel_full_) what |= EV_WRITE;
  if ((event_.get()->ev_events & ~EV_PERSIST) != what) set_event(fd(), what);
}

void Socket::release_descriptor() {
  if (!has_descriptor_) return;
  has_descriptor_ = false;
  event_del(event_.get());
  ::close(fd());
}

void Socket::on_event(int, short what, void* context) {
  auto& self = *static_cast<Socket*>(context);
  self.loop_.before_socket_event();
  if (self.connecting_) return self.finish_connecting();
  if ((what & EV_WRITE) != 0) {
    self.kernel_full_ = false;
    self.schedule();
  }
  if ((what & EV_READ) != 0) self.read();
}

void Socket::finish_connecting() {
  if (const int error = pending_error(fd())) return failed(strerrordesc_np(error));
  connecting_ = false;
  update_event();
  schedule();
  if (tls_) return decrypt({});
  connected();
}

bool Socket::is_quiet() const {
  char byte = 0;
  return ::recv(fd(), &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN;
}

void Socket::read() {
  if (at_end_) {
    if (const int error = pending_error(fd())) failed(strerrordesc_np(error));
    return;
  }
  if (paused_) {
    watching_reads_ = false;
    return update_event();
  }
  if (read_once() && !closed_ && !paused_) read_once();
}

bool Socket::read_once() {
  const Intake plan = tls_ ? Intake() : intake();
  const Loop::Pipe* const pipe = plan.piped ? loop_.pipe() : nullptr;
  char* const space = loop_.wire_space_.get();
  const ssize_t size = pipe ? read_piped(*pipe, plan.size)
                            : plain_recv(fd(), space, std::min(plan.size, Loop::read_size));
  if (size == 0) end_input(!tls_ && write_error_ == 0);
  if (size < 0 && errno != EAGAIN && errno != EINTR) failed(strerrordesc_np(errno));
  if (size <= 0 || pipe) return false;
  const std::string_view bytes(space, size);
  const bool has_more = bytes.size() == plan.size;
  loop_.more_follows_ = has_more;
  tls_ ? decrypt(bytes) : received(bytes);
  loop_.more_follows_ = false;
  return has_more;
}

ssize_t Socket::read_piped(const Loop::Pipe& pipe, size_t size) {
  const ssize_t moved = splice(fd(), nullptr, pipe.in.get(), nullptr, size, SPLICE_F_NONBLOCK);
  if (moved <= 0) return moved;
  base::Piped bytes{pipe.out.get(), static_cast<size_t>(moved)};
  received_piped(bytes);
  // Bytes left behind would go to another client.
  if (bytes.size > 0) loop_.pipe_.reset();
  return moved;
}

void Socket::decrypt(std::string_view wire) {
  for (auto state = TlsStream::State::more; state == TlsStream::State::more && !closed_;) {
    const bool was_open = tls_->is_open();
    std::string_view plain;
    state = tls_->decrypt(wire, {loop_.plain_space_.get(), Loop::read_size}, plain);
    if (!tls_->wire().empty()) schedule();
    if (!was_open && tls_->is_open()) {
      schedule();
      connected();
    }
    if (!plain.empty() && !closed_) received(plain);
    if (closed_) return;
    if (state == TlsStream::State::ended) return end_input(true);
    if (state == TlsStream::State::failed) {
      send(tls_->wire().view(), {}, {});  // The alert that says why.
      return failed(tls_->failure());
    }
  }
}

void Socket::end_input(bool clean) {
  if (tls_ && !tls_->is_open()) return failed("closed during the TLS handshake");
  at_end_ = true;
  ended(clean);
  if (!closed_) schedule();
}

void Socket::write(std::string_view data, std::string_view suffix) {
  if (data.size() >= direct_write_size && has_descriptor_ && !connecting_ && !kernel_full_) {
    if (!tls_) {
      size_t sent = send(output_.view(), data, suffix);
      const auto take = [&sent](size_t size) {
        const size_t taken = std::min(size, sent);
        sent -= taken;
        return taken;
      };
      output_.consume(take(output_.size()));
      data.remove_prefix(take(data.size()));
      suffix.remove_prefix(take(suffix.size()));
    } else if (tls_->is_open()) {
      // Fill the record that is begun, then encrypt the rest from where it lies.
      const size_t fill = (direct_write_size - output_.size() % direct_write_size);
      output_.append(data.substr(0, fill));
      tls_->encrypt(output_.view());
      output_.clear();
      tls_->encrypt(std::exchange(data, {}).substr(fill));
      send_output();
    }
  }
  output().append(data);
  output_.append(suffix);
}

base::Duration Socket::stuck_for() const {
  constexpr auto for_ever = base::Duration::max();
  return kernel_full_ ? time_since_last_send(fd()).value_or(for_ever) : for_ever;
}

size_t Socket::pipe_room() {
  if (tls_ || !has_descriptor_ || connecting_) return 0;
  send_output();
  return kernel_full_ || write_error_ != 0 ? 0 : std::min(send_room(fd()), Loop::read_size);
}

void Socket::write(base::Piped& bytes) {
  const ssize_t sent = splice(bytes.fd, nullptr, fd(), nullptr, bytes.size, SPLICE_F_NONBLOCK);
  if (sent < 0 && errno != EAGAIN) write_error_ = errno;
  has_sent_ |= sent > 0;
  corked_ &= sent <= 0;
  bytes.size -= std::max<ssize_t>(sent, 0);
  schedule();
  // The pipe is shared, so what the kernel did not take after all is copied.
  while (bytes.size > 0) {
    char* const space = output_.reserve(bytes.size);
    const ssize_t size = ::read(bytes.fd, space, bytes.size);
    if (size <= 0) {
      write_error_ = EIO;
      return;
    }
    output_.commit(space + size);
    bytes.size -= size;
  }
}

// Returns how many bytes are dealt with, which after an error is all of them.
size_t Socket::send(std::string_view first, std::string_view second, std::string_view third) {
  const size_t size = first.size() + second.size() + third.size();
  if (size == 0 || write_error_ != 0) return size;
  // The start of a large body shares a packet with what follows, and the last bytes with the FIN.
  corked_ = loop_.more_follows_;
  const int flags = MSG_NOSIGNAL | (corked_ || finishing_ ? MSG_MORE : 0);
  ssize_t sent = 0;
  if (size == first.size()) {
    sent = plain_send(fd(), first.data(), size, flags);
  } else {
    const auto piece = [](auto text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
    iovec pieces[] = {piece(first), piece(second), piece(third)};
    const msghdr message{.msg_iov = pieces, .msg_iovlen = std::size(pieces)};
    sent = ::sendmsg(fd(), &message, flags);
  }
  if (sent < 0 && errno != EAGAIN) {
    write_error_ = errno;
    return size;
  }
  has_sent_ |= sent > 0;
  kernel_full_ = sent < static_cast<ssize_t>(size);
  return std::max<ssize_t>(sent, 0);
}

void Socket::send_output() {
  if (kernel_full_) return;
  if (tls_ && tls_->is_open()) {
    tls_->encrypt(output_.view());
    output_.clear();
    if (finishing_) tls_->say_goodbye();
  }
  base::Buffer& wire = tls_ ? tls_->wire() : output_;
  wire.consume(send(wire.view(), {}, {}));
}

void Socket::run() {
  if (!has_descriptor_ && write_error_ != 0) return failed(strerrordesc_np(write_error_));
  if (!has_descriptor_ || connecting_) return;
  flushing_ = true;
  if (just_adopted_) {
    just_adopted_ = false;
    read();
    if (closed_) return;
  }
  flushing();
  flushing_ = false;
  if (closed_) return;
  send_output();
  if (corked_) send_at_once(fd());
  corked_ = false;
  if (write_error_ != 0 && !write_error_told_) {
    write_error_told_ = true;
    write_failed(strerrordesc_np(write_error_));
    if (!has_descriptor_ || connecting_) return;
  }
  if (unsent() > 0) {
    blocked();
  } else {
    const bool shut = finishing_ && !finished_;
    finished_ = finishing_;
    flushed();
    if (shut && !closed_) shutdown(fd(), SHUT_WR);
  }
  if (!closed_) update_event();
}

void Socket::finish() {
  finishing_ = true;
  schedule();
}

void Socket::say_goodbye() {
  if (!tls_ || !has_descriptor_ || connecting_) return;
  finishing_ = true;
  send_output();
}

void Socket::close() {
  if (closed_) return;
  closed_ = true;
  Task::unlink();
  release_descriptor();
  loop_.dispose(this);
}

void Socket::abort() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  if (has_descriptor_) setsockopt(fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
  close();
}

}  // namespace sidestep::net
