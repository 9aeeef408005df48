#include "base/random.hpp"
#include "capped.hpp"

using namespace harness;

namespace {

constexpr std::string_view open_head = "GET / HTTP/1.1\r\nHost: a\r\n";

// A pool whose one backend takes connections and never reads them, and /own beside it.
struct Unanswered {
  explicit Unanswered(const std::string& timeouts, const std::string& pool = {})
      : daemon(Config{.backends = {address.text()},
                      .pool = "health: off, avoid_stalls: false, " + pool,
                      .routes = {"match: {path_prefix: /own}, respond: 200"},
                      .top = "timeouts: {drain: 0, " + timeouts + "}"}) {}

  ReservedAddress address;
  Descriptor listener = address.listen(4096);
  Daemon daemon;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(request_limits)

PAIRING_TEST_IF(heads_are_limited_in_size_and_fields,
                !is_tls(pairing.client) && !is_tls(pairing.backend)) {
  Proxy proxy(pairing);
  cap_memory(proxy.daemon, 8 * mebibyte);
  proxy.hold();
  const auto fields = [](size_t count, size_t size) {
    return Fields(count, {"x", std::string(size, 'a')});
  };
  for (const Fields& within : {fields(4, 16'000), fields(990, 1)}) {
    Stream stream = proxy.send(get("/", within));
    proxy.next().send(response(200, "", within));
    BOOST_TEST(stream.read().head.fields.all("x").size() == within.size());
  }
  for (const Fields& beyond : {fields(4, 16'400), fields(1001, 1)}) {
    BOOST_TEST(proxy.fetch(get("/", beyond)).head.status == 431);
    Stream stream = proxy.send();
    proxy.next().send(response(200, "", beyond));
    BOOST_TEST(stream.read().head.status == 502);
  }
}

BOOST_AUTO_TEST_CASE(a_head_without_end_is_not_kept) {
  Proxy proxy;
  cap_memory(proxy.daemon, 8 * mebibyte);
  Socket socket(proxy.daemon.address());
  socket.send(std::string(open_head) + "X: " + std::string(32 * mebibyte, 'a'));
  BOOST_TEST(read_status(socket) == 431);
}

BOOST_AUTO_TEST_CASE(slow_heads_by_the_thousand_time_out_however_they_drip) {
  Unanswered rig("request_head: 1s");
  cap_memory(rig.daemon, 32 * mebibyte);
  auto sockets =
      open_many(rig.daemon, 2000, std::string(open_head) + "X: " + std::string(4000, 'a'));
  BOOST_TEST(serves(rig.daemon, "/own"));
  BOOST_TEST(
      eventually([&] { return !sockets.back().send("a") || sockets.back().try_read() != ""; }));
  sockets.pop_back();
  for (Socket& socket : sockets) BOOST_REQUIRE(read_status(socket) == 408);
}

BOOST_AUTO_TEST_CASE(slow_bodies_by_the_thousand_time_out) {
  Unanswered rig("silence: 1s");
  cap_memory(rig.daemon, 32 * mebibyte);
  auto sockets = open_many(
      rig.daemon, 1000,
      "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n" + std::string(4000, 'a'));
  BOOST_TEST(serves(rig.daemon, "/own"));
  for (Socket& socket : sockets) BOOST_REQUIRE(read_status(socket) == 408);
}

BOOST_AUTO_TEST_CASE(a_full_queue_of_uploads_holds_little_of_each_and_refuses_the_rest) {
  Unanswered rig("silence: 1h", "max_in_flight: 1, queue_size: 100, queue_timeout: 1h");
  cap_memory(rig.daemon, 64 * mebibyte);
  auto sockets =
      open_many(rig.daemon, 301, "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n");
  const auto is_refused = [](Socket& socket) {
    return contains(socket.try_read().value(), " 503 ");
  };
  BOOST_REQUIRE(
      eventually([&] { return std::erase_if(sockets, is_refused), sockets.size() == 101; }));

  const std::string piece(mebibyte, 'a');
  uint64_t sent = 0;
  settled([&] {
    for (Socket& socket : sockets) sent += socket.try_send(piece).value();
    return sent;
  });
  BOOST_TEST(std::ranges::none_of(sockets, is_refused));
  BOOST_TEST(serves(rig.daemon, "/own"));
}

BOOST_AUTO_TEST_CASE(random_paths_amid_stalls_are_not_remembered_without_end) {
  Process backend({program("sidestep-blocking")}, {"PORT=0"});
  Daemon daemon(Config{.backends = {backend.wait_for("listening on ")}});
  cap_memory(daemon, 4 * mebibyte);
  sidestep::base::Random random(1);
  const auto some_path = [&] {
    std::string path(1000, '/');
    for (size_t i = 1; i < path.size(); ++i) {
      if (i % 12 != 0) path[i] = static_cast<char>('g' + random.below(20));
    }
    return path;
  };
  Client client(daemon.address(), Protocol::http2);
  for (int round = 0; round < (can_cap_memory ? 80 : 10); ++round) {
    std::vector<Stream> streams;
    streams.reserve(101);
    if (round % 20 == 0) streams.push_back(client.send(get("/blocker?n=36")));
    for (int i = 0; i < 100; ++i) streams.push_back(client.send(get(some_path())));
    for (Stream& stream : streams) BOOST_REQUIRE(stream.read().head.status < 500);
  }
}

BOOST_AUTO_TEST_SUITE_END()
