#include "http/head.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sidestep::http {
namespace {

using base::equals_ignoring_case;

// CGI and its heirs read `_` as `-`, so either spelling would let a client pose as another.
bool starts_like(std::string_view name, std::string_view prefix) {
  return name.size() >= prefix.size() &&
         std::equal(prefix.begin(), prefix.end(), name.begin(),
                    [](char want, char c) { return want == (c == '_' ? '-' : base::lower(c)); });
}

Name classify_x(std::string_view name) {
  if (name.size() == 9 && starts_like(name, "x-real-ip")) return Name::forwarding;
  if (!starts_like(name, "x-forwarded-")) return Name::other;
  if (equals_ignoring_case(name, "x-forwarded-for")) return Name::x_forwarded_for;
  if (equals_ignoring_case(name, "x-forwarded-host")) return Name::x_forwarded_host;
  if (equals_ignoring_case(name, "x-forwarded-proto")) return Name::x_forwarded_proto;
  return Name::forwarding;
}

}  // namespace

Name classify(std::string_view name) {
  const auto is = [name](std::string_view known) { return equals_ignoring_case(name, known); };
  switch (name.empty() ? '\0' : base::lower(name.front())) {
    case 'c':
      if (is("connection")) return Name::connection;
      if (is("content-length")) return Name::content_length;
      return is("cookie") ? Name::cookie : Name::other;
    case 'e': return is("expect") ? Name::expect : Name::other;
    case 'f': return is("forwarded") ? Name::forwarding : Name::other;
    case 'h': return is("host") ? Name::host : Name::other;
    case 'k': return is("keep-alive") ? Name::keep_alive : Name::other;
    case 'p': return is("proxy-connection") ? Name::proxy_connection : Name::other;
    case 't':
      if (is("te")) return Name::te;
      if (is("trailer")) return Name::trailer;
      return is("transfer-encoding") ? Name::transfer_encoding : Name::other;
    case 'u': return is("upgrade") ? Name::upgrade : Name::other;
    case 'x': return classify_x(name);
    default: return Name::other;
  }
}

bool Head::expects_continue() const {
  const Field* const expect = find(Name::expect);
  return expect && version != Version::http1_0 && has_token(expect->value, "100-continue");
}

const Field* Head::find(Name id) const {
  const auto found = std::ranges::find(fields, id, &Field::id);
  return found == fields.end() ? nullptr : &*found;
}

const Field* Head::find(std::string_view name) const {
  for (const Field& field : fields) {
    if (equals_ignoring_case(field.name, name)) return &field;
  }
  return nullptr;
}

std::string_view Head::value(std::string_view name) const {
  if (equals_ignoring_case(name, "host")) return authority;
  const Field* const field = find(name);
  return field ? field->value : std::string_view();
}

std::string_view Head::cookie(std::string_view name) const {
  for (const Field& field : fields) {
    if (field.id != Name::cookie) continue;
    for (auto rest = field.value; !rest.empty();) {
      auto pair = base::take_until(rest, ';');
      if (base::trim(base::take_until(pair, '=')) == name) return base::trim(pair);
    }
  }
  return {};
}

void Head::set(std::string_view name, std::string_view value) {
  remove(name);
  add(name, value);
}

void Head::remove(std::string_view name) {
  std::erase_if(fields, [&](const Field& field) { return equals_ignoring_case(field.name, name); });
}

Field* Head::merge(Name id, std::string_view separator) {
  const auto is_one = [id](const Field& field) { return field.id == id; };
  const auto first = std::ranges::find_if(fields, is_one);
  if (first == fields.end()) return nullptr;
  size_t more = 0;
  for (auto field = first + 1; field != fields.end(); ++field) {
    if (is_one(*field)) more += separator.size() + field->value.size();
  }
  if (more == 0) return &*first;
  const auto is_blank = [&](const Field& field) { return is_one(field) && field.value.empty(); };
  if (std::erase_if(fields, is_blank) > 0) return merge(id, separator);
  char* const begin = text.allocate(first->value.size() + more);
  char* end = base::put(begin, first->value);
  for (auto field = first + 1; field != fields.end(); ++field) {
    if (is_one(*field)) end = base::put(base::put(end, separator), field->value);
  }
  first->value = {begin, end};
  fields.erase(std::remove_if(first + 1, fields.end(), is_one), fields.end());
  return &*first;
}

bool has_token(std::string_view list, std::string_view token) {
  while (!list.empty()) {
    if (equals_ignoring_case(base::trim(base::take_until(list, ',')), token)) return true;
  }
  return false;
}

std::string_view without_port(std::string_view authority) {
  const auto colon = authority.rfind(':');
  return colon == authority.npos || authority.ends_with(']') ? authority
                                                             : authority.substr(0, colon);
}

}  // namespace sidestep::http
