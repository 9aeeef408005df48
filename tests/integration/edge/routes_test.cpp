// Which route a request takes, and what a route does with it.
#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(routes)

std::string named_route(const std::string& name, const std::string& match) {
  return fmt::format("match: {{{}}}, respond: {{body: {}}}", match, name);
}

CLIENT_TEST(the_first_match_on_host_path_and_method_wins) {
  const Proxy proxy(pairing,
                    {.routes = {named_route("both", "host: www.shop.test, path_prefix: /cart"),
                                named_route("wild", "host: '*.shop.test'"),
                                named_route("write", "path_prefix: /api, methods: [POST, PUT]"),
                                named_route("api", "path_prefix: /api")}});
  const std::vector<Strings> cases{
      {"GET", "www.shop.test", "/cart/1", "both"},
      {"GET", "WWW.Shop.test.:8080", "/cart", "both"},
      {"GET", "www.shop.test", "/api", "wild"},
      {"GET", "a.b.shop.test", "/", "wild"},
      {"GET", "shop.test", "/", "a"},
      {"GET", "myshop.test", "/cart", "a"},
      {"PUT", "[::1]:80", "/api/1", "write"},
      {"GET", "x", "/api?q=1", "api"},
      {"GET", "x", "/apiary", "a"},
      {"GET", "x", "/?/api", "a"},
  };
  for (const Strings& row : cases) {
    BOOST_TEST(proxy.fetch(request(row[0], row[2], {{"Host", row[1]}})).body == row[3],
               row[1] << row[2]);
  }
}

BOOST_AUTO_TEST_CASE(routes_lead_to_their_own_pools_and_the_rest_is_404) {
  const Backend light({.name = "light"});
  const Backend heavy({.name = "heavy"});
  const Daemon daemon(fmt::format(R"(
listeners: [127.0.0.1:0]
pools:
  app: {{backends: [{}]}}
  reports: {{backends: [{}]}}
routes:
  - {{match: {{path_prefix: /reports}}, pool: reports}}
  - {{match: {{path_prefix: /app}}, pool: app}}
)",
                                  light.address(), heavy.address()));
  Client client(daemon.address());
  BOOST_TEST(client.fetch(get("/reports/1")).body == "heavy");
  BOOST_TEST(client.fetch(get("/other")).head.status == 404);
  BOOST_TEST(client.fetch(get("/app")).body == "light");
}

CLIENT_TEST(no_spelling_slips_past_a_route) {
  const Proxy proxy(pairing, {.routes = {"match: {path_prefix: /admin}, respond: 403"}});
  for (const char* path : {"/x/../admin", "/%61dmin", "//admin", "/./admin/", "/x/%2e%2E/admin",
                           "/ADMIN", "/admin;v=1", "/admin%2Fusers", "/x\\..\\admin", "/admin/../x",
                           "/../admin", "/x/..;/admin", "/admin#x"}) {
    const int status = proxy.fetch(get(path)).head.status;
    BOOST_TEST((status == 403 || status == 400), path << " got " << status);
  }
  BOOST_TEST(proxy.delivered() == 0U);
}

PAIRING_TEST(headers_are_set_and_removed_and_a_prefix_is_stripped) {
  Proxy proxy(pairing,
              {.route = "match: {path_prefix: /v1}, strip_prefix: true,"
                        "request_headers: {set: {X-Role: guest, Host: inner}, remove: [Cookie]},"
                        "response_headers: {set: {X-Frame-Options: DENY}, remove: [Server]}"});
  proxy.hold();
  Stream asked = proxy.send(
      get("/v1/a%2Fb?x=/v1", {{"x-role", "admin"}, {"x-role", "root"}, {"cookie", "a=1"}}));
  Stream served = proxy.next();
  const Head& got = served.request();
  BOOST_TEST(got.target == "/a%2Fb?x=/v1");
  BOOST_TEST(got.fields["x-role"] == "guest");
  BOOST_TEST(got.fields["host"] == "inner");
  BOOST_TEST(got.fields["x-forwarded-host"] == "localhost");
  BOOST_TEST(!got.fields.has("cookie"));
  served.send(response(200, "", {{"server", "node"}, {"x-frame-options", "SAMEORIGIN"}}));
  const Fields answer = asked.read().head.fields;
  BOOST_TEST(answer["x-frame-options"] == "DENY");
  BOOST_TEST(!answer.has("server"));

  proxy.backend.handle();
  proxy.fetch(get("/v1?q"));
  BOOST_TEST(proxy.backend.requests().back().target == "/?q");
}

BOOST_AUTO_TEST_CASE(one_line_redirects_http_to_https) {
  const Backend backend;
  const Daemon daemon(fmt::format(R"(
listeners: [127.0.0.1:0, {{address: 127.0.0.1:0, {}}}]
pools: {{app: {{backends: [{}]}}}}
routes:
  - redirect: https
  - pool: app
)",
                                  listener_tls(), backend.address()));
  const Head moved =
      fetch(daemon.address(0), post("/a%20b?c", "body", {{"Host", "shop.test"}})).head;
  BOOST_TEST(moved.status == 308);
  BOOST_TEST(moved.fields["location"] == "https://shop.test/a%20b?c");
  BOOST_TEST(curl({"-L", "--cacert", test_ca().cert, daemon.url()}).out == "backend");
}

BOOST_AUTO_TEST_CASE(a_redirect_fills_in_the_request_but_stays_on_the_site) {
  const Proxy proxy({.routes = {"match: {host: old.test}, redirect: {to: "
                                "'https://www.{host}{path}{query}', status: 301}",
                                "match: {host: same.test}, redirect: '{path}/'"}});
  const Head moved = proxy.fetch(get("/a?b=1", {{"Host", "old.test"}})).head;
  BOOST_TEST(moved.status == 301);
  BOOST_TEST(moved.fields["location"] == "https://www.old.test/a?b=1");
  BOOST_TEST(proxy.fetch(get("//other.test", {{"Host", "same.test"}})).head.fields["location"] ==
             "/other.test/");
}

CLIENT_TEST(a_fixed_response_needs_no_backend) {
  const Proxy proxy(
      pairing, {.routes = {"match: {path_prefix: /tea}, response_headers: {set: {X-Pot: 1}},"
                           "respond: {status: 418, body: '{}', content_type: application/json}"}});
  Client client = proxy.client();
  BOOST_TEST(client.fetch(request("HEAD", "/tea")).head.fields["content-length"] == "2");
  const Message answer = client.fetch(post("/tea", "GET / HTTP/1.1\r\nHost: a\r\n\r\n"));
  BOOST_TEST(answer.head.status == 418);
  BOOST_TEST(answer.head.fields["content-type"] == "application/json");
  BOOST_TEST(answer.head.fields["x-pot"] == "1");
  BOOST_TEST(answer.body == "{}");
  proxy.fetch();
  BOOST_TEST(proxy.delivered() == 1U);
}

BOOST_AUTO_TEST_CASE(only_allowed_addresses_get_in) {
  const Proxy proxy({.route = "allow: [127.0.0.2, 127.0.1.0/24]"});
  const auto status_from = [&](const char* ip) {
    return Client(Socket(proxy.daemon.address(), ip))
        .fetch(get("/", {{"X-Forwarded-For", "127.0.0.2"}}))
        .head.status;
  };
  BOOST_TEST(status_from("127.0.0.2") == 200);
  BOOST_TEST(status_from("127.0.1.200") == 200);
  BOOST_TEST(status_from("127.0.0.3") == 403);
  BOOST_TEST(proxy.delivered() == 2U);
}

PAIRING_TEST(a_body_past_the_limit_is_refused_with_or_without_a_length) {
  Proxy proxy(pairing, {.route = "max_body: 1KiB"});
  BOOST_TEST(proxy.fetch(post("/", noise(1024))).head.status == 200);
  BOOST_TEST(proxy.fetch(post("/", noise(1025))).head.status == 413);
  BOOST_TEST(proxy.fetch(post("/", noise(3'000'000))).head.status == 413);
  BOOST_TEST(proxy.delivered() == 1U);

  proxy.hold();
  Stream asked = proxy.client().begin(post("/", ""));
  Stream served = proxy.next();
  asked.send_data(noise(1025));
  asked.send_end();
  BOOST_TEST(asked.read().head.status == 413);
  BOOST_CHECK_THROW(served.read(), StreamReset);
}

BOOST_AUTO_TEST_CASE(an_error_page_replaces_only_the_proxys_own_error) {
  const TempDir folder;
  Proxy proxy(
      {.route = fmt::format("error_pages: {{502: '{}'}}", folder.write("sorry.html", "<p>Sorry"))});
  proxy.backend.handle([](Stream& stream) { stream.send(response(502, "the app's own")); });
  BOOST_TEST(proxy.fetch().body == "the app's own");
  proxy.backend.stop();
  const Message page = proxy.fetch();
  BOOST_TEST(page.head.status == 502);
  BOOST_TEST(page.head.fields["content-type"] == "text/html; charset=utf-8");
  BOOST_TEST(page.body == "<p>Sorry");
}

BOOST_AUTO_TEST_SUITE_END()
