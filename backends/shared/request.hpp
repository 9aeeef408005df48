#pragma once

#include <event2/event.h>
#include <event2/http.h>

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/owned.hpp"

namespace sidestep::sample {

inline constexpr const char* plain_text = "text/plain; charset=utf-8";
inline constexpr const char* html_text = "text/html; charset=utf-8";

// A handler throws this to answer 400.
struct BadRequest : std::runtime_error {
  using runtime_error::runtime_error;
};

// One request. It is answered exactly once, now or later, and used only on the loop's thread.
class Request {
 public:
  struct Range {
    unsigned fallback;
    unsigned most;
  };

  explicit Request(evhttp_request* request) : request_(request) {}

  bool is_head() const { return evhttp_request_get_command(request_) == EVHTTP_REQ_HEAD; }
  std::string_view path() const;
  std::string_view header(const char* name) const;
  std::string_view cookie(std::string_view name) const;
  // A whole number from the query or a posted form. Throws BadRequest.
  unsigned number(const char* name, Range range) const;

  void add_header(const char* name, const std::string& value);
  void reply(int status, const char* type, std::string_view body);
  void reply_busy(const std::string& reason);
  // Answers 200 with the pieces that `next` returns, up to an empty one. It asks for a piece only
  // when the last has been sent, so a slow reader slows the writer and nothing piles up.
  void reply_in_pieces(const char* type, std::function<std::string()> next);

  // `callback` runs if the connection closes before the reply.
  void on_hang_up(std::function<void()> callback);

 private:
  void check_for_hang_up(evutil_socket_t socket);

  evhttp_request* request_;
  base::Owned<event, event_free> readable_;
  std::function<void()> on_hang_up_;
};

using RequestPtr = std::shared_ptr<Request>;

}  // namespace sidestep::sample
