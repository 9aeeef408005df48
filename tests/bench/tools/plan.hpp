#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sidestep::bench {

// One kind of request.
struct Kind {
  std::string method = "GET";
  std::string path = "/";  // Each request fills `{id}` with a number and `{word}` with letters.
  std::map<std::string, std::string> headers;  // Names are in lower case.
  std::string from;                            // The client's address; empty is 127.0.0.1.
  double rate = 0;                             // Arrivals a second, in the open loop.
  uint32_t upload = 0;                         // Bytes in the request's body.
  double upload_ms = 0;                        // Over HTTP/1.1, the body trickles for this long.
  uint64_t expect = 0;  // Bytes in the body of a right response; 0 takes any.
};

// What bench-load is to do. It comes as JSON with these names.
struct Plan {
  // closed: each connection sends its next request when one ends.
  // open:   requests arrive as a Poisson process, however the server fares.
  // hold:   each connection makes one request and then stays idle.
  std::string mode = "closed";
  std::string protocol = "http1";  // Or http2, grpc, websocket.
  uint16_t port = 0;
  bool tls = false;
  bool keep_alive = true;
  bool numbered = false;     // Sends `x-number`, by which backends count how often a request ran.
  unsigned connections = 1;  // In the open loop, only of HTTP/2; HTTP/1.1 opens what it needs.
  unsigned streams = 1;
  unsigned primed = 0;  // Connections that make a request before the open loop starts.
  uint32_t seed = 1;
  double start_ms = 0;     // On the monotonic clock; 0 is now.
  double duration_ms = 0;  // SIGTERM ends it early.
  double grace_ms = 5000;  // How long after that the last responses may take.
  std::vector<Kind> kinds;

  bool multiplexed() const { return protocol == "http2" || protocol == "grpc"; }
};

Plan parse_plan(const std::string& json);

}  // namespace sidestep::bench
