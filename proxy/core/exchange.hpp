#pragma once

#include <memory>

#include "balance/lease.hpp"
#include "base/agenda.hpp"
#include "base/buffer.hpp"
#include "core/actions.hpp"
#include "core/proxy.hpp"
#include "http/stream.hpp"

namespace sidestep::core {

// Carries one request to a backend, and the response back. It owns itself, and `finish` is its
// one way out.
//
//   head -> route -> lease -> (queue) -> send -> response head -> bodies or tunnel -> finish
//                      ^                   |
//                      +------ retry ------+
//
// Until a response begins, a small body is kept so that the request can be sent again. A rescue
// runs a second attempt beside the first, and the first final head wins.
//
// exchange.cpp follows the request, exchange_backend.cpp the attempts and the response.
class Exchange final : public http::Responder,
                       public base::Disposable,
                       public base::Pooled,
                       base::Deadline,
                       base::Wakeup {
 public:
  Exchange(Proxy& proxy, std::shared_ptr<const Plan> plan, http::Stream& client,
           const http::Peer& peer)
      : proxy_(proxy), plan_(std::move(plan)), client_(&client), peer_(peer) {}

  void head(http::Head& head, bool end) override;
  void data(std::string_view bytes, bool end) override;
  void trailers(http::Head& trailers) override;
  void reset(http::Reset reason, std::string_view detail) override;
  void pause(bool paused) override;
  void refuse(http::Fault fault) override;
  size_t pipe_room() override;
  void piped(base::Piped& bytes, bool end) override;

 private:
  // A lease, and the stream to the backend that it led to.
  struct Attempt final : http::Stream, balance::Lease, base::Pooled {
    explicit Attempt(Exchange& exchange) : exchange(exchange) {}
    void head(http::Head& head, bool end) override { exchange.response_head(*this, head, end); }
    void data(std::string_view bytes, bool end) override { exchange.response_data(bytes, end); }
    void trailers(http::Head& trailers) override { exchange.response_trailers(trailers); }
    void reset(http::Reset reason, std::string_view detail) override {
      exchange.attempt_failed(*this, reason, detail);
    }
    void pause(bool is_paused) override { exchange.attempt_paused(*this, is_paused); }
    size_t pipe_room() override { return exchange.client_->pipe_room(); }
    void piped(base::Piped& bytes, bool end) override { exchange.response_piped(bytes, end); }
    void wake() override { exchange.proxy_.agenda.wake(exchange); }
    void cancel();

    Exchange& exchange;
    http::Stream* backend = nullptr;
    bool paused = false;
  };

  enum class Phase : uint8_t {
    new_request,
    queued,
    backing_off,  // Granted, but to a backend that may be in the middle of dying.
    sent,
    responding,
    tunnel,
    finished,
  };

  base::Time now() const { return proxy_.agenda.now(); }

  // The request.
  void add_request_id();
  void keep_for_replay(std::string_view bytes);
  http::Stream* backend_for(bool end);
  void request_moved(bool end);
  void update_client_pause();
  void restart_deadline();
  void expired() override;

  // The attempts.
  void woken() override;
  void follow(balance::Verdict verdict);
  void send(Attempt& attempt);
  void try_rescue();
  void keep_only(Attempt& winner, balance::Outcome other_outcome);
  void attempt_paused(Attempt& attempt, bool paused);
  void attempt_failed(Attempt& attempt, http::Reset reason, std::string_view detail);
  void retry(balance::Outcome outcome, Failure failure);

  // The response.
  void response_head(Attempt& attempt, http::Head& head, bool end);
  void interim_head(http::Head& head);
  void open_tunnel();
  void response_data(std::string_view bytes, bool end);
  void response_piped(base::Piped& bytes, bool end);
  void response_trailers(http::Head& trailers);
  void before_response_event(bool end);
  void after_response_event();

  // The ways out.
  void reply(Reply reply);
  void fail(Refusal refusal, balance::Outcome outcome = balance::Outcome::unused);
  void end_attempts(balance::Outcome outcome);
  void finish(balance::Outcome outcome);

  Proxy& proxy_;
  const std::shared_ptr<const Plan> plan_;
  const Route* route_ = nullptr;
  http::Stream* client_;  // Null once parted.
  const http::Peer peer_;

  http::Head request_;
  std::string_view client_target_;
  std::string_view token_;  // The sticky cookie as it came.
  base::Buffer replay_;
  std::unique_ptr<http::Head> request_trailers_;

  Attempt first_{*this};
  std::unique_ptr<Attempt> second_;
  Attempt* attempt_ = &first_;
  Attempt* rival_ = nullptr;  // The other, while a rescue races it.

  Record record_;
  base::Time started_ = now();
  base::Time queued_since_;
  Phase phase_ = Phase::new_request;
  uint8_t deliveries_ = 0;  // Attempts that a backend may have acted on.
  uint8_t interim_heads_ = 0;
  bool https_ = false;
  bool pinned_ = false;
  bool has_body_ = false;
  bool replayable_ = true;
  bool request_ended_ = false;
  bool response_ended_ = false;
  bool awaiting_continue_ = false;
  bool continued_ = false;
  bool client_full_ = false;
  bool client_paused_ = false;
};

}  // namespace sidestep::core
