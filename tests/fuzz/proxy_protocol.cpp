// The first bytes of a connection. Once the parser has a verdict, no later byte may change it.

#include "transport/proxy_protocol.hpp"

#include <vector>

#include "fuzz.hpp"

using sidestep::transport::ProxyHeader;
using State = ProxyHeader::State;

FUZZ(input) {
  const ProxyHeader whole = ProxyHeader::parse(input);
  bool decided = false;
  for (size_t size = 0; size <= input.size(); size += size < 300 ? 1 : 97) {
    const std::vector<char> read(input.begin(), input.begin() + size);
    const ProxyHeader part = ProxyHeader::parse({read.data(), read.size()});
    if (whole.state == State::complete)
      REQUIRE((part.state == whole.state) == (size >= whole.size));
    decided |= part.state != State::incomplete;
    if (!decided) continue;
    REQUIRE(part.state == whole.state && part.size == whole.size && part.client == whole.client);
  }
  if (whole.state == State::complete) REQUIRE(whole.size <= input.size());
  if (whole.client) REQUIRE(sidestep::base::Ip::parse(whole.client->text()) == whole.client);
}
