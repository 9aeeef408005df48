#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace sidestep::bench {

struct Message {
  unsigned status = 0;  // 0 in a request.
  bool head_request = false;
  bool upgrade = false;
  bool keep_alive = false;
  uint64_t body_size = 0;
};

// Finds whole HTTP/1.1 requests or responses in a stream of bytes, and keeps no body.
template <bool requests>
class Http1Reader {
 public:
  explicit Http1Reader(std::function<void(const Message&)> on_message);
  ~Http1Reader();

  // False if the bytes are not HTTP.
  bool feed(std::string_view bytes);
  bool in_message() const;

 private:
  class Parser;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sidestep::bench
