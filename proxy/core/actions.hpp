#pragma once

#include <string_view>

#include "balance/lease.hpp"
#include "core/plan.hpp"
#include "http/head.hpp"
#include "http/rules.hpp"

// What a route's settings do to a request and its response.
namespace sidestep::core {

struct Refusal {
  Failure failure = Failure::none;
  base::Duration retry_after{};
};

// Applies `allow`, `rate_limit` and, where the length is known, `max_body`.
Refusal admit(const Plan::Found& found, const http::Head& request, const base::Ip& client,
              base::Time now);

// `path` is the normalised one.
balance::Demand make_demand(const Route& route, const http::Head& request, std::string_view path,
                            const base::Ip& client, bool has_body);

// Applies `strip_prefix` and `request_headers`.
void edit_request(const Route& route, http::Head& request);
void edit_headers(const HeaderEdits& edits, http::Head& head);
void set_headers(const Headers& headers, http::Head& head);
void set_sticky_cookie(const Route& route, std::string_view token, bool https,
                       http::Head& response);

// A response that the proxy makes itself.
struct Reply {
  http::Head head;
  std::string_view body;
};

// For a route that has `redirect` or `respond`.
Reply make_reply(const Plan& plan, const Route& route, http::Head& request);
// `route` is null if none was found.
Reply make_error(const Refusal& refusal, const Route* route);

}  // namespace sidestep::core
