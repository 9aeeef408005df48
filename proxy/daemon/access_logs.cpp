#include "daemon/access_logs.hpp"

#include <csignal>

#include "base/log.hpp"

namespace sidestep::daemon {
namespace {

constexpr auto log_review_interval = std::chrono::seconds(1);

std::string why_dropped(int error) {
  return error == EAGAIN ? "it is not taking them fast enough"
                         : std::generic_category().message(error);
}

}  // namespace

AccessLogs::AccessLogs(net::Loop& main, transport::Fleet& fleet)
    : fleet_(fleet),
      review_timer_(main, [this] { review(); }),
      reopen_signal_(main, SIGUSR1, [this] { reopen(); }) {}

AccessLogs::~AccessLogs() {
  use({});
  for (const auto& log : closing_) {
    if (!log->finish()) base::log("gave up waiting for the access log: its last lines are lost");
  }
  if (const uint64_t dropped = tally_->dropped - reported_drops_; dropped > 0) {
    base::log("the access log dropped {} lines: {}", dropped, why_dropped(tally_->error));
  }
}

AccessLogs::Opened AccessLogs::open(const std::optional<config::AccessLog>& settings) const {
  if (!settings) return {};
  const auto format = settings->format == config::AccessLog::Format::json
                          ? observe::LogFormat::json
                          : observe::LogFormat::combined;
  return {settings, std::make_unique<observe::AccessLog>(observe::LogFile(settings->path), format,
                                                         fleet_.size(), tally_)};
}

void AccessLogs::use(Opened opened) {
  const bool rotated = opened.log && opened.log->is_displaced(opened.settings->path);
  install(std::move(opened));
  if (rotated) reopen();
}

void AccessLogs::install(Opened opened) {
  fleet_.for_each([&](transport::Worker& worker, core::Proxy& proxy) {
    proxy.recorder = opened.log ? opened.log->recorder(worker.index) : nullptr;
  });
  std::erase_if(closing_, [](const auto& log) { return log->has_finished(); });
  if (current_.log) {
    current_.log->close();
    closing_.push_back(std::move(current_.log));
  }
  current_ = std::move(opened);
  review_timer_.start(log_review_interval);
}

std::optional<observe::LogStatus> AccessLogs::status() const {
  if (!current_.log) return std::nullopt;
  return observe::LogStatus{tally_->written, tally_->dropped};
}

void AccessLogs::reopen() {
  if (!current_.log) return base::log("there is no access log to reopen");
  try {
    install(open(current_.settings));
    base::log("reopened the access log");
  } catch (const std::runtime_error& error) {
    base::log("the access log stays in its old file: {}", error.what());
  }
}

// Logs one line when dropping begins, and one when it is over.
void AccessLogs::review() {
  std::erase_if(closing_, [](const auto& log) { return log->has_finished(); });
  const observe::LogStatus now{tally_->written, tally_->dropped};
  const bool was_dropping = reviewed_.dropped > reported_drops_;
  if (!was_dropping && now.dropped > reviewed_.dropped) {
    base::log("the access log is dropping lines: {}", why_dropped(tally_->error));
  } else if (was_dropping && now.dropped == reviewed_.dropped && now.written > reviewed_.written) {
    base::log("the access log works again, after dropping {} lines", now.dropped - reported_drops_);
    reported_drops_ = now.dropped;
  }
  reviewed_ = now;
  if (current_.log || !closing_.empty()) review_timer_.start(log_review_interval);
}

}  // namespace sidestep::daemon
