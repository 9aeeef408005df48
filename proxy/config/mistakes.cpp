#include "config/mistakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/load.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_mistakes = 200;
constexpr size_t max_quoted = 60;
constexpr size_t max_listed = 24;
constexpr size_t max_compared = 40;

// Insertions, deletions, changes and swaps of neighbours, whatever the letter case.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::array<std::array<size_t, max_compared + 1>, 3> rows{};
  const auto same = [&](size_t i, size_t j) { return base::lower(a[i]) == base::lower(b[j]); };
  const auto at = [&](size_t i, size_t j) -> size_t& { return rows[i % 3][j]; };
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        at(i, j) = i + j;
        continue;
      }
      const size_t changed = at(i - 1, j - 1) + (same(i - 1, j - 1) ? 0 : 1);
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, changed});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1)) {
        at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
      }
    }
  }
  return at(a.size(), b.size());
}

}  // namespace

void Mistakes::add(Place place, std::string message) {
  ++count_;
  found_.emplace(place, std::move(message));
  if (found_.size() < max_mistakes) return;
  throw Invalid(fmt::format("{}\n{}", report(),
                            line({}, fmt::format("stopped after {} mistakes", max_mistakes))));
}

void Mistakes::stop(Place place, std::string message) {
  add(place, std::move(message));
  throw Invalid(report());
}

void Mistakes::throw_if_any() const {
  if (count_ > 0) throw Invalid(report());
}

std::string Mistakes::line(Place place, const std::string& message) const {
  std::string where = file_;
  if (place.line > 0) where += fmt::format(":{}:{}", place.line, place.column);
  if (!where.empty()) where += ": ";
  return base::printable(where + message);
}

std::string Mistakes::report() const {
  std::string text;
  for (const auto& [place, message] : found_) {
    if (!text.empty()) text += '\n';
    text += line(place, message);
  }
  return text;
}

std::string quote(std::string_view text) {
  if (text.size() <= max_quoted) return fmt::format("\"{}\"", text);
  size_t end = max_quoted;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not inside a UTF-8 sequence.
  return fmt::format("\"{}...\"", text.substr(0, end));
}

std::string list_of(Names names) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == max_listed) return text + ", ...";
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

std::optional<std::string_view> nearest(std::string_view typed, Names names) {
  std::optional<std::string_view> best;
  size_t best_distance = std::max<size_t>(typed.size() / 3, 1) + 1;
  for (const auto name : names) {
    if (std::max(typed.size(), name.size()) > max_compared) continue;
    if (const size_t distance = edit_distance(typed, name); distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  if (best) return best;
  // Such as `listen` for `listeners`, or `health_check` for `health`.
  const auto shares_stem = [&](std::string_view name) {
    return std::min(typed.size(), name.size()) >= 4 &&
           (name.starts_with(typed) || typed.starts_with(name));
  };
  const auto stem = std::ranges::find_if(names, shares_stem);
  return stem == names.end() ? std::nullopt : std::optional(*stem);
}

std::string suggestion(std::string_view typed, Names names) {
  if (const auto name = nearest(typed, names)) return fmt::format("did you mean {}?", quote(*name));
  return "expected " + list_of(names);
}

}  // namespace sidestep::config
