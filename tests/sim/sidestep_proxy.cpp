#include "balance/lease.hpp"
#include "balance/pool.hpp"
#include "sim/proxy.hpp"

namespace sidestep::sim {

namespace {

using balance::Outcome;
using balance::Verdict;

constexpr base::Duration thread_wake_up = 40us;
constexpr base::Duration connection_kept = 4s;

struct SimTarget final : balance::Target {
  SimTarget(const std::string& name, Server& server) : Target(name, name), server(server) {}

  struct Connection {
    uint64_t id;
    base::Time idle_since;
  };

  Server& server;
  std::vector<Connection> idle;  // For probes.
};

// One request, as core/ carries it.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(World& world, Request& request) : world_(world), request_(request) {}

  void start(balance::Pool& pool) {
    const Kind& kind = *request_.kind;
    keep_alive_ = shared_from_this();
    follow(first_.acquire(pool,
                          {.method = kind.method,
                           .path = request_.path,
                           .client = request_.client,
                           .blocking = kind.declared,
                           .hash = request_.client,
                           .uploading = kind.upload > 0s,
                           .rescuable = world_.scenario.rescue && kind.method == "GET"},
                          now()));
    if (kind.patience > 0s) world_.timeline.after(kind.patience, bind([this] { finish(); }));
  }

 private:
  struct Attempt final : balance::Lease {
    explicit Attempt(Exchange& exchange) : exchange(exchange) {}
    void wake() override {
      exchange.world_.timeline.after(thread_wake_up, exchange.bind([this] { exchange.woken(); }));
    }
    Exchange& exchange;
  };

  base::Time now() const { return world_.timeline.now(); }

  // `action` is dropped once the exchange is over.
  Action bind(const Action& action) {
    return world_.in_proxy([self = shared_from_this(), action] {
      if (self->keep_alive_) action();
    });
  }

  void woken() {
    if (request_.runs == 0) return follow(first_.poll(now()));
    if (request_.runs > 1 || !first_.wants_rescue(now())) return;
    if (second_.rescue(first_, now()) == Verdict::granted) send(second_);
  }

  void follow(Verdict verdict) {
    if (verdict == Verdict::granted) return send(first_);
    if (verdict != Verdict::waiting) finish();
  }

  void send(Attempt& attempt) {
    if (const base::Duration upload = request_.kind->upload; upload > 0s) {
      world_.timeline.after(upload, bind([this, &attempt] { attempt.uploaded(now()); }));
    }
    static_cast<SimTarget&>(attempt.target())
        .server.send(request_, bind([this, &attempt] {
                       (&attempt == &first_ ? second_ : first_).close(Outcome::abandoned, now());
                       attempt.responded(200, now());
                       attempt.close(Outcome::completed, now());
                       request_.answered = now();
                       finish();
                     }));
  }

  void finish() {
    first_.close(Outcome::abandoned, now());
    second_.close(Outcome::abandoned, now());
    keep_alive_.reset();
  }

  World& world_;
  Request& request_;
  Attempt first_{*this};
  Attempt second_{*this};
  std::shared_ptr<Exchange> keep_alive_;
};

class Sidestep final : public Proxy {
 public:
  Sidestep(World& world, uint64_t seed)
      : world_(world), random_(seed), pool_("sim", seed, [this] { tick_at(now()); }) {
    std::vector<balance::Member> members;
    members.reserve(world.servers.size());
    for (Server& server : world.servers) {
      members.push_back({std::make_shared<SimTarget>(std::to_string(members.size()), server)});
    }
    pool_.configure(world.scenario.settings, members, now());
  }

  void serve(Request& request) override {
    std::make_shared<Exchange>(world_, request)->start(pool_);
  }

  Account account() const override {
    Account account = account_;
    account.report = pool_.report(now());
    return account;
  }

 private:
  base::Time now() const { return world_.timeline.now(); }
  bool measuring() const {
    const base::Duration time = now() - Timeline::start - world_.scenario.warm_up;
    return time >= 0s && time < world_.scenario.length;
  }

  void tick_at(base::Time when) {
    const uint64_t timer = ++timers_;
    if (when == base::never) return;
    const Action unless_replaced = [this, timer] {
      if (timer == timers_) tick();
    };
    world_.timeline.at(when + thread_wake_up, world_.in_proxy(unless_replaced, true));
  }

  void tick() {
    balance::Chores chores;
    tick_at(pool_.tick(now(), chores));
    account_.wake_ups += measuring();
    for (const auto& target : chores.probes) probe(static_cast<SimTarget&>(*target));
    account_.log.insert(account_.log.end(), chores.log.begin(), chores.log.end());
  }

  void probe(SimTarget& target) {
    account_.probes += measuring();
    std::erase_if(target.idle,
                  [this](const auto& idle) { return now() - idle.idle_since > connection_kept; });
    if (target.idle.empty()) {
      return world_.timeline.after(target.server.round_trip(), world_.in_proxy([this, &target] {
        probe_on(target, random_.next());
      }));
    }
    probe_on(target, target.idle.back().id);
    target.idle.pop_back();
  }

  void probe_on(SimTarget& target, uint64_t connection) {
    using balance::ProbeResult;
    target.server.probe(connection, world_.in_proxy([this, &target, connection, sent = now()] {
      const bool closed = world_.scenario.machine.closes_after_probe;
      if (!closed) target.idle.push_back({connection, now()});
      pool_.probed(target, closed ? ProbeResult::answered_costly : ProbeResult::answered, sent,
                   now());
    }));
  }

  World& world_;
  base::Random random_;
  balance::Pool pool_;
  Account account_;
  uint64_t timers_ = 0;
};

}  // namespace

std::unique_ptr<Proxy> make_sidestep(World& world, uint64_t seed) {
  return std::make_unique<Sidestep>(world, seed);
}

}  // namespace sidestep::sim
