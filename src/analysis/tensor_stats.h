#pragma once

#include <vector>

#include "ir/module.h"

namespace irscope::analysis {

/// Of every element. The range, the mean, the deviation and the histogram are of the finite ones, and of
/// complex numbers' magnitudes. Strings have only a preview.
struct TensorStats {
  static constexpr size_t kPreview = 32;
  static constexpr size_t kBins = 40;

  size_t count = 0;
  size_t zeros = 0;
  size_t nans = 0;
  size_t infinities = 0;
  double least = 0;
  double most = 0;
  double mean = 0;
  double deviation = 0;
  std::vector<std::string> preview;  ///< The first elements.
  std::vector<size_t> bins;          ///< Of equal width, from `least` to `most`; none if nothing is finite.
};

/// Reads the contents from the file. Throws an Error that says why if they are absent, damaged or of an
/// unknown dtype.
TensorStats tensor_stats(const ir::Module& module, const ir::Value& value);

struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// Of every element, finite or not, in one quick pass. Nothing if the contents cannot be had.
std::optional<Spread> spread_of(const ir::Module& module, const ir::Value& value);

}  // namespace irscope::analysis
