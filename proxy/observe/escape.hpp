#pragma once

#include <string>
#include <string_view>

// A client's bytes as printable ASCII, so that they cannot end a field or a line, or command a
// terminal. No byte is lost.
namespace sidestep::observe {

// The most that one byte can grow to.
inline constexpr size_t escape_growth = 6;

// These two write no quotes of their own, and return the end of what they wrote.
// For a JSON string. Bytes are read as Latin-1, as Node reads a header's.
char* put_json_escaped(char* to, std::string_view text);
// `"`, `\` and all but printable ASCII become \xNN, as in nginx's log.
char* put_hex_escaped(char* to, std::string_view text);

std::string hex_escaped(std::string_view text);

}  // namespace sidestep::observe
