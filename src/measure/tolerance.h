#pragma once

// How far apart two tensors may be.

#include <optional>
#include <string>

#include "ir/elements.h"

namespace irscope::measure {

/// What the user asked for. With nothing set, a tensor must pass the element test and have a small relative
/// error, both within a limit that suits its dtypes.
struct Tolerance {
  /// The limit in place of 0.001. Beside one of the others, it is the limit of the relative error alone.
  std::optional<double> base;
  /// An element passes if |a-b| <= max_err * max(|a|, |b|, 1).
  std::optional<double> max_err;
  /// With either, an element passes if |a-b| <= atol + rtol * |a|, where a is the expected one.
  std::optional<double> atol;
  std::optional<double> rtol;
  /// A narrow float in which the run was computed, although its tensors may be stored wider. May be empty.
  std::string computed_in;

  /// Whether the user chose the element test. It then holds as given, whatever the dtypes.
  bool has_element_test() const { return max_err || atol || rtol; }
  /// Whether a tensor fails on its relative error too, and not only on its elements.
  bool tests_error() const { return base || !has_element_test(); }
  /// The relative error over which a pair of tensors with these dtypes is off.
  double limit_for(const ir::Coding& expected, const ir::Coding& actual) const;

  /// The least precise of those two and of `computed_in`; null if none is narrower than float32.
  const ir::Coding* narrow_float(const ir::Coding& expected, const ir::Coding& actual) const;

  bool operator==(const Tolerance&) const = default;
};

/// Half the gap between zero and the next number of a narrow float: what rounding may do to a number however
/// small it is.
double underflow_error(const ir::Coding& coding);

}  // namespace irscope::measure
