#pragma once

#include <string_view>

#include "http/head.hpp"

// What RFC 9110 asks of an intermediary, whatever the version of HTTP.
namespace sidestep::http {

bool is_idempotent(std::string_view method);

// Whether a response may have a body, whatever its fields say.
constexpr bool allows_body(unsigned status) {
  return status >= 200 && status != 204 && status != 304;
}

// Moves Host, Content-Length and an Upgrade that can be tunnelled out of the fields and into the
// head's own members, and drops what concerns one connection. Returns false if the message is
// ambiguous.
bool settle_fields(Head& head);

// Drops the trailers that would change how a message is framed, routed or attributed.
void settle_trailers(Head& trailers);

// Whether the target and authority can mean only one thing to every backend.
bool is_well_formed(const Head& request);

// Keeps a response out of shared caches, and leaves the rest of its caching as it was.
void make_private(Head& response);

std::string_view reason_phrase(unsigned status);

}  // namespace sidestep::http
