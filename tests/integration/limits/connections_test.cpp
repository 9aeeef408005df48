#include <sstream>
#include <thread>

#include "capped.hpp"

using namespace harness;

namespace {

void limit_descriptors(Daemon& daemon, rlim_t count) {
  const rlimit limit{count, count};
  checked(prlimit(daemon.process().pid(), RLIMIT_NOFILE, &limit, nullptr), "prlimit");
}

void check_admits_exactly(Daemon& daemon, size_t count) {
  auto sockets = open_many(daemon, count, "");
  for (Socket& extra : open_many(daemon, 100, "")) BOOST_REQUIRE(extra.read_to_end().empty());
  sockets.back().send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  BOOST_TEST(read_status(sockets.back()) == 200);
  sockets.pop_back();
  BOOST_TEST(eventually([&] { return serves(daemon); }));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(connection_limits)

BOOST_AUTO_TEST_CASE(connections_past_the_limit_are_closed_at_once) {
  Proxy proxy(Config{.top = "max_connections: 2000, timeouts: {request_head: 1h}", .workers = 2});
  cap_memory(proxy.daemon, 8 * mebibyte);
  check_admits_exactly(proxy.daemon, 2000);
}

BOOST_AUTO_TEST_CASE(by_default_clients_leave_a_quarter_of_the_descriptors) {
  Proxy proxy(Config{.top = "timeouts: {request_head: 1h}"});
  limit_descriptors(proxy.daemon, 200);
  proxy.daemon.reload(proxy.config.yaml());
  check_admits_exactly(proxy.daemon, 150);
}

// UBSan opens a pipe to check an object's type, and reports a false error if it cannot.
#ifndef __SANITIZE_ADDRESS__
BOOST_AUTO_TEST_CASE(without_descriptors_it_neither_spins_nor_blames_a_backend_and_then_recovers) {
  Proxy proxy(Config{.pool = "health: {interval: 20ms, fall: 1}",
                     .top = "max_connections: 1000, timeouts: {request_head: 1h}"});
  Daemon& daemon = proxy.daemon;
  cap_memory(daemon, 8 * mebibyte);
  limit_descriptors(daemon, 64);
  // A connection that was kept would spare the next request a descriptor.
  proxy.backend.handle(
      [](Stream& stream) { stream.send(response(200, "", {{"Connection", "close"}})); });
  Client early = proxy.client();
  auto sockets = open_many(daemon, 200, "");
  BOOST_TEST(eventually([&] { return contains(early.fetch(get()).body, "out of connections"); }));

  // A busy machine only lowers the count, and a loop that spins would take 50.
  const uint64_t before = daemon.process().cpu_ticks();
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  BOOST_TEST(daemon.process().cpu_ticks() - before < 25);

  Socket waiting = std::move(sockets.back());
  sockets.clear();
  BOOST_TEST(eventually([&] { return serves(daemon); }));
  waiting.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  BOOST_TEST(read_status(waiting) == 200);
  BOOST_TEST(!contains(daemon.log(), "is down"), daemon.log());
}
#endif

BOOST_AUTO_TEST_SUITE_END()
