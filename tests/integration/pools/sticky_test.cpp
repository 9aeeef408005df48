#include <filesystem>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(sticky)

const Config sticky_config{.pool = "policy: sticky, avoid_stalls: false", .workers = 2};

struct User {
  explicit User(const Daemon& daemon) {
    const Message first = fetch(daemon.address());
    backend = first.body;
    cookie = cookie_set_by(first);
  }

  Message visit(const Daemon& daemon) const {
    return fetch(daemon.address(), get("/", {{"Cookie", "theme=dark; " + cookie + "; z=1"}}));
  }

  // Several visits, as any policy would hit the right backend now and then.
  void check_stays(const Daemon& daemon) const {
    for (int turn = 0; turn < 4; ++turn) {
      const Message answer = visit(daemon);
      BOOST_TEST(answer.body == backend);
      BOOST_TEST(cookie_set_by(answer) == "");
    }
  }

  std::string backend;
  std::string cookie;
};

CLIENT_TEST(the_cookie_is_guarded_and_shows_no_address) {
  const Proxy proxy(pairing, sticky_config, 3);
  const Message first = proxy.fetch();
  const std::string line = first.head.fields["set-cookie"];
  for (const char* part : {"sidestep_app=", "; HttpOnly", "; SameSite=", "; Path=/"}) {
    CHECK_CONTAINS(line, part);
  }
  BOOST_TEST(contains(line, "; Secure") == is_tls(pairing.client));
  BOOST_TEST(!contains(line, "127.0.0.1"));
  for (int turn = 0; turn < 4; ++turn) {
    BOOST_TEST(proxy.fetch(get("/", {{"cookie", "a=1"}, {"cookie", cookie_set_by(first)}})).body ==
               first.body);
  }
}

BOOST_AUTO_TEST_CASE(newcomers_go_to_the_least_loaded) {
  Proxy proxy(sticky_config, 2);
  const User regular(proxy.daemon);
  proxy.hold();
  const auto in_flight = send_and_hold(proxy, 2, get("/", {{"Cookie", regular.cookie}}));
  for (auto& backend : proxy.backends) backend.handle();
  BOOST_TEST(answerers(proxy.daemon, 4) == (regular.backend == "a" ? "bbbb" : "aaaa"));
  regular.check_stays(proxy.daemon);
}

BOOST_AUTO_TEST_CASE(a_forged_cookie_counts_as_none) {
  const Proxy proxy(sticky_config, 2);
  User user(proxy.daemon);
  const std::string genuine = user.cookie;
  Strings forgeries{"sidestep_app=", "sidestep_app=0", genuine + "0",
                    genuine.substr(0, genuine.size() - 1)};
  for (size_t at = genuine.find('=') + 1; at < genuine.size(); ++at) {
    forgeries.push_back(genuine);
    forgeries.back()[at] = genuine[at] == '1' ? '2' : '1';
  }
  for (const auto& forgery : forgeries) {
    user.cookie = forgery;
    const Message answer = user.visit(proxy.daemon);
    BOOST_TEST(answer.head.status == 200);
    BOOST_TEST(cookie_set_by(answer) != "", forgery);
  }
}

BOOST_AUTO_TEST_CASE(a_user_whose_backend_is_gone_moves_for_good) {
  Proxy proxy(sticky_config, 3);
  User user(proxy.daemon);
  Backend& lost = proxy.backends.at(user.backend.at(0) - 'a');
  lost.stop();
  const Message moved = user.visit(proxy.daemon);
  BOOST_TEST(moved.head.status == 200);
  user.backend = moved.body;
  user.cookie = cookie_set_by(moved);
  lost.start();
  user.check_stays(proxy.daemon);
}

BOOST_AUTO_TEST_CASE(users_stay_while_other_backends_come_and_go) {
  Proxy proxy(sticky_config, 3);
  const std::array users{User(proxy.daemon), User(proxy.daemon), User(proxy.daemon)};
  const Backend added({.name = "new"});
  proxy.config.backends = {proxy.backends[2].address(), added.address(),
                           proxy.backends[1].address()};
  proxy.daemon.reload(proxy.config.yaml());
  for (const User& user : users) {
    if (user.backend != "a") user.check_stays(proxy.daemon);
    BOOST_TEST(user.visit(proxy.daemon).body != "a");
  }
}

BOOST_AUTO_TEST_CASE(the_secret_is_kept_private_and_outlives_a_restart) {
  namespace fs = std::filesystem;
  Proxy proxy(sticky_config, 3);
  const User user(proxy.daemon);
  proxy.daemon.stop();
  int secrets = 0;
  for (const auto& file : fs::recursive_directory_iterator(proxy.daemon.folder().path())) {
    if (!contains(file.path().filename().string(), "secret")) continue;
    ++secrets;
    BOOST_TEST((file.status().permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
  }
  BOOST_TEST(secrets == 1);
  proxy.daemon.start();
  user.check_stays(proxy.daemon);

  const Daemon stranger(proxy.config);
  BOOST_TEST(cookie_set_by(user.visit(stranger)) != "");
}

BOOST_AUTO_TEST_CASE(systemds_state_directory_comes_before_xdgs) {
  const Proxy proxy(sticky_config, 3);
  const TempDir state;
  const Strings environment{"STATE_DIRECTORY=" + state.path()};
  const User user(Daemon(proxy.config.yaml(), environment));
  user.check_stays(Daemon(proxy.config.yaml(), environment));
}

BOOST_AUTO_TEST_CASE(daemons_that_share_a_secret_agree_and_losing_one_moves_nobody) {
  Config config = sticky_config;
  config.top = "sticky_secret: 0123456789abcdefghijklmnopqrstuvwxyz";
  Proxy first(config, 3);
  std::ranges::reverse(first.config.backends);
  const Daemon second(first.config);
  const std::array users{User(first.daemon), User(first.daemon), User(second), User(second)};
  for (const User& user : users) user.check_stays(first.daemon);
  first.daemon.stop();
  for (const User& user : users) user.check_stays(second);
}

BOOST_AUTO_TEST_CASE(only_a_response_that_sets_the_cookie_is_kept_from_shared_caches) {
  Proxy proxy(sticky_config);
  const std::string cacheable = "public, max-age=60, s-maxage=600";
  proxy.backend.handle(
      [=](Stream& stream) { stream.send(response(200, "", {{"Cache-Control", cacheable}})); });
  const Message first = proxy.fetch();
  BOOST_TEST(first.head.fields["cache-control"] == "private, max-age=60");
  const Message later = proxy.fetch(get("/", {{"Cookie", cookie_set_by(first)}}));
  BOOST_TEST(later.head.fields["cache-control"] == cacheable);
}

BOOST_AUTO_TEST_CASE(a_stall_moves_nobody) {
  Proxy proxy({.pool = "policy: sticky, health: {path: /health, interval: 20ms}"}, 2);
  const User user(proxy.daemon);
  Backend& own = proxy.backends.at(user.backend.at(0) - 'a');
  const Backend& other = proxy.backends.at('b' - user.backend.at(0));
  own.set_frozen(true);
  const Message visit = get("/", {{"Cookie", user.cookie}});
  Stream first = proxy.send(visit);
  const size_t checks = other.checks().size();
  BOOST_TEST(eventually([&] { return other.checks().size() > checks + 10; }));
  Stream second = send_and_hold(proxy, 1, visit).at(0);
  own.set_frozen(false);
  BOOST_TEST(first.read().body == user.backend);
  BOOST_TEST(second.read().body == user.backend);
}

BOOST_AUTO_TEST_SUITE_END()
