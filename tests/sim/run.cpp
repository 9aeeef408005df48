#include "sim/run.hpp"

#include <algorithm>
#include <numeric>

namespace sidestep::sim {

namespace {

constexpr base::Duration time_to_finish = 30s;

std::string spell(std::string_view alphabet, size_t length, base::Random& random) {
  std::string text;
  while (text.size() < length) text += alphabet[random.below(alphabet.size())];
  return text;
}

std::string word(base::Random random) {
  std::string text;
  while (text.size() < 8) {
    text += spell("bcdfghklmnprst", 1, random);
    text += spell("aeiou", 1, random);
  }
  return text;
}

std::string draw_id(std::string_view spelling, base::Random& random) {
  if (spelling == "number") return std::to_string(random.below(1'000'000));
  if (spelling == "word") return word(base::Random(random.next()));
  if (spelling == "name") return word(base::Random(random.below(50)));
  if (spelling == "token") {
    return spell("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 11, random);
  }
  std::string uuid = spell("0123456789abcdef", 36, random);
  for (const size_t dash : {8, 13, 18, 23}) uuid[dash] = '-';
  return uuid;
}

Request draw_request(const Kind& kind, base::Time due, base::Random& random) {
  Request request{.kind = &kind, .path = kind.path, .work = kind.work, .due = due};
  request.client = base::mix(1 + kind.first_client + random.below(kind.clients));
  for (size_t open; (open = request.path.find('{')) != std::string::npos;) {
    const size_t length = request.path.find('}') - open;
    request.path.replace(open, length + 1,
                         draw_id(request.path.substr(open + 1, length - 1), random));
  }
  for (base::Duration* time : {&request.work.wait, &request.work.block, &request.work.wait_after}) {
    if (kind.varies) *time = exponential(random, *time);
  }
  return request;
}

std::vector<Request> draw_requests(const Scenario& scenario, uint64_t seed) {
  std::vector<Request> requests;
  for (const Kind& kind : scenario.kinds) {
    base::Random random(seed = base::mix(seed + 1));
    const base::Duration gap = balance::from_seconds(1 / kind.rate);
    const base::Duration end = std::min(kind.until, scenario.warm_up + scenario.length);
    for (base::Duration due = kind.from; (due += exponential(random, gap)) < end;) {
      requests.push_back(draw_request(kind, Timeline::start + due, random));
    }
  }
  std::ranges::sort(requests, {}, &Request::due);
  return requests;
}

void plan_proxy_pauses(World& world, base::Time end, base::Random& random) {
  const Pauses& pauses = world.scenario.proxy_pauses;
  for (base::Time when = Timeline::start; pauses.length > 0s && when < end;) {
    when += balance::from_seconds(base::seconds(pauses.every) * (0.5 + random.unit()));
    world.timeline.at(when, [&world, until = when + pauses.length] { world.paused_until = until; });
  }
}

Result sum_up(const Scenario& scenario, const std::vector<Request>& requests, base::Time end) {
  Result result{.backend_seconds = scenario.backends * base::seconds(scenario.length)};
  for (const Request& request : requests) {
    if (request.due < Timeline::start + scenario.warm_up) continue;
    ++result.requests;
    result.twice += request.runs > 1;
    result.on_time += request.answered <= end;
    if (request.answered == base::never) {
      result.failed += request.kind->patience == 0s;
      continue;
    }
    const double latency = base::seconds(request.answered - request.due) * 1000;
    const auto kind = request.kind - scenario.kinds.data();
    result.all.add(latency);
    if (kind < 2) (kind == 0 ? result.light : result.heavy).add(latency);
  }
  return result;
}

}  // namespace

void Latencies::add(const Latencies& more) {
  values_.insert(values_.end(), more.values_.begin(), more.values_.end());
}

double Latencies::quantile(double share) const {
  if (values_.empty()) return 0;
  std::vector<double> values = values_;
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

double Latencies::mean() const {
  return std::reduce(values_.begin(), values_.end()) / static_cast<double>(count());
}

double Latencies::share_over(double bound) const {
  const auto over = std::ranges::count_if(values_, [&](double value) { return value > bound; });
  return static_cast<double>(over) / static_cast<double>(count());
}

void Result::add(const Result& more) {
  all.add(more.all);
  light.add(more.light);
  heavy.add(more.heavy);
  requests += more.requests;
  failed += more.failed;
  on_time += more.on_time;
  twice += more.twice;
  backend_seconds += more.backend_seconds;
  account = {more.account.report, more.account.log, account.probes + more.account.probes,
             account.wake_ups + more.account.wake_ups};
}

Result run(const Scenario& scenario, Contender contender, uint64_t seed) {
  std::vector<Request> requests = draw_requests(scenario, seed);
  const base::Time end = Timeline::start + scenario.warm_up + scenario.length;
  base::Random random(seed);
  World world{scenario};
  while (world.servers.size() < scenario.backends) {
    world.servers.emplace_back(world.timeline, scenario.machine, random.next());
  }
  plan_proxy_pauses(world, end, random);
  const auto proxy =
      contender == Contender::sidestep ? make_sidestep(world, seed) : make_least_conn(world);
  for (Request& request : requests) {
    world.timeline.run_until(request.due);
    world.in_proxy([&] { proxy->serve(request); })();
  }
  world.timeline.run_until(end + time_to_finish);
  Result result = sum_up(scenario, requests, end);
  result.account = proxy->account();
  return result;
}

}  // namespace sidestep::sim
