#pragma once

#include <string>
#include <string_view>

// Backends disagree on what a path means, and a route for `/admin` has to catch every spelling
// that one of them takes for it. So routes see the loosest reading: escapes are decoded once,
// `\`, `%2F` and `%5C` divide segments as `/` does, a segment ends at `;`, the path ends at `#`,
// and empty and dot segments are resolved. The backend still gets the client's bytes.
//
// No path here has a query.
namespace sidestep::core {

// The one spelling of `path` that routes are matched against: `path` itself if it is plain
// already or does not start with `/`, else a view of `scratch`. Bytes that a path may not hold
// come out as upper-case escapes. Letter case is kept; the router ignores it.
std::string_view normalise_path(std::string_view path, std::string& scratch);

// The same with `..` left in place, which is how Express and others route.
std::string_view normalise_path_keeping_parents(std::string_view path, std::string& scratch);

// Whether `path` has a `..` together with something that backends count segments differently by,
// so that there is no telling where it leads.
bool climbs_unpredictably(std::string_view path);

// The client's own bytes after the part of `raw_path` that matched `prefix`, however either is
// spelled. The result starts with exactly one `/`, and no `..` in it climbs above that. It is a
// view of `raw_path`, of `scratch` or of a constant. Without a prefix it is `raw_path`.
std::string_view strip_prefix(std::string_view raw_path, std::string_view prefix,
                              std::string& scratch);

}  // namespace sidestep::core
