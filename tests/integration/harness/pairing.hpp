#pragma once

#include <deque>
#include <string>

#include "harness/backend.hpp"
#include "harness/client.hpp"
#include "harness/daemon.hpp"

namespace harness {

// What the client speaks to the proxy, and the proxy to its backends.
struct Pairing {
  Protocol client = Protocol::http1;
  Protocol backend = Protocol::http1;
};

// A listener's `tls:` setting.
std::string listener_tls(const Certificate& certificate = localhost_certificate());

// A daemon in front of mock backends named a, b, c and so on, which follow those in `config`.
struct Proxy {
  explicit Proxy(Pairing pairing = {}, const Config& config = {}, size_t backend_count = 1);
  explicit Proxy(const Config& config, size_t backend_count = 1)
      : Proxy(Pairing{}, config, backend_count) {}
  // Closes the backends first, so that a request that the test left open delays no drain.
  ~Proxy();

  // Each of these makes a new connection.
  Client client() const { return Client(daemon.address(), pairing.client); }
  Stream send(const Message& request = get()) const { return client().send(request); }
  Message fetch(const Message& request = get()) const { return client().fetch(request); }

  void hold();
  // The next request held by any backend.
  Stream next();
  // The number of requests that have reached any backend.
  size_t delivered() const;

  Pairing pairing;
  std::deque<Backend> backends;
  Backend& backend;  // The first.
  Config config;
  Daemon daemon;
};

// Adds a suite with a case for each pairing that `wanted` accepts.
bool add_pairing_cases(const char* name, const char* file, size_t line, void (*test)(Pairing),
                       bool (*wanted)(Pairing));

}  // namespace harness

// A test whose body runs for each `pairing` that meets `condition`.
#define PAIRING_TEST_IF(name, condition)                                        \
  static void name(harness::Pairing pairing);                                   \
  [[maybe_unused]] static const bool name##_added = harness::add_pairing_cases( \
      #name, __FILE__, __LINE__, name,                                          \
      []([[maybe_unused]] harness::Pairing pairing) { return condition; });     \
  static void name(harness::Pairing pairing)

#define PAIRING_TEST(name) PAIRING_TEST_IF(name, true)
// For what depends on only one side's protocol.
#define CLIENT_TEST(name) PAIRING_TEST_IF(name, pairing.backend == harness::Protocol::http1)
#define BACKEND_TEST(name) PAIRING_TEST_IF(name, pairing.client == harness::Protocol::http1)
