#include "sim/catalogue.hpp"

#include <fmt/core.h>

#include <functional>

namespace sidestep::sim {

namespace {

const char* const users = "/api/users/{number}";
const char* const reports = "/api/reports/{number}/export";

Kind light(base::Duration wait = 20ms) {
  return {users, 1000, {.wait = wait}};
}
Kind heavy(const char* path, base::Duration wait = 0s) {
  return {path, 4, {wait, 300ms}};
}

Row mixed() {
  return {"mixed", {{light(), heavy(reports)}}, Metric::p99, 10};
}

// The mixed row, changed.
Row vary(const std::string& name, double gain, const std::function<void(Scenario&)>& change) {
  Row row = mixed();
  row.name = name;
  row.gain = gain;
  change(row.scenario);
  return row;
}

void add_sizes_and_rates(std::vector<Row>& rows) {
  for (const unsigned size : {2U, 3U, 8U, 32U, 1000U}) {
    rows.push_back(vary(fmt::format("backends-{}", size), size > 100 ? 5 : 10, [=](Scenario& s) {
      s.backends = size;
      s.kinds[0].rate = std::min(250.0 * size, 50'000.0);
      s.kinds[1].rate = size < 4 ? 0.5 * size : size;
      if (size > 8) s.length = 3s;
    }));
  }
  for (const double rate : {10, 100, 10'000}) {
    rows.push_back(vary(fmt::format("rate-{}", rate), rate < 100 ? 1.5 : 10, [=](Scenario& s) {
      s.kinds[0].rate = rate;
      s.length = balance::from_seconds(std::min(200.0, 40'000 / rate));
    }));
  }
  for (const auto block : {50ms, 100ms, 1000ms, 3000ms}) {
    const double gain = std::min(30.0, base::seconds(block) * 30);
    rows.push_back(vary(fmt::format("block-{}", block.count()), gain, [=](Scenario& s) {
      s.kinds[1].work.block = block;
      s.kinds[1].rate = 1.2 / base::seconds(block);
      s.kinds[0].rate = block > 300ms ? 400 : 1000;
      s.warm_up = std::max<base::Duration>(3s, 10 * block);
      s.length = std::max<base::Duration>(20s, 40 * block);
    }));
    if (block <= 100ms) rows.back().shortfall = " heavy-median";
  }
}

void add_requests(std::vector<Row>& rows) {
  for (const std::string id : {"uuid", "token", "word", "name"}) {
    rows.push_back(vary("ids-" + id, 10, [&](Scenario& s) {
      s.kinds[0].path = "/api/users/{" + id + "}";
      s.kinds[1].path = "/api/reports/{" + id + "}/export";
    }));
  }
  rows.push_back(vary("ids-two-words", 10, [](Scenario& s) {
    s.kinds[0].path = "/repos/{word}/{word}/issues";
    s.kinds[1].path = "/repos/{word}/{word}/archive";
  }));
  rows.push_back(vary("post", 10, [](Scenario& s) {
    s.kinds[1] = heavy(users);
    s.kinds[1].method = "POST";
    s.kinds[1].upload = 1ms;
  }));
  rows.push_back(vary("many-clients", 10, [](Scenario& s) {
    for (Kind& kind : s.kinds) kind.clients = 10'000;
  }));
  rows.push_back(vary("wait-first", 10, [](Scenario& s) { s.kinds[1].work.wait = 100ms; }));
  rows.push_back(vary("wait-after", 10, [](Scenario& s) { s.kinds[1].work.wait_after = 50ms; }));
  rows.push_back(vary("uneven-light", 2.5, [](Scenario& s) { s.kinds[0].varies = true; }));
  rows.back().shortfall = " heavy-median";
  rows.push_back(vary("uneven-heavy", 10, [](Scenario& s) { s.kinds[1].varies = true; }));
  rows.back().shortfall = " heavy-median";
  rows.push_back(vary("clients-leave", 10, [](Scenario& s) { s.kinds[1].patience = 100ms; }));
  rows.push_back(vary("long-polls", 10, [](Scenario& s) {
    s.kinds.push_back({"/api/events", 20, {.wait = 1500ms}});
  }));
  rows.push_back(vary("declared", 10, [](Scenario& s) {
    s.kinds[1].path = users;
    s.kinds[1].declared = balance::Blocking::yes;
  }));
}

void add_surroundings(std::vector<Row>& rows) {
  using balance::Policy;
  rows.push_back(vary("round-robin", 10, [](auto& s) { s.settings.policy = Policy::round_robin; }));
  rows.push_back(vary("random", 10, [](auto& s) { s.settings.policy = Policy::random; }));
  rows.push_back(vary("capped", 10, [](auto& s) { s.settings.max_in_flight = 50; }));
  rows.push_back(vary("distant", 5, [](auto& s) { s.machine.delay = 15ms; }));
  rows.push_back(vary("crowded", 6, [](auto& s) { s.machine.crowding = 3ms; }));
  rows.push_back(vary("crowded-pauses", 3.5, [](Scenario& s) {
    s = {.kinds = {light()}, .machine = {.crowding = 1ms, .pauses = {200ms, 2s}}, .rescue = true};
  }));
  rows.back().metric = Metric::p999;
  rows.push_back(vary("costly-probes", 10, [](auto& s) { s.machine.closes_after_probe = true; }));
  rows.push_back(vary("proxy-pauses", 4, [](auto& s) { s.proxy_pauses = {50ms, 1s}; }));
}

// Each keeps `busy` event loops or threads blocked on average.
Kind blocking(const char* path, double busy, Work work) {
  return {path, busy / base::seconds(work.block), work};
}

std::vector<Kind> pages(double busy, base::Duration wait, bool varies) {
  Kind page = blocking("/products/{number}", busy, {wait, 30ms});
  page.varies = varies;
  return {{"/assets/{number}.js", 3 * page.rate}, page};
}

std::vector<Kind> shares(double busy, double percent, base::Duration block, const char* path) {
  const Kind costly = blocking(path, busy, {.block = block});
  return {{users, costly.rate * (100 / percent - 1), {.wait = 5ms}}, costly};
}

std::vector<Kind> streams(double busy) {
  return {{users, 60 * busy, {.wait = 20ms}},
          blocking(reports, busy, {.block = 100ms}),
          {"/api/events", 2 * busy, {.wait = 1500ms}},
          {.path = "/api/files", .rate = busy, .method = "POST", .upload = 1s}};
}

std::vector<Kind> poison(double busy) {
  std::vector<Kind> kinds{{users, 40 * busy, {.wait = 20ms}},
                          blocking(reports, 0.8 * busy, {.block = 100ms}),
                          blocking(users, 0.2 * busy, {.block = 100ms}),
                          {reports, 15 * busy},
                          {"/{word}/{word}", 25 * busy}};
  for (Kind& kind : {std::ref(kinds[0]), std::ref(kinds[1])}) {
    kind.first_client = 1;
    kind.clients = 8;
  }
  return kinds;
}

// A thread is also taken while it waits.
void scale_to_threads(Scenario& scenario, double use) {
  double busy = 0;
  for (const Kind& kind : scenario.kinds) {
    busy += kind.rate * base::seconds(kind.work.wait + kind.work.block);
  }
  for (Kind& kind : scenario.kinds)
    kind.rate *= use * scenario.backends * scenario.machine.width / busy;
}

std::vector<std::pair<const char*, std::vector<Kind>>> traffics(double busy) {
  return {{"ssr", pages(busy, 50ms, false)},
          {"ssr-slow", pages(busy, 200ms, false)},
          {"ssr-quick", pages(busy, 10ms, false)},
          {"ssr-uneven", pages(busy, 50ms, true)},
          {"path1", shares(busy, 1, 500ms, users)},
          {"path10", shares(busy, 10, 100ms, users)},
          {"path50", shares(busy, 50, 50ms, users)},
          {"apart10", shares(busy, 10, 100ms, reports)},
          {"apart50", shares(busy, 50, 300ms, reports)},
          {"busy-light",
           {blocking(users, 0.8 * busy, {5ms, 2ms}), blocking(reports, 0.2 * busy, {0s, 300ms})}},
          {"streams", streams(busy)},
          {"poison", poison(busy)}};
}

}  // namespace

std::vector<Row> stall_rows() {
  const Kind long_poll{"/api/events", 20, {.wait = 1500ms}};
  const Machine pausing{.pauses = {200ms, 2s}};
  const Metric slow = Metric::over_100_ms;
  return {
      {"blocker", {{light(0s), heavy("/blocker")}}, Metric::p99, 20},
      mixed(),
      {"late", {{light(), heavy(reports, 15ms)}}, Metric::p99, 10},
      {"hidden", {{light(), heavy(users)}}, slow, 1.5},
      {"hidden-rescue", {.kinds = {light(), heavy(users)}, .rescue = true}, slow, 4, 0.15, " gain"},
      {"late-hidden-rescue", {.kinds = {light(), heavy(users, 15ms)}, .rescue = true}, slow, 1},
      {"pauses-rescue", {.kinds = {light()}, .machine = pausing, .rescue = true}, Metric::p999, 3},
      {"calm", {{light(), long_poll}}, Metric::p99, 1 / 1.1, 0.02},
  };
}

std::vector<Row> variations() {
  std::vector<Row> rows;
  add_sizes_and_rates(rows);
  add_requests(rows);
  add_surroundings(rows);
  return rows;
}

std::vector<Row> harm_rows() {
  struct Pool {
    const char* name;
    unsigned backends;
    Machine machine;
  };
  std::vector<Row> rows;
  for (const Pool& pool :
       {Pool{"one", 1}, Pool{"two", 2}, Pool{"four", 4}, Pool{"threads", 2, {Model::threads, 4}},
        Pool{"cluster", 2, {Model::cluster, 3}}}) {
    for (const int percent : {50, 85}) {
      for (auto& [name, kinds] : traffics(pool.backends * pool.machine.width * percent / 100.0)) {
        Scenario scenario{kinds, pool.backends, pool.machine};
        if (pool.machine.model == Model::threads) scale_to_threads(scenario, percent / 100.0);
        rows.push_back({fmt::format("{}-{}-{}", name, pool.name, percent), scenario});
      }
    }
  }
  return rows;
}

}  // namespace sidestep::sim
