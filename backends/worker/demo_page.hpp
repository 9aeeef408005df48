#pragma once

#include "shared/server.hpp"

namespace sidestep::sample {

// Serves ../demo/, which is built into the program, in place of the home page.
void serve_demo_page(Server& server);

}  // namespace sidestep::sample
