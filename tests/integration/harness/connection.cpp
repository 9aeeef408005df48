#include "harness/connection.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>

#include "harness/wait.hpp"

namespace harness {

std::shared_ptr<Connection> Connection::start(Socket socket, Protocol protocol, Role role,
                                              TlsOptions tls, OnRequest on_request) {
  if (tls.alpn.empty()) tls.alpn = {is_http2(protocol) ? "h2" : "http/1.1"};
  if (is_tls(protocol)) socket.start_tls(tls, role);
  auto connection = std::make_shared<Connection>(
      std::move(socket),
      is_http2(protocol) ? make_http2_codec(role, is_tls(protocol)) : make_http1_codec(role));
  Connection* self = connection.get();
  self->codec_->on_request = [self, notify = std::move(on_request)](const SharedStream& state) {
    notify(state->request, Stream(self->shared_from_this(), state));
  };
  self->thread_ = std::thread(&Connection::pump, self);
  return connection;
}

Connection::Connection(Socket socket, std::unique_ptr<Codec> codec)
    : socket_(std::move(socket)),
      codec_(std::move(codec)),
      wake_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")) {}

void Connection::act(const std::function<void(Codec&)>& action) {
  const std::lock_guard lock(mutex_);
  action(*codec_);
  write_output();
  eventfd_write(wake_.get(), 1);
}

void Connection::wait(std::string_view what, const std::function<bool(const Codec&)>& condition) {
  std::unique_lock lock(mutex_);
  const bool in_time =
      changed_.wait_for(lock, patience, [&] { return !violation_.empty() || condition(*codec_); });
  if (!violation_.empty()) throw std::runtime_error(violation_);
  if (!in_time) throw std::runtime_error(fmt::format("timed out waiting for {}", what));
}

void Connection::close() {
  act([this](Codec&) { closing_ = true; });
  std::call_once(joined_, [this] { thread_.join(); });
}

bool Connection::closed() {
  const std::lock_guard lock(mutex_);
  return closing_ || peer_closed_;
}

TlsFacts Connection::tls() {
  const std::lock_guard lock(mutex_);
  return socket_.tls();
}

std::string Connection::violation() {
  const std::lock_guard lock(mutex_);
  return violation_;
}

void Connection::pump() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const bool reading = !peer_closed_ && codec_->wants_input();
    const short events = socket_.events(reading, !codec_->output.view().empty());
    const bool watch = events != 0 && (!peer_closed_ || (events & POLLOUT));
    std::array<pollfd, 2> watched{{{watch ? socket_.fd() : -1, events}, {wake_.get(), POLLIN}}};
    lock.unlock();
    poll(watched.data(), watched.size(), -1);
    lock.lock();
    eventfd_t wakes = 0;
    eventfd_read(wake_.get(), &wakes);
    if (reading && !closing_) read_input();
    write_output();
    changed_.notify_all();
  }
  socket_.close();
  wake_ = Descriptor();
  codec_->abandon();
  changed_.notify_all();
}

void Connection::read_input() {
  try {
    if (const auto bytes = socket_.try_read()) {
      codec_->receive(*bytes);
    } else {
      peer_closed_ = true;
      codec_->receive_close();
    }
  } catch (const std::runtime_error& error) {
    violation_ = error.what();
    closing_ = true;
  }
}

void Connection::write_output() {
  ByteQueue& output = codec_->output;
  while (!output.view().empty()) {
    const auto sent = socket_.fd() < 0 ? std::nullopt : socket_.try_send(output.view());
    if (sent == 0U) return;
    if (!sent) codec_->output_lost = true;
    output.drop(sent.value_or(output.view().size()));
  }
  if (std::exchange(codec_->shut_down_after_output, false)) socket_.shutdown_sending();
}

}  // namespace harness
