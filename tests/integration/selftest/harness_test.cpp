// The harness's client against its own backend, so that a failure elsewhere points at the proxy.
#include "harness/harness.hpp"

#include <csignal>

using namespace harness;

BOOST_AUTO_TEST_SUITE(self)

#define DIRECT_TEST(name) PAIRING_TEST_IF(name, pairing.client == pairing.backend)

DIRECT_TEST(carries_bodies_and_trailers) {
  Backend backend({.protocol = pairing.backend});
  backend.handle(echo);
  Client client(backend.address(), pairing.client);
  Message upload = post("/", noise(3'000'000));
  BOOST_TEST((client.fetch(upload).body == upload.body));
  upload.trailers = {{"checksum", "1"}};
  BOOST_TEST(client.fetch(upload).trailers["checksum"] == "1");
  BOOST_TEST(backend.connections() == 1U);
}

DIRECT_TEST(tells_a_reset_from_an_end) {
  Backend backend({.protocol = pairing.backend});
  backend.hold();
  Stream asked = Client(backend.address(), pairing.client).send(get());
  Stream served = backend.next();
  served.send_head(response(103).head);
  served.send_head(response(200).head);
  served.send_data("half");
  served.reset();
  BOOST_TEST(asked.read_head().status == 103);
  BOOST_TEST(asked.read_head().status == 200);
  BOOST_TEST(asked.read_data(4) == "half");
  BOOST_CHECK_THROW(asked.read_some(), StreamReset);
}

DIRECT_TEST(keeps_probes_and_checks_apart_from_requests) {
  Backend backend({.protocol = pairing.backend});
  Socket(backend.address()).close();
  Client client(backend.address(), pairing.client);
  BOOST_TEST(client.fetch(request("HEAD", "/.well-known/sidestep-probe")).head.status == 417);
  BOOST_TEST(client.fetch(get("/health")).head.status == 200);
  BOOST_TEST(backend.requests().empty());
  BOOST_TEST(backend.checks().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_stopped_backend_refuses_until_it_starts) {
  Backend backend;
  backend.stop();
  BOOST_CHECK_THROW(Socket{backend.address()}, std::runtime_error);
  backend.start();
  BOOST_TEST(fetch(backend.address()).body == "backend");
}

BOOST_AUTO_TEST_CASE(a_process_shows_its_output_and_how_it_ended) {
  Process process({"sh", "-c", "echo port $PORT >&2; exec sleep 60"}, {"PORT=7"});
  BOOST_TEST(process.wait_for("port ") == "7");
  process.signal(SIGTERM);
  BOOST_TEST(process.wait() == 128 + SIGTERM);
}

BOOST_AUTO_TEST_SUITE_END()
