#include "operating.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(reload)

BOOST_AUTO_TEST_CASE(open_connections_and_tunnels_carry_over) {
  Proxy proxy;
  Client client = proxy.client();
  BOOST_TEST(client.fetch(get()).body == "a");
  Tunnel tunnel(proxy);
  Stream waiting = proxy.send();
  Stream served = proxy.next();

  proxy.daemon.write_config(responding("new", "workers: 1"));
  done(proxy.daemon, {"reload"});
  BOOST_TEST(client.fetch(get()).body == "new");
  BOOST_TEST(tunnel.works());
  served.send(response(200, "old"));
  BOOST_TEST(waiting.read().body == "old");
}

BOOST_AUTO_TEST_CASE(a_failure_is_named_and_changes_nothing) {
  Daemon daemon(responding("old", "workers: 1"));
  const Backend squatter;
  const std::vector<std::pair<std::string, std::string>> cases{
      {responding("new", "workers: 1, polcy: x"), "unknown key \"polcy\""},
      {"{", "sidestep.yaml:1"},
      {responding("new", "workers: 2"), "workers cannot change"},
      {responding("new", "workers: 1, control_socket: x"), "control_socket cannot change"},
      {responding("new", "workers: 1, sticky_secret: " + std::string(32, 'x')),
       "sticky_secret cannot change"},
      {fmt::format("{{workers: 1, listeners: ['unix:new.sock', '{}'], routes: [{{respond: 204}}]}}",
                   squatter.address()),
       "cannot listen on " + squatter.address()},
  };
  for (const auto& [yaml, reason] : cases) {
    daemon.write_config(yaml);
    CHECK_CONTAINS(refused(daemon, {"reload"}), reason);
    CHECK_CONTAINS(daemon.log(), reason);
    BOOST_TEST(fetch(daemon.address(), get()).body == "old");
    BOOST_TEST(sockets_in(daemon.folder()) == 1U);
  }
  BOOST_TEST(refused(daemon, {"reload", "--quiet"}) == "");
}

BOOST_AUTO_TEST_CASE(a_listener_can_be_spelt_another_way) {
  Daemon daemon(responding("old"));
  const auto listening_on = [&](const std::string& host) {
    return fmt::format("{{listeners: ['{}:{}'], routes: [{{respond: 204}}]}}", host,
                       port_of(daemon.address()));
  };
  daemon.reload(listening_on("localhost"));
  BOOST_TEST(fetch(daemon.address(), get()).head.status == 204);
  daemon.write_config(listening_on("0.0.0.0"));
  CHECK_CONTAINS(refused(daemon, {"reload"}), "by this daemon's own " + daemon.address());
}

BOOST_AUTO_TEST_CASE(listeners_come_and_go) {
  Daemon daemon(Config{.backends = {"unix:none"}, .address = "unix:a.sock"});
  daemon.reload("{workers: 1, listeners: ['unix:b.sock'], routes: [{respond: 204}]}");
  BOOST_TEST(!std::filesystem::exists(daemon.folder().path("a.sock")));
  BOOST_TEST(fetch("unix:" + daemon.folder().path("b.sock"), get()).head.status == 204);
}

BOOST_AUTO_TEST_CASE(health_and_sticky_users_carry_over) {
  Proxy proxy({.pool = "policy: sticky, health: {path: /health, interval: 20ms, rise: 1000}"}, 3);
  proxy.backend.set_health(500);
  proxy.daemon.process().wait_for("is down");
  proxy.backend.set_health(200);
  const Message first = proxy.fetch();
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(!contains(answerers(proxy.daemon, 12), "a"));
  BOOST_TEST(answerers(proxy.daemon, 6, get("/", {{"Cookie", cookie_set_by(first)}})) ==
             std::string(6, first.body.at(0)));
}

BOOST_AUTO_TEST_CASE(no_request_fails_while_backends_change) {
  Proxy proxy({.workers = 2}, 2);
  Load load(proxy.daemon.address());
  for (size_t i = 0; i < 20; ++i) {
    proxy.config.backends = {proxy.backends[i % 2].address()};
    proxy.daemon.reload(proxy.config.yaml());
  }
  load.keep_up();
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(stop)

CLIENT_TEST(a_request_under_way_is_finished) {
  Proxy proxy(pairing);
  proxy.hold();
  Stream waiting = proxy.send();
  Stream served = proxy.next();
  proxy.daemon.process().signal(SIGTERM);
  proxy.daemon.process().wait_for("stopping");
  BOOST_CHECK_THROW(Socket(proxy.daemon.address()), std::runtime_error);
  served.send(response(200, "late"));
  BOOST_TEST(waiting.read().body == "late");
  waiting.close_connection();
  BOOST_TEST(proxy.daemon.process().wait() == 0);
}

BOOST_AUTO_TEST_CASE(the_deadline_or_a_second_signal_ends_the_wait) {
  for (const bool twice : {false, true}) {
    Proxy proxy({.top = twice ? "timeouts: {drain: 1h}" : "timeouts: {drain: 50ms}"});
    const Tunnel tunnel(proxy);
    proxy.daemon.process().signal(SIGINT);
    proxy.daemon.process().wait_for("stopping");
    if (twice) proxy.daemon.process().signal(SIGINT);
    BOOST_TEST(proxy.daemon.process().wait() == 0);
    CHECK_CONTAINS(proxy.daemon.log(), "at the drain deadline");
  }
}

BOOST_AUTO_TEST_SUITE_END()
