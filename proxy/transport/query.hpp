#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/settings.hpp"
#include "http/stream.hpp"
#include "transport/worker.hpp"

namespace sidestep::transport {

// A request of the proxy's own to one backend, of which only the status matters. It can be asked
// again once it has its result. Destroying it cancels it, with no callback.
class Query final : http::Stream, base::Deadline {
 public:
  struct Request {
    std::string method;
    std::string path;  // Empty: only connect.
    std::string host;  // Empty: the backend's own.
    core::Headers headers;
    core::Reuse reuse = core::Reuse::none;
    base::Duration timeout{};

    static Request check(const core::CheckSettings& settings);
  };

  struct Result {
    enum class Kind : uint8_t { answered, failed, timed_out, not_tried };
    Kind kind;
    unsigned status = 0;       // 0 where it only connected.
    bool closing = false;      // The backend closes the connection after this answer.
    bool unreachable = false;  // No connection could be made.
    std::string_view cause;
    base::Time started;
    base::Time sent;  // After any connecting.
  };

  // `done` fires once for each `ask`, never from inside it, and must not destroy the query.
  Query(Worker& worker, std::shared_ptr<Backend> backend, std::function<void(const Result&)> done)
      : worker_(worker), backend_(std::move(backend)), done_(std::move(done)) {}
  Query(const Query&) = delete;
  ~Query() { cancel_stream(); }

  void ask(std::shared_ptr<const Request> request);
  bool is_busy() const { return request_ != nullptr; }
  Backend& backend() const { return *backend_; }

 private:
  void send(core::Reuse reuse);
  void cancel_stream();
  void finish(Result result);

  void head(http::Head& head, bool end) override;
  // The stream is dropped at its head, so no body comes.
  void data(std::string_view, bool) override {}
  void trailers(http::Head&) override {}
  void reset(http::Reset reason, std::string_view detail) override;
  void pause(bool paused) override;
  void expired() override;

  Worker& worker_;
  const std::shared_ptr<Backend> backend_;
  const std::function<void(const Result&)> done_;
  std::shared_ptr<const Request> request_;
  http::Stream* stream_ = nullptr;
  base::Time started_;
  base::Time sent_;
  bool repeated_ = false;
};

// Why `result` does not pass the check; empty if it does.
std::string check_failure(const core::CheckSettings& settings, const Query::Result& result);

}  // namespace sidestep::transport
