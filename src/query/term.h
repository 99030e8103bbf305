#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/module.h"

namespace re2 {
class RE2;
}

namespace irscope::query {

/// The type of each value, as declared or else as inferred.
using Types = std::span<const ir::Type* const>;

/// One word of a query: a test of a single op.
class Term {
 public:
  /// In a chain, a bare word that is an op type in the graph means that type alone. Throws Error on a bad
  /// word.
  Term(std::string_view word, bool is_in_chain);

  bool is_plain_text() const { return field_ == Field::Text && !is_negated_; }

  bool tests_types() const {
    return field_ == Field::Dtype || field_ == Field::Shape || field_ == Field::Layout;
  }

  /// Whether it asks for this fusion or call by its name, its type or its id. No other term picks those, so
  /// that the ops inside are not counted twice.
  bool names_wrapper(const ir::Module& module, const ir::Op& op) const;

  /// Clears the flag of each op that fails the test. `types` may be empty unless it tests them.
  void narrow(const ir::Module& module, Types types, std::vector<bool>& passes) const;

 private:
  enum class Field : uint8_t {
    Text,
    Regex,
    Name,
    Type,
    Scope,
    Attr,
    Dtype,
    Shape,
    Layout,
    Stream,
    Id,
    Source
  };

  void compile();
  bool test(Field field, const ir::Module& module, Types types, const ir::Op& op) const;
  bool has_text(std::string_view text) const;
  bool has_attr(const ir::Op& op) const;
  bool fits(const ir::Type* type) const;
  bool is_line(std::string_view line) const;

  Field field_ = Field::Text;
  bool is_negated_ = false;
  bool is_in_chain_;
  std::string value_;
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace irscope::query
