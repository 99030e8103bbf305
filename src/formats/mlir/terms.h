#pragma once

// Reads what ops are annotated with: types (types.cc), attributes (attributes.cc) and locations
// (locations.cc), with the aliases and resources that they refer to (terms.cc).

#include <deque>
#include <unordered_map>

#include "formats/mlir/forms.h"
#include "formats/mlir/tokens.h"
#include "ir/builder.h"

namespace irscope::formats::mlir {

using Types = std::vector<const ir::Type*>;

struct Location {
  std::span<const Str> names;  ///< Several if ops were fused.
  Str location;                ///< "model.py:12:4".
  ir::Attrs callers;           ///< The locations of the calls that lead there, the innermost first.
};

/// Whether a type starts here. A function's type does not count, as it starts with a bracket.
bool sees_type(Scanner& s);

/// What follows from an op's type alone.
struct OpTraits {
  ir::OpKind kind = ir::OpKind::Unknown;
  std::optional<Form> form;
};

class Terms {
 public:
  /// `size` is that of the text, and bounds how far aliases are expanded.
  Terms(ir::Builder& builder, size_t size) : b_(builder), budget_(32 * size + (4 << 20)) {}

  /// Reads `#name = ...` or `!name = ...`.
  void define_alias(Scanner& s);
  /// Reads `{-# ... #-}`. It must come before the attributes that use it.
  void define_resources(Scanner& s);
  /// Ends one printed text. Its resources stay known, since a function is printed without them.
  void forget_aliases();

  const ir::Type* type(Scanner& s);
  /// `(a, b)`, or one type without brackets.
  Types types(Scanner& s);
  ir::Attr attribute(Scanner& s);
  /// Reads `{a = 1, b}`, and appends to `attrs`.
  void dictionary(Scanner& s, std::vector<ir::Attr>& attrs);
  /// Reads `loc(...)` if it is there. What it points at is filled in later if its alias is defined later.
  const Location* location(Scanner& s);

  /// `text` on one line, with aliases spelled out and without the names of values, so that it reads the same
  /// in every dump.
  std::string spelled_out(std::string_view text);
  void append_spelled_out(std::string_view text, std::string& out);

  OpTraits traits_of(Str type);
  /// Room for what the statements point at, for as long as the text is being read.
  Arena& arena() { return arena_; }

 private:
  struct Alias {
    std::string text;
    size_t depth = 0;
    ir::Attr value;
  };
  struct LocationAlias {
    Location* location = nullptr;
    size_t first_use = 0;
    bool is_defined = false;
  };

  /// Null if there is none of that name, or it may not be expanded.
  const Alias* alias(std::string_view name, size_t offset);
  const Alias* alias_here(Scanner& s, std::string_view name);

  const ir::Type* new_type(Scanner& s);
  const ir::Type* shaped_type(Scanner& s, std::string_view kind);
  const ir::Type* dialect_type(Scanner& s);
  const ir::Type* opaque_since(const Scanner& s, size_t begin);

  ir::Attr list(Scanner& s, std::string_view closer);
  ir::Attr number(Scanner& s);
  ir::Attr keyword_attribute(Scanner& s);
  ir::Attr dialect_attribute(Scanner& s);
  ir::Attr fields(Scanner& s);
  ir::Attr symbol_reference(Scanner& s);
  ir::Attr elements(Scanner& s);

  LocationAlias& location_alias(Scanner& s);
  Location inner_location(Scanner& s);
  Location named_location(Scanner& s);
  Location fused_location(Scanner& s);

  ir::Builder& b_;
  size_t budget_;
  Arena arena_;
  FlatMap<Str, OpTraits> traits_;
  TextMap<const ir::Type*> types_;  // A cache by text, valid until the aliases change.
  TextMap<Alias> aliases_;
  TextMap<LocationAlias> location_aliases_;
  std::deque<Location> locations_;
  std::unordered_map<std::string_view, std::string_view> resources_;
};

}  // namespace irscope::formats::mlir
