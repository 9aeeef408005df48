#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/document.hpp"
#include "config/load.hpp"

// How settings are read. A reader is a function from a Value to a setting. One that cannot go on
// calls `fail` or `expected`, which notes the mistake and unwinds to the nearest `attempt`. Every
// key and list item is read in an attempt of its own, so one mistake hides no other.
namespace sidestep::config {

// What all values of one config share.
struct Source {
  Mistakes mistakes;
  std::filesystem::path directory;  // Relative paths start here.
  FileChecks checks;
  size_t bytes_included = 0;  // From the files that settings name.
};

// A node, and the key or flag that messages call it by.
class Value {
 public:
  Value(const Node& node, std::string_view name, Source& source, const Node* key = nullptr)
      : node_(&node), key_(key), name_(name), source_(&source) {}

  bool is_text() const { return node_->kind == Node::Kind::text; }
  bool is_mapping() const { return node_->kind == Node::Kind::mapping; }
  // Whether this is `word`, in any letter case.
  bool is(std::string_view word) const;
  std::string_view name() const { return name_; }
  Place place() const;
  Source& source() const { return *source_; }

  // Each of these fails with `what` as what was expected, if the value is of another kind.
  const std::string& text(std::string_view what = "text") const;
  // At least one. Anything but a list stands for a list of itself.
  std::vector<Value> items() const;
  // Each is named by its key.
  std::vector<Value> entries(std::string_view what) const;
  // The key that this value stands under, as a value.
  Value key() const;

  void report(std::string_view message) const;
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void expected(std::string_view what) const;
  // For `a, b or c` when the value is none of them.
  [[noreturn]] void expected_one_of(Names names) const;

  // Runs `read` on this value. False if that found any mistake.
  bool attempt(const std::function<void(const Value&)>& read) const;
  void for_each_item(const std::function<void(const Value&)>& read) const;
  void for_each_entry(std::string_view what, const std::function<void(const Value&)>& read) const;

 private:
  const Node* node_;
  const Node* key_;
  std::string_view name_;
  Source* source_;
};

// A mapping whose keys are fixed. The keys that its reader asks for are the known ones, so a
// reader asks for all of them, whatever it has found so far.
class Fields {
 public:
  // Runs `read`, then reports unknown and missing keys. False if there was any mistake.
  static bool of(const Value& mapping, const std::function<void(Fields&)>& read);

  // Runs `read` if `key` is given. False if that found a mistake.
  bool with(std::string_view key, const std::function<void(const Value&)>& read);

  template <typename Setting, typename Reader>
  bool read(std::string_view key, Setting& setting, const Reader& reader) {
    return with(key, [&](const Value& value) { setting = reader(value); });
  }

  bool has(std::string_view key) const { return find(key) != nullptr; }
  void require(std::string_view key) { require_one_of({key}); }
  void require_one_of(std::initializer_list<std::string_view> keys);
  // Reports each of `keys` that is given, with `reason`.
  void forbid(std::initializer_list<std::string_view> keys, std::string_view reason) const;
  // For `x-` keys, which only hold anchors.
  void ignore_keys_starting(std::string_view prefix);

 private:
  explicit Fields(const Value& mapping);
  const Value* find(std::string_view key) const;
  void finish() const;

  Value mapping_;
  std::vector<Value> entries_;
  std::vector<std::string_view> known_;
  std::vector<std::vector<std::string_view>> missing_;
};

// The reader of a list, given the reader of an item.
template <typename Reader>
auto each(Reader reader) {
  return [reader](const Value& list) {
    std::vector<decltype(reader(list))> settings;
    list.for_each_item([&](const Value& item) { settings.push_back(reader(item)); });
    return settings;
  };
}

}  // namespace sidestep::config
