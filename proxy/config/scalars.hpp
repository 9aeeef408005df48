#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/time.hpp"
#include "config/value.hpp"

// Readers of switches, numbers, quantities and words.
namespace sidestep::config {

// Nothing unless the value is true, false, on, off, yes or no.
std::optional<bool> as_switch(const Value& value);
bool read_switch(const Value& value);

// The reader of a whole number in a range.
struct Between {
  unsigned min;
  unsigned max;
  bool or_auto = false;  // `auto` is allowed too, and gives 0.
  unsigned operator()(const Value& value) const;
};

base::Duration read_duration(const Value& value);
base::Duration read_duration_or_zero(const Value& value);
uint64_t read_size(const Value& value);

// Text that can be handed to the system, which would cut it short at a NUL.
std::string read_argument(const Value& value);

// Whether `text` has only ASCII letters, digits and `others`, and at least one.
bool is_word(std::string_view text, std::string_view others);

// The index of the value in `names`. Letter case does not count, and `_` is as good as `-`.
size_t read_index(const Value& value, Names names);

template <typename Choice>
Choice read_choice(const Value& value,
                   std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  std::vector<std::string_view> names;
  for (const auto& choice : choices) names.push_back(choice.first);
  return choices.begin()[read_index(value, names)].second;
}

}  // namespace sidestep::config
