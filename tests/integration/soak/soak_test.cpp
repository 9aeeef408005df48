// Rounds of mixed traffic under faults. After each round the daemon must come to rest.
// SOAK_SECONDS and SOAK_SEED set the length and the choices; the timing is the machine's.

#include <csignal>
#include <deque>
#include <set>
#include <thread>

#include "base/text.hpp"
#include "harness/harness.hpp"
#include "traffic.hpp"

using namespace harness;
using namespace std::chrono_literals;
namespace base = sidestep::base;

namespace {

using Clock = std::chrono::steady_clock;

#ifdef SIDESTEP_SANITIZED
constexpr size_t allowed_growth = 40 << 20;
constexpr size_t allowed_drift = 8 << 20;  // A sanitizer's own records grow for a long time.
#else
constexpr size_t allowed_growth = 16 << 20;
constexpr size_t allowed_drift = 1 << 20;
#endif

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text ? std::stoull(text) : otherwise;
}

// A process of backend.mjs, on an address that outlasts it.
struct Server {
  Server(std::string protocol, std::string ledger)
      : protocol(std::move(protocol)), ledger(std::move(ledger)) {
    restart();
  }
  // An exception is a mistake in the script. A crash inside Node is just one more dead backend.
  void check_script() const {
    if (process) BOOST_TEST(!contains(process->err(), "Error"), process->err());
  }
  void restart() {
    check_script();
    process.emplace(Strings{"node", source_file("tests/integration/soak/backend.mjs"),
                            port_of(address.text()), protocol, ledger});
    process->wait_for("listening");
  }

  std::string protocol;
  std::string ledger;
  ReservedAddress address;
  std::optional<Process> process;
};

class Soak {
 public:
  explicit Soak(uint64_t seed) : random_(seed) {}

  void run_round(Clock::duration length) {
    const auto end = Clock::now() + length;
    std::array<std::jthread, 8> clients;
    for (size_t i = 0; auto& client : clients) {
      client = std::jthread([this, seeds = base::Random(random_.next()),
                             protocol = Protocol(i++ % 4)](const std::stop_token& stop) mutable {
        const auto& address = daemon_.address(is_tls(protocol) ? 1 : 0);
        while (!stop.stop_requested()) soak::visit(address, protocol, seeds.next(), tally);
      });
    }
    do cause_each_fault();
    while (Clock::now() < end);
    for (auto& client : clients) client.request_stop();
  }

  // Returns the resident memory.
  size_t check_rest() {
    for (const auto& wrong : tally.wrongs) BOOST_ERROR(wrong);
    BOOST_REQUIRE_MESSAGE(tally.wrongs.empty() && daemon_.process().running(), daemon_.log());
    for (const char* path : {"/http1", "/http2"}) {
      BOOST_TEST(
          eventually([&] { return fetch(daemon_.address(), get(path)).head.status == 200; }));
    }
    // Before the reload, which may drop a backend and its counters with it.
    BOOST_TEST(eventually([&] { return is_at_zero(daemon_.status_json()); }),
               daemon_.status_json());
    for (const Server& server : servers_) server.check_script();
    daemon_.reload(some_config("off"));  // Checks open connections of their own.
    Process& process = daemon_.process();
    BOOST_TEST(eventually([&] { return open_descriptors(process.pid()) <= descriptors_; }),
               open_descriptors(process.pid()) << " descriptors, up from " << descriptors_);
    return process.resident_bytes();
  }

  void check_ledger() const {
    const std::string ledger = read_file(folder_.path("ledger"));
    std::set<std::string_view> posts;
    for (std::string_view lines = ledger; !lines.empty();) {
      const auto line = base::take_until(lines, '\n');
      if (!line.starts_with("POST")) BOOST_ERROR("an upload looked whole: " << line);
      if (!posts.insert(line).second) BOOST_ERROR("ran twice: " << line);
    }
    BOOST_TEST(!posts.empty());
  }

  soak::Tally tally;

 private:
  std::deque<Server> start_servers() const {
    std::deque<Server> servers;
    for (const char* protocol : {"http1", "http1", "http1", "http2", "http2"}) {
      servers.emplace_back(protocol, folder_.path("ledger"));
    }
    return servers;
  }

  std::string some_pool(const std::string& protocol, const std::string& health) {
    constexpr const char* policies[] = {"least-loaded", "round-robin", "random", "sticky", "hash"};
    std::string backends;
    for (const Server& server : servers_) {
      if (server.protocol != protocol || (!backends.empty() && random_.below(5) == 0)) continue;
      backends += fmt::format("'{}', ", server.address.text());
    }
    return fmt::format(
        "{{backends: [{}], protocol: {}, policy: {}, max_in_flight: {}, queue_size: 8, "
        "queue_timeout: 300ms, keep_alive: 300ms, slow_start: 1s, health: {}}}",
        backends, protocol, policies[random_.below(std::size(policies))], 2 * random_.below(3),
        health);
  }

  std::string some_config(const std::string& health = "{path: /, interval: 300ms, rise: 1}") {
    const std::string first = some_pool("http1", health);
    return fmt::format(R"({{
  workers: 2, access_log: access.log, timeouts: {{response: 500ms, silence: 500ms}},
  listeners: ['127.0.0.1:0', {{address: '127.0.0.1:0', {}}}],
  pools: {{http1: {}, http2: {}}},
  routes: [{{match: {{path_prefix: /http2}}, pool: http2}}, {{pool: http1, rescue: true}}]
}})",
                       listener_tls(), first, some_pool("http2", health));
  }

  void cause_each_fault() {
    const auto victim = [this]() -> Server& { return servers_[random_.below(servers_.size())]; };
    const auto linger = [this] { std::this_thread::sleep_for(1ms * random_.below(800)); };
    linger();
    victim().process->signal(SIGUSR2);
    const Server& frozen = victim();
    frozen.process->signal(SIGSTOP);
    linger();
    daemon_.reload(some_config());
    frozen.process->signal(SIGCONT);
    Server& killed = victim();
    killed.process->signal(SIGKILL);
    linger();
    killed.restart();
  }

  static bool is_at_zero(const std::string& status) {
    for (const char* name : {"connections", "queued", "in_flight", "tunnels"}) {
      const std::string key = fmt::format("\"{}\":", name);
      if (!contains(status, key)) return false;
      for (size_t at = 0; (at = status.find(key, at)) != status.npos;) {
        at += key.size();
        if (status[at] != '0') return false;
      }
    }
    return true;
  }

  base::Random random_;
  TempDir folder_;
  std::deque<Server> servers_ = start_servers();
  // A small quarantine, or freed memory would look like growth.
  Daemon daemon_{some_config("off"), {"ASAN_OPTIONS=quarantine_size_mb=16"}};
  // Each of the two workers opens a pipe for its first large body.
  size_t descriptors_ = open_descriptors(daemon_.process().pid()) + 4;
};

}  // namespace

BOOST_AUTO_TEST_CASE(faults_harm_only_the_requests_that_they_hit) {
  const std::chrono::seconds length(setting("SOAK_SECONDS", 6));
  const uint64_t seed = setting("SOAK_SEED", 1);
  fmt::print("Soaking for {} s with SOAK_SEED={}\n", length.count(), seed);
  Soak soak(seed);
  const soak::Tally& tally = soak.tally;
  const auto start = Clock::now();
  const auto has_seen_all = [&] {
    return tally.whole > 100 && tally.refused && tally.cut && tally.abandoned && tally.tunnels;
  };
  std::vector<size_t> readings;
  for (int round = 0; round < 2 || Clock::now() < start + length || !has_seen_all(); ++round) {
    BOOST_REQUIRE(Clock::now() < start + length + 120s);
    soak.run_round(std::min<Clock::duration>(length / 4, 30s));
    const size_t resident = soak.check_rest();
    readings.push_back(resident);
    BOOST_TEST(resident < readings.front() + allowed_growth);
    fmt::print("{:4} s: {} whole, {} refused, {} cut, {} abandoned, {} tunnels; {} KiB resident\n",
               (Clock::now() - start) / 1s, tally.whole.load(), tally.refused.load(),
               tally.cut.load(), tally.abandoned.load(), tally.tunnels.load(), resident / 1024);
    std::fflush(stdout);
  }
  soak.check_ledger();
  BOOST_TEST(tally.whole.load() > tally.refused + tally.cut);
  // Memory is flat if the least of the last third is about that of the third before.
  if (const auto third = std::ssize(readings) / 3; third >= 3) {
    const auto last = readings.end() - third;
    BOOST_TEST(*std::min_element(last, readings.end()) <
               *std::min_element(last - third, last) + allowed_drift);
  }
}
