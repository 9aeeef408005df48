#include "core/rate_limiter.hpp"

#include <boost/test/unit_test.hpp>

using namespace sidestep;
using namespace std::chrono_literals;

namespace {

constexpr base::Time limiter_start(1h);

int admitted(core::RateLimiter& limiter, uint64_t sender, base::Duration after) {
  int count = 0;
  while (count < 1000 && limiter.admit(sender, limiter_start + after) == 0s) ++count;
  return count;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rate_limits)

BOOST_AUTO_TEST_CASE(each_sender_gets_its_burst_and_then_the_rate) {
  core::RateLimiter limiter({.requests = 2, .burst = 5}, 1);
  BOOST_TEST(admitted(limiter, 0, 0s) == 5);
  BOOST_TEST(admitted(limiter, 1, 0s) == 5);
  BOOST_TEST((limiter.admit(0, limiter_start + 100ms) == 400ms));
  int count = 0;
  for (auto after = 0ms; after <= 100s; after += 10ms) count += admitted(limiter, 0, after);
  BOOST_TEST(count == 200);
  BOOST_TEST(admitted(limiter, 0, 24h) == 5);
}

BOOST_AUTO_TEST_CASE(a_clock_that_lags_costs_no_request) {
  core::RateLimiter limiter({.requests = 1, .burst = 2}, 1);
  BOOST_TEST((limiter.admit(1, limiter_start) == 0s));
  BOOST_TEST(admitted(limiter, 1, -5ms) == 1);
}

BOOST_AUTO_TEST_CASE(a_flood_of_new_senders_does_not_free_a_heavy_one) {
  core::RateLimiter limiter({.requests = 1, .per = 1h, .burst = 3}, 1);
  BOOST_TEST(admitted(limiter, 0, 0s) == 3);
  int refused = 0;
  for (uint64_t sender = 1; sender < 400'000; ++sender) {
    refused += limiter.admit(sender, limiter_start) == 0s ? 0 : 1;
  }
  BOOST_TEST(refused == 0);
  BOOST_TEST(admitted(limiter, 0, 0s) == 0);
}

BOOST_AUTO_TEST_CASE(the_largest_settings_do_not_overflow) {
  core::RateLimiter slow({.requests = 1, .per = 24h * 365, .burst = 1'000'000'000}, 1);
  BOOST_TEST(admitted(slow, 1, 0s) > 70);
  core::RateLimiter fast({.requests = 1'000'000'000, .per = 1ms, .burst = 1}, 1);
  BOOST_TEST(admitted(fast, 1, 0s) == 1000);
}

BOOST_AUTO_TEST_SUITE_END()
