#pragma once

#include <vector>

#include "ir/module.h"

namespace irscope::analysis {

/// Statistics over all elements. The range, the mean, the deviation and the histogram cover only the finite
/// ones, and use the magnitudes of complex numbers. Strings have only a preview.
struct TensorStats {
  static constexpr size_t kPreview = 32;
  static constexpr size_t kBins = 40;

  size_t count = 0;
  size_t zeros = 0;
  size_t nans = 0;
  size_t infinities = 0;
  double least = 0;
  double most = 0;
  std::string least_text;  ///< These two are as in the preview, so an integer has all its digits.
  std::string most_text;
  double mean = 0;
  double deviation = 0;
  std::vector<std::string> preview;  ///< The first elements.
  std::vector<size_t> bins;          ///< Equal bins from `least` to `most`; empty if nothing is finite.
};

/// Reads the contents from the file. Throws an Error that says why if they are absent, damaged or of an
/// unknown dtype.
TensorStats tensor_stats(const ir::Module& module, const ir::Value& value);

struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// Computes the spread of all elements, finite or not, in one quick pass. Returns nothing if the contents
/// cannot be read.
std::optional<Spread> spread_of(const ir::Module& module, const ir::Value& value);

}  // namespace irscope::analysis
