#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "config/mistakes.hpp"

namespace sidestep::config {

inline constexpr size_t mebibyte = size_t{1} << 20;
inline constexpr size_t max_file_size = 4 * mebibyte;

// A YAML value with its aliases and merge keys resolved. Nodes are shared, but form no cycle.
struct Node {
  enum class Kind : uint8_t { nothing, text, list, mapping };
  struct Entry {
    const Node* key;  // Text, and unique in its mapping.
    const Node* value;
  };

  Kind kind = Kind::nothing;
  Place place;
  std::string text;
  std::vector<const Node*> items;
  std::vector<Entry> entries;
};

// Owns its nodes. The first is the root.
using Document = std::deque<Node>;

// Throws Invalid if `text` is not one YAML document within the limits. Mistakes that leave the
// rest readable, such as a duplicate key, are only added to `mistakes`.
Document parse_document(std::string_view text, Mistakes& mistakes);

}  // namespace sidestep::config
