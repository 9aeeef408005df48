#include "worker/export.hpp"

#include <fmt/core.h>

#include <iterator>

namespace sidestep::sample {

void export_rows(const RequestPtr& request) {
  // Small enough that making a piece keeps nobody else waiting.
  constexpr size_t piece_size = 16'000;
  const unsigned rows = request->number("rows", {.fallback = 1000, .most = 1'000'000'000});
  request->add_header("Content-Disposition", R"(attachment; filename="export.csv")");
  request->reply_in_pieces("text/csv; charset=utf-8", [rows, row = uint64_t{0}]() mutable {
    std::string piece;
    for (; row <= rows && piece.size() < piece_size; ++row) {
      if (row == 0) {
        piece = "id,name,square\r\n";
      } else {
        fmt::format_to(std::back_inserter(piece), "{0},row-{0},{1}\r\n", row, row * row);
      }
    }
    return piece;
  });
}

}  // namespace sidestep::sample
