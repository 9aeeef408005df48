#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace sidestep::config {

// Both count from 1. What came from the command line has line 0.
struct Place {
  int line = 0;
  int column = 0;
  auto operator<=>(const Place&) const = default;
};

// Collects what is wrong with one config, so that all of it is reported at once.
class Mistakes {
 public:
  explicit Mistakes(std::string file) : file_(std::move(file)) {}

  // Throws Invalid when there are too many to go on.
  void add(Place place, std::string message);
  // For a mistake after which nothing more can be read.
  [[noreturn]] void stop(Place place, std::string message);
  // A likely cause, which is reported only along with a mistake.
  void suspect(Place place, std::string message) { found_.emplace(place, std::move(message)); }
  void throw_if_any() const;

  // Calls to `add` so far. Comparing two counts tells whether the part between them was sound.
  size_t count() const { return count_; }

 private:
  std::string line(Place place, const std::string& message) const;
  std::string report() const;

  std::string file_;
  std::set<std::pair<Place, std::string>> found_;  // A set, as aliases repeat a mistake.
  size_t count_ = 0;
};

using Names = std::span<const std::string_view>;

// `text` in quotes, cut short if it is long.
std::string quote(std::string_view text);
// `a, b or c`, cut short if it is long.
std::string list_of(Names names);
// The name that `typed` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest(std::string_view typed, Names names);
// `did you mean "a"?`, or else `expected a, b or c`.
std::string suggestion(std::string_view typed, Names names);

}  // namespace sidestep::config
