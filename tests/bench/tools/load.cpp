// bench-load PLAN: sends the requests of a plan (plan.hpp). For each it writes four doubles to
// standard output: its kind, its outcome, when it was due and when it ended.

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <map>
#include <random>

#include "clients.hpp"

namespace sidestep::bench {
namespace {

// What the three modes share: making requests, recording them, and ending.
class Load : public Client::Listener {
 public:
  explicit Load(const Plan& plan)
      : plan_(plan),
        start_ms_(plan.start_ms > 0 ? plan.start_ms : now_ms()),
        loop_(plan.mode == "open" ? EVENT_BASE_FLAG_PRECISE_TIMER : 0),
        random_(plan.seed) {}
  virtual ~Load() = default;

  void run() {
    Event begin_event(loop_, [this] { begin(); });
    Event end_event(loop_, [this] { end(); });
    Event signal_event(loop_, SIGTERM, EV_SIGNAL, [this] { end(); });
    begin_event.add_in(start_ms_ - now_ms());
    end_event.add_in(start_ms_ + plan_.duration_ms - now_ms());
    signal_event.add();
    loop_.run();
    for (const auto& [client, kind] : kinds_) client->give_up();
  }

 protected:
  virtual void begin() = 0;
  virtual void after_request(Client& client, size_t kind) = 0;
  virtual void after_close(Client& client, size_t kind) = 0;

  virtual void end() {
    ending_ = true;
    grace_.add_in(in_flight_ == 0 ? 0 : plan_.grace_ms);
  }

  Client& dial(size_t kind) {
    Client& client = dialer_.dial(plan_.kinds[kind]);
    kinds_[&client] = kind;
    return client;
  }

  void send(Client& client, size_t kind, double due_ms) {
    ++in_flight_;
    client.start({kind, sent_++, due_ms, fill(plan_.kinds[kind].path)});
  }

  static void record(size_t kind, int outcome, double due_ms) {
    const std::array<double, 4> fields{static_cast<double>(kind), static_cast<double>(outcome),
                                       due_ms, now_ms()};
    std::fwrite(fields.data(), sizeof fields, 1, stdout);
  }

  const Plan& plan_;
  const double start_ms_;
  Loop loop_;
  std::mt19937 random_;

 private:
  void on_finished(Client& client, const Request& request, int outcome) final {
    record(request.kind, outcome, request.due_ms);
    --in_flight_;
    if (!ending_) return after_request(client, request.kind);
    if (in_flight_ == 0) loop_.stop();
  }

  void on_gone(Client& client) final {
    const size_t kind = kinds_.extract(&client).mapped();
    if (!ending_) after_close(client, kind);
  }

  std::string fill(std::string path) {
    if (const size_t at = path.find("{id}"); at != std::string::npos) {
      path.replace(at, 4, std::to_string(random_() % 1'000'000));
    }
    for (size_t at = 0; (at = path.find("{word}")) != std::string::npos;) {
      for (char& letter : std::span(path).subspan(at, 6)) {
        letter = static_cast<char>('a' + random_() % 26);
      }
    }
    return path;
  }

  Dialer dialer_{loop_, plan_, *this};
  Event grace_{loop_, [this] { loop_.stop(); }};
  std::unordered_map<Client*, size_t> kinds_;  // What each open connection was dialled for.
  uint64_t sent_ = 0;
  uint64_t in_flight_ = 0;
  bool ending_ = false;
};

class ClosedLoop final : public Load {
 public:
  using Load::Load;

 private:
  void begin() override {
    for (size_t i = 0; i < plan_.connections; ++i) open(i % plan_.kinds.size());
  }

  void open(size_t kind) {
    Client& client = dial(kind);
    for (size_t i = 0; i < plan_.streams; ++i) send(client, kind, now_ms());
  }

  void after_request(Client& client, size_t kind) override {
    if (client.usable()) send(client, kind, now_ms());
  }

  void after_close(Client&, size_t kind) override { open(kind); }
};

// The arrivals depend on the seed alone, so every contender gets the same.
class OpenLoop final : public Load {
 public:
  explicit OpenLoop(const Plan& plan) : Load(plan) {
    for (size_t i = 0; i < plan.primed; ++i) send(client_for(0), 0, now_ms());
  }

 private:
  void begin() override {
    for (size_t kind = 0; kind < plan_.kinds.size(); ++kind) schedule(kind, start_ms_);
    send_due();
  }

  void end() override {
    send_due();
    arrival_.remove();
    Load::end();
  }

  void schedule(size_t kind, double after_ms) {
    std::exponential_distribution gap_ms(plan_.kinds[kind].rate / 1000);
    const double due_ms = after_ms + gap_ms(random_);
    if (due_ms < start_ms_ + plan_.duration_ms) due_.emplace(due_ms, kind);
  }

  void send_due() {
    const double now = now_ms();
    while (!due_.empty() && due_.begin()->first <= now) {
      const auto [due_ms, kind] = *due_.begin();
      due_.erase(due_.begin());
      send(client_for(kind), kind, due_ms);
      schedule(kind, due_ms);
    }
    if (!due_.empty()) arrival_.add_in(due_.begin()->first - now_ms());
  }

  std::vector<Client*>& clients(size_t kind) { return clients_[plan_.kinds[kind].from]; }

  Client& client_for(size_t kind) {
    return plan_.multiplexed() ? next_shared(kind) : take_idle(kind);
  }

  Client& next_shared(size_t kind) {
    auto& shared = clients(kind);
    std::erase_if(shared, [](Client* client) { return !client->usable(); });
    if (shared.size() < plan_.connections) return *shared.emplace_back(&dial(kind));
    return *shared[turn_++ % shared.size()];
  }

  Client& take_idle(size_t kind) {
    auto& idle = clients(kind);
    if (idle.empty()) return dial(kind);
    Client& client = *idle.back();
    idle.pop_back();
    return client;
  }

  void after_request(Client& client, size_t kind) override {
    if (!plan_.multiplexed() && client.usable()) clients(kind).push_back(&client);
  }

  void after_close(Client& client, size_t kind) override { std::erase(clients(kind), &client); }

  Event arrival_{loop_, [this] { send_due(); }};
  std::multimap<double, size_t> due_;
  std::map<std::string, std::vector<Client*>> clients_;  // By their address.
  size_t turn_ = 0;
};

// Says `holding` once every connection has had its answer.
class Hold final : public Load {
 public:
  using Load::Load;

 private:
  // Few at a time, so that what the server keeps is the cost of being idle, not of a burst.
  static constexpr size_t at_once = 8;

  void begin() override {
    for (size_t i = 0; i < at_once; ++i) open();
  }

  void open() {
    if (opened_ == plan_.connections) return;
    ++opened_;
    send(dial(0), 0, now_ms());
  }

  void after_request(Client&, size_t) override {
    open();
    if (++answered_ == plan_.connections) fmt::print(stderr, "holding\n");
  }

  void after_close(Client&, size_t kind) override { record(kind, outcome::cut, now_ms()); }

  size_t opened_ = 0;
  size_t answered_ = 0;
};

void generate(const std::vector<std::string>& arguments) {
  const Plan plan = parse_plan(arguments.at(0));
  if (plan.mode == "open") return OpenLoop(plan).run();
  if (plan.mode == "hold") return Hold(plan).run();
  ClosedLoop(plan).run();
}

}  // namespace
}  // namespace sidestep::bench

int main(int argc, char** argv) {
  return sidestep::bench::run_tool({argv, argv + argc}, sidestep::bench::generate);
}
