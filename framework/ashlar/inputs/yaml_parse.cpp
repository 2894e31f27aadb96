// Builds a YamlNode from yaml-cpp's events. Its own tree drops duplicate keys and expands aliases unbounded.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_quirks.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {
namespace {

using Kind = YamlNode::Kind;
using YAML::anchor_t;
using YAML::Mark;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string text, std::string source, std::string key)
      : text_(std::move(text)), source_(std::move(source)), key_(std::move(key)) {}

  YamlNode build() {
    try {
      std::istringstream in(text_);
      YAML::Parser parser(in);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      explain(error);
    }
    return root_.value_or(YamlNode{Kind::map, source_, "", "", {}});
  }

  void OnDocumentStart(const Mark& mark) override {
    // One empty document may follow, as after a last `---`. A stray comma gives an endless run of them.
    if (++documents_ > 2) fail_beyond_document(mark);
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t) override {
    if (open_.empty()) return;
    if (!open_.back().key) fail(origin(mark), "a key or an item is missing here");
    const YamlNode& key = *open_.back().key;
    if (name_length(key.text) == 0 || key.text.find(')') != key.text.npos) {
      fail(key.origin,
           "has no value. Inside { } a comma ends a value: write decimals with a point, and quote "
           "expressions");
    }
    fail(key.origin, "has no value (give it one, or remove the key)");
  }

  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(origin(mark), "an alias may not be used inside its own anchor");
    charge(found->second, open_.size(), mark);
    YamlNode copy = found->second;
    copy.origin = origin(mark);
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor,
                const std::string& value) override {
    // A mistyped `key: value` arrives as one unquoted scalar, where a key could start.
    if (tag == "?" && (awaits_key() || (key_.empty() && (open_.empty() || mark.line > last_.line)))) {
      if (const std::string fault = key_value_fault(value); !fault.empty()) fail(origin(mark), fault);
    }
    // Block scalars end in a line break that nobody means.
    add(start(Kind::scalar, mark, tag, value.substr(0, value.find_last_not_of('\n') + 1)), anchor);
  }

  void OnSequenceStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({start(Kind::list, mark, tag, ""), anchor, {}});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({start(Kind::map, mark, tag, ""), anchor, {}});
  }
  void OnMapEnd() override { close(); }

 private:
  /// A list or a map that has not ended yet, and the key that awaits its value.
  struct Open {
    YamlNode node;
    anchor_t anchor;
    std::optional<YamlNode> key;
  };

  bool awaits_key() const {
    return !open_.empty() && open_.back().node.kind == Kind::map && !open_.back().key;
  }

  std::string origin(const Mark& mark) const {
    return key_.empty() ? cat(source_, ':', mark.line + 1) : source_;
  }

  [[noreturn]] void fail(const std::string& where, const std::string& why) const {
    std::string path = key_;
    for (const Open& open : open_) {
      if (open.key) path += (path.empty() ? "" : ".") + open.key->text;
    }
    throw InputError(cat(where, ": ", printable(path), path.empty() ? "" : ": ", why));
  }

  [[noreturn]] void fail_beyond_document(const Mark& mark) const {
    if (!key_.empty()) fail(source_, "unexpected text after the closing quote or bracket");
    fail(origin(mark),
         "a second document starts here and would be ignored: look for a '---', stray text, or a line "
         "indented less than the first");
  }

  [[noreturn]] void explain(const YAML::Exception& error) const;

  /// Counts `node`, which has `depth` collections around it, against the limits.
  void charge(const YamlNode& node, std::size_t depth, const Mark& mark) {
    if (depth > max_input_depth) fail(origin(mark), cat("is nested more than ", max_input_depth, " deep"));
    bytes_ += node.key.size() + node.text.size();
    if (++nodes_ > max_input_nodes || bytes_ > max_input_bytes) {
      fail(origin(mark), cat("the input is over the limit of ", max_input_nodes, " values or ",
                             max_input_bytes / 1024, " KiB, with aliases expanded"));
    }
    for (const YamlNode& child : node.children) charge(child, depth + 1, mark);
  }

  YamlNode start(Kind kind, const Mark& mark, const std::string& tag, std::string text) {
    if (documents_ > 1) fail_beyond_document(mark);
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      fail(origin(mark),
           cat("the tag ", excerpt(tag), " is not supported (quote a value that starts with !)"));
    }
    last_ = mark;
    YamlNode node{kind, origin(mark), "", std::move(text), {}};
    charge(node, open_.size(), mark);
    return node;
  }

  void add(YamlNode node, anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (awaits_key()) {
      if (node.kind != Kind::scalar) fail(node.origin, "a key must be a name, not a list or a map");
      parent.key = std::move(node);
      if (const YamlNode* first = parent.node.find(parent.key->text)) {
        fail(parent.key->origin, cat("duplicate key (first given at ", first->origin, ')'));
      }
      return;
    }
    if (parent.key) {
      node.key = std::move(parent.key->text);
      node.origin = std::move(parent.key->origin);
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  void close() {
    Open open = std::move(open_.back());
    open_.pop_back();
    if (const YamlNode* found = open.node.find("<<")) {
      const std::vector<YamlNode> maps =
          found->kind == Kind::list ? found->children : std::vector<YamlNode>{*found};
      std::erase_if(open.node.children, [](const YamlNode& child) { return child.key == "<<"; });
      for (const YamlNode& map : maps) {
        if (map.kind != Kind::map) fail(map.origin, "the merge key << takes a map or a list of maps");
        for (const YamlNode& entry : map.children) {
          if (open.node.find(entry.key) == nullptr) open.node.children.push_back(entry);
        }
      }
    }
    add(std::move(open.node), open.anchor);
  }

  std::string text_, source_, key_;
  std::vector<Open> open_;
  std::map<anchor_t, YamlNode> anchors_;
  std::optional<YamlNode> root_;
  Mark last_;
  std::size_t documents_ = 0, nodes_ = 0, bytes_ = 0;
};

/// yaml-cpp reports where it got lost, which may be lines after the slip, and in its own terms.
void TreeBuilder::explain(const YAML::Exception& error) const {
  namespace message = YAML::ErrorMsg;
  if (error.msg == message::EOF_IN_SCALAR || error.msg == message::DOC_IN_SCALAR) {
    fail(origin(last_), "a quote is not closed");
  }
  std::istringstream in(text_);
  std::string line;
  for (Mark mark; mark.line <= error.mark.line && std::getline(in, line); ++mark.line) {
    if (mark.line < last_.line) continue;
    const bool open_quote = mark.line < error.mark.line && std::count(line.begin(), line.end(), '"') % 2 == 1;
    if (open_quote) throw InputError(cat(origin(mark), ": a quote is not closed"));
    const bool tab = line.substr(0, line.find_first_not_of(" \t")).find('\t') != line.npos;
    const std::string fault = tab ? "a tab is used to indent: use spaces" : key_value_fault(line);
    if (!fault.empty()) throw InputError(cat(origin(mark), ": ", fault));
  }
  std::string why = printable(error.msg);
  const Mark mark = error.mark.is_null() ? last_ : error.mark;
  if (error.msg == message::END_OF_SEQ_FLOW || error.msg == message::END_OF_MAP_FLOW) {
    fail(open_.empty() ? origin(mark) : open_.back().node.origin,
         "a bracket is not closed, a comma is missing, or an expression inside brackets needs quotes");
  } else if (error.msg == message::MAP_VALUE) {
    why =
        "unexpected colon: check the indentation and the colon on the line above, and quote a value that "
        "holds ': '";
  } else if (error.msg == message::END_OF_MAP || error.msg == message::END_OF_SEQ) {
    why = "unexpected text: check the indentation, and that nothing follows a closing quote or bracket";
  } else if (error.msg == message::UNKNOWN_TOKEN) {
    why = cat("unexpected character in ", excerpt(trimmed(line)));
  } else if (error.msg.starts_with(message::INVALID_ESCAPE)) {
    why += " (use single quotes around a backslash)";
  }
  throw InputError(cat(origin(mark), ": ", key_, key_.empty() ? "" : ": ", why));
}

}  // namespace

YamlNode parse_yaml(std::string text, const std::string& source, const std::string& key) {
  if (text.size() > max_input_bytes) {
    throw InputError(cat(source, ": is over the size limit of ", max_input_bytes / 1024, " KiB"));
  }
  return TreeBuilder(prepared_for_yaml_cpp(std::move(text)), source, key).build();
}

}  // namespace ashlar::detail
