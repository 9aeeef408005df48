#include "transport/client_connection.hpp"

#include "transport/http1_client.hpp"
#include "transport/opening.hpp"
#include "transport/worker.hpp"

namespace sidestep::transport {
namespace {

constexpr auto linger_round = std::chrono::seconds(2);
constexpr uint8_t max_linger_rounds = 15;

}  // namespace

ClientConnection::ClientConnection(Worker& worker, const base::Ip& ip) : Socket(worker), ip_(ip) {
  worker.clients_.push_back(*this);
}

ClientConnection::~ClientConnection() {
  --worker().client_count;
}

void ClientConnection::start(Worker& worker, base::Descriptor descriptor, const base::Ip& ip,
                             std::shared_ptr<const Entrance> entrance) {
  auto& connection = *new ClientConnection(worker, ip);
  connection.adopt(std::move(descriptor));
  connection.set_deadline(worker.timeouts.request_head);
  connection.session_ = new Opening(connection, std::move(entrance));
  if (worker.is_draining()) connection.drain();
}

Worker& ClientConnection::worker() const {
  return static_cast<Worker&>(loop());
}

http::Peer ClientConnection::peer() const {
  return {ip_, tls() != nullptr, tls() ? tls()->client_subject() : std::string_view()};
}

void ClientConnection::drop_session() {
  if (session_) loop().dispose(std::exchange(session_, nullptr));
}

void ClientConnection::become(Session* session, std::string_view bytes) {
  drop_session();
  session_ = session;
  if (!bytes.empty()) session->received(bytes);
}

void ClientConnection::rest() {
  if (has_ended_) return end(Ending::close);
  drop_session();
  set_deadline(worker().is_draining() ? Worker::drain_grace : worker().timeouts.keep_alive);
}

void ClientConnection::end(Ending ending) {
  drop_session();
  ending_ = ending;
  if (ending == Ending::linger) resume_watching();
  pause_reading(false);
  set_deadline(worker().timeouts.silence);
  if (ending == Ending::abort) return schedule();
  finish();
}

void ClientConnection::hang_up() {
  Session* const session = session_;
  drop_session();
  Deadline::cancel();
  base::Link<ClientConnection>::unlink();
  if (session) session->lost();
  // A body that only the close would end must not look whole.
  if (unsent() > 0) return abort();
  close();
}

void ClientConnection::drain() {
  if (session_) return session_->drain();
  if (ending_ == Ending::none) rest();
}

void ClientConnection::received(std::string_view bytes) {
  if (session_) return session_->received(bytes);
  heard_while_lingering_ = ending_ != Ending::none;
  if (ending_ == Ending::none) become(new Http1Client(*this), bytes);
}

void ClientConnection::ended(bool) {
  has_ended_ = true;
  if (session_) return session_->ended();
  if (ending_ != Ending::none) return;
  say_goodbye();
  hang_up();
}

void ClientConnection::flushing() {
  if (session_) session_->flushing();
}

void ClientConnection::flushed() {
  if (session_) return session_->flushed();
  if (ending_ == Ending::none) return;
  if (ending_ == Ending::linger && !has_ended_) {
    if (linger_rounds_ == 0) set_deadline(linger_round);
    linger_rounds_ = std::max<uint8_t>(linger_rounds_, 1);
    return;
  }
  if (ending_ == Ending::abort) abort();
  hang_up();
}

void ClientConnection::blocked() {
  if (session_) return session_->blocked();
  set_deadline(worker().timeouts.silence);
}

void ClientConnection::expired() {
  const base::Duration silence = worker().timeouts.silence;
  if (const auto stuck = stuck_for(); stuck < silence && !(session_ && session_->has_step_due())) {
    return set_deadline(silence - stuck);
  }
  if (session_) return session_->expired();
  if (linger_rounds_ > 0 && std::exchange(heard_while_lingering_, false) &&
      linger_rounds_ < max_linger_rounds) {
    ++linger_rounds_;
    return set_deadline(linger_round);
  }
  if (ending_ == Ending::none) say_goodbye();
  hang_up();
}

}  // namespace sidestep::transport
