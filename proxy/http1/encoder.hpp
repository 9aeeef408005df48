#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "http/head.hpp"

namespace sidestep::http1 {

// What a response's framing depends on.
struct Asked {
  bool is_head = false;
  bool is_http1_0 = false;
  bool wants_trailers = false;
  bool closing = false;  // The connection ends with this response.
};

// Writes messages afresh, and frames their bodies in the way that the receiver can read.
class Encoder {
 public:
  // `default_host` stands in for an authority that the client left out.
  void request(base::Buffer& out, const http::Head& head, bool end, std::string_view default_host);
  void response(base::Buffer& out, const http::Head& head, bool end, const Asked& asked);

  // Writes what goes before `size` bytes of body, and returns what goes after them. The bytes
  // themselves are the caller's to send, so that large ones need no copy.
  std::string_view frame(base::Buffer& out, size_t size, bool end) const;
  // Ends the body. Only a chunked one has room for the trailers.
  void trailers(base::Buffer& out, const http::Head& trailers) const;

  // From here on, bytes pass as they are.
  void tunnel() { framing_ = Framing::until_close; }
  bool is_chunked() const { return framing_ == Framing::chunked; }
  bool ends_at_close() const { return framing_ == Framing::until_close; }

 private:
  enum class Framing : uint8_t { plain, chunked, until_close };

  Framing framing_ = Framing::plain;
};

}  // namespace sidestep::http1
