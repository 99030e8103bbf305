#pragma once

// How two tensors of one shape differ, element by element.

#include <optional>

#include "ir/elements.h"

namespace irscope::measure {

/// With neither `atol` nor `rtol`, an element passes if |a-b| <= max_err * max(|a|, |b|, 1). With either, if
/// |a-b| <= atol + rtol * |a|, where a is the expected one. Equal infinities pass, and a NaN never does.
struct Tolerance {
  double max_err = 1e-3;
  std::optional<double> atol;
  std::optional<double> rtol;

  bool operator==(const Tolerance&) const = default;
};

struct ElementPair {
  size_t index = 0;
  double expected = 0;
  double actual = 0;
};

struct Difference {
  size_t failures = 0;
  std::optional<ElementPair> first;  ///< That fails.
  std::optional<ElementPair> worst;  ///< By the test's own measure; nothing if all are equal.
  double max_abs = 0;
  double max_rel = 0;  ///< Of |a-b| / max(|a|, |b|).
  std::array<size_t, 2> nans = {};
  std::array<size_t, 2> infinities = {};
  /// These two leave out what is above 1e30 on both sides, as masks are.
  std::optional<double> cosine;
  /// ‖a-b‖ / ‖a‖, or ‖b‖ if a is all zeros. Infinite if something that is not finite fails.
  double error = 0;
};

/// A run of elements in memory.
struct Elements {
  const ir::Coding* coding = nullptr;
  std::string_view bytes;
};

/// Integers and bools must be equal, whatever the tolerance. With `is_parallel`, it uses all cores.
Difference difference_of(Elements expected, Elements actual, size_t count, const Tolerance& tolerance,
                         bool is_parallel);

}  // namespace irscope::measure
