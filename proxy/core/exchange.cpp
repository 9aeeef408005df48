#include "core/exchange.hpp"

#include "http/forwarding.hpp"
#include "http/rules.hpp"

namespace sidestep::core {
namespace {

constexpr size_t replay_limit = size_t{64} * 1024;

// How long a backend may leave `Expect: 100-continue` unanswered before the proxy answers for it.
constexpr auto continue_patience = std::chrono::seconds(1);

Failure to_failure(http::Fault fault) {
  switch (fault) {
    case http::Fault::too_large: return Failure::head_too_large;
    case http::Fault::unsupported: return Failure::unsupported;
    case http::Fault::too_slow: return Failure::client_too_slow;
    default: return Failure::bad_request;
  }
}

}  // namespace

using balance::Outcome;

void Exchange::head(http::Head& head, bool end) {
  request_ = std::move(head);
  client_target_ = request_.target;
  request_.closing = false;  // That is the client's connection.
  request_ended_ = end;
  has_body_ = !end;
  const auto sender = http::add_forwarding(request_, peer_, plan_->trusted_proxies);
  record_.client = sender.ip;
  https_ = sender.https;
  if (proxy_.recorder) add_request_id();
  if (request_.method == "CONNECT") return fail({Failure::unsupported});
  if (!http::is_well_formed(request_)) return fail({Failure::bad_request});

  const auto found = plan_->find(request_, https_);
  route_ = found.route;
  if (!route_) {
    if (found.failure == Failure::bad_request) record_.detail = "a path that can be read two ways";
    return fail({found.failure});
  }
  const Refusal refusal = admit(found, request_, sender.ip, now());
  if (refusal.failure != Failure::none) return fail(refusal);
  if (!route_->pool) return reply(make_reply(*plan_, *route_, request_));

  const auto demand = make_demand(*route_, request_, found.path, sender.ip, has_body_);
  token_ = demand.token;
  pinned_ = demand.hash || !token_.empty();
  awaiting_continue_ = has_body_ && request_.expects_continue();
  edit_request(*route_, request_);
  follow(attempt_->acquire(route_->pool->balancer, demand, now()));
}

// The backend gets the id too, so that its log and ours can be matched.
void Exchange::add_request_id() {
  constexpr std::string_view name = "X-Request-Id";
  if (request_.find(name)) return;
  constexpr size_t digits = 32;
  char* const id = request_.text.allocate(digits);
  uint64_t bits = 0;
  for (size_t i = 0; i < digits; ++i, bits >>= 4) {
    if (i % 16 == 0) bits = proxy_.random.next();
    id[i] = "0123456789abcdef"[bits & 15];
  }
  request_.add(name, {id, digits});
}

void Exchange::data(std::string_view bytes, bool end) {
  record_.bytes_in += bytes.size();
  const auto& limit = route_->settings.max_body;
  if (limit && record_.bytes_in > *limit && phase_ != Phase::tunnel) {
    request_ended_ = end;
    if (end && response_ended_) client_ = nullptr;
    return fail({Failure::body_too_large}, Outcome::abandoned);
  }
  keep_for_replay(bytes);
  if (http::Stream* const backend = backend_for(end)) backend->data(bytes, end);
  request_moved(end);
}

size_t Exchange::pipe_room() {
  // Only a body of declared length is piped, and that was held against `max_body` at its head.
  return !replayable_ && attempt_->backend ? attempt_->backend->pipe_room() : 0;
}

void Exchange::piped(base::Piped& bytes, bool end) {
  record_.bytes_in += bytes.size;
  backend_for(end)->piped(bytes, end);
  request_moved(end);
}

void Exchange::trailers(http::Head& trailers) {
  request_trailers_ = std::make_unique<http::Head>(std::move(trailers));
  if (http::Stream* const backend = backend_for(true)) backend->trailers(*request_trailers_);
  request_moved(true);
}

void Exchange::keep_for_replay(std::string_view bytes) {
  if (!replayable_) return;
  // Until a backend is taking the body, this copy is the only safe one, whatever its size.
  const bool taken = phase_ == Phase::sent && !attempt_->paused;
  if (taken && std::max(record_.bytes_in, request_.length.value_or(0)) > replay_limit) {
    replayable_ = false;
    replay_.clear();
  } else {
    replay_.append(bytes);
  }
}

// The stream that the request's next event goes to. The last event may part both pairs.
http::Stream* Exchange::backend_for(bool end) {
  awaiting_continue_ = false;
  request_ended_ = end;
  if (!end || !response_ended_) return attempt_->backend;
  client_ = nullptr;
  return std::exchange(attempt_->backend, nullptr);
}

void Exchange::request_moved(bool end) {
  if (end && response_ended_) return finish(Outcome::completed);
  if (end && attempt_->backend && phase_ != Phase::tunnel) attempt_->uploaded(now());
  update_client_pause();
  restart_deadline();
}

void Exchange::update_client_pause() {
  // A client with nothing more to send is still listened to, so that its leaving is noticed.
  const bool paused =
      !request_ended_ && (attempt_->backend ? attempt_->paused : replay_.size() >= replay_limit);
  if (client_ && std::exchange(client_paused_, paused) != paused) client_->pause(paused);
}

void Exchange::pause(bool paused) {
  client_full_ = paused;
  if (attempt_->backend && !response_ended_) attempt_->backend->pause(paused);
  if (route_) restart_deadline();
}

void Exchange::reset(http::Reset, std::string_view) {
  client_ = nullptr;
  if (response_ended_ || phase_ == Phase::tunnel) return finish(Outcome::completed);
  record_.failure = Failure::client_left;
  finish(attempt_->backend ? Outcome::abandoned : Outcome::unused);
}

void Exchange::refuse(http::Fault fault) {
  if (phase_ == Phase::new_request) record_.client = peer_.ip;
  fail({to_failure(fault)}, attempt_->backend ? Outcome::abandoned : Outcome::unused);
}

void Exchange::restart_deadline() {
  const Timeouts& timeouts = route_->settings.timeouts;
  base::Duration patience = timeouts.silence;
  switch (phase_) {
    case Phase::sent:
      if (awaiting_continue_) patience = continue_patience;
      if (request_ended_) patience = timeouts.response;
      break;
    case Phase::responding: break;
    case Phase::tunnel:
      if (!request_ended_ && !response_ended_) patience = timeouts.tunnel;
      break;
    default: return;  // The pool bounds a wait in its queue.
  }
  proxy_.agenda.set(*this, patience);
}

void Exchange::expired() {
  if (phase_ == Phase::backing_off) return send(*attempt_);
  if (phase_ == Phase::sent && awaiting_continue_) {
    http::Head go_ahead{.status = 100};
    return interim_head(go_ahead);
  }
  const base::Duration silence = route_->settings.timeouts.silence;
  const base::Duration stuck = client_full_ ? client_->stuck_for()
                               : attempt_->backend && attempt_->paused && !request_ended_
                                   ? attempt_->backend->stuck_for()
                                   : silence;
  if (stuck < silence) return proxy_.agenda.set(*this, silence - stuck);
  if (phase_ == Phase::tunnel) return finish(Outcome::completed);
  if (client_full_ || (!request_ended_ && !attempt_->paused)) {
    return fail({Failure::client_too_slow}, Outcome::abandoned);
  }
  fail({Failure::backend_too_slow}, Outcome::timed_out);
}

void Exchange::reply(Reply reply) {
  if (route_) edit_headers(route_->settings.response_headers, reply.head);
  if (request_.method == "HEAD") reply.body = {};
  phase_ = Phase::responding;
  record_.status = reply.head.status;
  record_.to_head = now() - started_;
  record_.bytes_out = reply.body.size();
  response_ended_ = true;
  client_->head(reply.head, reply.body.empty());
  if (!reply.body.empty()) client_->data(reply.body, true);
  if (request_ended_) client_ = nullptr;
  finish(Outcome::unused);
}

void Exchange::fail(Refusal refusal, Outcome outcome) {
  record_.failure = refusal.failure;
  // Once a response has begun, all that can be done is to let the client see it cut short.
  if (record_.status != 0) return finish(outcome);
  end_attempts(outcome);
  reply(make_error(refusal, route_));
}

void Exchange::end_attempts(Outcome outcome) {
  if (phase_ == Phase::queued) record_.queued += now() - queued_since_;
  // A backend that was removed, and its name, may go once the lease is closed.
  if (proxy_.recorder && (attempt_->backend || !record_.backend.empty())) {
    record_.backend =
        request_.text.keep(attempt_->backend ? attempt_->target().name : record_.backend);
  }
  phase_ = Phase::finished;
  keep_only(*attempt_, outcome);
  attempt_->cancel();
  attempt_->close(outcome, now());
}

void Exchange::finish(Outcome outcome) {
  end_attempts(outcome);
  record_.total = now() - started_;
  if (record_.status == 0) {
    record_.status = describe(record_.failure).status;
    record_.to_head = record_.total;
  }
  PoolState* const pool = route_ ? route_->pool.get() : nullptr;
  (pool ? pool->traffic[proxy_.worker] : proxy_.unpooled).add(record_);
  if (proxy_.recorder) {
    if (pool) record_.pool = pool->name;
    record_.held = std::min(record_.held, record_.queued);
    record_.queued -= record_.held;
    request_.target = client_target_;
    proxy_.recorder->record(request_, record_);
  }

  if (client_) std::exchange(client_, nullptr)->reset(http::Reset::closed);
  Deadline::cancel();
  proxy_.agenda.forget(*this);
  proxy_.agenda.dispose(this);
}

}  // namespace sidestep::core
