#pragma once

#include <string>
#include <vector>

#include "config/value.hpp"
#include "core/settings.hpp"

// Readers of settings that end up inside HTTP messages. None lets through anything that could
// split a message or change how it is framed.
namespace sidestep::config {

// The name of a header or cookie.
std::string read_token(const Value& value);
std::string read_header_value(const Value& value);
std::string read_host_header(const Value& value);
std::string read_method(const Value& value);
// A path, perhaps with a query, as it is sent.
std::string read_target(const Value& value);
// Whether `text` can stand in a request line or in `Location` as it is.
bool is_url_text(std::string_view text);

// For the requests that sidestep makes itself.
core::Headers read_own_headers(const Value& value);
core::HeaderEdits read_request_edits(const Value& value);
core::HeaderEdits read_response_edits(const Value& value);

core::Key read_hash_key(const Value& value);
core::Key read_rate_key(const Value& value);

}  // namespace sidestep::config
