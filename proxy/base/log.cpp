#include "base/log.hpp"

#include <cstdio>

#include "base/text.hpp"

namespace sidestep::base {

void log_line(std::string_view line) {
  std::fputs((printable(line) + '\n').c_str(), stderr);
}

}  // namespace sidestep::base
