#include "core/path.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "base/text.hpp"

namespace sidestep::core {
namespace {

// RFC 3986's pchar, less `;` and `%`.
constexpr auto plain_in_segment = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("0123456789-._~!$&'()*+,=:@")) table[uint8_t(c)] = true;
  for (int letter = 0; letter < 26; ++letter) table['a' + letter] = table['A' + letter] = true;
  return table;
}();

bool is_separator(char c) {
  return c == '/' || c == '\\';
}

// Removes the first byte or escape from `text`, and returns the byte that it stands for.
char take_decoded(std::string_view& text) {
  if (text.size() >= 3 && text[0] == '%') {
    if (const auto byte = base::parse_number<uint8_t>(text.substr(1, 2), 16)) {
      text.remove_prefix(3);
      return static_cast<char>(*byte);
    }
  }
  const char c = text.front();
  text.remove_prefix(1);
  return c;
}

struct Segment {
  enum class Step : uint8_t { stay, down, up };
  std::string_view name;  // Still escaped.
  Step step;
};

// `rest` starts with a separator, and is left at the next one or empty.
Segment take_segment(std::string_view& rest) {
  take_decoded(rest);
  const char* const start = rest.data();
  size_t length = 0;
  size_t dots = 0;
  auto ahead = rest;
  char c = 0;
  while (!ahead.empty() && !is_separator(c = take_decoded(ahead)) && c != ';') {
    rest = ahead;
    ++length;
    dots += c == '.' ? 1 : 0;
  }
  const std::string_view name(start, rest.data());
  // Servlet containers drop parameters before they decode, so only a real slash ends them.
  if (c == ';') rest.remove_prefix(std::min(rest.find('/'), rest.size()));
  if (dots != length || length > 2) return {name, Segment::Step::down};
  return {name, length == 2 ? Segment::Step::up : Segment::Step::stay};
}

void append_segment(std::string& out, std::string_view name) {
  out += '/';
  while (!name.empty()) {
    const auto byte = static_cast<uint8_t>(take_decoded(name));
    if (plain_in_segment[byte]) {
      out += static_cast<char>(byte);
    } else {
      constexpr std::string_view hex = "0123456789ABCDEF";
      out += {'%', hex[byte >> 4], hex[byte & 15]};
    }
  }
}

bool is_plain(std::string_view path) {
  char previous = 0;
  for (const char c : path) {
    if (previous == '/' && (c == '/' || c == '.')) return false;
    if (!plain_in_segment[uint8_t(c)] && c != '/') return false;
    previous = c;
  }
  return true;
}

std::string_view before_fragment(std::string_view path) {
  return path.substr(0, path.find('#'));
}

std::string_view rewrite_path(std::string_view path, std::string& scratch, bool resolve_parents) {
  scratch.clear();
  bool ends_with_slash = false;
  for (auto rest = before_fragment(path); !rest.empty();) {
    const auto [name, step] = take_segment(rest);
    const bool climbs = step == Segment::Step::up && resolve_parents;
    ends_with_slash = climbs || step == Segment::Step::stay;
    if (!ends_with_slash) append_segment(scratch, name);
    if (climbs && !scratch.empty()) scratch.resize(scratch.rfind('/'));
  }
  if (ends_with_slash) scratch += '/';
  return scratch;
}

size_t depth_after(Segment::Step step, size_t depth) {
  if (step == Segment::Step::down) return depth + 1;
  return step == Segment::Step::up && depth > 0 ? depth - 1 : depth;
}

}  // namespace

std::string_view normalise_path(std::string_view path, std::string& scratch) {
  return is_plain(path) || !path.starts_with('/') ? path : rewrite_path(path, scratch, true);
}

std::string_view normalise_path_keeping_parents(std::string_view path, std::string& scratch) {
  return path.starts_with('/') ? rewrite_path(path, scratch, false) : path;
}

bool climbs_unpredictably(std::string_view path) {
  bool climbs = false;
  bool disputed = path.find("//") != path.npos;
  size_t length = 0;
  size_t dots = 0;
  const auto end_segment = [&] {
    climbs = climbs || (length == 2 && dots == 2);
    length = dots = 0;
  };
  while (!path.empty()) {
    const char raw = path.front();
    const char c = take_decoded(path);
    if (is_separator(c) || c == ';' || raw == '#') {
      disputed = disputed || raw != '/';
      end_segment();
    } else {
      ++length;
      dots += c == '.' ? 1 : 0;
    }
  }
  end_segment();
  return climbs && disputed;
}

std::string_view strip_prefix(std::string_view raw_path, std::string_view prefix,
                              std::string& scratch) {
  size_t prefix_depth = 0;
  while (!prefix.empty()) prefix_depth = depth_after(take_segment(prefix).step, prefix_depth);
  if (prefix_depth == 0) return raw_path;

  // The cut is where the path last enters the prefix, since it may leave and come back.
  std::string_view tail;
  size_t depth = 0;
  for (auto rest = before_fragment(raw_path); !rest.empty();) {
    const size_t before = std::exchange(depth, depth_after(take_segment(rest).step, depth));
    if (before < prefix_depth && depth == prefix_depth) tail = rest;
  }
  // A URL parser would take the `x` of `//x` for a host.
  while (tail.size() > 1 && is_separator(tail[0]) && is_separator(tail[1])) tail.remove_prefix(1);
  if (tail.empty()) return "/";
  if (tail.front() == '/') return tail;
  take_decoded(tail);
  tail.remove_prefix(std::min(tail.find_first_not_of("/\\"), tail.size()));
  return scratch.assign("/").append(tail);
}

}  // namespace sidestep::core
