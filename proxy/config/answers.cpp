#include <array>

#include "base/text.hpp"
#include "config/files.hpp"
#include "config/http_parts.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

// What sidestep answers by itself: redirects, fixed responses and error pages.
namespace sidestep::config {
namespace {

std::string read_location(const Value& value) {
  constexpr std::string_view what = "https, a URL, or a path that starts with /";
  constexpr std::array<std::string_view, 3> placeholders{"{host}", "{path}", "{query}"};
  if (value.is("https")) return "https";
  const std::string_view text = value.text(what);
  if (!text.starts_with('/') && !text.starts_with("{path}") && text.find("://") == text.npos) {
    value.expected(what);
  }
  if (!is_url_text(text))
    value.expected("a URL in which spaces and all but ASCII are percent-encoded");
  for (size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const auto rest = text.substr(open);
    const auto name = rest.substr(0, std::min(rest.find('}'), rest.size()) + 1);
    if (std::ranges::count(placeholders, name) > 0) continue;
    value.fail("unknown placeholder " + quote(name) + "; " + suggestion(name, placeholders));
  }
  return std::string(text);
}

unsigned read_redirect_status(const Value& value) {
  return read_choice<unsigned>(
      value, {{"301", 301}, {"302", 302}, {"303", 303}, {"307", 307}, {"308", 308}});
}

core::Page read_page(const Value& value) {
  const auto extension = base::lower(std::filesystem::path(read_path(value)).extension().native());
  const std::map<std::string_view, std::string> types{{".html", "text/html; charset=utf-8"},
                                                      {".htm", "text/html; charset=utf-8"},
                                                      {".txt", "text/plain; charset=utf-8"},
                                                      {".json", "application/json"},
                                                      {".xml", "application/xml"}};
  const auto type = types.find(extension);
  if (type == types.end()) value.expected("a file that ends in .html, .htm, .txt, .json or .xml");
  return {read_included_file(value), type->second};
}

}  // namespace

core::Redirect read_redirect(const Value& value) {
  if (!value.is_mapping()) return {read_location(value)};
  core::Redirect redirect;
  Fields::of(value, [&](Fields& fields) {
    fields.read("to", redirect.to, read_location);
    fields.read("status", redirect.status, read_redirect_status);
    fields.require("to");
  });
  return redirect;
}

core::FixedResponse read_respond(const Value& value) {
  constexpr Between read_status{200, 599};
  if (!value.is_mapping()) return {read_status(value)};
  core::FixedResponse response;
  Fields::of(value, [&](Fields& fields) {
    fields.read("status", response.status, read_status);
    fields.with("body", [&](const Value& body) {
      response.page.body = body.text("text, in quotes if it is JSON");
    });
    fields.read("content_type", response.page.content_type, read_header_value);
    const bool bodiless =
        response.status == 204 || response.status == 205 || response.status == 304;
    if (bodiless && !response.page.body.empty())
      fields.forbid({"body"}, "this status cannot have one");
  });
  return response;
}

std::map<unsigned, core::Page> read_error_pages(const Value& value) {
  std::map<unsigned, core::Page> pages;
  value.for_each_entry("a mapping of `status: file`", [&](const Value& entry) {
    const unsigned status = Between{400, 599}(entry.key());
    pages[status] = read_page(entry);
  });
  return pages;
}

}  // namespace sidestep::config
