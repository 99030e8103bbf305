// An op's custom form is whatever its dialect likes, so it is read in two steps: here it is cut into items
// with no knowledge of the op, and then custom.cc says what they mean.

#include "formats/mlir/parser.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/mlir/custom.h"
#include "formats/mlir/dense.h"
#include "formats/mlir/kinds.h"
#include "formats/mlir/lines.h"

namespace irscope::formats::mlir {
namespace {

/// Ops that are commonly written without their dialect.
bool is_short_name(std::string_view word) {
  return ir::is_among(word, "return call call_indirect constant module yield unrealized_conversion_cast");
}

/// Words that go on with an op on a new line.
bool is_sequel(std::string_view word) {
  return ir::is_among(word, "cond do else case default reducer ins outs attributes iter_args");
}

/// Whether `%a, %b:2 =` is here.
bool sees_results(Scanner s) {
  while (s.peek() == '%') {
    s.name();
    if (s.eat(":") && (!s.sees_number() || s.number().empty())) return false;
    if (!s.eat(",")) return s.peek() == '=' && !s.sees("=>");
  }
  return false;
}

bool sees_generic_op(Scanner s) { return s.peek() == '"' && !s.quoted().empty() && s.peek() == '('; }

bool sees_op(const Scanner& s) {
  const std::string_view word = s.peek_word();
  return contains(word, ".") || is_short_name(word) || sees_results(s) || sees_generic_op(s);
}

/// What the brace here opens: a region, a dictionary or some other group.
Item::Kind kind_of_brace(Scanner s) {
  s.expect("{");
  const bool is_spread = s.starts_line();
  if (s.peek() == '}') return is_spread ? Item::Kind::Region : Item::Kind::Dictionary;
  if (s.peek() == '^' || s.at_end() || sees_results(s) || sees_generic_op(s)) return Item::Kind::Region;
  if (s.peek() != '"' && s.peek_word().empty()) return Item::Kind::Group;
  const bool is_op = sees_op(s);
  const std::string_view word = s.peek() == '"' ? s.quoted() : s.word();
  if (s.peek() == '=' || s.peek() == ',') return Item::Kind::Dictionary;
  if (s.peek() == '}' && !is_spread && !is_short_name(word) && kind_of(word) != ir::OpKind::Yield)
    return Item::Kind::Dictionary;
  // IREE lists the buffers of a dispatch in braces, a line each.
  return is_op || (is_spread && !ir::is_among(word, "ro wo rw")) ? Item::Kind::Region : Item::Kind::Group;
}

class Parser {
 public:
  Parser(ir::Builder& builder, Terms& terms, size_t begin, size_t end)
      : b_(builder), terms_(terms), text_(builder.source().bytes().substr(0, end)), s_(text_, begin) {}

  std::vector<Statement> run() {
    std::vector<Statement> top;
    read_resources();
    try {
      while (top_entry(top)) {
      }
    } catch (const ParseError& error) {
      give_up(error);
    }
    if (top.empty()) throw damage_.value_or(ParseError(s_.offset(), "there is no op here"));
    if (damage_) b_.lose(damage_->offset(), damage_->what());
    terms_.forget_aliases();
    return top;
  }

 private:
  void read_resources() {
    const size_t at = text_.find("\n{-#", s_.offset());
    if (at == std::string_view::npos) return;
    Scanner s(text_, at);
    try {
      terms_.define_resources(s);
    } catch (const ParseError& error) {
      b_.warn(error.offset(), std::string("the resources are damaged: ") + error.what());
    }
  }

  /// Returns whether there may be another.
  bool top_entry(std::vector<Statement>& top) {
    if (s_.at_end() || s_.sees("{-#")) return false;
    if (is_alias_line(s_.rest())) {
      terms_.define_alias(s_);
      return true;
    }
    if (top.empty() || starts_like_op(s_.rest())) {
      append_statement(top, "builtin");
      return true;
    }
    if (has_sure_line(s_.rest()) || s_.peek() == '}') s_.fail("an op");
    return false;
  }

  /// Only the first fault is told. The ops around it then find the end of the text, and are kept.
  void give_up(const ParseError& error) {
    if (!damage_) damage_ = error;
    s_.skip_to_end();
  }

  void append_statement(std::vector<Statement>& statements, std::string_view dialect) {
    Statement& statement = statements.emplace_back();
    try {
      read_statement(statement, dialect);
    } catch (const ParseError& error) {
      if (statement.regions.empty()) statements.pop_back();
      give_up(error);
    }
  }

  /// `dialect` is that of the op around it.
  void read_statement(Statement& op, std::string_view dialect) {
    op.offset = s_.offset();
    const size_t column = s_.column();
    if (s_.peek() == '%') read_results(op);
    if (s_.peek() == '"') {
      op.type = b_.str(unescaped(s_.quoted()));
      read_generic(op);
      return;
    }
    if (s_.peek_word().empty()) s_.fail("an op");
    op.type = full_name(s_.word(), dialect);
    std::vector<Item> items;
    while (!ends_here(op, items, column)) {
      const bool is_announced = !items.empty() && items.back().is("attributes") && s_.peek() == '{';
      items.push_back(is_announced ? read_dictionary() : read_item(op));
    }
    if (s_.at_end() && depth_ > 0 && !s_.starts_line() && op.regions.empty()) s_.fail("the rest of the op");
    if (!items.empty() && items.back().kind == Item::Kind::Location) {
      op.location = items.back().location;
      items.pop_back();
    }
    interpret_custom(op, items, b_, terms_);
  }

  Str full_name(std::string_view word, std::string_view dialect) {
    if (contains(word, ".")) return b_.str(word);
    if (word == "module" || word == "unrealized_conversion_cast") {
      dialect = "builtin";
    } else if (word == "func" || (dialect == "builtin" && is_short_name(word))) {
      dialect = "func";
    }
    return b_.str(std::string(dialect.substr(0, 100)) + "." + std::string(word));
  }

  size_t read_count() {
    const Scanner start = s_;
    const std::optional<int64_t> count = parse_int(s_.number());
    if (!count || *count < 0) start.fail("a count");
    return *count;
  }

  void read_results(Statement& op) {
    do {
      if (s_.peek() != '%') s_.fail("a result");
      const std::string_view name = s_.name();
      const size_t count = s_.eat(":") ? read_count() : 1;
      if (count > spare_results_) throw ParseError(op.offset, "the text is too short for so many results");
      spare_results_ -= count;
      op.results.push_back({name, count});
      op.result_count += count;
    } while (s_.eat(","));
    s_.expect("=");
  }

  Mention read_mention() {
    if (s_.peek() != '%') s_.fail("a value");
    const std::string_view name = s_.name();
    return {name, s_.touches('#') && s_.eat("#") ? read_count() : 0};
  }

  /// Calls `read` for each of the things between commas, up to `closer`.
  template <class Read>
  void read_list(std::string_view closer, Read read) {
    for (bool is_first = true; !s_.eat(closer); is_first = false) {
      if (!is_first) s_.expect(",");
      read();
    }
  }

  void read_generic(Statement& op) {
    s_.expect("(");
    read_list(")", [&] { op.operands.push_back(read_mention()); });
    if (s_.eat("[")) read_list("]", [&] { op.successors.push_back(s_.name()); });
    if (s_.eat("<")) {
      const ir::Attr properties = terms_.attribute(s_);
      op.attrs.assign(properties.items().begin(), properties.items().end());
      if (properties.kind() != ir::Attr::Kind::Dict) op.attrs = {properties.named(b_.str("properties"))};
      s_.expect(">");
    }
    if (s_.eat("(")) read_list(")", [&] { read_region(op); });
    if (s_.peek() == '{') terms_.dictionary(s_, op.attrs);
    s_.expect(":");
    const size_t operands = terms_.types(s_).size();
    s_.expect("->");
    Types results = terms_.types(s_);
    if (op.results.empty()) op.result_count = results.size();  // Results need not be named.
    if (operands != op.operands.size() || results.size() != op.result_count)
      b_.warn(op.offset, "this op's type does not fit the number of its operands or results");
    if (results.size() == op.result_count) op.result_types = std::move(results);
    op.location = terms_.location(s_);
  }

  void read_region(Statement& op) {
    const Scanner::Level level(s_);
    s_.expect("{");
    RegionText& region = op.regions.emplace_back();
    ++depth_;
    while (!s_.at_end() && s_.peek() != '}') {
      if (region.empty() || s_.peek() == '^') region.emplace_back();
      if (s_.peek() == '^') {
        read_label(region.back());
      } else {
        append_statement(region.back().statements, dialect_of(op.type));
      }
    }
    --depth_;
    if (!s_.eat("}")) give_up(ParseError(s_.offset(), "the text ends inside a region"));
  }

  void read_label(BlockText& block) {
    block.label = s_.name();
    if (s_.eat("(")) {
      read_list(")", [&] {
        const std::string_view name = read_mention().name;
        s_.expect(":");
        const ir::Type* type = terms_.type(s_);
        block.arguments.push_back({name, type, terms_.location(s_)});
      });
    }
    s_.expect(":");
  }

  /// Whether the custom form that has these items so far is over. `column` is where it began.
  bool ends_here(const Statement& op, Items items, size_t column) const {
    if (s_.at_end() || s_.peek() == '}' || s_.sees("{-#")) return true;
    const Item* last = items.empty() ? nullptr : &items.back();
    if (last != nullptr && (last->is(",") || last->is("=") || last->is(":") || last->is("->"))) return false;
    const bool follows_region = last != nullptr && last->kind == Item::Kind::Region;
    if (!s_.starts_line()) {
      return last != nullptr && (last->kind == Item::Kind::Type || follows_region) && s_.peek() != '"' &&
             sees_op(s_);
    }
    if (is_sequel(s_.peek_word()) || s_.peek() == ':' || s_.sees("->")) return false;
    if (s_.peek() == '^' || sees_op(s_) || (last != nullptr && last->kind == Item::Kind::Location))
      return true;
    if (s_.peek() == '{') return !op.regions.empty() && depth_ == 0;
    return s_.column() <= column && (depth_ == 0 || !s_.peek_word().empty());
  }

  Item read_item(Statement& op) {
    const size_t begin = s_.offset();
    Item item;
    if (s_.peek() == '%') {
      item = {.kind = Item::Kind::Value, .index = read_mention().index};
    } else if (s_.peek() == '^') {
      item.kind = Item::Kind::Successor;
      s_.name();
    } else if (s_.peek() == '{') {
      item = read_braces(op);
    } else if (s_.peek() == '(' || s_.peek() == '[') {
      item = read_group(op);
    } else if (s_.sees("loc(")) {
      item = {.kind = Item::Kind::Location, .location = terms_.location(s_)};
    } else if (sees_type(s_)) {
      item = {.kind = Item::Kind::Type, .attr = ir::Attr::type(terms_.type(s_))};
    } else {
      item = read_token();
    }
    item.text = s_.since(begin);
    return item;
  }

  /// A literal leaves the colon after it alone, which may start the op's types.
  Item read_token() {
    const auto literal = [](ir::Attr attr) { return Item{.kind = Item::Kind::Attribute, .attr = attr}; };
    const std::string_view word = s_.peek_word();
    if (s_.sees_number()) return literal(number_as(s_.number(), ""));
    if (s_.peek() == '"') return literal(ir::Attr::string(b_.str(unescaped(s_.quoted()))));
    if (s_.peek() == '@' || s_.peek() == '#' || word == "true" || word == "false" ||
        (ir::is_among(word, "dense dense_resource sparse array affine_map affine_set") &&
         s_.rest().substr(word.size()).starts_with('<')))
      return literal(terms_.attribute(s_));
    if (!word.empty()) {
      s_.word();
      return {.kind = Item::Kind::Word};
    }
    if (!contains(",:=<>-+*?/|&!.;~$", s_.rest().substr(0, 1)) || s_.at_end()) s_.fail("the rest of the op");
    s_.take(s_.sees("->") || s_.sees("=>") ? 2 : 1);
    return {};
  }

  Item read_dictionary() {
    const size_t begin = s_.offset();
    std::vector<ir::Attr> attrs;
    terms_.dictionary(s_, attrs);
    return {.kind = Item::Kind::Dictionary, .text = s_.since(begin), .attr = b_.dict(attrs)};
  }

  Item read_braces(Statement& op) {
    const Item::Kind kind = kind_of_brace(s_);
    if (kind == Item::Kind::Group) return read_group(op);
    if (kind == Item::Kind::Region) {
      read_region(op);
      return {.kind = kind};
    }
    const Scanner start = s_;
    try {
      return read_dictionary();
    } catch (const ParseError&) {  // Some forms put values or their own syntax after the `=`.
      if (is_in_false_dictionary_) throw;
    }
    s_ = start;
    is_in_false_dictionary_ = true;
    Item group = read_group(op);
    is_in_false_dictionary_ = false;
    return group;
  }

  Item read_group(Statement& op) {
    const Scanner::Level level(s_);
    const std::string_view closer = s_.peek() == '(' ? ")" : s_.peek() == '[' ? "]" : "}";
    Item group = {.kind = Item::Kind::Group};
    s_.take(1);
    while (!s_.eat(closer)) group.items.push_back(read_item(op));
    return group;
  }

  ir::Builder& b_;
  Terms& terms_;
  std::string_view text_;
  Scanner s_;
  size_t spare_results_ = s_.rest().size();
  size_t depth_ = 0;
  bool is_in_false_dictionary_ = false;  // Reading one twice is enough, however they nest.
  std::optional<ParseError> damage_;
};

}  // namespace

std::vector<Statement> parse(ir::Builder& builder, Terms& terms, size_t begin, size_t end) {
  return Parser(builder, terms, begin, end).run();
}

}  // namespace irscope::formats::mlir
