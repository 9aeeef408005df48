#include "core/exchange.hpp"

#include "http/rules.hpp"

namespace sidestep::core {
namespace {

constexpr uint8_t max_deliveries = 2;
constexpr uint8_t max_retries = 8;
// HTTP/2 has no flow control for heads, so only a count can bound them. The rest are dropped.
constexpr uint8_t max_interim_heads = 32;

struct Mishap {
  Failure failure;
  balance::Outcome outcome;
  bool delivered;
};

Mishap to_mishap(http::Reset reason) {
  using balance::Outcome;
  switch (reason) {
    case http::Reset::unreachable: return {Failure::unreachable, Outcome::unreachable, false};
    case http::Reset::exhausted: return {Failure::exhausted, Outcome::unused, false};
    case http::Reset::unsent: return {Failure::backend_closed, Outcome::stale, false};
    case http::Reset::stale: return {Failure::backend_closed, Outcome::stale, true};
    case http::Reset::malformed: return {Failure::bad_response, Outcome::completed, true};
    default: return {Failure::backend_closed, Outcome::broken, true};
  }
}

Failure refusal_of(balance::Verdict verdict) {
  switch (verdict) {
    case balance::Verdict::queue_full: return Failure::queue_full;
    case balance::Verdict::queue_timeout: return Failure::queue_timeout;
    default: return Failure::no_backend;
  }
}

}  // namespace

using balance::Outcome;
using balance::Verdict;

void Exchange::Attempt::cancel() {
  if (backend) std::exchange(backend, nullptr)->reset(http::Reset::cancelled);
}

void Exchange::woken() {
  if (phase_ == Phase::queued) return follow(attempt_->poll(now()));
  if (phase_ == Phase::sent) try_rescue();
}

void Exchange::follow(Verdict verdict) {
  const bool was_queued = phase_ == Phase::queued;
  if (verdict == Verdict::waiting) {
    if (!was_queued) queued_since_ = now();
    phase_ = Phase::queued;
    return;
  }
  if (was_queued) {
    record_.queued += now() - std::exchange(queued_since_, now());
    record_.held = attempt_->held();
  }
  if (verdict == Verdict::granted) return send(*attempt_);
  // A retry that finds nowhere to go leaves the client with the failure that called for it.
  const bool gave_up =
      record_.failure != Failure::none && refusal_of(verdict) == Failure::no_backend;
  fail({gave_up ? record_.failure : refusal_of(verdict)});
}

void Exchange::send(Attempt& attempt) {
  const Reuse reuse = record_.retries > 0                                  ? Reuse::none
                      : http::is_idempotent(request_.method) && !has_body_ ? Reuse::any
                                                                           : Reuse::recent;
  phase_ = Phase::sent;
  ++deliveries_;
  attempt.paused = false;
  http::Stream& backend = proxy_.connector.connect(attempt.target(), attempt, request_, reuse);
  attempt.backend = &backend;
  backend.head(request_, !has_body_);
  if (has_body_) {
    const bool end = request_ended_ && !request_trailers_;
    if (end || !replay_.empty()) backend.data(replay_.view(), end);
    if (request_trailers_) backend.trailers(*request_trailers_);
    if (request_ended_) attempt.uploaded(now());
    update_client_pause();
  }
  if (&attempt == attempt_) restart_deadline();
}

void Exchange::try_rescue() {
  if (second_ || deliveries_ >= max_deliveries || !attempt_->wants_rescue(now())) return;
  auto second = std::make_unique<Attempt>(*this);
  if (second->rescue(*attempt_, now()) != Verdict::granted) return;
  second_ = std::move(second);
  rival_ = second_.get();
  record_.rescued = true;
  send(*rival_);
}

void Exchange::keep_only(Attempt& winner, Outcome other_outcome) {
  if (!rival_) return;
  Attempt& other = &winner == rival_ ? *attempt_ : *rival_;
  attempt_ = &winner;
  rival_ = nullptr;
  other.cancel();
  other.close(other_outcome, now());
}

void Exchange::attempt_paused(Attempt& attempt, bool paused) {
  attempt.paused = paused;
  update_client_pause();
  if (has_body_) restart_deadline();
}

void Exchange::attempt_failed(Attempt& attempt, http::Reset reason, std::string_view detail) {
  attempt.backend = nullptr;
  if (response_ended_ || phase_ == Phase::tunnel) return finish(Outcome::completed);
  const Mishap mishap = to_mishap(reason);
  if (!mishap.delivered) --deliveries_;
  // One bad page says no more of a backend's health than any other server error.
  if (reason == http::Reset::malformed && phase_ == Phase::sent) {
    attempt.responded(describe(mishap.failure).status, now());
  }
  if (rival_) return keep_only(&attempt == rival_ ? *attempt_ : *rival_, mishap.outcome);

  record_.detail = detail;
  if (proxy_.recorder) record_.backend = request_.text.keep(attempt.target().name);
  // Another backend would send the same bad response, and another connection is no easier to get.
  const bool worth_it = reason != http::Reset::malformed && reason != http::Reset::exhausted;
  const bool harmless = !mishap.delivered || http::is_idempotent(request_.method);
  if (phase_ == Phase::sent && replayable_ && worth_it && harmless &&
      deliveries_ < max_deliveries && record_.retries < max_retries) {
    return retry(mishap.outcome, mishap.failure);
  }
  fail({mishap.failure}, mishap.outcome);
}

void Exchange::retry(Outcome outcome, Failure failure) {
  record_.failure = failure;
  Deadline::cancel();
  const Verdict verdict = attempt_->retry(outcome, now());
  if (verdict == Verdict::granted || verdict == Verdict::waiting) ++record_.retries;
  if (verdict != Verdict::granted || outcome != Outcome::stale || !pinned_) return follow(verdict);
  // A killed process may close its connections before its listener, and the second delivery is
  // the last. After a moment, the connection is either refused or good.
  phase_ = Phase::backing_off;
  proxy_.agenda.set(*this, base::Agenda::grain);
}

void Exchange::response_head(Attempt& attempt, http::Head& head, bool end) {
  if (head.is_interim()) {
    if (&attempt == attempt_) interim_head(head);
    return;
  }
  if (head.status == 101 && (request_.upgrade.empty() || head.upgrade.empty())) {
    attempt.cancel();
    return attempt_failed(attempt, http::Reset::malformed, "an upgrade that was not offered");
  }
  keep_only(attempt, Outcome::abandoned);
  attempt.responded(head.status, now());
  phase_ = Phase::responding;
  replayable_ = false;
  replay_.clear();
  record_.status = head.status;
  record_.failure = Failure::none;
  record_.detail = {};
  record_.backend = attempt.target().name;
  record_.to_head = now() - started_;

  head.closing = false;  // That was the backend's connection.
  edit_headers(route_->settings.response_headers, head);
  if (!route_->sticky_cookie.empty() && token_ != attempt.target().token) {
    set_sticky_cookie(*route_, attempt.target().token, https_, head);
  }
  if (head.status == 101) open_tunnel();
  // The client may have filled up during an earlier attempt, and will not say so again.
  if (client_full_ && !end) attempt.backend->pause(true);
  before_response_event(end);
  client_->head(head, end);
  after_response_event();
}

void Exchange::interim_head(http::Head& head) {
  if (head.status == 100) {
    awaiting_continue_ = false;
    if (!std::exchange(continued_, true)) client_->head(head, false);
  } else if (interim_heads_ < max_interim_heads) {
    ++interim_heads_;
    client_->head(head, false);
  }
  restart_deadline();
}

void Exchange::open_tunnel() {
  phase_ = Phase::tunnel;
  request_ended_ = false;
  attempt_->tunnel(now());
  if (proxy_.recorder) return;
  // A tunnel may stay for days, and only the access log would look at its head again.
  request_ = {};
  client_target_ = token_ = {};
}

void Exchange::response_data(std::string_view bytes, bool end) {
  record_.bytes_out += bytes.size();
  before_response_event(end);
  client_->data(bytes, end);
  after_response_event();
}

void Exchange::response_piped(base::Piped& bytes, bool end) {
  record_.bytes_out += bytes.size;
  before_response_event(end);
  client_->piped(bytes, end);
  after_response_event();
}

void Exchange::response_trailers(http::Head& trailers) {
  before_response_event(true);
  client_->trailers(trailers);
  after_response_event();
}

void Exchange::before_response_event(bool end) {
  response_ended_ = end;
  if (end && request_ended_) attempt_->backend = nullptr;
}

void Exchange::after_response_event() {
  if (!response_ended_) return restart_deadline();
  if (request_ended_) client_ = nullptr;
  // A backend that has accepted a request early may still be reading it; one that refused is not.
  if (request_ended_ || awaiting_continue_ || record_.status >= 300) {
    return finish(Outcome::completed);
  }
  restart_deadline();
}

}  // namespace sidestep::core
