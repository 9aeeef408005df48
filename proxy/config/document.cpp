#include "config/document.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "config/syntax_hints.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_depth = 32;
constexpr size_t max_values = 500'000;
constexpr size_t max_expanded_text = 16 * mebibyte;

Place place_of(const YAML::Mark& mark) {
  return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
}

// Builds nodes from the parser's events. yaml-cpp's own tree would accept duplicate keys and
// cyclic aliases, and knows neither merge keys nor limits.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(Document& nodes, Mistakes& mistakes) : nodes_(nodes), mistakes_(mistakes) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!nodes_.empty()) second_document_ = place_of(mark);
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (second_document_) return;  // A `---` at the end of the file starts nothing.
    open(Node::Kind::nothing, mark, "?", anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    open(Node::Kind::text, mark, tag, anchor).text = text;
    charge({0, text.size()}, mark);
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      mistakes_.stop(place_of(mark), "this alias is inside the value that it stands for");
    }
    charge(target->second.size, mark);
    attach(*target->second.node);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::mapping, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    pair_up(*open_.back().node);
    close();
  }

  // Where the last value began.
  Place last_place() const { return nodes_.empty() ? Place{1, 1} : nodes_.back().place; }

 private:
  // With every alias written out.
  struct Size {
    size_t values = 0;
    size_t bytes = 0;
  };
  struct Open {
    Node* node;
    YAML::anchor_t anchor;
    Size total_before;
  };
  struct Anchored {
    const Node* node;
    Size size;
  };

  Node& open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag,
             YAML::anchor_t anchor) {
    const Place place = place_of(mark);
    if (second_document_) {
      mistakes_.stop(*second_document_, "a second YAML document starts here; expected only one");
    }
    if (open_.size() == max_depth) {
      mistakes_.stop(place, fmt::format("values are nested more than {} deep", max_depth));
    }
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      mistakes_.add(place,
                    fmt::format("unknown tag {}; quote text that starts with !", quote(tag)));
    }
    open_.push_back({&nodes_.emplace_back(Node{kind, place}), anchor, total_});
    charge({1, 0}, mark);
    return nodes_.back();
  }

  void close() {
    const auto [node, anchor, before] = open_.back();
    open_.pop_back();
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = {node, {total_.values - before.values, total_.bytes - before.bytes}};
    }
    attach(*node);
  }

  void attach(const Node& node) {
    if (!open_.empty()) open_.back().node->items.push_back(&node);
  }

  void charge(Size size, const YAML::Mark& mark) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values <= max_values && total_.bytes <= max_expanded_text) return;
    mistakes_.stop(place_of(mark),
                   fmt::format("with its aliases written out, the config has over {} values or "
                               "{} MiB of text",
                               max_values, max_expanded_text / mebibyte));
  }

  // Turns a mapping's keys and values, gathered in turn as items, into its entries.
  void pair_up(Node& mapping) {
    const auto items = std::exchange(mapping.items, {});
    std::unordered_map<std::string_view, int> lines;
    Node::Entry merge{};
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      const Node& key = *items[i];
      if (key.kind != Node::Kind::text) {
        mistakes_.add(key.place, "expected a key; quote text that starts with {, [ or :");
      } else if (const auto [first, added] = lines.emplace(key.text, key.place.line); !added) {
        mistakes_.add(key.place, fmt::format("duplicate key {}; the first is on line {}",
                                             quote(key.text), first->second));
      } else if (key.text == "<<") {
        merge = {&key, items[i + 1]};
      } else {
        mapping.entries.push_back({&key, items[i + 1]});
      }
    }
    const Node* const merged = merge.value;
    if (merged == nullptr) return;
    // A mapping's own keys win, and then those of earlier sources.
    for (const Node* source :
         merged->kind == Node::Kind::list ? merged->items : std::vector{merged}) {
      if (source->kind != Node::Kind::mapping) {
        mistakes_.add(merge.key->place, "<<: expected a mapping or a list of them");
      }
      for (const auto& entry : source->entries) {
        if (lines.emplace(entry.key->text, 0).second) mapping.entries.push_back(entry);
      }
    }
  }

  Document& nodes_;
  Mistakes& mistakes_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, Anchored> anchors_;  // Only those that are complete.
  Size total_;
  std::optional<Place> second_document_;
};

// yaml-cpp does not take a lone CR for a line break, as YAML does, and it overlooks an unclosed
// quote if the text ends with a line break.
std::string for_parser(std::string text) {
  if (text.find('\n') == text.npos) std::ranges::replace(text, '\r', '\n');
  if (text.ends_with('\n')) text += '#';
  return text;
}

}  // namespace

Document parse_document(std::string_view text, Mistakes& mistakes) {
  if (text.size() > max_file_size) {
    mistakes.stop({}, fmt::format("larger than {} MiB", max_file_size / mebibyte));
  }
  // yaml-cpp holds all that is inside a bracket in memory before it reports the first value.
  const auto is_mark = [](char c) { return c == '[' || c == '{' || c == ',' || c == ':'; };
  if (std::cmp_greater(std::ranges::count_if(text, is_mark), max_values)) {
    mistakes.stop({}, fmt::format("more than {} opening brackets, commas and colons", max_values));
  }
  suspect_no_break_space(text, mistakes);
  std::istringstream input(for_parser(std::string(text)));
  Document nodes;
  TreeBuilder builder(nodes, mistakes);
  try {
    YAML::Parser parser(input);
    // It also answers a stray comma with empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 2) mistakes.stop(builder.last_place(), "unexpected text after this value");
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      mistakes.stop(builder.last_place(), "a quote that opens after this point is never closed");
    }
    blame_tabs(text, place_of(error.mark).line, mistakes);
    mistakes.stop(place_of(error.mark), explain_syntax_error(error.msg));
  }
  if (nodes.empty() || nodes.front().kind == Node::Kind::nothing) {
    mistakes.stop({1, 1}, "the config is empty; expected listeners, pools and routes");
  }
  return nodes;
}

}  // namespace sidestep::config
