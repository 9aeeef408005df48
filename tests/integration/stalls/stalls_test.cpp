#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(stalls)

// Two backends, each of which has answered, so that the proxy knows how near they are.
struct Pair {
  explicit Pair(const std::string& pool, const std::string& route = {})
      : daemon(Config{.backends = {a.address(), b.address()}, .pool = pool, .route = route}) {
    answerers(daemon, 8);
  }

  bool sees_stall() const { return contains(daemon.status_json(), "a probe is unanswered"); }

  // Sends `request` until it is held by `a`, and then freezes `a`. Returns both ends.
  std::pair<Stream, Stream> catch_in_stall(const Message& request = get()) {
    a.hold();
    for (;;) {
      const Stream client = Client(daemon.address()).send(request);
      BOOST_REQUIRE(eventually([&] { return a.held() > 0 || client.has_head(); }));
      if (a.held() == 0) continue;
      const Stream server = a.next();
      a.handle();
      a.set_frozen(true);
      BOOST_REQUIRE(eventually([&] { return sees_stall(); }));
      return {client, server};
    }
  }

  Backend a{{.name = "a"}};
  Backend b{{.name = "b"}};
  Daemon daemon;
};

BOOST_AUTO_TEST_CASE(a_stalled_backend_gets_nothing_new_until_it_wakes) {
  for (const std::string policy : {"least-loaded", "round-robin", "random"}) {
    Pair pair("policy: " + policy);
    auto [client, server] = pair.catch_in_stall();
    BOOST_TEST(answerers(pair.daemon, 8) == "bbbbbbbb");
    pair.a.set_frozen(false);
    server.send(response(200, "late"));
    // Which also shows that, by default, it was not rescued.
    BOOST_TEST(client.read().body == "late");
    BOOST_TEST(eventually([&] { return answerers(pair.daemon, 1) == "a"; }));
  }
}

BOOST_AUTO_TEST_CASE(a_waiting_backend_is_probed_and_stays_in_use) {
  Backend waiting({.name = "a"});
  const Backend other({.name = "b"});
  const Daemon daemon(Config{.backends = {waiting.address(), other.address()},
                             .pool = "policy: round-robin, probe: {method: GET, path: /health}, "
                                     "health: off"});
  waiting.hold();
  Stream client = Client(daemon.address()).send(get());
  Stream server = waiting.next();
  waiting.handle();
  BOOST_REQUIRE(eventually([&] { return waiting.checks().size() >= 3; }));
  BOOST_TEST(eventually([&] { return answerers(daemon, 1) == "a"; }));
  server.send(response(200));
  BOOST_TEST(client.read().head.status == 200);
}

// Sends requests that a frozen `a` cannot answer, and returns who answers them once it thaws.
std::string answerers_after_thaw(Pair& pair, const Message& request) {
  const auto granted = [&] { return pair.a.requests().size() + pair.b.requests().size(); };
  std::vector<Stream> clients;
  while (clients.size() < 4) clients.push_back(Client(pair.daemon.address()).send(request));
  settled(granted);
  pair.a.set_frozen(false);
  std::string names;
  for (Stream& client : clients) names += client.read().body;
  std::ranges::sort(names);
  return names;
}

BOOST_AUTO_TEST_CASE(pinned_requests_stay) {
  Pair pair("policy: sticky");
  Message first;
  BOOST_REQUIRE(eventually([&] { return (first = fetch(pair.daemon.address())).body == "a"; }));
  const Message pinned = get("/", {{"Cookie", cookie_set_by(first)}});
  auto [client, server] = pair.catch_in_stall(pinned);
  BOOST_TEST(answerers(pair.daemon, 4) == "bbbb");
  BOOST_TEST(answerers_after_thaw(pair, pinned) == "aaaa");
  server.send(response(200));
}

BOOST_AUTO_TEST_CASE(observe_reports_but_does_not_steer) {
  Pair pair("policy: round-robin, avoid_stalls: observe");
  auto [client, server] = pair.catch_in_stall();
  BOOST_TEST(answerers_after_thaw(pair, get()) == "aabb");
  server.send(response(200));
}

BOOST_AUTO_TEST_CASE(a_blocking_group_is_logged_once_without_its_ids) {
  Pair pair("policy: round-robin");
  int report = 987650;
  const auto block = [&] {
    auto [client, server] =
        pair.catch_in_stall(get(fmt::format("/reports/{}/export?key=hush", ++report)));
    server.send(response(200));
    client.read();
    pair.a.set_frozen(false);
    answerers(pair.daemon, 1);
  };
  const std::string line = "GET /reports/{id}/export blocks";
  while (!contains(pair.daemon.log(), line) && report < 987680) block();
  block();
  const std::string log = pair.daemon.log();
  BOOST_TEST(contains(log, line), log);
  BOOST_TEST(log.find(line) == log.rfind(line));
  BOOST_TEST(!contains(log, "9876"));
  BOOST_TEST(!contains(log, "hush"));
}

BOOST_AUTO_TEST_CASE(rescue_sends_a_caught_get_to_another_backend) {
  Pair pair("policy: round-robin", "rescue: true");
  pair.a.set_frozen(true);
  // It is idle, so only a request that is sent to it can bring its stall to light.
  BOOST_TEST(answerers(pair.daemon, 4) == "bbbb");
  BOOST_TEST(pair.sees_stall());
  pair.a.set_frozen(false);
}

BOOST_AUTO_TEST_CASE(a_post_is_never_rescued) {
  Pair pair("policy: round-robin", "rescue: true");
  auto [poster, server] = pair.catch_in_stall(post("/", "once"));
  pair.a.set_frozen(false);
  server.send(response(200, "a"));
  BOOST_TEST(poster.read().body == "a");
}

BOOST_AUTO_TEST_SUITE_END()
