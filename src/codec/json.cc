#include "codec/json.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/text.h"
#include "platform/heap.h"

namespace irscope::json {

namespace ondemand = simdjson::ondemand;

struct Document::Storage {
  ondemand::parser parser;  // Holds the unescaped strings.
  Arena arena;
};

namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

/// The result of a scan for the errors that simdjson rejects without a location: bad strings and unbalanced
/// brackets.
struct BracketScan {
  size_t balanced_end = 0;  ///< The text up to here needs only `closers` to balance.
  std::string closers;      ///< Outermost first.
  std::optional<ParseError> error;
};

/// Moves `at` from a string's opening quote to past its closing one, or to the end of the text.
std::optional<ParseError> pass_json_string(std::string_view text, size_t& at) {
  bool escaped = false;
  for (++at; at < text.size();) {
    const size_t start = at;
    const char32_t c = next_code_point(text, at);
    if (c == '"' && !escaped) break;
    escaped = c == '\\' && !escaped;
    if (c < ' ' && text.find_first_not_of(kJsonSpace, start) != std::string_view::npos) {
      return ParseError(start, "a JSON string has a line break or a control character");
    }
    if (c < ' ') at = text.size();
    // A cut can fall inside a character.
    if (c == kBadByte && (text.size() - start > 3 || contains(text.substr(start), "\""))) {
      return ParseError(start, "a JSON string is not UTF-8");
    }
  }
  return std::nullopt;
}

BracketScan scan_brackets(std::string_view text) {
  BracketScan scan;
  size_t at = 0;
  do {
    const char c = text[at];
    if (c == '"') {
      scan.error = pass_json_string(text, at);
      continue;
    }
    if (c == '{' || c == '[') {
      scan.closers += c == '{' ? '}' : ']';
      scan.balanced_end = at + 1;
    } else if (c == scan.closers.back()) {
      scan.closers.pop_back();
      scan.balanced_end = at + 1;
    } else if (c == ',') {
      scan.balanced_end = at;
    } else if (c == '}' || c == ']' || c == '\\' || static_cast<uint8_t>(c) >= 0x80) {
      scan.error = ParseError(at, fmt::format("unexpected '{}' in JSON", printable(text.substr(at, 1))));
    }
    ++at;
  } while (at < text.size() && !scan.closers.empty() && !scan.error);
  const size_t rest = text.find_first_not_of(kJsonSpace, at);
  if (scan.closers.empty() && rest != std::string_view::npos) {
    scan.error = ParseError(rest, "there is more text after the end of the JSON");
  }
  return scan;
}

}  // namespace

/// Builds the tree in one pass, without recursion. Values stay on a stack until their container closes, and
/// then move to one contiguous block of the arena.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, std::string_view closers, size_t base) : base_(base) {
    padded_.reserve(text.size() + closers.size() + simdjson::SIMDJSON_PADDING);
    padded_.append(text).append(closers.rbegin(), closers.rend());
    size_ = padded_.size();
    padded_.append(simdjson::SIMDJSON_PADDING, ' ');
    document_.storage_ = std::make_unique<Document::Storage>();
    added_closers_ = closers.size();
  }

  Document build() && {
    try {
      walk();
    } catch (const ParseError& error) {
      document_.error_ = error;
      while (!open_.empty()) close(true);
    }
    if (!pending_.empty()) document_.root_ = pending_[0];
    // The closers that were added end the last container at each level.
    Value* last = &document_.root_;
    for (size_t i = 0; i < added_closers_ && !document_.error_; ++i) {
      last->is_cut_ = true;
      if (last->size() > 0) last = const_cast<Value*>(&last->items().back());
    }
    return std::move(document_);
  }

 private:
  struct Open {
    size_t index = 0;  // The container's index in pending_. Its items follow it.
    bool is_started = false;
    ondemand::array_iterator element;
    ondemand::object_iterator member;
  };

  void check(simdjson::error_code error, const char* cause) {
    if (error != simdjson::SUCCESS) fail(cause);
  }

  [[noreturn]] void fail(const char* cause) {
    const char* location = nullptr;
    if (!is_iterating_ || input_.current_location().get(location) != simdjson::SUCCESS)
      location = padded_.data();
    throw ParseError(base_ + (location - padded_.data()), cause);
  }

  void walk() {
    ondemand::parser& parser = document_.storage_->parser;
    check(parser.allocate(size_, kMaxDepth + 8), "the JSON is too large: the limit is 4 GB");
    check(parser.iterate(padded_.data(), size_, padded_.size()).get(input_), "malformed JSON");
    is_iterating_ = true;
    if (padded_[padded_.find_last_not_of(kJsonSpace)] != (padded_[0] == '{' ? '}' : ']')) {
      throw ParseError(base_, "malformed JSON");
    }
    ondemand::value root;
    check(input_.get_value().get(root), "malformed JSON");
    add(root, {});
    while (!open_.empty()) {
      if (pending_[open_.back().index].is_array()) {
        next_element(open_.back());
      } else {
        next_member(open_.back());
      }
    }
    if (const char* rest = nullptr; input_.current_location().get(rest) == simdjson::SUCCESS) {
      throw ParseError(base_ + (rest - padded_.data()), "there is more text after the end of the JSON");
    }
  }

  // The steps below run once per value. They fill their records in place, since copying one that was just
  // written field by field stalls the processor.

  void next_element(Open& array) {
    if (std::exchange(array.is_started, true)) ++array.element;
    if (array.element == ondemand::array_iterator()) {
      close(false);
      return;
    }
    ondemand::value value;
    check((*array.element).get(value), "expected ',' or ']' in JSON");
    add(value, {});
  }

  void next_member(Open& object) {
    if (std::exchange(object.is_started, true)) ++object.member;
    if (object.member == ondemand::object_iterator()) {
      close(false);
      return;
    }
    auto member = *object.member;
    check(member.error(), "expected \"key\": value, then ',' or '}' in JSON");
    ondemand::field&& field = std::move(member).value_unsafe();
    std::string_view key;
    check(field.unescaped_key().get(key), "a JSON key has a bad escape");
    add(field.value(), key);
  }

  [[gnu::always_inline]] void add(ondemand::value& input, std::string_view key) {
    const std::string_view token = input.raw_json_token();
    const size_t offset = base_ + (token.data() - padded_.data());
    Value& value = pending_.emplace_back();
    value.key_ = key.data();
    value.key_size_ = key.size();
    value.offset_ = offset;
    const char first = *token.data();
    if (first == '{' || first == '[') {
      value.kind_ = first == '{' ? Value::Kind::Object : Value::Kind::Array;
      open(input, value);
    } else if (!read_scalar(input, token, value)) {
      pending_.pop_back();
      fail_on_token(offset, token);
    }
  }

  [[noreturn]] static void fail_on_token(size_t offset, std::string_view token) {
    throw ParseError(offset, fmt::format("'{}' is not a JSON value", printable(trim(token.substr(0, 20)))));
  }

  static bool read_scalar(ondemand::value& input, std::string_view token, Value& value) {
    if (token.starts_with('"')) {
      std::string_view text;
      if (input.get_string().get(text) != simdjson::SUCCESS) return false;
      value.kind_ = Value::Kind::String;
      value.text_ = text.data();
      value.size_ = text.size();
      return true;
    }
    // The iterator skips a value that was not asked for.
    while (!token.empty() && token.back() <= ' ') token.remove_suffix(1);
    if (token == "true" || token == "false" || token == "null") {
      value.kind_ = token == "null" ? Value::Kind::Null : Value::Kind::Bool;
      value.int_ = token == "true" ? 1 : 0;
      return true;
    }
    return read_number(input, token, value);
  }

  static bool read_number(ondemand::value& input, std::string_view token, Value& value) {
    if (input.get_int64().get(value.int_) == simdjson::SUCCESS) {
      value.kind_ = Value::Kind::Int;
    } else if (uint64_t bits = 0; input.get_uint64().get(bits) == simdjson::SUCCESS) {
      value.kind_ = Value::Kind::Uint;
      value.int_ = static_cast<int64_t>(bits);
    } else {
      // Also takes the NaN and Infinity that Python writes.
      const std::optional<double> real = parse_double(token);
      if (!real) return false;
      value.kind_ = Value::Kind::Real;
      value.real_ = *real;
    }
    return true;
  }

  [[gnu::always_inline]] void open(ondemand::value& input, const Value& value) {
    Open& opened = open_.emplace_back();
    opened.index = pending_.size() - 1;
    if (open_.size() > kMaxDepth) {
      throw ParseError(value.offset(), fmt::format("JSON nests more than {} deep", with_commas(kMaxDepth)));
    }
    if (value.is_array()) {
      ondemand::array array;
      check(input.get_array().get(array), "malformed JSON array");
      check(array.begin().get(opened.element), "malformed JSON array");
    } else {
      ondemand::object object;
      check(input.get_object().get(object), "malformed JSON object");
      check(object.begin().get(opened.member), "malformed JSON object");
    }
  }

  void close(bool is_cut) {
    const size_t index = open_.back().index;
    open_.pop_back();
    const std::span<Value> items = allocate_items(pending_.size() - index - 1);
    std::uninitialized_copy_n(pending_.data() + index + 1, items.size(), items.data());
    pending_.resize(index + 1);
    pending_[index].items_ = items.data();
    pending_[index].size_ = items.size();
    pending_[index].is_cut_ = is_cut;
  }

  /// Allocates from slabs of huge pages. A tree is several times as large as its text, and with small pages a
  /// third of the time went on page faults.
  std::span<Value> allocate_items(size_t count) {
    constexpr size_t kHugePage = size_t{2} << 20;
    if (count > slab_.size()) {
      const size_t bytes = std::max(count * sizeof(Value), std::min(8 * size_, kHugePage));
      void* slab = document_.storage_->arena.allocate(bytes, bytes < kHugePage ? alignof(Value) : kHugePage);
      if (bytes >= kHugePage) platform::prefer_huge_pages(slab, bytes);
      slab_ = {static_cast<Value*>(slab), bytes / sizeof(Value)};
    }
    return std::exchange(slab_, slab_.subspan(count)).first(count);
  }

  std::string padded_;
  size_t size_ = 0;
  size_t base_;
  size_t added_closers_ = 0;
  Document document_;
  ondemand::document input_;
  bool is_iterating_ = false;
  std::vector<Open> open_;
  std::vector<Value> pending_;
  std::span<Value> slab_;
};

const Value Value::kAbsent = Value();

int64_t Value::as_int() const {
  if (kind_ == Kind::Real) return std::abs(real_) < 9e18 ? static_cast<int64_t>(real_) : 0;
  return is_int() || is_bool() ? int_ : 0;
}

double Value::as_real() const {
  if (kind_ == Kind::Real) return real_;
  return kind_ == Kind::Uint ? static_cast<double>(as_uint()) : static_cast<double>(as_int());
}

Document Document::salvage(std::string_view text, size_t base) {
  const size_t start = text.find_first_not_of(kJsonSpace, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  if (start == std::string_view::npos || (text[start] != '{' && text[start] != '[')) {
    Document nothing;
    nothing.error_ =
        ParseError(base + std::min(start, text.size()), "expected JSON, starting with '{' or '['");
    return nothing;
  }
  text.remove_prefix(start);
  base += start;
  if (Document document = TreeBuilder(text, "", base).build(); !document.error_) return document;

  // simdjson refuses an unbalanced text outright, so it is given the part that can be balanced.
  const BracketScan scan = scan_brackets(text);
  Document document = TreeBuilder(text.substr(0, scan.balanced_end), scan.closers, base).build();
  if (document.error_) return document;
  document.is_truncated_ = !scan.error;
  document.error_ = scan.error ? ParseError(base + scan.error->offset(), scan.error->what())
                               : ParseError(base + text.size(), "the JSON ends early: it is truncated");
  return document;
}

Document::Document(std::string_view text, size_t base) : Document(salvage(text, base)) {
  if (error_ && !is_truncated_) throw ParseError(*error_);
}

Document::Document() = default;
Document::Document(Document&& other) noexcept = default;
Document& Document::operator=(Document&& other) noexcept = default;
Document::~Document() = default;

}  // namespace irscope::json
