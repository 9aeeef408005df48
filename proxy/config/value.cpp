#include "config/value.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace sidestep::config {
namespace {

// Unwinds to the nearest attempt. The mistake has been noted already.
struct Abandoned : std::exception {};

std::string describe(const Node& node) {
  switch (node.kind) {
    case Node::Kind::list: return node.items.empty() ? "an empty list" : "a list";
    case Node::Kind::mapping: return "a mapping";
    case Node::Kind::nothing: return "nothing";
    case Node::Kind::text: break;
  }
  const bool has_variable = node.text.find("${") != std::string::npos;
  return quote(node.text) + (has_variable ? " (variables are not expanded)" : "");
}

}  // namespace

bool Value::is(std::string_view word) const {
  return is_text() && base::equals_ignoring_case(node_->text, word);
}

// A block starts on the line after its key, and an absent value wherever the next thing does.
Place Value::place() const {
  return key_ != nullptr && !is_text() ? key_->place : node_->place;
}

const std::string& Value::text(std::string_view what) const {
  if (!is_text()) expected(what);
  return node_->text;
}

std::vector<Value> Value::items() const {
  if (is_text() || is_mapping()) return {*this};
  if (node_->items.empty()) expected("at least one item");
  std::vector<Value> items;
  items.reserve(node_->items.size());
  for (const Node* item : node_->items) items.emplace_back(*item, name_, *source_);
  return items;
}

std::vector<Value> Value::entries(std::string_view what) const {
  if (!is_mapping()) expected(what);
  std::vector<Value> entries;
  entries.reserve(node_->entries.size());
  for (const auto& [key, value] : node_->entries)
    entries.emplace_back(*value, key->text, *source_, key);
  return entries;
}

Value Value::key() const {
  return {*key_, {}, *source_};
}

void Value::report(std::string_view message) const {
  source_->mistakes.add(place(),
                        fmt::format("{:.60}{}{}", name_, name_.empty() ? "" : ": ", message));
}

void Value::fail(std::string_view message) const {
  report(message);
  throw Abandoned();
}

void Value::expected(std::string_view what) const {
  fail(fmt::format("expected {}, but found {}", what, describe(*node_)));
}

void Value::expected_one_of(Names names) const {
  const auto meant = is_text() ? nearest(node_->text, names) : std::nullopt;
  if (!meant) expected(list_of(names));
  fail(fmt::format("unknown value {}; did you mean {}?", describe(*node_), quote(*meant)));
}

bool Value::attempt(const std::function<void(const Value&)>& read) const {
  const size_t before = source_->mistakes.count();
  try {
    read(*this);
  } catch (const Abandoned&) {
    return false;
  }
  return source_->mistakes.count() == before;
}

void Value::for_each_item(const std::function<void(const Value&)>& read) const {
  for (const Value& item : items()) item.attempt(read);
}

void Value::for_each_entry(std::string_view what,
                           const std::function<void(const Value&)>& read) const {
  for (const Value& entry : entries(what)) entry.attempt(read);
}

Fields::Fields(const Value& mapping)
    : mapping_(mapping), entries_(mapping.entries("a mapping of `key: value`")) {}

bool Fields::of(const Value& mapping, const std::function<void(Fields&)>& read) {
  Fields fields(mapping);
  return mapping.attempt([&](const Value&) {
    read(fields);
    fields.finish();
  });
}

const Value* Fields::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Value::name);
  return entry == entries_.end() ? nullptr : &*entry;
}

bool Fields::with(std::string_view key, const std::function<void(const Value&)>& read) {
  known_.push_back(key);
  const Value* value = find(key);
  return value == nullptr || value->attempt(read);
}

void Fields::require_one_of(std::initializer_list<std::string_view> keys) {
  std::string_view first;
  for (const auto key : keys) {
    if (!has(key)) continue;
    if (first.empty()) {
      first = key;
    } else {
      forbid({key}, fmt::format("cannot go with {}; keep one of them", first));
    }
  }
  if (first.empty()) missing_.emplace_back(keys);
}

void Fields::forbid(std::initializer_list<std::string_view> keys, std::string_view reason) const {
  for (const auto key : keys) {
    if (const Value* value = find(key)) value->key().report(fmt::format("{}: {}", key, reason));
  }
}

void Fields::ignore_keys_starting(std::string_view prefix) {
  std::erase_if(entries_, [&](const Value& entry) { return entry.name().starts_with(prefix); });
}

void Fields::finish() const {
  auto missing = missing_;
  for (const Value& entry : entries_) {
    if (std::ranges::count(known_, entry.name()) > 0) continue;
    entry.key().report(
        fmt::format("unknown key {}; {}", quote(entry.name()), suggestion(entry.name(), known_)));
    // A misspelt key is one mistake, not two.
    const auto meant = nearest(entry.name(), known_).value_or("");
    std::erase_if(missing, [&](const auto& keys) { return std::ranges::count(keys, meant) > 0; });
  }
  for (const auto& keys : missing) mapping_.report("missing key " + list_of(keys));
}

}  // namespace sidestep::config
