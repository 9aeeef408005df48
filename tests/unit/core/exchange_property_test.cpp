#include "rig.hpp"

using namespace sidestep;
using test::End;

namespace {

// Plays clients and backends that do anything that the contract allows, in any order.
class Chaos : test::Rig {
 public:
  explicit Chaos(uint64_t seed)
      : Rig({.rescue = true, .max_body = seed % 2 ? 100'000 : 1'000'000},
            {.policy = seed % 3 ? balance::Policy::least_loaded : balance::Policy::round_robin,
             .max_in_flight = seed % 4 ? 0U : 1U,
             .queue_size = 2}),
        random_(seed) {}

  // Returns how many responses of backends arrived whole.
  int play() {
    for (int step = 0; step < 150; ++step) {
      connect_slowly = one_in(2);
      if (one_in(8)) start();
      if (one_in(6)) pass(std::chrono::milliseconds(random_.below(1 << random_.below(18))));
      if (End* const client = pick(clients)) move_client(*client);
      if (End* const end = pick(backends)) move_backend(*end);
    }
    int whole = 0;
    for (size_t i = 0; i < clients.size(); ++i) whole += check(i) ? 1 : 0;
    return whole;
  }

 private:
  bool one_in(uint64_t count) { return random_.below(count) == 0; }

  End* pick(std::deque<End>& ends) {
    if (ends.empty()) return nullptr;
    End& end = ends[ends.size() - 1 - random_.below(std::min<size_t>(ends.size(), 4))];
    return end.paired ? &end : nullptr;
  }

  void start() {
    const uint64_t kind = random_.below(4);
    is_post_.push_back(kind == 0);
    if (kind < 2) upload(kind == 0 ? "POST" : "PUT", one_in(3));
    if (kind >= 2) request({.method = "GET", .upgrade = kind == 2 ? "websocket" : ""}, true);
  }

  void move_body(End& end) {
    if (one_in(4)) return end.set_full(!end.full);
    if (end.sent_end || !end.sent_head) return;
    if (one_in(10)) return end.send_trailers();
    end.send(std::string(one_in(5) ? 40'000 : random_.below(3), static_cast<char>(random_.next())),
             one_in(4));
  }

  void move_client(End& client) {
    if (one_in(30)) return client.drop(http::Reset::cancelled);
    if (client.sent_end || !one_in(30)) return move_body(client);
    static_cast<http::Responder*>(client.other)->refuse(http::Fault::malformed);
    BOOST_CHECK(!client.paired);
  }

  void move_backend(End& end) {
    if (one_in(6) && end.sent_head) return end.drop();
    if (one_in(5) && !end.sent_head) return end.drop(http::Reset(1 + random_.below(6)));
    if (end.sent_head || one_in(2)) return move_body(end);
    constexpr unsigned statuses[] = {100, 101, 103, 200, 200, 200, 418};
    const unsigned status = statuses[random_.below(std::size(statuses))];
    end.respond(status, status >= 200 && one_in(3));
  }

  bool check(size_t index) {
    const End& client = clients[index];
    const End* answerer = nullptr;
    int deliveries = 0;
    for (size_t i = 0; i < backends.size(); ++i) {
      if (connections[i].client != index) continue;
      const End& end = backends[i];
      deliveries += end.unseen ? 0 : 1;
      BOOST_CHECK(client.sent.starts_with(end.body));
      if (end.ended && client.status() != 101) BOOST_CHECK(end.body == client.sent);
      // A rescue's other attempt may have sent a 101 that was not asked for.
      if (end.sent_status == client.status()) answerer = &end;
    }
    BOOST_CHECK(deliveries <= (is_post_[index] ? 1 : 2));
    if (client.status() != 200 && client.status() != 101) return false;
    BOOST_REQUIRE(answerer);
    BOOST_CHECK(client.body == answerer->sent && client.ended == answerer->sent_end);
    if (client.paired && !client.ended) BOOST_CHECK(answerer->paused == client.full);
    return client.ended;
  }

  base::Random random_;
  std::vector<bool> is_post_;
};

}  // namespace

BOOST_AUTO_TEST_CASE(no_order_of_events_breaks_a_stream_or_keeps_a_lease) {
  int whole = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      whole += Chaos(seed).play();
    }
  }
  BOOST_TEST(whole > 100);
}
