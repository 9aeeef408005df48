#include "config/syntax_hints.hpp"

#include <yaml-cpp/exceptions.h>

#include <vector>

#include "base/text.hpp"

namespace sidestep::config {

void blame_tabs(std::string_view text, int failed_line, Mistakes& mistakes) {
  std::vector<Place> tabs;
  for (int number = 1; !text.empty(); ++number) {
    const auto line = base::take_until(text, '\n');
    const size_t content = line.find_first_not_of(" \t\r-");
    const size_t tab = line.substr(0, content).find('\t');
    if (content == line.npos || line[content] == '#' || tab == line.npos) continue;
    if (number >= failed_line) tabs.push_back({number, static_cast<int>(tab) + 1});
  }
  if (tabs.empty() || tabs.front().line != failed_line) return;
  for (const Place tab : tabs) mistakes.add(tab, "a tab is used to indent; YAML needs spaces");
  mistakes.throw_if_any();
}

void suspect_no_break_space(std::string_view text, Mistakes& mistakes) {
  for (int number = 1; !text.empty(); ++number) {
    const auto line = base::take_until(text, '\n');
    const size_t at = line.find("\u00a0");
    if (at == line.npos || line.find('#') < at) continue;
    if (at > 0 && line[at - 1] != ' ' && line[at - 1] != ':' && line[at - 1] != '-') continue;
    mistakes.suspect({number, static_cast<int>(at) + 1},
                     "this is a no-break space (U+00A0), which YAML does not take for a space");
    return;
  }
}

std::string explain_syntax_error(const std::string& message) {
  namespace said = YAML::ErrorMsg;
  if (message == said::UNKNOWN_ANCHOR || message == said::ALIAS_NOT_FOUND) {
    return "no anchor of this name comes before; quote text that starts with *";
  }
  if (message == said::END_OF_SEQ_FLOW)
    return "expected a comma or ]; quote text that has a bracket";
  if (message == said::END_OF_MAP_FLOW)
    return "expected a comma or }; quote text that has a bracket";
  if (message == said::END_OF_MAP || message == said::END_OF_SEQ) {
    return "this does not continue what is above; check its indentation, and quote text that "
           "starts with [ or {";
  }
  if (message == said::MAP_VALUE) {
    return "unexpected colon; check the indentation and the line above, and quote text that has "
           "\": \" in it";
  }
  if (message == said::UNKNOWN_TOKEN) return "YAML text cannot start with this character unquoted";
  return "not valid YAML: " + message;
}

}  // namespace sidestep::config
