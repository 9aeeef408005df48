#pragma once

#include "shared/request.hpp"

namespace sidestep::sample {

// Answers /export?rows= with that many rows of CSV, in constant memory.
void export_rows(const RequestPtr& request);

}  // namespace sidestep::sample
