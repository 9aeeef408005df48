#include "core/plan.hpp"

#include "core/path.hpp"

namespace sidestep::core {

Plan::Plan(std::vector<Route> routes, std::vector<base::Network> trusted_proxies,
           uint16_t https_port)
    : routes(std::move(routes)),
      trusted_proxies(std::move(trusted_proxies)),
      https_port(https_port),
      plain_(make_table(false)),
      secure_(make_table(true)) {}

Plan::Table Plan::make_table(bool https) const {
  std::vector<const Route*> chosen;
  std::vector<Match> matches;
  for (const Route& route : routes) {
    if (https && route.settings.redirect && route.settings.redirect->to == "https") continue;
    chosen.push_back(&route);
    matches.push_back(route.settings.match);
  }
  return {std::move(chosen), Router(matches)};
}

Plan::Found Plan::find(http::Head& request, bool https) const {
  thread_local std::string scratch;
  const Table& table = https ? secure_ : plain_;
  const auto raw = request.path();
  auto path = normalise_path(raw, scratch);
  if (path.data() != raw.data() || path.size() != raw.size()) {
    path = request.text.keep(path);
    if (table.router.is_ambiguous(request.authority, raw, request.method, scratch)) {
      return {.failure = Failure::bad_request};
    }
  }
  const auto index = table.router.find(request.authority, path, request.method);
  if (!index) return {.failure = Failure::no_route};
  return {table.routes[*index], path};
}

}  // namespace sidestep::core
