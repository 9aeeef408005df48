// Clients and servers that other people wrote.
#include <atomic>
#include <csignal>
#include <future>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(real_peers)

// Listener 0 is plain, and listener 1 has TLS.
std::string two_listeners(const NodeServer& server, const std::string& pool = {}) {
  return fmt::format(R"(
workers: 2
listeners:
  - address: 127.0.0.1:0
  - address: 127.0.0.1:0
    {}
pools:
  app:
    backends: [{}]
    {}
routes:
  - pool: app
)",
                     listener_tls(), server.address, pool);
}

BOOST_AUTO_TEST_CASE(curl_uploads_to_node_in_every_version) {
  const NodeServer server;
  const Daemon daemon(two_listeners(server));
  // Past a megabyte, curl asks for a 100 first.
  const std::string body = noise(2'000'000);
  const std::string file = daemon.folder().write("upload", body);
  const std::string plain = daemon.url("/echo");
  const std::string secure = "https://" + daemon.address(1) + "/echo";
  for (const Strings& row : std::vector<Strings>{{"--http1.0", plain, "1"},
                                                 {"--http1.1", plain, "1.1"},
                                                 {"--http2", plain, "1.1"},
                                                 {"--http2-prior-knowledge", plain, "2"},
                                                 {"--http1.1", secure, "1.1"},
                                                 {"--http2", secure, "2"}}) {
    BOOST_TEST_INFO_SCOPE(row[0] << ' ' << row[1]);
    const Finished done = curl({row[0], row[1], "--cacert", test_ca().cert, "--data-binary",
                                '@' + file, "-w", "%{stderr}%{http_code} %{http_version}"});
    BOOST_TEST(done.status == 0);
    CHECK_CONTAINS(done.err, "200 " + row[2]);
    BOOST_TEST((done.out == body));
  }
}

BOOST_AUTO_TEST_CASE(ws_talks_to_ws) {
  const NodeServer server;
  const Daemon daemon(two_listeners(server));
  for (const auto& url : {"ws://" + daemon.address(0), "wss://" + daemon.address(1)}) {
    const Finished done = run(node("websocket-client.mjs", {url, test_ca().cert}));
    BOOST_TEST(done.out == "chat permessage-deflate 4000\n", url << ": " << done.out << done.err);
  }
}

BOOST_AUTO_TEST_CASE(nghttp_and_h2load_multiplex) {
  const NodeServer server;
  const Daemon daemon(two_listeners(server));
  const std::string file = daemon.folder().write("upload", std::string(200'000, 'u'));
  for (const auto& url : {daemon.url("/echo"), "https://" + daemon.address(1) + "/echo"}) {
    // With windows of 4 KiB, the head continued, and padding.
    const Finished one = run({"nghttp", "-w12", "-W12", "--continuation", "-b9", "-d", file, url});
    BOOST_TEST((one.out == read_file(file)), url << ": " << one.err);
    CHECK_CONTAINS(run({"h2load", "-n1000", "-c4", "-m32", url}).out, "status codes: 1000 2xx");
  }
}

BOOST_AUTO_TEST_CASE(chromium_opens_a_websocket_from_a_page_served_over_http2) {
  const NodeServer server;
  const Daemon daemon(two_listeners(server));
  const Finished done = run(node("browser-client.mjs", {"https://" + daemon.address(1)}));
  BOOST_TEST(done.out == "h2 posted welcome\n", done.out << done.err);
}

BOOST_AUTO_TEST_CASE(grpc_calls_of_every_kind_pass) {
  NodeServer server("grpc-server.mjs");
  const Daemon daemon(two_listeners(server, "protocol: http2"));
  int cancellations = 0;
  for (const Strings& target : {Strings{daemon.address(0)}, {daemon.address(1), test_ca().cert}}) {
    Process client(node("grpc-client.mjs", target));
    client.wait_for("all calls done");
    BOOST_CHECK_NO_THROW(server.process.wait_for("cancelled after last", ++cancellations));
  }
}

BOOST_AUTO_TEST_CASE(killing_two_of_three_backends_under_load_fails_no_request) {
  std::array<NodeServer, 3> servers;
  const Daemon daemon(Config{
      .backends = {servers[0].address, servers[1].address, servers[2].address}, .workers = 2});
  std::atomic<bool> enough = false;
  std::atomic<int> answered = 0;
  std::atomic<int> failed = 0;
  std::array<std::future<void>, 16> clients;
  for (auto& task : clients) {
    task = std::async(std::launch::async, [&] {
      for (Client client(daemon.address()); !enough; ++answered) {
        if (client.fetch(get()).head.status != 200) ++failed;
      }
    });
  }
  for (size_t victim = 0; victim < servers.size(); ++victim) {
    const int goal = answered + 300;
    BOOST_TEST(eventually([&] { return answered > goal; }));
    if (victim < 2) servers[victim].process.signal(SIGKILL);
  }
  enough = true;
  for (auto& task : clients) task.get();
  BOOST_TEST(failed == 0);
}

BOOST_AUTO_TEST_CASE(an_http2_backends_limits_cost_no_post) {
  for (const Strings& limits : {Strings{"2", "1000000"}, {"100", "50"}}) {
    const NodeServer server("http2-server.mjs", limits);
    const Daemon daemon(two_listeners(server, "protocol: http2"));
    const std::string body = daemon.folder().write("upload", "body");
    CHECK_CONTAINS(run({"h2load", "-n256", "-c1", "-m64", "-d", body, daemon.url()}).out,
                   "256 succeeded");
  }
}

BOOST_AUTO_TEST_SUITE_END()
