#include "core/actions.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>

#include "base/random.hpp"
#include "base/text.hpp"
#include "core/path.hpp"

namespace sidestep::core {
namespace {

// Nothing if the request lacks that header or cookie.
std::optional<uint64_t> hash_key(const Key& key, const http::Head& request, std::string_view path,
                                 const base::Ip& client) {
  if (key.source == Key::Source::client) return client.subscriber_hash();
  const auto value = key.source == Key::Source::path     ? path
                     : key.source == Key::Source::header ? request.value(key.name)
                                                         : request.cookie(key.name);
  return value.empty() ? std::nullopt : std::optional(base::stable_hash(value));
}

bool allows(const Route& route, const base::Ip& client) {
  const auto holds_client = [&](const base::Network& network) { return network.contains(client); };
  return route.settings.allow.empty() || std::ranges::any_of(route.settings.allow, holds_client);
}

std::string_view keep_number(http::Head& head, int64_t number) {
  char* const text = head.text.allocate(20);
  return {text, std::to_chars(text, text + 20, number).ptr};
}

Reply make_page(unsigned status, std::string_view body, std::string_view content_type) {
  Reply reply{.body = http::allows_body(status) ? body : std::string_view()};
  reply.head.status = status;
  if (http::allows_body(status)) reply.head.length = body.size();
  if (!reply.body.empty()) reply.head.add("Content-Type", content_type);
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char* const date = reply.head.text.allocate(32);
  const size_t size = std::strftime(date, 32, "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts));
  reply.head.add("Date", {date, size});
  return reply;
}

std::string_view query_of(const http::Head& request) {
  return request.target.substr(request.path().size());
}

void strip_route_prefix(const Route& route, http::Head& request) {
  if (!route.settings.strip_prefix) return;
  thread_local std::string scratch;
  const auto path = strip_prefix(request.path(), route.settings.match.path_prefix, scratch);
  request.target = request.text.join({path, query_of(request)});
}

std::string_view https_location(const Plan& plan, const http::Head& request, http::Head& reply) {
  const auto host = http::without_port(request.authority);
  // A client that named no port came by the standard one, whatever that was mapped to here.
  const bool add_port = host != request.authority && plan.https_port != 0 && plan.https_port != 443;
  return reply.text.join({"https://", host, add_port ? ":" : "",
                          add_port ? keep_number(reply, plan.https_port) : "",
                          request.target == "*" ? "/" : request.target});
}

std::string_view fill_location(std::string_view pattern, const http::Head& request,
                               http::Head& reply) {
  const std::pair<std::string_view, std::string_view> parts[] = {
      {"{host}", http::without_port(request.authority)},
      {"{path}", request.target == "*" ? "/" : request.path()},
      {"{query}", query_of(request)},
  };
  const bool names_host = pattern.starts_with("//");
  base::Buffer filled;
  while (!pattern.empty()) {
    const auto* const part =
        std::ranges::find_if(parts, [&](const auto& p) { return pattern.starts_with(p.first); });
    const bool literal = part == std::end(parts);
    filled.append(literal ? pattern.substr(0, 1) : part->second);
    pattern.remove_prefix(literal ? 1 : part->first.size());
  }
  auto location = filled.view();
  // Browsers take `//x` and `/\x` for another site, where a client's path must not lead.
  if (!names_host && location.starts_with('/')) {
    location.remove_prefix(std::min(location.find_first_not_of("/\\"), location.size()));
    return reply.text.join({"/", location});
  }
  return reply.text.keep(location);
}

}  // namespace

Refusal admit(const Plan::Found& found, const http::Head& request, const base::Ip& client,
              base::Time now) {
  const Route& route = *found.route;
  const RouteSettings& settings = route.settings;
  if (!allows(route, client) || (found.guard && !allows(*found.guard, client))) {
    return {Failure::forbidden};
  }
  if (route.limiter) {
    const auto key = hash_key(settings.rate_limit->by, request, {}, client);
    // Mixed again, so that no header's value can spell another client's address.
    const bool by_header = key && settings.rate_limit->by.source != Key::Source::client;
    const auto wait =
        route.limiter->admit(by_header ? base::mix(*key) : client.subscriber_hash(), now);
    if (wait > base::Duration::zero()) return {Failure::rate_limited, wait};
  }
  if (settings.max_body && request.length > settings.max_body) return {Failure::body_too_large};
  return {};
}

balance::Demand make_demand(const Route& route, const http::Head& request, std::string_view path,
                            const base::Ip& client, bool has_body) {
  return {
      .method = request.method,
      .path = path,
      .client = client.subscriber_hash(),
      .blocking = route.settings.blocking,
      .hash = route.hash_by ? hash_key(*route.hash_by, request, path, client) : std::nullopt,
      .token = route.sticky_cookie.empty() ? "" : request.cookie(route.sticky_cookie),
      .uploading = has_body,
      .rescuable = route.settings.rescue && !has_body && request.upgrade.empty() &&
                   (request.method == "GET" || request.method == "HEAD"),
  };
}

void edit_request(const Route& route, http::Head& request) {
  strip_route_prefix(route, request);
  edit_headers(route.settings.request_headers, request);
}

void edit_headers(const HeaderEdits& edits, http::Head& head) {
  for (const auto& name : edits.remove) head.remove(name);
  set_headers(edits.set, head);
}

void set_headers(const Headers& headers, http::Head& head) {
  for (const auto& [name, value] : headers) {
    if (http::classify(name) == http::Name::host) {
      head.authority = value;
    } else if (base::equals_ignoring_case(name, "set-cookie")) {
      head.add(name, value);  // Each line is a cookie of its own.
    } else {
      head.set(name, value);
    }
  }
}

void set_sticky_cookie(const Route& route, std::string_view token, bool https,
                       http::Head& response) {
  response.add("Set-Cookie",
               response.text.join({route.sticky_cookie, "=", token,
                                   "; Path=/; HttpOnly; SameSite=Lax", https ? "; Secure" : ""}));
  http::make_private(response);
}

Reply make_reply(const Plan& plan, const Route& route, http::Head& request) {
  if (const auto& fixed = route.settings.respond) {
    return make_page(fixed->status, fixed->page.body, fixed->page.content_type);
  }
  const Redirect& redirect = *route.settings.redirect;
  const bool needs_host = redirect.to == "https" || redirect.to.find("{host}") != std::string::npos;
  if (needs_host && request.authority.empty()) return make_error({Failure::bad_request}, &route);
  strip_route_prefix(route, request);
  Reply reply = make_page(redirect.status, {}, {});
  reply.head.add("Location", redirect.to == "https"
                                 ? https_location(plan, request, reply.head)
                                 : fill_location(redirect.to, request, reply.head));
  return reply;
}

Reply make_error(const Refusal& refusal, const Route* route) {
  const FailureInfo& info = describe(refusal.failure);
  std::string_view body = info.text;
  std::string_view type = "text/plain; charset=utf-8";
  if (route) {
    const auto& pages = route->settings.error_pages;
    if (const auto page = pages.find(info.status); page != pages.end()) {
      body = page->second.body;
      type = page->second.content_type;
    }
  }
  Reply reply = make_page(info.status, body, type);
  reply.head.add("Cache-Control", "no-store");
  // What follows a request that was not understood may not be a request at all.
  reply.head.closing = info.status == 400 || info.status == 501;
  if (info.status == 429 || info.status == 503) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(refusal.retry_after).count();
    reply.head.add("Retry-After", keep_number(reply.head, std::max<int64_t>(seconds, 1)));
  }
  return reply;
}

}  // namespace sidestep::core
