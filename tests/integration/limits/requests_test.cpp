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

PAIRING_TEST(heads_are_limited_in_size_and_fields) {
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
    const size_t delivered = proxy.delivered();
    BOOST_TEST(proxy.fetch(get("/", beyond)).head.status == 431);
    BOOST_TEST(proxy.delivered() == delivered);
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

BOOST_AUTO_TEST_CASE(trailers_are_limited_as_heads_are) {
  Unanswered rig("silence: 1h");
  cap_memory(rig.daemon, 8 * mebibyte);
  Socket socket(rig.daemon.address());
  socket.send("PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: " +
              std::string(32 * mebibyte, 'a'));
  BOOST_TEST(read_status(socket) == 431);
}

BOOST_AUTO_TEST_CASE(a_thousand_of_the_largest_heads_and_of_bodies_can_drip_at_once) {
  const std::string large_head = std::string(open_head) + "X: " + std::string(60'000, 'a');
  const std::string body = "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n";
  for (const auto& [start, kibibytes_each] : {std::pair(large_head, 140), {body, 16}}) {
    Unanswered rig("request_head: 1h, silence: 1h");
    cap_memory(rig.daemon, size_t{1000} * kibibytes_each * 1024);
    auto sockets = open_many(rig.daemon, 1000, start);
    for (int round = 0; round < 5; ++round) {
      for (Socket& socket : sockets) BOOST_REQUIRE(socket.send("a"));
      BOOST_TEST(serves(rig.daemon, "/own"));
    }
    for (Socket& socket : sockets) BOOST_REQUIRE(socket.try_read() == "");
  }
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

BOOST_AUTO_TEST_CASE(requests_past_a_capped_backends_queue_are_refused_while_it_serves_on) {
  Proxy proxy({.pool = "max_in_flight: 4, queue_size: 4, queue_timeout: 1h"});
  cap_memory(proxy.daemon, 8 * mebibyte);
  proxy.hold();
  Client client(proxy.daemon.address(), Protocol::http2);
  for (int round = 0; round < 50; ++round) {
    std::vector<Stream> streams;
    streams.reserve(16);
    for (int i = 0; i < 16; ++i) streams.push_back(client.send(get()));
    for (int i = 8; i < 16; ++i) BOOST_REQUIRE(streams[i].read().head.status == 503);
    for (int i = 0; i < 8; ++i) proxy.next().send(response(200));
    for (int i = 0; i < 8; ++i) BOOST_REQUIRE(streams[i].read().head.status == 200);
  }
}

BOOST_AUTO_TEST_CASE(random_paths_amid_stalls_are_not_remembered_without_end) {
  Process backend({program("sidestep-blocking")}, {"PORT=0"});
  Daemon daemon(Config{.backends = {backend.wait_for("listening on ")}});
  cap_memory(daemon, 4 * mebibyte);
  sidestep::base::Random random(1);
  // Words, as anything that looks like an id would fold into one group.
  const auto some_path = [&] {
    std::string path;
    for (int syllable = 0; syllable < 9; ++syllable) {
      if (syllable % 3 == 0) path += '/';
      (path += "bdfgklmnprst"[random.below(12)]) += "aeiou"[random.below(5)];
    }
    return path;
  };
  Client client(daemon.address(), Protocol::http2);
  // Quick answers show that the backend is near. Nothing is learned before its first stall.
  for (int i = 0; i < 20; ++i) client.fetch(get());
  BOOST_REQUIRE(eventually([&] {
    client.fetch(get("/blocker?n=41"));
    return !contains(daemon.status_json(), "\"stalls\":0");
  }));
  for (int round = 0; round < (can_cap_memory ? 500 : 10); ++round) {
    std::vector<Stream> streams;
    streams.reserve(101);
    if (round % 100 == 0) streams.push_back(client.send(get("/blocker?n=36")));
    for (int i = 0; i < 100; ++i) streams.push_back(client.send(get(some_path())));
    for (Stream& stream : streams) BOOST_REQUIRE(stream.read().head.status < 500);
  }
}

BOOST_AUTO_TEST_SUITE_END()
