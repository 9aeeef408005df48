#include "transport/query.hpp"

#include <algorithm>

#include "core/actions.hpp"
#include "transport/http1_backend.hpp"

namespace sidestep::transport {

using Kind = Query::Result::Kind;

Query::Request Query::Request::check(const core::CheckSettings& settings) {
  return {"GET",           settings.path, settings.host, settings.headers, core::Reuse::none,
          settings.timeout};
}

std::string check_failure(const core::CheckSettings& settings, const Query::Result& result) {
  if (result.kind != Kind::answered) return std::string(result.cause);
  const auto holds = [&](const auto& range) {
    return result.status >= range.first && result.status <= range.second;
  };
  if (result.status == 0 || std::ranges::any_of(settings.statuses, holds)) return {};
  return "status " + std::to_string(result.status);
}

void Query::ask(std::shared_ptr<const Request> request) {
  request_ = std::move(request);
  started_ = worker_.now();
  repeated_ = false;
  worker_.set(*this, request_->timeout);
  send(request_->reuse);
}

void Query::send(core::Reuse reuse) {
  sent_ = worker_.refresh();
  if (request_->path.empty()) {
    stream_ =
        &Http1Backend::open(worker_, *backend_, *this, core::Reuse::none, backend_->protocol());
    return;
  }
  http::Head head{
      .method = request_->method, .target = request_->path, .authority = request_->host};
  head.add("User-Agent", "sidestep");
  head.closing = request_->reuse == core::Reuse::none;
  core::set_headers(request_->headers, head);
  stream_ = &worker_.connect(*backend_, *this, head, reuse);
  stream_->head(head, true);
}

void Query::pause(bool paused) {
  if (paused) return;
  sent_ = worker_.now();
  if (request_->path.empty()) finish({.kind = Kind::answered});
}

void Query::head(http::Head& head, bool end) {
  if (head.is_interim()) return;
  if (end) stream_ = nullptr;
  finish({.kind = Kind::answered, .status = head.status, .closing = head.closing || !end});
}

void Query::reset(http::Reset reason, std::string_view detail) {
  stream_ = nullptr;
  const bool was_stale = reason == http::Reset::stale || reason == http::Reset::unsent;
  if (was_stale && !std::exchange(repeated_, true)) return send(core::Reuse::none);
  finish({.kind = reason == http::Reset::exhausted ? Kind::not_tried : Kind::failed,
          .unreachable = reason == http::Reset::unreachable,
          .cause = detail.empty() ? "the connection closed" : detail});
}

void Query::expired() {
  finish({.kind = Kind::timed_out, .cause = "no answer in time"});
}

void Query::cancel_stream() {
  if (stream_) std::exchange(stream_, nullptr)->reset(http::Reset::cancelled);
}

void Query::finish(Result result) {
  cancel_stream();
  Deadline::cancel();
  request_.reset();
  result.started = started_;
  result.sent = sent_;
  done_(result);
}

}  // namespace sidestep::transport
