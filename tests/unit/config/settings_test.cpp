#include "support.hpp"

using namespace sidestep;
using namespace sidestep::config;
using namespace sidestep::config::testing;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_SUITE(settings)

BOOST_AUTO_TEST_CASE(top_level_settings_and_listeners_are_read) {
  const auto config = load_text(R"(
workers: 3
max_connections: 500
access_log: {path: ./logs/a.log, format: Combined}
dashboard: {address: 9000, hosts: Ops.Example.com.}
control_socket: run/c.sock
sticky_secret: 0123456789abcdef0123456789abcdef
trusted_proxies: [10.0.0.0/8, "::1"]
dns_servers: [10.0.0.2, "fd00::2", "127.0.0.1:5353"]
timeouts: {response: 1h30m, silence: 1.5s, tunnel: 2d, connect: 250ms, request_head: 2 s,
           keep_alive: 1min, drain: 0}
listeners:
  - 80
  - :81
  - "[0::0]:80"
  - unix:a.sock
  - address: "*:443"
    proxy_protocol: yes
    tls: {certificates: [{cert: a.pem, key: /k/a.key}], client_ca: ../ca.pem, require_client_cert: false}
routes: {respond: 204}
)",
                                "/etc/s/c.yaml");
  BOOST_TEST(config.file == "/etc/s/c.yaml");
  BOOST_TEST(config.workers == 3U);
  BOOST_TEST(config.max_connections == 500U);
  BOOST_CHECK((config.access_log == AccessLog{"/etc/s/logs/a.log", AccessLog::Format::combined}));
  BOOST_TEST(config.dashboard->address.text() == "127.0.0.1:9000");
  BOOST_TEST(config.dashboard->hosts.at(0) == "ops.example.com");
  BOOST_TEST(config.control_socket == "/etc/s/run/c.sock");
  BOOST_TEST(config.sticky_secret == "0123456789abcdef0123456789abcdef");
  BOOST_TEST(config.trusted_proxies.at(0).contains(*base::Ip::parse("10.9.9.9")));
  BOOST_TEST(config.dns_servers.at(1).text() == "[fd00::2]:53");
  BOOST_TEST(config.dns_servers.at(2).port == 5353);
  const auto& timeouts = config.timeouts;
  BOOST_CHECK(timeouts.response == 90min && timeouts.silence == 1500ms && timeouts.tunnel == 48h);
  BOOST_CHECK(timeouts.connect == 250ms && timeouts.request_head == 2s);
  BOOST_CHECK(timeouts.keep_alive == 60s && timeouts.drain == 0s);

  std::string addresses;
  for (const auto& listener : config.listeners) addresses += listener.address.text() + " ";
  BOOST_TEST(addresses == "0.0.0.0:80 0.0.0.0:81 [::]:80 unix:/etc/s/a.sock 0.0.0.0:443 ");
  const auto& secure = config.listeners.back();
  BOOST_TEST(secure.proxy_protocol);
  BOOST_CHECK((secure.tls->certificates.at(0) == base::Certificate{"/etc/s/a.pem", "/k/a.key"}));
  BOOST_TEST(secure.tls->client_ca == "/etc/s/../ca.pem");
  BOOST_TEST(!secure.tls->require_client_cert);
}

BOOST_AUTO_TEST_CASE(short_forms_switch_things_on_and_off) {
  const auto load = [](const std::string& lines) { return load_text(with_top(lines), "/c.yaml"); };
  BOOST_CHECK(!load("access_log: off").access_log && !load("dashboard: false").dashboard);
  BOOST_CHECK(load("access_log: stdout").access_log == AccessLog{});
  BOOST_TEST(load("access_log: a.log").access_log->path == "/a.log");
  BOOST_TEST(load("dashboard: 0.0.0.0:9").dashboard->address.text() == "0.0.0.0:9");
  BOOST_TEST(load("workers: auto").workers == 0U);
}

BOOST_AUTO_TEST_CASE(pool_settings_are_read) {
  const auto pool = load_text(with_pool(R"(
  policy: Hash, hash_by: {cookie: sid}, avoid_stalls: observe, max_in_flight: 4, queue_size: 0,
  queue_timeout: 1s, slow_start: 0s, protocol: http2, keep_alive: 30s,
  tls: {ca: ca.pem, server_name: App.Internal, certificate: {cert: c, key: k}},
  health: {path: "/up?a", host: "a:1", headers: {X-A: 1}, statuses: [200, 300-302, 4XX],
           interval: 3s, timeout: 1s, rise: 5, fall: 6},
  probe: {method: get, path: /p, headers: {}},
  backends: [{address: web:1, weight: 7, backup: true, all_addresses: true}])"),
                              "/c.yaml")
                        .pools.at(0);
  const auto& settings = pool.balance;
  BOOST_CHECK(settings.policy == balance::Policy::hash);
  BOOST_CHECK((pool.hash_by == core::Key{core::Key::Source::cookie, "sid"}));
  BOOST_CHECK(settings.avoid_stalls == balance::AvoidStalls::observe);
  BOOST_CHECK(settings.max_in_flight == 4 && settings.queue_size == 0);
  BOOST_CHECK(settings.queue_timeout == 1s && settings.slow_start == 0s);
  BOOST_CHECK(settings.rise == 5 && settings.fall == 6);
  BOOST_CHECK(pool.protocol == core::Protocol::http2 && pool.keep_alive == 30s);
  BOOST_TEST(pool.sticky_cookie == "sidestep_app");
  const auto& health = pool.health;
  BOOST_CHECK(health.path == "/up?a" && health.host == "a:1");
  BOOST_CHECK((health.headers == core::Headers{{"X-A", "1"}}));
  BOOST_CHECK((health.statuses == decltype(health.statuses){{200, 200}, {300, 302}, {400, 499}}));
  BOOST_CHECK(health.interval == 3s && health.timeout == 1s);
  BOOST_CHECK(pool.probe.method == "GET" && pool.probe.path == "/p" && pool.probe.headers.empty());
  const auto& backend = pool.backends.at(0);
  BOOST_CHECK(backend.weight == 7 && backend.backup && backend.all_addresses);
  BOOST_CHECK((backend.tls == base::BackendTls{true, "/ca.pem", "app.internal", {{"/c", "/k"}}}));
}

BOOST_AUTO_TEST_CASE(backends_come_in_many_spellings) {
  const auto pool = load_text(with_pool(R"(policy: ROUND_ROBIN, health: off, backends:
    [3000, "HTTP://Web_1:81/", "http://a", "https://[::1]", "unix:s", "a.b.:5"])"),
                              "/d/c.yaml")
                        .pools.at(0);
  std::string seen;
  for (const auto& backend : pool.backends)
    seen += backend.address.text() + (backend.tls ? "+tls " : " ");
  BOOST_TEST(seen == "localhost:3000 web_1:81 a:80 [::1]:443+tls unix:/d/s a.b.:5 ");
  BOOST_CHECK(pool.balance.policy == balance::Policy::round_robin && !pool.health.enabled);
  BOOST_CHECK(load_text(with_pool("tls: true, backends: a:1"), "c").pools[0].backends[0].tls);
}

BOOST_AUTO_TEST_CASE(spawn_settings_are_read) {
  const auto spawn = [](const std::string& keys) {
    return load_text(with_pool("spawn: {" + keys + "}"), "/d/c.yaml").pools.at(0).spawn;
  };
  BOOST_CHECK((spawn("command: ./app") == core::SpawnSettings{{"./app"}, 0, "/d"}));
  BOOST_CHECK((spawn("command: [a, 'b c', ''], instances: 2, directory: w, environment: {N: 010},"
                     "start_timeout: 1s, stall_limit: 2s") ==
               core::SpawnSettings{{"a", "b c", ""}, 2, "/d/w", {{"N", "010"}}, 1s, 2s}));
}

BOOST_AUTO_TEST_CASE(route_settings_are_read) {
  const auto routes = load_text(with_routes(R"(
  {redirect: HTTPS},
  {match: {host: ["*.A.com", "[0::1]"], path_prefix: /a, methods: get}, pool: app, rescue: true,
   blocking: false, strip_prefix: true, allow: 10.0.0.0/8, max_body: 1.5 kb,
   request_headers: {set: {Host: b}, remove: X-A}, response_headers: {remove: [Server]},
   rate_limit: {requests: 5, per: 1m, by: {header: K}}, timeouts: {response: 1s}},
  {match: {host: b}, redirect: {to: "/x{path}{query}", status: 302}},
  {respond: {status: 418, body: tea, content_type: a/b}, rate_limit: {burst: 9, requests: 1}})") +
                                    "timeouts: {response: 7s, silence: 8s}",
                                "c")
                          .routes;
  BOOST_CHECK(routes.at(0).redirect->to == "https" && routes[0].redirect->status == 308);
  const auto& route = routes.at(1);
  BOOST_CHECK((route.match.hosts == std::vector<std::string>{"*.a.com", "[::1]"}));
  BOOST_CHECK(route.match.path_prefix == "/a" && route.match.methods.at(0) == "GET");
  BOOST_CHECK(route.pool == "app" && route.rescue && route.strip_prefix);
  BOOST_CHECK(route.blocking == balance::Blocking::no && route.max_body == 1536U);
  BOOST_TEST(route.allow.at(0).prefix_bits == 104U);
  BOOST_CHECK((route.request_headers.set == core::Headers{{"Host", "b"}}));
  BOOST_TEST(route.request_headers.remove.at(0) == "X-A");
  BOOST_TEST(route.response_headers.remove.at(0) == "Server");
  BOOST_CHECK((route.rate_limit == core::RateLimit{5, 1min, 5, {core::Key::Source::header, "K"}}));
  BOOST_CHECK(route.timeouts.response == 1s && route.timeouts.silence == 8s);
  BOOST_CHECK(routes.at(2).redirect->to == "/x{path}{query}" && routes[2].redirect->status == 302);
  const auto& fixed = *routes.at(3).respond;
  BOOST_CHECK(fixed.status == 418 && fixed.page.body == "tea" && fixed.page.content_type == "a/b");
  BOOST_TEST(routes[3].rate_limit->burst == 9U);
}

BOOST_FIXTURE_TEST_CASE(named_files_are_read_from_beside_the_config, Folder) {
  write("down.HTML", "<p>down");
  write("secret", std::string(32, 's') + "\r\n");
  const auto text =
      with_routes("{pool: app, error_pages: {502: down.HTML}}") + "sticky_secret_file: secret";
  const auto config = load_file(write("c.yaml", text));
  BOOST_TEST(config.sticky_secret == std::string(32, 's'));
  BOOST_TEST(config.routes.at(0).error_pages.at(502).body == "<p>down");
  BOOST_TEST(config.routes[0].error_pages.at(502).content_type == "text/html; charset=utf-8");
}

BOOST_AUTO_TEST_CASE(flags_make_one_pool_and_one_route) {
  const auto config = load_flags({.listen = {":80", "[::1]:81"},
                                  .backends = {"a:1", "http://b/"},
                                  .policy = "Sticky",
                                  .workers = "2"});
  BOOST_CHECK(config.file.empty() && config.workers == 2);
  BOOST_TEST(config.listeners.at(1).address.text() == "[::1]:81");
  BOOST_TEST(config.routes.at(0).pool == config.pools.at(0).name);
  BOOST_TEST(config.pools[0].backends.at(1).address.text() == "b:80");
  BOOST_TEST(config.pools[0].sticky_cookie == "sidestep_app");
  BOOST_CHECK(config.pools[0].balance.policy == balance::Policy::sticky && !config.pools[0].spawn);

  const auto spawned = load_flags({.listen = {"80"}, .instances = "4", .command = {"my app"}});
  BOOST_CHECK((spawned.pools.at(0).spawn ==
               core::SpawnSettings{{"my app"}, 4, std::filesystem::current_path()}));
}

BOOST_AUTO_TEST_SUITE_END()
