#include "base/memory.hpp"

#include <malloc.h>

#include <utility>

namespace sidestep::base {

void trim_blocks() {
  size_t freed = 0;
  for (auto& shelf : detail::shelves) {
    for (; shelf.lowest > 0; --shelf.lowest, --shelf.count) {
      freed += malloc_usable_size(shelf.top);
      ::operator delete(std::exchange(shelf.top, *static_cast<void**>(shelf.top)));
    }
    shelf.lowest = shelf.count;
  }
  if (freed > size_t{1} << 20) malloc_trim(0);
}

}  // namespace sidestep::base
