#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "shared/server.hpp"

namespace sidestep::sample {

struct Flag {
  const char* name;
  const char* help;
  std::variant<bool*, unsigned*, std::string*> value;  // Holds the default until it is read.
};

struct Sample {
  const char* name;
  const char* summary;
  std::vector<Flag> flags;
  const char* more_links = "";  // HTML list items for the home page.
};

// All that the samples' `main`s share. Reads the command line, and calls `serve` with a server
// that already has its home page and /health. Returns the exit status.
int run(const Sample& sample, int argc, char** argv, const std::function<void(Server&)>& serve);

}  // namespace sidestep::sample
