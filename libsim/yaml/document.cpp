#include "yaml/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <ranges>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

// Far above real files.
constexpr std::size_t max_yaml_mib = 4;
constexpr std::size_t max_yaml_tree = std::size_t{64} << 20U;  // Bytes, with aliases expanded.
constexpr std::size_t max_json_tree = std::size_t{256} << 20U;
// yaml-cpp holds all the tokens of a JSON file at once, and their punctuation bounds their number.
constexpr std::ptrdiff_t max_punctuation = 3'000'000;
constexpr std::size_t max_depth = 64;

/// Whether the items of a list, where only commas join them, may as well be numbers with commas:
/// `[1,200, 1,500]`, `[2,5, 3,5]` or `[5,000,000]`, but not `[100,200]` or `[1,2,4, 8]`.
class JoinedNumbers {
 public:
  void add(std::string_view item, int position) {
    const std::size_t digits = std::min(item.find_first_not_of("0123456789"), item.size());
    if (digits == 0 || position != next_) {
      ++runs_;
      length_ = 0;
      thousands_ = digits <= 3;
    } else {
      joined_ = true;
      padded_ = padded_ || (digits == 3 && item.front() == '0');
      thousands_ = thousands_ && digits == 3;
    }
    possible_ = possible_ && ++length_ <= (thousands_ ? 4 : 2);
    next_ = digits == item.size() ? position + static_cast<int>(digits) + 1 : -1;
  }

  [[nodiscard]] bool suspected() const { return possible_ && joined_ && (runs_ > 1 || padded_); }

 private:
  int next_ = -1;  ///< Where the last item's run would go on.
  int runs_ = 0;
  int length_ = 0;
  bool thousands_ = false;
  bool joined_ = false;
  bool padded_ = false;
  bool possible_ = true;
};

/// Builds a Node from the parser's events, so that each limit applies before memory is spent.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string name, std::size_t max_bytes)
      : name_(std::move(name)), max_bytes_(max_bytes) {}

  [[nodiscard]] YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) {
      refuse(mark, "more follows the end of the document; a file holds one");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(start(mark, YamlNode::Kind::null), anchor, mark);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (open_.size() == 1 && !open_.back().key && tag == "!") has_quoted_keys_ = true;
    if (!open_.empty() && open_.back().node.kind == YamlNode::Kind::list)
      open_.back().numbers.add(value, mark.pos);
    YamlNode node = start(mark, YamlNode::Kind::scalar);
    node.text = valid_utf8(value);  // yaml-cpp leaves some escapes as raw bytes.
    add(std::move(node), anchor, mark);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      refuse(mark, "an alias refers to the value that holds it");
    }
    charge(found->second, open_.size(), mark);
    add(found->second, YAML::NullAnchor, mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, YamlNode::Kind::list), anchor, mark, {}, {}});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, YamlNode::Kind::map), anchor, mark, {}, {}});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", origin(mark), problem));
  }

 private:
  /// A list or a map whose end has not come yet.
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    YAML::Mark mark;
    std::optional<YamlNode> key;  ///< Waits for its value.
    std::map<std::string, int> key_lines;
    JoinedNumbers numbers{};
  };

  [[nodiscard]] std::string origin(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1);
  }

  YamlNode start(const YAML::Mark& mark, YamlNode::Kind kind) {
    YamlNode node;
    node.kind = kind;
    node.origin = origin(mark);
    charge(node, open_.size(), mark);
    return node;
  }

  /// Counts one more copy of `node` against the limits.
  void charge(const YamlNode& node, std::size_t depth, const YAML::Mark& mark) {
    bytes_ += sizeof(YamlNode) + node.key.size() + node.text.size() + node.origin.size();
    if (bytes_ > max_bytes_) {
      refuse(mark, "holds too many values, once its aliases are expanded");
    }
    if (depth > max_depth) {
      refuse(mark, fmt::format("nests deeper than {} levels", max_depth));
    }
    for (const YamlNode& child : node.children) {
      charge(child, depth + 1, mark);
    }
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (!has_quoted_keys_ && done.numbers.suspected()) {
      refuse(done.mark,
             "a comma in this list may be part of a number; put a space after each item's comma, "
             "and write decimals with a point and thousands with no separator");
    }
    add(std::move(done.node), done.anchor, done.mark);
  }

  void add(YamlNode node, YAML::anchor_t anchor, const YAML::Mark& mark) {
    if (anchor != YAML::NullAnchor) {
      charge(node, open_.size(), mark);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.key) {
      node.key = std::move(parent.key->text);
      node.origin = std::move(parent.key->origin);
      parent.key.reset();
    } else if (parent.node.kind == YamlNode::Kind::map) {
      add_key(parent, std::move(node), mark);
      return;
    }
    parent.node.children.push_back(std::move(node));
  }

  void add_key(Open& map, YamlNode key, const YAML::Mark& mark) const {
    if (key.kind != YamlNode::Kind::scalar) {
      refuse(mark, "a key must be a plain word");
    }
    const auto [first, is_new] = map.key_lines.emplace(key.text, mark.line + 1);
    if (!is_new) {
      refuse(mark,
             fmt::format("the key {} is already on line {}", in_quotes(key.text), first->second));
    }
    map.key = std::move(key);
  }

  std::string name_;
  std::size_t max_bytes_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t bytes_ = 0;
  bool started_ = false;
  bool has_quoted_keys_ = false;  ///< As in JSON, whose commas have one meaning.
};

/// JSON writes a character beyond 16 bits as two `\u` escapes, which YAML refuses. This rewrites
/// each such pair as one `\U` escape.
std::string join_surrogate_escapes(std::string_view json) {
  const auto half = [&](std::size_t at, std::string_view second_digits) -> unsigned long {
    const std::string escape = lower_case(json.substr(std::min(at, json.size()), 6));
    const bool matches = escape.size() == 6 && escape.starts_with("\\ud") &&
                         second_digits.find(escape[3]) != std::string_view::npos &&
                         escape.find_first_not_of("0123456789abcdef", 2) == std::string::npos;
    return matches ? std::stoul(escape.substr(2), nullptr, 16) : 0;
  };
  std::string text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] != '\\') {
      text += json[at];
    } else if (const auto high = half(at, "89ab"), low = half(at + 6, "cdef");
               high != 0 && low != 0) {
      text += fmt::format("\\U{:08x}", 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU));
      at += 11;
    } else {
      text += json.substr(at++, 2);
    }
  }
  return text;
}

/// yaml-cpp reads UTF-16 itself, and knows it by these first bytes (YAML 1.2, section 5.2).
bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
         (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0));
}

/// Replaces what yaml-cpp refuses: bare carriage returns, and the no-break spaces of pasted text.
std::string with_plain_spaces(std::string_view bytes) {
  using namespace std::string_view_literals;
  using Spellings = std::array<std::string_view, 4>;
  const bool wide = is_utf16(bytes);
  const auto [cr, lf, no_break, space] = !wide ? Spellings{"\r", "\n", "\xC2\xA0", " "}
                                         : bytes[0] == 0 || bytes[0] == '\xFE'
                                             ? Spellings{"\0\r"sv, "\0\n"sv, "\0\xA0"sv, "\0 "sv}
                                             : Spellings{"\r\0"sv, "\n\0"sv, "\xA0\0"sv, " \0"sv};
  if (std::min(bytes.find(cr), bytes.find(no_break)) == std::string::npos)
    return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const bool spaced = bytes.starts_with(no_break);
    const std::string_view unit = bytes.substr(0, spaced ? no_break.size() : cr.size());
    bytes.remove_prefix(unit.size());
    text += spaced ? space : unit != cr ? unit : bytes.starts_with(lf) ? ""sv : lf;
  }
  return text;
}

/// yaml-cpp would pass on any bytes, and ends a file at some control characters.
void expect_utf8(std::string_view text, const std::string& name) {
  int number = 0;
  for (const auto bytes : std::views::split(text, '\n')) {
    const std::string_view line(bytes.begin(), bytes.end());
    const bool binary =
        std::ranges::any_of(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
    ++number;
    if (!binary && valid_utf8(line) == line) continue;
    throw InputError(fmt::format("{}:{}: {}", name, number,
                                 binary ? "holds binary data; expected text in UTF-8 or UTF-16"
                                        : "is not Unicode text; save it as UTF-8"));
  }
}

/// A hint for the commonest ways in which pasted YAML breaks.
std::string_view likely_cause(std::string_view yaml) {
  if (trimmed(yaml).starts_with("```")) return "; remove the ``` lines around the text";
  if (trimmed(yaml).starts_with("//")) return "; remove the // comment";
  const std::string_view first = trimmed(yaml).substr(0, trimmed(yaml).find('\n'));
  if (std::isalpha(static_cast<unsigned char>(first.front())) != 0 && !first.ends_with(':') &&
      first.find(": ") == std::string_view::npos && !is_utf16(yaml))
    return "; start a title with #, and put a space after a key's colon";
  return yaml.find("\n\t") != std::string_view::npos ? "; indent with spaces, not tabs" : "";
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &YamlNode::key);
  return kind == Kind::map && found != children.end() ? &*found : nullptr;
}

YamlNode& YamlNode::child(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &YamlNode::key);
  if (found != children.end()) {
    return *found;
  }
  YamlNode& added = children.emplace_back();
  added.key = child_key;
  added.origin = origin;
  return added;
}

void YamlNode::erase(std::string_view child_key) {
  std::erase_if(children, [&](const YamlNode& node) { return node.key == child_key; });
}

void overlay(YamlNode& base, const YamlNode& top) {
  if (base.kind == YamlNode::Kind::map && top.kind == YamlNode::Kind::map) {
    base.origin = top.origin;
    for (const YamlNode& child : top.children) {
      overlay(base.child(child.key), child);
    }
    return;
  }
  std::string key = std::move(base.key);
  base = top;
  base.key = std::move(key);
}

YamlNode parse_document(std::string_view text, const std::string& name) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);  // Or it would hide the first `{`.
  const std::string bytes = with_plain_spaces(text);
  const bool is_json = trimmed(bytes).starts_with('{');
  if (const std::size_t mib = is_json ? max_json_mib : max_yaml_mib; text.size() > mib << 20U)
    throw InputError(fmt::format("{}: is larger than the limit of {} MiB", name, mib));
  const auto is_punctuation = [](unsigned char c) {
    return std::ispunct(c) && c != '.' && c != '_';
  };
  if (is_json && std::ranges::count_if(bytes, is_punctuation) > max_punctuation) {
    throw InputError(fmt::format("{}: holds too many values; the limit is {} punctuation marks",
                                 name, max_punctuation));
  }
  if (trimmed(bytes).empty()) throw InputError(fmt::format("{}: is empty", name));
  if (!is_utf16(bytes)) expect_utf8(bytes, name);
  std::istringstream stream(is_json && !is_utf16(bytes) ? join_surrogate_escapes(bytes) : bytes);
  TreeBuilder builder(name, is_json ? max_json_tree : max_yaml_tree);
  try {
    YAML::Parser parser(stream);
    if (!parser.HandleNextDocument(builder)) {
      throw InputError(fmt::format("{}: is empty, apart from comments", name));
    }
    parser.HandleNextDocument(builder);  // The builder refuses a second one.
  } catch (const YAML::Exception& error) {
    builder.refuse(error.mark,
                   fmt::format("is not valid {}: {}{}", is_json ? "JSON" : "YAML",
                               in_quotes(error.msg), is_json ? "" : likely_cause(bytes)));
  }
  return builder.take_root();
}

}  // namespace llmsim
