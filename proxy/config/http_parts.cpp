#include "config/http_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "config/scalars.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_token = 256;
constexpr size_t max_header_value = 8192;
constexpr size_t max_headers = 64;
constexpr std::string_view token_marks = "!#$%&'*+-.^_`|~";

constexpr std::array<std::string_view, 9> connection_headers{
    "connection", "content-length", "http2-settings",    "keep-alive", "proxy-connection",
    "te",         "trailer",        "transfer-encoding", "upgrade"};

// The headers that one setting names. Each may be named once.
class HeaderNames {
 public:
  // `why` says why the header `also_refused` cannot be named either.
  explicit HeaderNames(std::string_view also_refused = {}, std::string_view why = {})
      : also_refused_(also_refused), why_(why) {}

  std::string read(const Value& value) {
    auto name = read_token(value);
    const auto small = base::lower(name);
    if (std::ranges::count(connection_headers, small) > 0) {
      value.fail(name + " frames a message or belongs to one connection, so it cannot be changed");
    }
    if (small == also_refused_)
      value.fail(fmt::format("{} cannot be changed here: {}", name, why_));
    if (!seen_.insert(small).second) value.fail(name + " is named twice");
    if (seen_.size() == max_headers + 1)
      value.fail(fmt::format("more than {} headers", max_headers));
    return name;
  }

 private:
  std::string_view also_refused_;
  std::string_view why_;
  std::set<std::string> seen_;
};

core::Headers read_headers(const Value& value, HeaderNames& names) {
  core::Headers headers;
  value.for_each_entry("a mapping of `Name: value`", [&](const Value& entry) {
    auto name = names.read(entry.key());
    auto text = entry.key().is("host") ? read_host_header(entry) : read_header_value(entry);
    headers.emplace_back(std::move(name), std::move(text));
  });
  return headers;
}

core::HeaderEdits read_edits(const Value& value, HeaderNames names) {
  core::HeaderEdits edits;
  Fields::of(value, [&](Fields& fields) {
    fields.with("set", [&](const Value& set) { edits.set = read_headers(set, names); });
    fields.read("remove", edits.remove, each([&](const Value& name) {
                  if (name.is("host")) name.fail("every request needs a Host; set it instead");
                  return names.read(name);
                }));
  });
  return edits;
}

void read_key_name(Fields& fields, std::string_view field, core::Key::Source source,
                   core::Key& key) {
  fields.with(field, [&](const Value& name) { key = {source, read_token(name)}; });
}

}  // namespace

std::string read_token(const Value& value) {
  const auto& text = value.text("a name");
  if (text.size() > max_token || !is_word(text, token_marks)) {
    value.expected(
        fmt::format("a name of up to {} letters, digits and {}", max_token, token_marks));
  }
  return text;
}

std::string read_header_value(const Value& value) {
  std::string_view text = value.text();
  while (text.ends_with('\n')) text.remove_suffix(1);  // A folded block ends with one.
  const auto is_control = [](uint8_t c) { return (c < ' ' && c != '\t') || c == 0x7f; };
  if (text.size() > max_header_value || std::ranges::any_of(text, is_control)) {
    value.expected(
        fmt::format("one line of up to {} bytes, without control characters", max_header_value));
  }
  return std::string(base::trim(text));
}

std::string read_host_header(const Value& value) {
  if (!is_word(value.text(), "-._:[]")) value.expected("a host name, with or without a port");
  return read_header_value(value);
}

std::string read_method(const Value& value) {
  std::string method = value.text("a method");
  if (method.size() > max_token || !is_word(method, "-_")) {
    value.expected("a method such as GET, or a list such as [GET, POST]");
  }
  for (char& c : method) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return method;
}

bool is_url_text(std::string_view text) {
  return text.size() <= max_header_value &&
         std::ranges::all_of(text, [](uint8_t c) { return c > ' ' && c < 0x7f; });
}

std::string read_target(const Value& value) {
  const auto& text = value.text("a path");
  if (!text.starts_with('/')) value.expected("a path that starts with /");
  if (!is_url_text(text) || text.find('#') != text.npos) {
    value.expected("a path in which spaces, # and all but ASCII are percent-encoded");
  }
  return text;
}

core::Headers read_own_headers(const Value& value) {
  HeaderNames names("host", "set health.host");
  return read_headers(value, names);
}

core::HeaderEdits read_request_edits(const Value& value) {
  return read_edits(value, HeaderNames("expect", "it decides when the body is sent"));
}

core::HeaderEdits read_response_edits(const Value& value) {
  return read_edits(value, HeaderNames());
}

core::Key read_hash_key(const Value& value) {
  if (value.is("client")) return {core::Key::Source::client};
  if (value.is("path")) return {core::Key::Source::path};
  if (!value.is_mapping()) value.expected("client, path, {header: NAME} or {cookie: NAME}");
  core::Key key;
  Fields::of(value, [&](Fields& fields) {
    read_key_name(fields, "header", core::Key::Source::header, key);
    read_key_name(fields, "cookie", core::Key::Source::cookie, key);
    fields.require_one_of({"header", "cookie"});
  });
  return key;
}

core::Key read_rate_key(const Value& value) {
  if (value.is("client")) return {core::Key::Source::client};
  if (!value.is_mapping()) value.expected("client or {header: NAME}");
  core::Key key;
  Fields::of(value, [&](Fields& fields) {
    read_key_name(fields, "header", core::Key::Source::header, key);
    fields.require("header");
  });
  return key;
}

}  // namespace sidestep::config
