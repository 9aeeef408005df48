#include "harness/pairing.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/test/unit_test.hpp>

#include "harness/wait.hpp"

namespace harness {
namespace {

std::deque<Backend> named_backends(Protocol protocol, size_t count) {
  std::deque<Backend> backends;
  for (char name = 'a'; backends.size() < count; ++name) {
    backends.emplace_back(BackendOptions{.name = {name}, .protocol = protocol});
  }
  return backends;
}

Config config_for(Pairing pairing, Config config, const std::deque<Backend>& backends) {
  for (const auto& backend : backends) config.backends.push_back(backend.address());
  if (is_tls(pairing.client) && !contains(config.listener, "tls:")) {
    config.listener.insert(0, listener_tls() + ", ");
  }
  if (is_tls(pairing.backend)) {
    config.pool.insert(0, fmt::format("tls: {{ca: '{}'}}, ", test_ca().cert));
  }
  if (is_http2(pairing.backend)) config.pool.insert(0, "protocol: http2, ");
  return config;
}

}  // namespace

std::string listener_tls(const Certificate& certificate) {
  return fmt::format("tls: {{certificates: [{}]}}", certificate.yaml());
}

Proxy::Proxy(Pairing pairing, const Config& config, size_t backend_count)
    : pairing(pairing),
      backends(named_backends(pairing.backend, backend_count)),
      backend(backends.at(0)),
      config(config_for(pairing, config, backends)),
      daemon(this->config) {}

Proxy::~Proxy() {
  for (auto& each : backends) each.stop();
}

void Proxy::hold() {
  for (auto& each : backends) each.hold();
}

Stream Proxy::next() {
  auto holder = backends.end();
  const bool found = eventually([&] {
    holder = std::ranges::find_if(backends, &Backend::held);
    return holder != backends.end();
  });
  if (!found) throw std::runtime_error("no request reached a backend");
  return holder->next();
}

size_t Proxy::delivered() const {
  size_t count = 0;
  for (const auto& each : backends) count += each.requests().size();
  return count;
}

bool add_pairing_cases(const char* name, const char* file, size_t line, void (*test)(Pairing),
                       bool (*wanted)(Pairing)) {
  namespace ut = boost::unit_test;
  constexpr std::array names{"h1", "h1tls", "h2", "h2tls"};
  auto* suite = new ut::test_suite(name, file, line);  // Boost.Test owns what it is given.
  ut::framework::current_auto_test_suite().add(suite);
  for (size_t client = 0; client < names.size(); ++client) {
    for (size_t backend = 0; backend < names.size(); ++backend) {
      const Pairing pairing{static_cast<Protocol>(client), static_cast<Protocol>(backend)};
      if (!wanted(pairing)) continue;
      suite->add(ut::make_test_case([=] { test(pairing); },
                                    fmt::format("{}_to_{}", names[client], names[backend]), file,
                                    line));
    }
  }
  return true;
}

}  // namespace harness
