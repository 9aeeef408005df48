#include "samples/sample.hpp"

using namespace harness;

BOOST_FIXTURE_TEST_SUITE(serving, TempDir)

BOOST_AUTO_TEST_CASE(both_samples_answer_alike) {
  for (const auto* name : {"sidestep-blocking", "sidestep-worker"}) {
    BOOST_TEST_CONTEXT(name) {
      const Sample sample(name, *this);
      Client client(sample.address);
      const auto expect = [&](const Message& request, int status) {
        const auto reply = client.fetch(request);
        BOOST_TEST(reply.head.status == status, request.head.target << ": " << reply.head.status);
        BOOST_TEST(reply.head.fields["X-Instance"] == port_of(sample.address));
        return reply.body;
      };
      CHECK_CONTAINS(expect(get("/"), 200), port_of(sample.address));
      expect(request("HEAD", "/.well-known/sidestep-probe", {{"Expect", "sidestep-probe"}}), 417);
      expect(request("HEAD", "/"), 200);
      BOOST_TEST(expect(get("/health"), 200) == "ok\n");
      BOOST_TEST(expect(get("/blocker?n=0"), 200) == "fibonacci(0) = 0\n");
      BOOST_TEST(expect(get("/blocker?x=1&n=25"), 200) == "fibonacci(25) = 75025\n");
      for (const std::string bad : {"51", "-1", "", "1.5", "ten", "4294967297"}) {
        CHECK_CONTAINS(expect(get("/blocker?n=" + bad), 400), "from 0 to 50");
      }
      expect(get("/blocker?n"), 400);
      expect(get("/blocker?n=1%000"), 400);
      expect(get("/missing"), 404);
      expect(request("PATCH", "/health"), 405);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_given_name_stays_text) {
  const Sample sample("sidestep-blocking", *this, {}, {"SIDESTEP_INSTANCE=<b>-1"});
  const auto home = sample.get("/");
  BOOST_TEST(home.head.fields["X-Instance"] == "<b>-1");
  CHECK_CONTAINS(home.body, "Hello from &lt;b&gt;-1");
}

BOOST_AUTO_TEST_CASE(only_pages_on_this_machine_may_read_across_origins) {
  const Sample sample("sidestep-blocking", *this);
  const auto allowed = [&](const std::string& origin) {
    return fetch(sample.address, get("/", {{"Origin", origin}}))
        .head.fields["Access-Control-Allow-Origin"];
  };
  BOOST_TEST(allowed("http://localhost:8700") == "http://localhost:8700");
  BOOST_TEST(allowed("http://localhost.example.com:8700").empty());
}

BOOST_AUTO_TEST_CASE(the_address_comes_from_the_argument_or_the_environment) {
  BOOST_TEST(Sample("sidestep-blocking", *this).address.starts_with("127.0.0.1:"));
  const Strings host{"HOST=127.0.0.2"};
  BOOST_TEST(Sample("sidestep-blocking", *this, {}, host).address.starts_with("127.0.0.2:"));
  const Sample given("sidestep-blocking", *this, {"127.0.0.3:0"}, host);
  BOOST_TEST(given.address.starts_with("127.0.0.3:"));
  CHECK_CONTAINS(run({program("sidestep-blocking"), given.address}).err, "already in use");
  const auto bad = run({program("sidestep-blocking"), "70000"});
  BOOST_TEST(bad.status == 1);
  CHECK_CONTAINS(bad.err, "'70000' is not a port");
}

BOOST_AUTO_TEST_CASE(only_a_dead_unix_socket_is_replaced) {
  const auto address = "unix:" + path("sample.sock");
  for (int start = 0; start < 2; ++start) {
    const Sample sample("sidestep-blocking", *this, {address});
    BOOST_TEST(run({program("sidestep-blocking"), address}).status == 1);
    BOOST_TEST(sample.get("/health").body == "ok\n");
  }
  BOOST_TEST(run({program("sidestep-blocking"), "unix:" + write("notes", "kept")}).status == 1);
  BOOST_TEST(read_file(path("notes")) == "kept");
}

BOOST_AUTO_TEST_CASE(computing_freezes_the_blocking_sample) {
  const Sample sample("sidestep-blocking", *this);
  const Stream heavy = sample.send("/blocker" + endless);
  sample.wait_while_it_computes();
  const Stream light = sample.send("/");
  sample.wait_while_it_computes();
  BOOST_TEST(!light.has_head());
}

BOOST_AUTO_TEST_CASE(the_workers_queue_is_bounded_and_forgets_clients_that_left) {
  const Sample sample("sidestep-worker", *this, {"--threads", "1", "--queue", "1"});
  const Stream heavy = sample.send("/blocker" + endless);
  sample.wait_while_it_computes();
  for (int round = 0; round < 3; ++round) {
    Stream refused = sample.send("/blocker?n=1");
    Stream queued = sample.send("/blocker?n=1");
    BOOST_REQUIRE(eventually([&] { return refused.has_head() || queued.has_head(); }));
    if (queued.has_head()) std::swap(refused, queued);
    const Head head = refused.read_head();
    BOOST_TEST(head.status == 503);
    BOOST_TEST(head.fields["Retry-After"] == "1");
    BOOST_TEST(sample.get("/").head.status == 200);
    BOOST_TEST(!queued.has_head());
    queued.close_connection();
    BOOST_TEST(sample.get("/").head.status == 200);
  }
  BOOST_TEST(!heavy.has_head());
}

BOOST_AUTO_TEST_CASE(the_worker_answers_pipelined_requests_in_order) {
  const Sample sample("sidestep-worker", *this);
  Client client(sample.address);
  Stream first = client.send(get("/blocker?n=32"));
  Stream second = client.send(get("/health"));
  BOOST_TEST(first.read().body == "fibonacci(32) = 2178309\n");
  BOOST_TEST(second.read().body == "ok\n");
}

BOOST_AUTO_TEST_CASE(an_export_has_every_row) {
  const Sample sample("sidestep-worker", *this);
  Client client(sample.address);
  BOOST_TEST(client.fetch(request("HEAD", "/export")).head.status == 200);
  BOOST_TEST(client.fetch(get("/export?rows=0")).body == "id,name,square\r\n");
  BOOST_TEST(client.fetch(get("/export?rows=-1")).head.status == 400);
  const auto body = client.fetch(get("/export?rows=100000")).body;
  BOOST_TEST(std::ranges::count(body, '\n') == 100001);
  BOOST_TEST(body.ends_with("\n100000,row-100000,10000000000\r\n"));

  Socket old(sample.address);
  old.send("GET /export?rows=1 HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  BOOST_TEST(!contains(old.read_through("\r\n\r\n"), "Content-Length"));
  BOOST_TEST(old.read_to_end() == "id,name,square\r\n1,row-1,1\r\n");
}

BOOST_AUTO_TEST_CASE(an_export_waits_for_a_reader_that_stops) {
  const Sample sample("sidestep-worker", *this);
  const size_t descriptors = open_descriptors(sample.process.pid());
  Socket reader(sample.address);
  reader.send("GET /export?rows=1000000000 HTTP/1.1\r\nHost: sample\r\n\r\n");
  reader.read_through("row-1000,");
  [[maybe_unused]] const size_t resident = sample.process.resident_bytes();
  settled([&] { return sample.process.cpu_ticks(); });
  BOOST_TEST(sample.get("/health").body == "ok\n");
#ifndef SIDESTEP_SANITIZED  // A sanitizer holds on to freed memory.
  BOOST_TEST(sample.process.resident_bytes() < resident + (size_t{4} << 20));
#endif
  reader.close();
  BOOST_TEST(eventually([&] { return open_descriptors(sample.process.pid()) <= descriptors; }));
  BOOST_TEST(sample.get("/health").body == "ok\n");
}

BOOST_AUTO_TEST_SUITE_END()
