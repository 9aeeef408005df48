#include <csignal>

#include "observe/observed.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(dashboard_address)

BOOST_FIXTURE_TEST_CASE(only_its_own_host_names_are_served, Observed) {
  reload_with("dashboard: {address: '127.0.0.1:0', hosts: [Stats.example]}");
  for (const auto* path : {"/", "/metrics", "/status.json", "/history.json?pool=", "/ready"}) {
    const auto status_for = [&](const char* host) {
      return fetch(dashboard, get(path, {{"Host", host}})).head.status;
    };
    for (const auto* host :
         {"localhost", "LOCALHOST:9", "10.1.2.3", "[::1]:9", "stats.example.:9"}) {
      BOOST_TEST(status_for(host) == 200, host);
    }
    for (const auto* host : {"other.example", "localhost.example", "127.0.0.1.example", "[::1]x"}) {
      BOOST_TEST(status_for(host) == 403, host);
    }
  }
  Socket check(dashboard);
  check.send("GET /ready HTTP/1.0\r\n\r\n");
  CHECK_CONTAINS(check.read_to_end(), " 200 OK");
}

BOOST_FIXTURE_TEST_CASE(other_pages_may_link_to_it_but_not_use_it, Observed) {
  const auto from_elsewhere = [&](const char* use) {
    return fetch(dashboard, get("/", {{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Dest", use}}));
  };
  for (const auto* use : {"empty", "script", "iframe"}) {
    BOOST_TEST(from_elsewhere(use).head.status == 403);
  }
  const Head page = from_elsewhere("document").head;
  BOOST_TEST(page.status == 200);
  CHECK_CONTAINS(page.fields["content-security-policy"], "default-src 'none'");
  CHECK_CONTAINS(page.fields["content-security-policy"], "frame-ancestors 'none'");
  BOOST_TEST(!page.fields.has("access-control-allow-origin"));
}

BOOST_FIXTURE_TEST_CASE(it_is_read_only_and_goes_on_after_bad_requests, Observed) {
  for (const Protocol protocol : {Protocol::http1, Protocol::http2}) {
    Client client(dashboard, protocol);
    const Message refused = client.fetch(post("/status.json", "reload"));
    BOOST_TEST(refused.head.status == 405);
    BOOST_TEST(refused.head.fields["allow"] == "GET, HEAD");
    BOOST_TEST(client.fetch(get("/../etc/passwd")).head.status == 404);
    BOOST_TEST(client.fetch(request("HEAD", "/ready")).head.fields["content-length"] == "6");
    BOOST_TEST(client.fetch(get("/ready?x")).body == "ready\n");
  }
  Socket garbled(dashboard);
  garbled.send("nonsense\r\n\r\n");
  CHECK_CONTAINS(garbled.read_to_end(), " 400 ");
  BOOST_TEST(backend.requests().empty());
  BOOST_TEST(metric("sidestep_client_connections") == "0");
}

BOOST_FIXTURE_TEST_CASE(its_connections_are_bounded, Observed) {
  std::vector<Client> clients;
  for (int i = 0; i < 128; ++i) clients.emplace_back(dashboard).fetch(get("/ready"));
  BOOST_TEST(Socket(dashboard).read_to_end().empty());
  BOOST_TEST(fetch(daemon.address()).head.status == 200);
}

BOOST_FIXTURE_TEST_CASE(ready_says_503_while_the_daemon_drains, Observed) {
  BOOST_TEST(fetch(dashboard, get("/ready")).head.status == 200);
  backend.hold();
  Stream request = Client(daemon.address()).send(get());
  Stream held = backend.next();
  daemon.process().signal(SIGTERM);
  daemon.process().wait_for("stopping");
  BOOST_TEST(fetch(dashboard, get("/ready")).head.status == 503);
  BOOST_TEST(metric("sidestep_ready") == "0");
  held.send(response(200));
  BOOST_TEST(request.read().head.status == 200);
  BOOST_TEST(daemon.process().wait() == 0);
}

BOOST_FIXTURE_TEST_CASE(a_reload_keeps_moves_or_closes_it, Observed) {
  Client open_page(dashboard);
  daemon.reload(config.yaml());
  BOOST_TEST(fetch(dashboard, get("/ready")).head.status == 200);

  const ReservedAddress taken;
  const Descriptor rival = taken.listen();
  config.top = fmt::format("dashboard: '{}'", taken.text());
  daemon.write_config(config.yaml());
  CHECK_CONTAINS(daemon.command({"reload"}).err, "cannot listen on " + taken.text());
  BOOST_TEST(open_page.fetch(get("/ready")).head.status == 200);

  const std::string moved = "unix:" + daemon.folder().path("dashboard.sock");
  reload_with(fmt::format("dashboard: '{}'", moved));
  BOOST_TEST(fetch(moved, get("/ready")).head.status == 200);

  reload_with("dashboard: off");
  BOOST_CHECK_THROW(Socket{moved}, std::exception);
  BOOST_TEST(open_page.fetch(get("/status.json")).head.status == 404);
}

BOOST_AUTO_TEST_SUITE_END()
