#pragma once

#include <string>
#include <string_view>

#include "config/mistakes.hpp"

// The likely causes of text that is not valid YAML.
namespace sidestep::config {

// Tabs are fine inside brackets and quoted text, so they are blamed only once parsing has failed.
void blame_tabs(std::string_view text, int failed_line, Mistakes& mistakes);
// Text copied from a web page can have these in place of spaces. They are fine in a value.
void suspect_no_break_space(std::string_view text, Mistakes& mistakes);
// `message` is yaml-cpp's.
std::string explain_syntax_error(const std::string& message);

}  // namespace sidestep::config
