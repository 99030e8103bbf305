#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace irscope::proto {

/// A field or an enum value of a schema: its number for the wire, its name for text.
struct Name {
  int number;
  std::string_view text;
};
using Names = std::span<const Name>;

/// A pull reader over one protobuf document. `WireReader` and `TextReader` both model it, so an importer
/// written as a template reads both spellings:
///
///     while (const int field = in.next(kNodeFields)) {
///       if (field == kName) name = in.string();
///       else if (field == kAttribute) { in.enter(); read_attribute(in); }
///       else in.skip();
///     }
///
/// Every method throws ParseError on bad or truncated input. A message that the end of the file cuts short
/// is still entered, and gives its whole fields before the error.
template <class R>
concept Reader = requires(R in, Names names, std::vector<int64_t>& ints, std::vector<double>& reals) {
  /// Moves to the next field that `names` lists, skipping others, and gives its number. At the end of the
  /// current message it gives 0, and goes back to the enclosing one.
  { in.next(names) } -> std::same_as<int>;
  /// Makes the field's value the current message. Nesting is limited to kMaxNesting.
  in.enter();
  in.skip();
  { in.integer() } -> std::same_as<int64_t>;      // Bools too.
  { in.enumerator(names) } -> std::same_as<int>;  // -1 for a name that `names` lacks.
  { in.float32() } -> std::same_as<float>;
  { in.float64() } -> std::same_as<double>;
  /// The decoded bytes, valid until the reader's next call.
  { in.string() } -> std::same_as<std::string_view>;
  /// The value as it stands in the file, not decoded; for weights. The wire reader does not touch it.
  { in.raw() } -> std::same_as<std::string_view>;
  /// Append one occurrence of a repeated field, be it one element or a packed list.
  in.integers(ints);
  in.floats32(reals);
  in.floats64(reals);
  /// Where the current field starts in the document.
  { in.offset() } -> std::same_as<size_t>;
};

}  // namespace irscope::proto
