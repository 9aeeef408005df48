#include "config/scalars.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace sidestep::config {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};

constexpr double day_in_ms = 86'400'000;
constexpr double kibibyte = 1024;
constexpr double gibibyte = kibibyte * kibibyte * kibibyte;

// Removes a number such as `1.5` and its unit from the front of `text`.
std::optional<double> take_quantity(std::string_view& text, std::initializer_list<Unit> units) {
  constexpr std::string_view numeric = "0123456789.";
  const auto digits = text.substr(0, text.find_first_not_of(numeric));
  text.remove_prefix(digits.size());
  const auto name = text.substr(0, text.find_first_of(numeric));
  text.remove_prefix(name.size());

  double number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  for (const Unit& unit : units) {
    if (base::equals_ignoring_case(base::trim(name), unit.name)) return number * unit.scale;
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> as_switch(const Value& value) {
  if (value.is("true") || value.is("on") || value.is("yes")) return true;
  if (value.is("false") || value.is("off") || value.is("no")) return false;
  return std::nullopt;
}

bool read_switch(const Value& value) {
  const auto state = as_switch(value);
  if (!state) value.expected("true or false");
  return *state;
}

unsigned Between::operator()(const Value& value) const {
  if (or_auto && value.is("auto")) return 0;
  const auto number = value.is_text() ? base::parse_number<unsigned>(value.text()) : std::nullopt;
  if (number && *number >= min && *number <= max) return *number;
  value.expected(
      fmt::format("{}a whole number from {} to {}", or_auto ? "auto or " : "", min, max));
}

base::Duration read_duration_or_zero(const Value& value) {
  constexpr std::string_view what = "a duration with a unit (ms, s, m, h or d), such as 2s";
  std::string_view rest = value.text(what);
  if (rest == "0") return {};
  double total_ms = 0;
  do {
    const auto part = take_quantity(
        rest, {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}, {"d", day_in_ms}});
    if (!part) value.expected(what);
    total_ms += *part;
  } while (!rest.empty());
  if (total_ms > 365 * day_in_ms) value.expected("a duration of at most 365d");
  return std::chrono::round<base::Duration>(std::chrono::duration<double, std::milli>(total_ms));
}

base::Duration read_duration(const Value& value) {
  const auto duration = read_duration_or_zero(value);
  if (duration < std::chrono::milliseconds(1)) value.expected("a duration of at least 1ms");
  return duration;
}

uint64_t read_size(const Value& value) {
  constexpr std::string_view what = "a size such as 512KB or 10MB";
  constexpr double mega = kibibyte * kibibyte;
  std::string_view rest = value.text(what);
  const auto bytes = take_quantity(rest, {{"", 1},
                                          {"B", 1},
                                          {"K", kibibyte},
                                          {"KB", kibibyte},
                                          {"KiB", kibibyte},
                                          {"M", mega},
                                          {"MB", mega},
                                          {"MiB", mega},
                                          {"G", gibibyte},
                                          {"GB", gibibyte},
                                          {"GiB", gibibyte}});
  if (!bytes || !rest.empty()) value.expected(what);
  // To nginx, 0 is no limit, and a guess either way would be silently wrong for someone.
  if (value.is("0")) value.fail("write 0B to refuse every body, or leave the key out for no limit");
  if (*bytes > mega * gibibyte) value.expected("a size of at most 1048576GB");
  return static_cast<uint64_t>(std::round(*bytes));
}

std::string read_argument(const Value& value) {
  const auto& text = value.text();
  if (text.find('\0') != text.npos) value.expected("text without a NUL");
  return text;
}

bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    const char small = base::lower(c);
    return (small >= 'a' && small <= 'z') || (c >= '0' && c <= '9') ||
           others.find(c) != others.npos;
  });
}

size_t read_index(const Value& value, Names names) {
  std::string word = value.is_text() ? base::lower(value.text()) : "";
  std::ranges::replace(word, '_', '-');
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) value.expected_one_of(names);
  return found - names.begin();
}

}  // namespace sidestep::config
