#include "balance/shape.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"
#include "base/text.hpp"

namespace sidestep::balance {

namespace {

constexpr size_t longest_word = 32;
constexpr size_t longest_extension = 5;
constexpr size_t longest_method = 16;

enum Letter : uint8_t { foreign = 1, capital = 2, consonant = 4 };

constexpr std::array<uint8_t, 256> letters = [] {
  std::array<uint8_t, 256> table{};
  table.fill(foreign);
  for (unsigned char c = 'a'; c <= 'z'; ++c) table[c] = consonant;
  for (unsigned char c = 'A'; c <= 'Z'; ++c) table[c] = capital;
  for (const unsigned char c : std::string_view("aeiouy-_.")) table[c] = 0;
  return table;
}();

// Whether a programmer could have written it: `users`, `generatePdf`, `sign-in`, `v2`.
bool is_word(std::string_view segment) {
  if (segment.size() > longest_word) return false;
  if (segment.size() == 2 && segment[0] == 'v') return true;
  unsigned capitals = 0;
  uint32_t consonants = 0;
  for (const unsigned char c : segment) {
    const uint8_t letter = letters[c];
    if (letter == foreign) return false;
    capitals += letter == capital;
    consonants = consonants << 1 | (letter == consonant);
  }
  const uint32_t three_in_a_row = consonants & consonants >> 1 & consonants >> 2;
  return (three_in_a_row & three_in_a_row >> 3) == 0 && capitals <= 1 + segment.size() / 6;
}

// `.pdf` and `.json` of the same id can be very different work.
std::string_view extension(std::string_view id) {
  const auto tail = id.substr(id.size() - std::min(id.size(), longest_extension));
  const size_t dot = tail.rfind('.');
  if (dot == std::string_view::npos || id.find('@') != std::string_view::npos) return {};
  return is_word(tail.substr(dot)) ? tail.substr(dot) : std::string_view();
}

// Calls `visit(text, is_id)` with a word or the extension of an id, and returns whether segments
// were left over.
template <typename Visit>
bool each_segment(std::string_view path, Visit visit) {
  if (path.starts_with('/')) path.remove_prefix(1);
  for (unsigned depth = 0; depth < Shape::most_segments && !path.empty(); ++depth) {
    const std::string_view segment = base::take_until(path, '/');
    const bool word = is_word(segment);
    visit(word ? segment : extension(segment), !word);
  }
  return !path.empty();
}

// An id without an extension is 0, as a folded segment is.
uint64_t digest(std::string_view text) {
  uint64_t hash = 0;
  for (const unsigned char c : text) hash = std::rotl(hash, 7) + c;
  return hash;
}

}  // namespace

Shape::Shape(std::string_view method, std::string_view path, uint64_t seed)
    : method_(base::mix(digest(method) ^ seed)) {
  each_segment(path, [&](std::string_view text, bool) { segments_[depth_++] = digest(text); });
}

uint64_t Shape::key(Mask folded) const {
  uint64_t key = method_;
  for (unsigned index = 0; index < depth_; ++index) {
    key = std::rotl(key * 0x9e3779b97f4a7c15, 31) ^ (folded >> index & 1 ? 0 : segments_[index]);
  }
  return base::mix(key) | 1;
}

Shape::Mask Shape::difference(const Shape& other) const {
  if (method_ != other.method_ || depth_ != other.depth_) return UINT8_MAX;
  Mask mask = 0;
  for (unsigned index = 0; index < depth_; ++index) {
    if (segments_[index] != other.segments_[index]) mask |= 1U << index;
  }
  return mask;
}

std::string Shape::name(std::string_view method, std::string_view path, Mask folded) {
  std::string name = base::printable(method.substr(0, longest_method)) + ' ';
  unsigned index = 0;
  const bool cut = each_segment(path, [&](std::string_view text, bool is_id) {
    const bool fold = folded >> index++ & 1;
    name += fold || is_id ? "/{id}" : "/";
    if (!fold) name += text;
  });
  return name + (index == 0 ? "/" : cut ? "/..." : "");
}

}  // namespace sidestep::balance
