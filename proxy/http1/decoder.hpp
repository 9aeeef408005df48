#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "http/head.hpp"
#include "http/stream.hpp"

namespace sidestep::http1 {

struct Event {
  enum class Kind : uint8_t { none, head, data, trailers, fault };
  Kind kind = Kind::none;  // `none` means that all input is used up.
  bool end = false;
  http::Fault fault = http::Fault::malformed;
  std::string_view data;
};

// Turns the bytes of one direction of a connection into events, one message after another.
// However the bytes are split, the messages are the same. After a fault it must not be used.
class Decoder {
 public:
  enum class Role : uint8_t { requests, responses };

  explicit Decoder(Role role) : role_(role) {}

  // Takes bytes off the front of `input` up to the next event. A head or trailers go into `head`,
  // which must be new. Data, and a response's head, may point into `input`.
  Event next(std::string_view& input, http::Head& head);

  // Whether the response to come is for a HEAD, and so has no body.
  void expect_bodiless(bool bodiless) { bodiless_ = bodiless; }
  // From here on, every byte is data.
  void tunnel() { state_ = State::until_close; }

  // What is left of a body of declared length, which the caller may move by other means.
  uint64_t sized_remainder() const { return state_ == State::sized ? remaining_ : 0; }
  // Counts off such bytes, and returns whether they end the message.
  bool skip(size_t count);

  bool is_between_messages() const { return state_ == State::head && partial_.empty(); }
  bool ends_at_close() const { return state_ == State::until_close; }
  // The seconds that the last response's `Keep-Alive: timeout=` gave.
  std::optional<uint16_t> keep_alive() const { return keep_alive_; }

 private:
  enum class State : uint8_t {
    head,
    sized,
    until_close,
    chunk_start,
    chunk_size,
    chunk_space,
    chunk_extension,
    chunk_size_lf,
    chunk_data,
    chunk_cr,
    chunk_lf,
    trailers,
  };

  Event read_head(std::string_view& input, http::Head& head);
  Event read_trailers(std::string_view& input, http::Head& head);
  // Collects lines up to a blank one, and parses them. Gives `head` when they are all there.
  Event read_lines(std::string_view& input, http::Head& head, bool as_request);
  Event choose_framing(http::Head& head, bool chunked);
  Event read_counted(std::string_view& input);
  bool read_chunk_framing(char byte);

  base::Buffer partial_;
  uint64_t remaining_ = 0;
  uint16_t chunk_line_size_ = 0;
  std::optional<uint16_t> keep_alive_;
  State state_ = State::head;
  Role role_;
  bool bodiless_ = false;
};

}  // namespace sidestep::http1
