#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "http1/decoder.hpp"
#include "http1/encoder.hpp"

// Messages as plain values, for the codecs' tests and fuzzers.
namespace sidestep::test {

using Lines = std::vector<std::string>;

inline Lines lines_of(const http::Head& head) {
  Lines lines;
  for (const auto& field : head.fields) {
    lines.push_back(std::string(field.name) + ": " + std::string(field.value));
  }
  return lines;
}

struct Message {
  std::string method, target, authority, upgrade;
  unsigned status = 0;
  Lines fields, trailers;
  std::string body;
  bool whole = false;

  bool operator==(const Message&) const = default;
};

// Keeps each message that it is given, and the HTTP/1.1 that the proxy would write for it.
class Transcript {
 public:
  void head(const http::Head& head, bool end) {
    messages.push_back({std::string(head.method), std::string(head.target),
                        std::string(head.status ? "" : head.authority), std::string(head.upgrade),
                        head.status, lines_of(head)});
    forwarded.emplace_back();
    if (head.status) {
      encoder_.response(out_, head, end, asked);
    } else {
      encoder_.request(out_, head, end, "");
    }
    note(end);
  }
  void data(std::string_view bytes, bool end) {
    messages.back().body += bytes;
    const auto suffix = encoder_.frame(out_, bytes.size(), end);
    out_.append(bytes);
    out_.append(suffix);
    note(end);
  }
  void trailers(const http::Head& trailers) {
    messages.back().trailers = lines_of(trailers);
    encoder_.trailers(out_, trailers);
    note(true);
  }

  http1::Asked asked;
  std::vector<Message> messages;
  std::vector<std::string> forwarded;
  std::optional<http::Fault> fault;

 private:
  void note(bool end) {
    messages.back().whole = end;
    forwarded.back() += out_.view();
    out_.clear();
  }

  http1::Encoder encoder_;
  base::Buffer out_;
};

// Reads a connection that carries `bytes` and then closes. `next_size` gives the size of each read.
inline Transcript decode(http1::Decoder::Role role, std::string_view bytes, http1::Asked asked = {},
                         const std::function<size_t()>& next_size = {}) {
  using Kind = http1::Event::Kind;
  Transcript transcript;
  transcript.asked = asked;
  http1::Decoder decoder(role);
  decoder.expect_bodiless(asked.is_head);
  while (!bytes.empty() && !transcript.fault) {
    // A copy of just this read, so that a sanitizer sees any look past it or back at it.
    const auto piece = bytes.substr(0, next_size ? next_size() : bytes.size());
    const std::vector<char> copy(piece.begin(), piece.end());
    bytes.remove_prefix(piece.size());
    for (std::string_view input(copy.data(), copy.size()); !input.empty() && !transcript.fault;) {
      http::Head head;
      const http1::Event event = decoder.next(input, head);
      if (event.kind == Kind::head) transcript.head(head, event.end);
      if (event.kind == Kind::data) transcript.data(event.data, event.end);
      if (event.kind == Kind::trailers) transcript.trailers(head);
      if (event.kind == Kind::fault) transcript.fault = event.fault;
    }
  }
  if (decoder.ends_at_close()) transcript.data({}, true);
  return transcript;
}

}  // namespace sidestep::test
