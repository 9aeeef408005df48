// Backends by name, against dnsmasq on loopback.
#include <csignal>
#include <set>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(dns)

// Knows only `app.test`, for a second at a time, and asks no other server.
class NameServer {
 public:
  explicit NameServer(const Strings& addresses) {
    write_hosts(addresses);
    process_.emplace(
        Strings{"dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
                "--local=/#/", "--local-ttl=1", "--log-queries", "--bind-interfaces",
                "--listen-address=127.0.0.1", "--port=" + port_of(address_.text()),
                "--addn-hosts=" + folder_.path("hosts")},
        Strings{"PATH=/usr/sbin:/usr/bin"});
    process_->wait_for("read " + folder_.path("hosts"));
  }

  void answer(const Strings& addresses) {
    write_hosts(addresses);
    process_->signal(SIGHUP);
  }

  // Returns once a whole lookup has come and gone since the call.
  void await_lookups() {
    constexpr std::string_view query = "query[A] app.test ";
    const std::string log = process_->err();
    int seen = 0;
    for (size_t at = 0; (at = log.find(query, at + 1)) != std::string::npos;) ++seen;
    process_->wait_for(query, seen + 2);
  }

  Process& process() { return *process_; }

  Config config(const std::string& backend) const {
    return {.backends = {backend},
            .pool = "policy: round-robin, avoid_stalls: false, slow_start: 0s, queue_timeout: 1s",
            .top = fmt::format("dns_servers: ['{}']", address_.text()),
            .workers = 2};
  }

 private:
  void write_hosts(const Strings& addresses) const {
    std::string hosts;
    for (const auto& address : addresses) hosts += address + " app.test\n";
    folder_.write("hosts", hosts);
  }

  TempDir folder_;
  ReservedAddress address_;
  std::optional<Process> process_;
};

// Backends on one port of 127.0.1.1 and up, each named after its address.
struct Fleet {
  explicit Fleet(int size) {
    for (int n = 1; n <= size; ++n) {
      ips.push_back(fmt::format("127.0.1.{}", n));
      backends.emplace_back(BackendOptions{.name = ips.back(), .address = ips.back() + ':' + port});
      port = port_of(backends.back().address());
    }
  }

  std::string name() const { return "app.test:" + port; }
  std::string every_address() const {
    return fmt::format("{{address: '{}', all_addresses: true}}", name());
  }

  std::string port = "0";
  Strings ips;
  std::deque<Backend> backends;
};

bool reaches_exactly(const Daemon& daemon, const Strings& names) {
  Client client(daemon.address());
  std::set<std::string> reached;
  for (size_t turn = 0; turn < 2 * names.size(); ++turn) reached.insert(client.fetch(get()).body);
  return reached == std::set(names.begin(), names.end());
}

BOOST_AUTO_TEST_CASE(traffic_follows_a_name_and_stays_when_dns_fails) {
  const Fleet fleet(2);
  NameServer server({"127.0.1.1"});
  const Daemon daemon(server.config(fleet.name()));
  BOOST_TEST(fetch(daemon.address()).body == "127.0.1.1");
  server.answer({"127.0.1.2"});
  BOOST_TEST(eventually([&] { return reaches_exactly(daemon, {"127.0.1.2"}); }));

  server.answer({});
  server.await_lookups();
  BOOST_TEST(reaches_exactly(daemon, {"127.0.1.2"}));
  server.process().signal(SIGSTOP);
  BOOST_TEST(reaches_exactly(daemon, {"127.0.1.2"}));
}

BOOST_AUTO_TEST_CASE(a_name_that_is_unknown_at_the_start_works_once_it_is_known) {
  const Fleet fleet(1);
  NameServer server({});
  const Daemon daemon(server.config(fleet.name()));
  BOOST_TEST(fetch(daemon.address()).head.status / 100 == 5);
  CHECK_CONTAINS(daemon.log(), "app.test");
  server.answer(fleet.ips);
  BOOST_TEST(eventually([&] { return reaches_exactly(daemon, fleet.ips); }));
}

BOOST_AUTO_TEST_CASE(a_name_can_stand_for_a_hundred_backends) {
  const Fleet fleet(100);
  NameServer server(fleet.ips);
  const Daemon daemon(server.config(fleet.every_address()));
  BOOST_TEST(reaches_exactly(daemon, fleet.ips));
  const Strings few(fleet.ips.begin() + 40, fleet.ips.begin() + 45);
  server.answer(few);
  BOOST_TEST(eventually([&] { return reaches_exactly(daemon, few); }));
}

BOOST_AUTO_TEST_CASE(a_name_with_one_live_address_of_two_is_one_backend) {
  const NameServer server({"127.0.0.1", "::1"});
  for (const char* live : {"127.0.0.1:0", "[::1]:0"}) {
    const Backend named({.name = "n", .address = live});
    const Proxy proxy(server.config("app.test:" + port_of(named.address())));
    const std::string names = answerers(proxy.daemon, 8, post("/", "body"));
    BOOST_TEST(std::ranges::count(names, 'n') == 4, live << " gave " << names);
  }
}

BOOST_AUTO_TEST_CASE(localhost_is_either_loopback_address) {
  const NameServer server({});
  for (const char* live : {"127.0.0.1:0", "[::1]:0"}) {
    const Backend local({.address = live});
    const Daemon daemon(server.config("localhost:" + port_of(local.address())));
    BOOST_TEST(fetch(daemon.address(), post("/", "body")).body == "backend", live);
  }
}

BOOST_AUTO_TEST_CASE(a_drain_outlasts_an_address_leaving_dns) {
  const Fleet fleet(2);
  NameServer server(fleet.ips);
  const Daemon daemon(server.config(fleet.every_address()));
  const std::string second = "127.0.1.2:" + fleet.port;
  BOOST_TEST(daemon.command({"drain", second}).status == 0);
  server.answer({"127.0.1.1"});
  BOOST_TEST(eventually([&] { return !contains(daemon.status_json(), second); }));
  server.answer(fleet.ips);
  BOOST_TEST(eventually([&] { return contains(daemon.status_json(), second); }));
  BOOST_TEST(reaches_exactly(daemon, {"127.0.1.1"}));
  BOOST_TEST(daemon.command({"resume", second}).status == 0);
  BOOST_TEST(reaches_exactly(daemon, fleet.ips));
}

BOOST_AUTO_TEST_SUITE_END()
