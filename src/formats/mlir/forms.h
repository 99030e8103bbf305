#pragma once

// What irscope knows of each custom form, beyond what all have in common.

#include <cstdint>
#include <optional>
#include <string_view>

namespace irscope::formats::mlir {

struct Form {
  /// Where the results' types are, if they do not follow an arrow.
  enum class Results : uint8_t {
    Last,     ///< The types after the colon, or for all results the last of them.
    First,    ///< The first of them.
    Element,  ///< An element of the last.
    Test,     ///< Bools in the shape of the last.
    Index,
    Outs,   ///< Those of the tensors in `outs(...)`.
    Value,  ///< That of the attribute `value`.
  };

  Results results = Results::Last;
  /// The attributes' names in the generic form, between spaces: `name` for those that are told by their
  /// place, in order, and `word=name` for those that follow a word.
  std::string_view names;
};

/// Nothing if the op's form is not known.
std::optional<Form> form_of(std::string_view type);

}  // namespace irscope::formats::mlir
