#include "support.hpp"

using namespace sidestep;
using namespace sidestep::config;
using namespace sidestep::config::testing;

namespace {

struct Case {
  const char* text;
  const char* message;
};

// Each case has one mistake, so a second line would be a false alarm.
void expect_each(const std::function<std::string(const std::string&)>& whole,
                 std::initializer_list<Case> cases) {
  for (const auto& [text, message] : cases) {
    const auto report = mistakes_in(whole(text));
    BOOST_TEST((contains(report, message) && !contains(report, "\n")), text << " gave: " << report);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mistakes)

BOOST_AUTO_TEST_CASE(all_are_reported_at_once_in_the_order_of_the_file) {
  BOOST_TEST(mistakes_in(R"(routes:
  - pool: ap
  - match: {path_prefix: /a}
    pool: app
pools:
  app:
    polcy: sticky
    backends: [a:1, b]
    health:
      interval: 5
      interval: 5s
    probe:
listners: 80
)") == R"(c.yaml:2:11: pool: there is no pool "ap"; did you mean "app"?
c.yaml:3:5: routes: this route can never match, as the first match wins; move it above the route on line 2
c.yaml:7:5: unknown key "polcy"; did you mean "policy"?
c.yaml:8:21: backends: expected host:port, "[IPv6]:port" or unix:/path, but found "b"
c.yaml:10:17: interval: expected a duration with a unit (ms, s, m, h or d), such as 2s, but found "5"
c.yaml:11:7: duplicate key "interval"; the first is on line 10
c.yaml:12:5: probe: expected a mapping of `key: value`, but found nothing
c.yaml:13:1: unknown key "listners"; did you mean "listeners"?)");
}

BOOST_AUTO_TEST_CASE(at_the_top_level) {
  expect_each(with_top, {{"workers: 0", "auto or a whole number from 1 to 1024"},
                         {"workers: ${N}", "variables are not expanded"},
                         {"access_log: true", "stdout or a path"},
                         {"access_log: \"a\\0b\"", "expected a path, but found \"a\\x00b\""},
                         {"access_log: ~/a.log", "~ is not expanded"},
                         {"dashboard: 80", "taken by the listener on 0.0.0.0:80"},
                         {"sticky_secret: hunter2", "at least 32 bytes, but found 7;"},
                         {"sticky_secret_file: /no/such", "cannot read /no/such: No such file"},
                         {"trusted_proxies: 10.0.0.0/33", "a range such as"},
                         {"dns_servers: dns.example", "an IP address"},
                         {"timeouts: {connect: 0s}", "at least 1ms"},
                         {"timeouts: {connect: -1s}", "with a unit"},
                         {"timeouts: {connect: 1m30}", "with a unit"},
                         {"timeouts: {connect: 99999999999999999999d}", "at most 365d"},
                         {"\"a\\e[31m\\n\": 1", "unknown key \"a\\x1b[31m\\x0a\""}});
}

BOOST_AUTO_TEST_CASE(in_listeners) {
  const auto whole = [](const std::string& list) {
    return "routes: {respond: 200}\nlisteners: " + list;
  };
  expect_each(whole,
              {{"[]", "at least one item"},
               {"[80, 127.0.0.1:80]", "is taken by"},
               {"[unix:a, unix:./a]", "is taken by"},
               {"65536", "a port up to 65535"},
               {"'::1:80'", "[IPv6]:port"},
               {"127.0.0.256:80", "host:port"},
               {"{proxy_protocol: true}", "missing key address"},
               {"{address: 1, tls: true}", "certificates"},
               {"{address: 1, tls: {certificates: {cert: a}}}", "missing key key"},
               {"{address: 1, tls: {certificates: {cert: a, key: b}, require_client_cert: true}}",
                "needs client_ca"}});
  BOOST_TEST(mistakes_in(whole("[0, 0, 80, '[::]:80']")) == "");
  BOOST_TEST(contains(mistakes_in(whole("unix:/" + std::string(107, 'a'))), "can have 107 bytes"));
}

BOOST_AUTO_TEST_CASE(in_a_pool) {
  expect_each(with_pool,
              {{"", "missing key backends or spawn"},
               {"backend: a:1", "did you mean \"backends\""},
               {"backends: a:1, spawn: {command: a}", "cannot go with backends"},
               {"backends: [a:80, 'http://A/']", "listed twice"},
               {"backends: a:0", "a port above 0"},
               {"backends: 'http://a/api'", "without a path"},
               {"backends: 'http://u:p@a'", "cannot have a user"},
               {"backends: 'http://a', tls: true", "contradicts"},
               {"backends: 'https://a', tls: false", "contradicts"},
               {"backends: 'unix:/a', tls: true", "set tls.server_name"},
               {"backends: {address: 10.0.0.1:1, all_addresses: true}", "needs a host name"},
               {"spawn: {command: node a.js}", "no shell"},
               {"spawn: {command: ['']}", "expected a program"},
               {"spawn: {command: a}, tls: true", "reached without it"},
               {"spawn: {command: a, environment: {PORT: 1}}", "sidestep sets this"},
               {"spawn: {command: a, environment: {A=B: 1}}", "name of a variable"}});
  expect_each([](const std::string& keys) { return with_pool("backends: a:1, " + keys); },
              {{"policy: roundrobin", "did you mean \"round-robin\""},
               {"policy: hsah, hash_by: path", "did you mean \"hash\""},
               {"hash_by: path", "needs policy: hash"},
               {"policy: hash, hash_by: {header: a, cookie: b}", "cannot go with header"},
               {"sticky_cookie: a", "needs policy: sticky"},
               {"policy: sticky, sticky_cookie: a;b", "expected a name"},
               {"policy: sticky}, b: {backends: a:1, policy: sticky, sticky_cookie: sidestep_app",
                "same sticky_cookie"},
               {"}, a b: {backends: a:1", "a pool's name"},
               {"tls: {verify: false, ca: a}", "no effect"},
               {"health: {statuses: 200}", "missing key path"},
               {"health: {path: health}", "starts with /"},
               {"health: {path: '/a HTTP/1.1'}", "percent-encoded"},
               {"health: {path: /, host: \"a\\r\\nb\"}", "a host name"},
               {"health: {path: /, statuses: 300-200}", "a range such as"},
               {"health: {path: /, headers: {Host: a}}", "health.host"},
               {"probe: {headers: {Content-Length: 5}}", "frames a message"},
               {"probe: {method: connect}", "tunnel"}});
}

BOOST_AUTO_TEST_CASE(in_routes) {
  expect_each(with_routes,
              {{"{}", "missing key pool, redirect or respond"},
               {"{pool: app, respond: 200}", "cannot go with pool"},
               {"{respond: 200, rescue: true}", "only a route to a pool"},
               {"{respond: {status: 204, body: a}}", "cannot have one"},
               {"{redirect: example.com}", "https, a URL"},
               {"{redirect: '/{paht}'}", "did you mean \"{path}\""},
               {"{redirect: \"/a\\r\\nb\"}", "percent-encoded"},
               {"{pool: app}, {redirect: https}", "can never match"},
               {"{redirect: https}, {redirect: https}", "can never match"},
               {"{pool: app, mach: {host: a}}, {pool: app}", "did you mean \"match\""},
               {"{pool: app, match: {path_prefix: /a}}, {pool: app, match: {path_prefix: /A/b}}",
                "can never match"}});
  expect_each([](const std::string& keys) { return with_routes("{pool: app, " + keys + "}"); },
              {{"match: {host: 'a.com:80'}", "without a scheme or port"},
               {"match: {host: 'a.*.com'}", "*.example.com"},
               {"match: {path_prefix: '/a/*'}", "without *"},
               {"match: {path_prefix: /a/%2e%2e}", "or .."},
               {"match: {path_prefix: a}, strip_prefix: true", "starts with /"},
               {"match: {methods: 'GET, POST'}", "a list such as"},
               {"match: {methods: POST}, rescue: true", "only GET and HEAD"},
               {"strip_prefix: true", "needs match.path_prefix"},
               {"allow: []", "at least one item"},
               {"allow: ", "found nothing"},
               {"max_body: 0", "write 0B"},
               {"max_body: 10 megs", "a size such as"},
               {"timeouts: {connect: 1s}", "unknown key \"connect\""},
               {"request_headers: {set: {A: \"b\\r\\nC: d\"}}", "one line"},
               {"request_headers: {set: {'A: b': c}}", "expected a name"},
               {"request_headers: {set: {Host: a/b}}", "a host name"},
               {"request_headers: {set: {A: b}, remove: a}", "named twice"},
               {"request_headers: {remove: Host}", "needs a Host"},
               {"request_headers: {remove: expect}", "when the body is sent"},
               {"response_headers: {remove: Transfer-Encoding}", "frames a message"},
               {"error_pages: {200: a.html}", "from 400 to 599"},
               {"error_pages: {502: a.png}", "ends in .html"}});
  BOOST_TEST(mistakes_in("listeners: 80\nroutes: {pool: a}") == "c.yaml:1:1: missing key pools");
}

BOOST_AUTO_TEST_CASE(file_checks_are_reported_at_their_setting) {
  const FileChecks checks{
      [](const base::Certificate& pair) { throw std::runtime_error(pair.key + " does not match"); },
      [](const std::string& path) { throw std::runtime_error(path + " is not PEM"); }};
  const auto text =
      "routes: {respond: 200}\nlisteners:\n  address: 1\n  tls:\n"
      "    certificates: [{cert: a, key: b}]\n    client_ca: c\n";
  BOOST_TEST(mistakes_of([&] { load_text(text, "/c", checks); }) ==
             "/c:5:20: certificates: /b does not match\n/c:6:16: client_ca: /c is not PEM");
}

BOOST_FIXTURE_TEST_CASE(files_that_cannot_be_used_are_one_line, Folder) {
  BOOST_TEST(mistakes_of([&] { load_file(path); }) == "cannot read " + path + ": Is a directory");
  BOOST_TEST(mistakes_of([] { load_file("/dev/zero"); }) == "/dev/zero is larger than 4 MiB");
  const auto page = write("a.txt", std::string(1 << 20, 'a'));
  std::string routes;
  for (int status = 400; status < 465; ++status)
    routes += std::to_string(status) + ": " + page + ", ";
  BOOST_TEST(contains(mistakes_in(with_routes("{pool: app, error_pages: {" + routes + "}}")),
                      "over 64 MiB"));
}

BOOST_AUTO_TEST_CASE(in_flags) {
  const auto report = [](const Flags& flags) { return mistakes_of([&] { load_flags(flags); }); };
  BOOST_TEST(report({.listen = {"99999"}, .backends = {"a:1"}, .policy = "stiky"}) ==
             "--listen: expected a port up to 65535, but found \"99999\"\n"
             "--policy: unknown value \"stiky\"; did you mean \"sticky\"?");
  BOOST_TEST(contains(report({.backends = {"a:1"}}), "expected --listen"));
  BOOST_TEST(contains(report({.listen = {"1"}}), "either --backend"));
  BOOST_TEST(contains(report({.listen = {"1"}, .backends = {"a:1"}, .command = {"a"}}),
                      "either --backend"));
  BOOST_TEST(contains(report({.listen = {"1"}, .instances = "2"}), "needs a command"));
}

BOOST_AUTO_TEST_SUITE_END()
