// Policies, on two workers. Stall handling is off wherever a test counts exactly, since a busy
// machine can make a mock backend look stalled.
#include <set>

#include "harness/harness.hpp"

using namespace harness;
using std::ranges::count;

BOOST_AUTO_TEST_SUITE(policies)

const Strings every_policy{"round-robin", "random", "least-loaded", "sticky",
                           "hash, hash_by: path"};

Config with_policy(const std::string& policy, Strings backends = {}) {
  return {.backends = std::move(backends),
          .pool = "avoid_stalls: false, policy: " + policy,
          .workers = 2};
}

std::string entry(const Backend& backend, const std::string& settings) {
  return fmt::format("{{address: '{}', {}}}", backend.address(), settings);
}

std::string answerers_of_paths(const Daemon& daemon, int paths) {
  Client client(daemon.address());
  std::string names;
  for (int n = 0; n < paths; ++n) names += client.fetch(get(fmt::format("/{}", n))).body;
  return names;
}

CLIENT_TEST(round_robin_turns_by_request_across_connections_and_workers) {
  const Proxy proxy(pairing, with_policy("round-robin"), 3);
  std::array clients{proxy.client(), proxy.client()};
  std::string names;
  for (const int which : {0, 0, 0, 1, 0, 1, 1, 1, 0}) names += clients.at(which).fetch(get()).body;
  const std::string round = names.substr(0, 3);
  BOOST_TEST(std::ranges::is_permutation(round, std::string("abc")), names);
  BOOST_TEST(names == round + round + round);
}

BOOST_AUTO_TEST_CASE(round_robin_is_smooth_under_weights) {
  const Backend heavy({.name = "H"});
  const Proxy proxy(with_policy("round-robin", {entry(heavy, "weight: 4")}), 2);
  const std::string names = answerers(proxy.daemon, 60);
  BOOST_TEST(count(names, 'H') == 40, names);
  BOOST_TEST(count(names, 'a') == 10, names);
  BOOST_TEST(!contains(names, "HHHH"), names);
}

BOOST_AUTO_TEST_CASE(random_follows_no_cycle) {
  const Proxy proxy(with_policy("random"), 2);
  const std::string names = answerers(proxy.daemon, 150);
  for (const char* pair : {"aa", "ab", "ba", "bb"}) CHECK_CONTAINS(names, pair);
}

BOOST_AUTO_TEST_CASE(every_policy_follows_weights) {
  for (const auto& policy : every_policy) {
    const Backend heavy({.name = "H"});
    const Proxy proxy(with_policy(policy, {entry(heavy, "weight: 3")}));
    const auto share = count(answerers_of_paths(proxy.daemon, 400), 'H');
    BOOST_TEST((share > 250 && share < 350), policy << " gave " << share << " of 400");
  }
}

BOOST_AUTO_TEST_CASE(every_policy_uses_a_backup_only_while_it_must) {
  for (const auto& policy : every_policy) {
    BOOST_TEST_INFO_SCOPE(policy);
    const Backend spare({.name = "S"});
    Config config = with_policy(policy, {entry(spare, "backup: true")});
    config.pool += ", health: {interval: 20ms}";
    Proxy proxy(config);
    BOOST_TEST(answerers_of_paths(proxy.daemon, 5) == "aaaaa");
    proxy.backend.stop();
    BOOST_TEST(answerers_of_paths(proxy.daemon, 5) == "SSSSS");
    proxy.backend.start();
    BOOST_TEST(eventually([&] { return answerers_of_paths(proxy.daemon, 5) == "aaaaa"; }));
  }
}

BOOST_AUTO_TEST_CASE(least_loaded_shares_ties_and_avoids_the_busy) {
  Proxy proxy(with_policy("least-loaded"), 3);
  const std::string idle = answerers(proxy.daemon, 12);
  for (const char name : {'a', 'b', 'c'}) BOOST_TEST(count(idle, name) == 4, idle);

  proxy.hold();
  const auto in_flight = send_and_hold(proxy, 2);
  const auto free = std::ranges::find(proxy.backends, 0U, &Backend::held);
  for (auto& backend : proxy.backends) backend.handle();
  BOOST_TEST(answerers(proxy.daemon, 8) == std::string(8, free->name()[0]));
}

BACKEND_TEST(a_burst_counts_as_load_while_its_connections_open) {
  Proxy proxy(pairing, with_policy("least-loaded"), 3);
  proxy.hold();
  std::vector<Socket> burst;
  while (burst.size() < 30) burst.emplace_back(proxy.daemon.address());
  for (auto& socket : burst) socket.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  BOOST_TEST(eventually([&] { return proxy.delivered() == 30; }));
  for (const auto& backend : proxy.backends) BOOST_TEST(backend.held() == 10U);
}

BOOST_AUTO_TEST_CASE(a_backend_that_fails_fast_draws_no_traffic) {
  Proxy proxy(with_policy("least-loaded"), 2);
  proxy.backends[0].handle([](Stream& stream) { stream.send(response(503)); });
  proxy.backends[1].hold();
  std::vector<Stream> asked;
  while (asked.size() < 40) {
    const size_t held = proxy.backends[1].held();
    asked.push_back(proxy.send());
    BOOST_REQUIRE(
        eventually([&] { return asked.back().has_head() || proxy.backends[1].held() > held; }));
  }
  BOOST_TEST(proxy.backends[0].requests().size() <= 20U);
}

BOOST_AUTO_TEST_CASE(open_tunnels_do_not_starve_a_backend) {
  Proxy proxy(with_policy("least-loaded"), 2);
  const std::array tunnels{Tunnel(proxy), Tunnel(proxy), Tunnel(proxy)};
  for (auto& backend : proxy.backends) backend.handle();
  const std::string names = answerers(proxy.daemon, 20);
  BOOST_TEST(count(names, 'a') == 10, names);
}

BOOST_AUTO_TEST_CASE(hash_follows_its_key_and_nothing_else) {
  // Each sender makes a request for a user, with noise in all that is not the key.
  using Sender =
      std::function<Message(const Proxy&, const std::string& user, const std::string& other)>;
  const std::vector<std::pair<std::string, Sender>> keys{
      {"client",
       [](auto& proxy, auto& user, auto& other) {
         return Client(Socket(proxy.daemon.address(), "127.0.0." + user)).fetch(get("/" + other));
       }},
      {"path", [](auto& proxy, auto& user,
                  auto& other) { return proxy.fetch(get("/" + user + "?" + other)); }},
      {"{header: X-User}",
       [](auto& proxy, auto& user, auto& other) {
         return proxy.fetch(get("/" + other, {{"x-user", user}}));
       }},
      {"{cookie: id}",
       [](auto& proxy, auto& user, auto& other) {
         return proxy.fetch(
             get("/", {{"Cookie", fmt::format("sid={0}; id={1}; idx={0}", other, user)}}));
       }},
  };
  for (const auto& [key, send] : keys) {
    BOOST_TEST_INFO_SCOPE(key);
    const Proxy proxy(with_policy("hash, hash_by: " + key), 3);
    std::set<std::string> used;
    for (int user = 1; user <= 25; ++user) {
      const std::string name = send(proxy, std::to_string(user), "x").body;
      BOOST_TEST(send(proxy, std::to_string(user), "y").body == name);
      used.insert(name);
    }
    BOOST_TEST(used.size() > 1U);
  }
}

BOOST_AUTO_TEST_CASE(hash_spreads_requests_that_lack_the_key) {
  const Proxy proxy(with_policy("hash, hash_by: {header: X-User}"), 2);
  BOOST_TEST(count(answerers(proxy.daemon, 10), 'a') == 5);
}

BOOST_AUTO_TEST_CASE(hash_moves_only_the_keys_of_a_backend_that_goes) {
  Proxy proxy(with_policy("hash, hash_by: path"), 4);
  const std::string before = answerers_of_paths(proxy.daemon, 100);
  const auto check_only_moved = [&](std::string_view gone) {
    const std::string after = answerers_of_paths(proxy.daemon, 100);
    BOOST_REQUIRE_EQUAL(after.size(), before.size());
    for (size_t key = 0; key < before.size(); ++key) {
      BOOST_TEST((after[key] != before[key]) == contains(gone, before.substr(key, 1)));
    }
  };
  proxy.config.backends.erase(proxy.config.backends.begin());
  proxy.daemon.reload(proxy.config.yaml());
  check_only_moved("a");
  proxy.backends[1].stop();
  check_only_moved("ab");
}

BOOST_AUTO_TEST_CASE(two_daemons_hash_alike_whatever_the_order_of_their_backends) {
  Proxy first(with_policy("hash, hash_by: path"), 4);
  std::ranges::reverse(first.config.backends);
  const Daemon second(first.config);
  BOOST_TEST(answerers_of_paths(first.daemon, 100) == answerers_of_paths(second, 100));
}

BOOST_AUTO_TEST_SUITE_END()
