#include "core/plan.hpp"

#include "core/path.hpp"

namespace sidestep::core {
namespace {

bool spells_out(std::string_view path, std::string_view prefix) {
  if (prefix.ends_with('/')) prefix.remove_suffix(1);
  return prefix.empty() ||
         (path.starts_with(prefix) && (path.size() == prefix.size() || path[prefix.size()] == '/'));
}

}  // namespace

Plan::Plan(std::vector<Route> routes, std::vector<base::Network> trusted_proxies,
           uint16_t https_port)
    : routes(std::move(routes)),
      trusted_proxies(std::move(trusted_proxies)),
      https_port(https_port),
      plain_(make_table([](const RouteSettings&) { return true; })),
      secure_(make_table([](const RouteSettings& route) {
        return !route.redirect || route.redirect->to != "https";
      })),
      guarded_(make_table([](const RouteSettings& route) { return !route.allow.empty(); })) {}

Plan::Table Plan::make_table(bool (*wanted)(const RouteSettings&)) const {
  std::vector<const Route*> chosen;
  std::vector<Match> matches;
  for (const Route& route : routes) {
    if (!wanted(route.settings)) continue;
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
  Found found{table.routes[*index], path};
  // A loose spelling can bring a request under a guard, but never out from under one.
  if (!guarded_.routes.empty() && !spells_out(raw, found.route->settings.match.path_prefix)) {
    const auto guard = guarded_.router.find(request.authority, raw, request.method);
    if (guard) found.guard = guarded_.routes[*guard];
  }
  return found;
}

}  // namespace sidestep::core
