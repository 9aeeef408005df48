// The bytes of a connection: responses if they start with `HT`, and otherwise requests.

#include "base/random.hpp"
#include "forwarding.hpp"

using namespace sidestep;
using Role = http1::Decoder::Role;

FUZZ(input) {
  const std::string bytes = test::stretched(input);
  const Role role = bytes.starts_with("HT") ? Role::responses : Role::requests;
  const http1::Asked asked{.is_head = input.size() % 7 == 0, .is_http1_0 = input.size() % 5 == 0};
  const test::Transcript whole = test::decode(role, bytes, asked);
  test::check_forwarding(whole);

  base::Random random(base::stable_hash(input));
  for (const size_t longest : {1 + bytes.size() / 256, 2 + bytes.size() / 4}) {
    const auto split = test::decode(role, bytes, asked, [&] { return 1 + random.below(longest); });
    REQUIRE(split.fault == whole.fault);
    REQUIRE(split.messages == whole.messages);
  }
}
