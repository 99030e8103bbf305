#include <algorithm>

#include "formats/mlir/terms.h"

namespace irscope::formats::mlir {
namespace {

/// With aliases, the number of names in a fused location could double with every line.
constexpr size_t kMostOrigins = 64;
constexpr size_t kMostCallers = 32;

}  // namespace

const Location* Terms::location(Scanner& s) {
  if (!s.accept("loc(")) return nullptr;
  const Location* found =
      s.peek() == '#' ? location_alias(s).location : &locations_.emplace_back(inner_location(s));
  s.expect(")");
  return found;
}

Terms::LocationAlias& Terms::location_alias(Scanner& s) {
  const size_t offset = s.offset();
  const auto [found, is_new] = location_aliases_.try_emplace(take_name(s));
  if (is_new) found.value() = {&locations_.emplace_back(), offset};
  if (s.touches('<')) {  // A dialect's own kind of location, and no alias.
    take_bracketed(s);
    found.value().is_defined = true;
  }
  return found.value();
}

Location Terms::inner_location(Scanner& s) {
  const Scanner::Level level(s);
  if (s.peek() == '#') return *location_alias(s).location;
  if (s.peek() == '"') return named_location(s);
  if (s.accept_word("unknown")) return {};
  if (s.accept_word("fused")) return fused_location(s);
  if (!s.accept("callsite(")) s.fail_expecting("a location");
  const Location callee = inner_location(s);
  s.expect("at");
  const Location caller = inner_location(s);
  s.expect(")");
  const std::span<const Str> names = callee.names.empty() ? caller.names : callee.names;
  if (callee.location.empty()) return {names, caller.location, caller.callers};
  std::vector<ir::Attr> callers(callee.callers.begin(), callee.callers.end());
  if (!caller.location.empty()) callers.push_back(ir::Attr::symbol(caller.location));
  callers.insert(callers.end(), caller.callers.begin(), caller.callers.end());
  callers.resize(std::min(callers.size(), kMostCallers));
  return {names, callee.location, b_.store<ir::Attr>(callers)};
}

Location Terms::named_location(Scanner& s) {
  std::string text = take_string(s);
  if (s.peek() == ':') {
    while (s.accept(":")) text += ":" + std::string(take_number(s));
    if (s.accept_word("to")) {
      while (s.accept(":") || sees_number(s)) take_number(s);
    }
    return {.location = b_.str(text)};
  }
  Location inner;
  if (s.accept("(")) {
    inner = inner_location(s);
    s.expect(")");
  }
  // TensorFlow and JAX wrap a name in the op's type, which they end with a colon.
  if (text.empty() || text.ends_with(':')) return inner;
  // JAX starts every path with the same `jit(name)/`.
  const Str name = b_.str(text.substr(text.starts_with("jit(") ? text.find('/') + 1 : 0));
  return {b_.store<Str>({&name, 1}), inner.location, inner.callers};
}

Location Terms::fused_location(Scanner& s) {
  if (s.peek() == '<') take_bracketed(s);
  s.expect("[");
  std::vector<Str> names;
  Location first;
  while (!s.accept("]")) {
    const Location part = inner_location(s);
    for (Str name : part.names) {
      if (names.size() < kMostOrigins && std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    if (first.location.empty()) first = part;
    s.accept(",");
  }
  return {b_.store<Str>(names), first.location, first.callers};
}

}  // namespace irscope::formats::mlir
