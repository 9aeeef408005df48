#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(rate_limits)

Config limited(const std::string& settings) {
  return {.route = fmt::format("rate_limit: {{{}}}", settings), .workers = 2};
}

CLIENT_TEST(the_limit_is_exact_across_workers) {
  const Proxy proxy(pairing, limited("requests: 25, per: 1000h"));
  std::array clients{proxy.client(), proxy.client(), proxy.client(), proxy.client()};
  std::vector<Stream> burst;
  while (burst.size() < 100) burst.push_back(clients.at(burst.size() % 4).send(get()));
  int refused = 0;
  for (Stream& asked : burst) {
    const Head head = asked.read().head;
    if (head.status == 200) continue;
    ++refused;
    BOOST_TEST(head.status == 429);
    // One more is due every 40 hours.
    BOOST_TEST(std::stod(head.fields["retry-after"]) == 40 * 3600.0,
               boost::test_tools::tolerance(0.001));
  }
  BOOST_TEST(refused == 75);
  BOOST_TEST(proxy.delivered() == 25U);
}

BOOST_AUTO_TEST_CASE(each_address_has_its_own_allowance) {
  const Proxy proxy(limited("requests: 1, per: 1h"));
  for (const int expected : {200, 429}) {
    for (const char* ip : {"127.0.0.2", "127.0.0.3"}) {
      const Message disguised =
          get("/", {{"X-Forwarded-For", fmt::format("192.0.2.{}", expected / 2)}});
      BOOST_TEST(Client(Socket(proxy.daemon.address(), ip)).fetch(disguised).head.status ==
                 expected);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_header_can_be_the_key_and_leaving_it_out_is_no_way_round) {
  const Proxy proxy(limited("requests: 1, per: 1h, by: {header: X-Key}"));
  for (const int expected : {200, 429}) {
    for (const Fields& fields : {Fields{{"X-Key", "one"}}, Fields{{"x-key", "two"}}, Fields{}}) {
      BOOST_TEST(proxy.fetch(get("/", fields)).head.status == expected);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_allowance_comes_back) {
  const Proxy proxy(limited("requests: 2, per: 1s, burst: 1"));
  BOOST_TEST(eventually([&] { return proxy.fetch().head.status == 429; }));
  BOOST_TEST(eventually([&] { return proxy.fetch().head.status == 200; }));
}

BOOST_AUTO_TEST_CASE(a_reload_grants_no_new_allowance) {
  Proxy proxy(limited("requests: 1, per: 1h"));
  BOOST_TEST(proxy.fetch().head.status == 200);
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(proxy.fetch().head.status == 429);
}

BOOST_AUTO_TEST_SUITE_END()
