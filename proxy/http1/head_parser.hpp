#pragma once

#include <string_view>

#include "http/head.hpp"

namespace sidestep::http1 {

// Each reads one whole head, blank line included, and returns whether its syntax is right. The
// head's views point into `text`, and its fields are as they came.
bool parse_request(std::string_view text, http::Head& head);
bool parse_response(std::string_view text, http::Head& head);

}  // namespace sidestep::http1
