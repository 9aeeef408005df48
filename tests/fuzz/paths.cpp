// Three lines: a route's prefix, a request's host, and its target.

#include "base/text.hpp"
#include "core/actions.hpp"
#include "core/path.hpp"
#include "fuzz.hpp"

using namespace sidestep;

namespace {

std::string normalised(std::string_view path) {
  std::string scratch;
  return std::string(core::normalise_path(path, scratch));
}

// With exactly one `/` at its end, so that a prefix of it is one of whole segments.
std::string as_folder(std::string_view path) {
  const std::string text = base::lower(normalised(path));
  return text.ends_with('/') ? text : text + '/';
}

void check_spelling(std::string_view path) {
  const std::string plain = normalised(path);
  REQUIRE(plain.starts_with('/'));
  REQUIRE(normalised(plain) == plain);
  for (const char* banned : {"//", "/./", "/../", "\\", ";", "%2f", "%5c"}) {
    REQUIRE(as_folder(path).find(banned) == std::string::npos);
  }
}

void check_stripping(std::string_view path, std::string_view prefix) {
  std::string scratch;
  const std::string rest(core::strip_prefix(path, prefix, scratch));
  REQUIRE(rest.starts_with('/'));
  if (as_folder(prefix) == "/") return;
  REQUIRE(!rest.starts_with("//") && !rest.starts_with("/\\"));
  REQUIRE(as_folder(prefix) + as_folder(rest).substr(1) == as_folder(path));
}

}  // namespace

FUZZ(input) {
  const std::string prefix = "/" + std::string(base::take_until(input, '\n'));
  const auto host = base::take_until(input, '\n');
  http::Head request{.method = "GET", .target = input, .authority = host};
  if (!input.starts_with('/') || !http::is_well_formed(request)) return;
  if (prefix.find('#') != std::string::npos) return;  // config/ refuses it.
  const auto path = request.path();
  check_spelling(path);

  const core::Redirect back{.to = "{path}{query}"};
  const core::Plan plan(
      {{.settings = {.match = {.path_prefix = prefix}, .redirect = back, .strip_prefix = true}},
       {.settings = {.match = {.hosts = {"a.com", "*.b.com"}}, .redirect = back}}},
      {}, 0);
  const auto found = plan.find(request, false);
  if (found.failure == core::Failure::bad_request) return;

  const bool under_prefix = as_folder(path).starts_with(as_folder(prefix));
  std::string name = base::lower(http::without_port(host));
  if (name.ends_with('.')) name.pop_back();
  const bool named = name == "a.com" || (name.ends_with(".b.com") && name != ".b.com");
  REQUIRE(found.route == (under_prefix ? &plan.routes[0] : named ? &plan.routes[1] : nullptr));
  if (under_prefix) check_stripping(path, prefix);
  if (!found.route) return;

  // No path turns a redirect within the site into one to another site.
  const core::Reply reply = core::make_reply(plan, *found.route, request);
  const auto location = reply.head.value("Location");
  REQUIRE(location.starts_with('/') && !location.starts_with("//") && !location.starts_with("/\\"));
}
