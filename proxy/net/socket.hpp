#pragma once

#include <memory>
#include <string_view>

#include "base/agenda.hpp"
#include "base/buffer.hpp"
#include "base/descriptor.hpp"
#include "base/pipe.hpp"
#include "net/loop.hpp"
#include "net/socket_address.hpp"
#include "net/tls.hpp"

namespace sidestep::net {

// How a socket's next read is to be done.
struct Intake {
  // Below this, the two system calls of a pipe cost more than the copies that they save.
  static constexpr size_t worth_piping = size_t{32} * 1024;
  // For the start of a message: most fit whole, and of a large one little is copied.
  static Intake first_look() { return {.size = worth_piping}; }

  size_t size = SIZE_MAX;
  bool piped = false;
};

// A stream socket, plain or TLS, for a connection to derive from. It owns itself: `close` has it
// deleted at the end of the round, and no callback fires after that.
//
// Callbacks come only from the loop, never from inside a call. It keeps one level-triggered event,
// which changes only under backpressure, so a request costs no epoll_ctl.
class Socket : public base::Task {
 public:
  ~Socket() override;

  // Bytes added here go out at the end of the round.
  base::Buffer& output() {
    schedule();
    return output_;
  }
  // The same, except that large data skips the copy if the kernel takes it now.
  void write(std::string_view data, std::string_view suffix = {});
  // How much the kernel would take straight from a pipe now.
  size_t pipe_room();
  void write(base::Piped& bytes);
  size_t unsent() const { return output_.size() + (tls_ ? tls_->wire().size() : 0); }
  // Whoever is writing should pause until `flushed`.
  bool is_full() const { return unsent() >= size_t{32} * 1024; }
  // How long since TCP last sent anything, or for ever if nothing is held up by TCP.
  base::Duration stuck_for() const;
  // Has `flushing`, and then `flushed` or `blocked`, fire at the end of the round.
  void schedule() {
    if (!closed_ && !flushing_) loop_.defer(*this);
  }

  void pause_reading(bool paused) {
    paused_ = paused;
    if (!paused && !watching_reads_) schedule();
  }

  // An adopted socket leaves its first acknowledgement to the response. A peer that has more to
  // send may be waiting for that acknowledgement, and this releases it.
  void expect_more();

  // A socket that was adopted with bytes waiting is read before libevent has heard of it. These
  // keep it that way and end that, and say whether they did anything.
  bool put_off_watching();
  bool resume_watching();

  // Ends the sending side once all is written.
  void finish();
  // Closes now. A TLS peer is told only if `finish` or `say_goodbye` came first.
  void close();
  void say_goodbye();
  // Closes with a reset, so that the peer cannot take what it got for the whole.
  void abort();

  Loop& loop() const { return loop_; }
  bool is_closed() const { return closed_; }
  const TlsStream* tls() const { return tls_.get(); }
  // `early` is what was already read of the handshake; the caller must be in `received`.
  void start_tls(std::unique_ptr<TlsStream> tls, std::string_view early = {});

 protected:
  explicit Socket(Loop& loop) : loop_(loop) {}

  // The first read is tried at the end of the round.
  void adopt(base::Descriptor descriptor);
  // May be called again after a failure, and the output is kept.
  void connect(const SocketAddress& address);
  // Whether `connect` failed for want of something on this machine, such as a descriptor.
  bool is_exhausted() const;
  // Asks the kernel, for a connection that has lain unused, whether anything has come.
  bool is_quiet() const;
  // Whether any byte went to the kernel since the last `forget_sent`.
  bool has_sent() const { return has_sent_; }
  void forget_sent() { has_sent_ = false; }

  // Once, after `connect` and any handshake.
  virtual void connected() {}
  // Before each read of a plain socket.
  virtual Intake intake() { return {}; }
  // The bytes last only for the call.
  virtual void received(std::string_view bytes) = 0;
  // In place of `received`, where the intake was piped.
  virtual void received_piped(base::Piped& /*bytes*/) {}
  // Once: the peer will send no more. `clean` is false if TLS was cut off without its goodbye.
  virtual void ended(bool clean) = 0;
  // The connection is of no more use. `cause` is static text. Must `close` or `connect` again.
  virtual void failed(std::string_view cause) = 0;
  // Output is being discarded. What the peer sent first can still be read, unless this closes.
  virtual void write_failed(std::string_view cause) { failed(cause); }
  // The last chance to add to this round's write.
  virtual void flushing() {}
  virtual void flushed() {}
  // Some output has to wait. Fires again whenever the peer takes part of it.
  virtual void blocked() {}

 private:
  static void on_event(int fd, short what, void* context);
  int fd() const;
  void run() final;
  void set_event(int fd, short what);
  void update_event();
  void release_descriptor();
  void finish_connecting();
  void read();
  // Returns whether it stopped at the intake's size.
  bool read_once();
  ssize_t read_piped(const Loop::Pipe& pipe, size_t size);
  void decrypt(std::string_view wire);
  void end_input(bool clean);
  void send_output();
  size_t send(std::string_view first, std::string_view second, std::string_view third);

  Loop& loop_;
  EventStorage event_;
  base::Buffer output_;
  std::unique_ptr<TlsStream> tls_;
  int write_error_ = 0;
  bool has_descriptor_ : 1 = false;
  bool connecting_ : 1 = false;
  bool just_adopted_ : 1 = false;
  bool unwatched_ : 1 = false;
  bool paused_ : 1 = false;
  bool watching_reads_ : 1 = false;
  bool at_end_ : 1 = false;
  bool kernel_full_ : 1 = false;
  bool has_sent_ : 1 = false;
  bool corked_ : 1 = false;
  bool acks_delayed_ : 1 = false;
  bool flushing_ : 1 = false;
  bool finishing_ : 1 = false;
  bool finished_ : 1 = false;
  bool write_error_told_ : 1 = false;
  bool closed_ : 1 = false;
};

}  // namespace sidestep::net
