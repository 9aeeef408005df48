#pragma once

#include <boost/test/unit_test.hpp>
#include <deque>

#include "core/proxy.hpp"
#include "unit/base/simulated_agenda.hpp"

namespace sidestep::test {

// A client's or a backend's end of a stream. It fails the test if the contract in http/stream.hpp
// is broken. What it receives goes into `statuses` and `body`.
class End final : public http::Stream {
 public:
  void send_head(http::Head head, bool end) {
    sent_head = !head.status || !head.is_interim();
    sent_status = head.status;
    if (head.status == 101) ended = false;
    sending(end).head(head, end);
  }
  void respond(unsigned status, bool end = true) {
    send_head({.status = status, .upgrade = status == 101 ? "websocket" : ""}, end);
  }
  void send(std::string_view bytes, bool end = false) {
    sent += bytes;
    sending(end).data(bytes, end);
  }
  void send_trailers() {
    http::Head trailers;
    sending(true).trailers(trailers);
  }
  void drop(http::Reset reason = http::Reset::closed) {
    paired = false;
    unseen = reason == http::Reset::unreachable || reason == http::Reset::unsent ||
             reason == http::Reset::exhausted;
    other->reset(reason);
  }
  void set_full(bool is_full) { other->pause(full = is_full); }

  unsigned status() const { return statuses.empty() ? 0 : statuses.back(); }

  http::Stream* other = nullptr;
  bool paired = true;
  bool connecting = false;
  bool full = false;
  base::Duration stuck = base::Duration::max();
  bool unseen = false;  // By the backend, as far as the proxy was told.
  // Of what it sends.
  std::string sent;
  unsigned sent_status = 0;
  bool sent_head = false;
  bool sent_end = false;
  bool paused = false;
  // Of what it receives.
  std::vector<unsigned> statuses;
  std::string body;
  bool has_head = false;
  bool ended = false;
  bool has_trailers = false;

 private:
  void head(http::Head& head, bool end) override {
    expect(!has_head);
    statuses.push_back(head.status);
    has_head = !head.status || !head.is_interim();
    expect(has_head || !end);
    if (head.status == 101) sent_end = false;
    receiving(end);
    if (connecting) set_full(true);
  }
  void data(std::string_view bytes, bool end) override {
    expect(has_head);
    body += bytes;
    receiving(end);
  }
  void trailers(http::Head&) override {
    has_trailers = true;
    data({}, true);
  }
  void reset(http::Reset, std::string_view) override { expect(std::exchange(paired, false)); }
  void pause(bool is_paused) override {
    expect(paired);
    paused = is_paused;
  }
  base::Duration stuck_for() const override { return stuck; }

  static void expect(bool holds) {
    if (!holds) BOOST_ERROR("the contract of a stream is broken");
  }
  void receiving(bool end) {
    expect(paired && !ended);
    ended = end;
    if (ended && sent_end) paired = false;
  }
  http::Stream& sending(bool end) {
    BOOST_REQUIRE(paired && !sent_end);
    sent_end = end;
    if (ended && sent_end) paired = false;
    return *other;
  }
};

// One worker's proxy in simulated time, with one route to a pool of three.
class Rig : public core::Connector, public core::Recorder {
 public:
  explicit Rig(core::RouteSettings route = {}, balance::Settings settings = {}) {
    std::vector<balance::Member> members;
    for (const char* name : {"a", "b", "c"}) {
      members.push_back({std::make_shared<balance::Target>(name, name)});
    }
    pool->balancer.configure(settings, members, agenda.now());
    std::vector routes{core::Route{.settings = std::move(route), .pool = pool}};
    proxy.use(std::make_shared<core::Plan>(std::move(routes), std::vector<base::Network>(), 0));
    proxy.recorder = {std::shared_ptr<void>(), this};
  }
  // Whatever a test leaves open must end by itself, and give back all that it held.
  ~Rig() override {
    for (int hour = 0; hour < 3; ++hour) pass(std::chrono::hours(1));
    const auto report = pool->balancer.report(agenda.now());
    BOOST_CHECK(report.queued == 0 && records.size() == clients.size());
    for (const auto& line : report.backends) BOOST_CHECK(line.in_flight + line.tunnels == 0);
    for (const auto* ends : {&clients, &backends}) {
      BOOST_CHECK(std::ranges::none_of(*ends, &End::paired));
    }
  }

  End& request(http::Head head, bool end) {
    End& client = clients.emplace_back();
    client.other = &proxy.open(client, {});
    head.target = head.text.keep("/" + std::to_string(clients.size() - 1));
    client.send_head(std::move(head), end);
    return client;
  }
  End& get() { return request({.method = "GET"}, true); }
  End& upload(std::string_view method = "POST", bool expecting = false) {
    http::Head head{.method = method};
    if (expecting) head.add("Expect", "100-continue");
    return request(std::move(head), false);
  }
  End& backend() { return backends.back(); }

  void pass(base::Duration duration = {}) {
    agenda.pass(duration);
    balance::Chores chores;
    pool->balancer.tick(agenda.now(), chores);
    agenda.pass();
  }

  struct Connection {
    std::string backend;
    size_t client;
    core::Reuse reuse;
  };

  SimulatedAgenda agenda;
  std::shared_ptr<core::PoolState> pool = std::make_shared<core::PoolState>("app", 1, 1, [] {});
  core::Proxy proxy{agenda, *this, 0, 1};
  std::deque<End> clients;
  std::deque<End> backends;
  std::vector<Connection> connections;  // For each of `backends`.
  std::vector<core::Failure> records;
  base::Duration last_queued{};
  bool connect_slowly = false;

 private:
  http::Stream& connect(balance::Target& target, http::Stream& listener, const http::Head& request,
                        core::Reuse reuse) override {
    connections.push_back({target.name, std::stoul(std::string(request.target.substr(1))), reuse});
    End& end = backends.emplace_back();
    end.other = &listener;
    end.connecting = connect_slowly;
    return end;
  }
  void record(const http::Head&, const core::Record& record) override {
    records.push_back(record.failure);
    last_queued = record.queued;
  }
};

}  // namespace sidestep::test
