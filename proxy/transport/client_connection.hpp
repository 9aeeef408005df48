#pragma once

#include <memory>

#include "base/agenda.hpp"
#include "base/memory.hpp"
#include "http/stream.hpp"
#include "net/socket.hpp"

namespace sidestep::transport {

class Worker;

// How a listener's connections begin.
struct Entrance {
  std::shared_ptr<const net::TlsContext> tls;
  bool proxy_protocol = false;
};

// The protocol that a client's connection is speaking just now. The callbacks are the socket's.
class Session : public base::Disposable, public base::Pooled {
 public:
  virtual net::Intake intake() { return {}; }
  virtual void received(std::string_view bytes) = 0;
  virtual void received_piped(base::Piped& /*bytes*/) {}
  virtual void ended() = 0;
  virtual void expired() = 0;
  virtual void flushing() {}
  virtual void flushed() {}
  virtual void blocked() {}
  // Whether its deadline is for something other than silence.
  virtual bool has_step_due() const { return false; }
  // The worker has begun to drain.
  virtual void drain() {}
  // Last, if the connection goes while this is its session: reset whatever is under way.
  virtual void lost() {}
};

// A client's connection. Between HTTP/1.1 requests it has no session, and so costs little.
class ClientConnection final : public net::Socket,
                               public base::Link<ClientConnection>,
                               base::Deadline {
 public:
  enum class Ending : uint8_t {
    none,
    close,
    linger,  // Reads on for a while, as closing on unread bytes could destroy the response.
    abort,
  };

  static void start(Worker& worker, base::Descriptor descriptor, const base::Ip& ip,
                    std::shared_ptr<const Entrance> entrance);
  ~ClientConnection() override;

  Worker& worker() const;
  http::Peer peer() const;
  void set_ip(const base::Ip& ip) { ip_ = ip; }
  bool has_ended() const { return has_ended_; }
  void set_deadline(base::Duration after) { loop().set(*this, after); }
  void cancel_deadline() { Deadline::cancel(); }

  // Each of these four is the session's last act: it gets no further callback but `lost`.
  // The new session, which the connection now owns, is given `bytes`.
  void become(Session* session, std::string_view bytes);
  // Waits for the next HTTP/1.1 request.
  void rest();
  // Ends the connection once its output is written.
  void end(Ending ending);
  void hang_up();

  void drain();

 private:
  ClientConnection(Worker& worker, const base::Ip& ip);

  void drop_session();
  net::Intake intake() override {
    return session_ ? session_->intake() : net::Intake::first_look();
  }
  void received(std::string_view bytes) override;
  void received_piped(base::Piped& bytes) override { session_->received_piped(bytes); }
  void ended(bool clean) override;
  void failed(std::string_view) override { hang_up(); }
  void flushing() override;
  void flushed() override;
  void blocked() override;
  void expired() override;

  Session* session_ = nullptr;
  base::Ip ip_;
  Ending ending_ = Ending::none;
  uint8_t linger_rounds_ = 0;
  bool heard_while_lingering_ = false;
  bool has_ended_ = false;
};

}  // namespace sidestep::transport
