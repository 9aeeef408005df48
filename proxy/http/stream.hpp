#pragma once

#include <cstdint>
#include <string_view>

#include "base/address.hpp"
#include "base/pipe.hpp"
#include "base/time.hpp"
#include "http/head.hpp"

namespace sidestep::http {

enum class Reset : uint8_t {
  cancelled,    // The client has left, or the proxy wants no more.
  unreachable,  // No connection could be made.
  exhausted,    // The proxy itself ran out of descriptors or ports.
  unsent,       // The connection was going, and the backend has seen nothing of the request.
  stale,        // A reused connection closed before any byte of a response.
  closed,       // The connection or stream ended early.
  malformed,    // What came was not HTTP, or past a limit.
};

// One end of a request and its response, in any version of HTTP. Streams come in pairs, and each
// calls the other: a request's events flow one way, the response's the other.
//
// In each direction: heads (any number of interim ones, then one that is final), data, and then
// `end` or trailers. A 101 opens both directions again, and the tunnel goes on as data.
//
// The pair is parted, and neither may call the other again, once both directions have ended or
// either has called `reset`. A stream in transport/ calls nothing but `pause` from inside a call.
class Stream {
 public:
  // A request's head owns its text and may be moved from. A response's lasts only for the call.
  virtual void head(Head& head, bool end) = 0;
  virtual void data(std::string_view bytes, bool end) = 0;
  virtual void trailers(Head& trailers) = 0;
  // After a whole response, this only stops the rest of the request. `detail` is static text.
  virtual void reset(Reset reason, std::string_view detail = {}) = 0;
  // Asks the other end to stop or go on sending. What it has already read may still come.
  // A pause that is repeated says that the reader is slow, but not silent.
  virtual void pause(bool paused) = 0;

  // For a stream that has paused its peer: how long since its reader last took anything. The
  // kernel's buffers are large, so a slow reader can go on for long without a resume.
  virtual base::Duration stuck_for() const { return base::Duration::max(); }

  // A stream that can take data without a copy says how much it has room for just now. Up to that
  // much may then come as `piped` in place of `data`.
  virtual size_t pipe_room() { return 0; }
  virtual void piped(base::Piped& /*bytes*/, bool /*end*/) {}

 protected:
  ~Stream() = default;
};

// Why a request cannot be read any further.
enum class Fault : uint8_t { malformed, too_large, unsupported, too_slow };

// The end that answers a request.
class Responder : public Stream {
 public:
  // Comes in place of the head, or of the rest of the body. The pair is parted on return.
  virtual void refuse(Fault fault) = 0;

 protected:
  ~Responder() = default;
};

// The other end of a client's connection.
struct Peer {
  base::Ip ip;  // 127.0.0.1 on a Unix socket.
  bool tls = false;
  std::string_view subject;  // Of a verified client certificate.
};

// What a listener's requests go to.
class Service {
 public:
  virtual ~Service() = default;
  virtual Responder& open(Stream& client, const Peer& peer) = 0;
};

}  // namespace sidestep::http
