#pragma once

#include "fuzz.hpp"
#include "http/rules.hpp"
#include "unit/http1/transcript.hpp"

namespace sidestep::test {

// What is forwarded of each message must read as that one message: no more, and no less.
inline void check_forwarding(const Transcript& transcript) {
  using Role = http1::Decoder::Role;
  for (size_t i = 0; i < transcript.messages.size(); ++i) {
    Message sent = transcript.messages[i];
    const http::Head line{
        .method = sent.method, .target = sent.target, .authority = sent.authority};
    if (sent.status == 0 && !http::is_well_formed(line)) continue;  // core/ refuses it.

    const std::string& wire = transcript.forwarded[i];
    const Transcript again =
        decode(sent.status ? Role::responses : Role::requests, wire, transcript.asked);
    // A head may grow a little when it is written afresh.
    const bool near_limit = wire.size() > http::max_head_size - 20 || sent.fields.size() > 990;
    if (again.fault == http::Fault::too_large && near_limit) continue;
    REQUIRE(!again.fault);
    REQUIRE(again.messages.size() == 1);

    const Message& read = again.messages[0];
    const auto head = std::string_view(wire).substr(0, wire.find("\r\n\r\n") + 2);
    if (head.find("\r\nTransfer-Encoding: chunked\r\n") == head.npos) {
      sent.trailers.clear();
      // The length shows a cut, or else the reset that transport/ ends the connection with.
      if (sent.status != 0 || head.find("\r\nContent-Length:") != head.npos)
        sent.whole |= read.whole;
    }
    REQUIRE(read == sent);
  }
}

}  // namespace sidestep::test
