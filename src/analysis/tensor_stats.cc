#include "analysis/tensor_stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "ir/elements.h"

namespace irscope::analysis {
namespace {

/// Goes over `element(i)` twice. Each of them stands for `weight` elements.
template <class Element>
TensorStats stats_of(size_t count, size_t weight, Element element) {
  TensorStats stats = {.count = count * weight, .least = INFINITY, .most = -INFINITY};
  long double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    if (i < TensorStats::kPreview) stats.preview.push_back(element(i));
    const double x = element(i).as_real();
    if (!std::isfinite(x)) {
      (std::isnan(x) ? stats.nans : stats.infinities) += weight;
      continue;
    }
    stats.zeros += x == 0 ? weight : 0;
    stats.least = std::min(stats.least, x);
    stats.most = std::max(stats.most, x);
    sum += x;
  }
  const size_t finite = count - (stats.nans + stats.infinities) / weight;
  if (finite == 0) return stats;
  stats.mean = static_cast<double>(sum / finite);
  stats.bins.resize(stats.least == stats.most ? 1 : TensorStats::kBins);
  const double half_range = stats.most / 2 - stats.least / 2;  // The whole could overflow.
  long double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    const double x = element(i).as_real();
    if (!std::isfinite(x)) continue;
    const long double distance = static_cast<long double>(x) - stats.mean;
    squares += distance * distance;
    const double share = half_range > 0 ? (x / 2 - stats.least / 2) / half_range : 0;
    stats.bins[std::min(static_cast<size_t>(share * TensorStats::kBins), stats.bins.size() - 1)] += weight;
  }
  stats.deviation = static_cast<double>(std::sqrt(squares / finite));
  return stats;
}

}  // namespace

TensorStats tensor_stats(const ir::Module& module, const ir::Value& value) {
  const ir::Tensor* tensor = value.data;
  if (tensor == nullptr || (tensor->elements.empty() && tensor->bytes.empty() && tensor->location.empty()))
    throw Error("the file does not hold its contents");
  const auto count = static_cast<size_t>(ir::element_count(tensor->type).value_or(0));
  if (const ir::Attrs elements = tensor->elements; !elements.empty() && elements[0].is_number()) {
    return stats_of(elements.size(), elements.size() == 1 ? std::max<size_t>(count, 1) : 1,
                    [&](size_t i) { return elements[i]; });
  }
  const ir::Coding* coding = count > 0 ? ir::Coding::of(tensor->type->dtype) : nullptr;
  if (coding == nullptr || tensor->load == nullptr)
    throw Error("its contents are not a dense array of real numbers");
  ir::Payload payload;
  try {
    payload = tensor->load(*tensor, module.source());
  } catch (const ParseError& error) {
    throw Error(fmt::format("its contents are damaged: {}", error.what()));
  }
  if (!coding->fills(payload.bytes.size(), count))
    throw Error(fmt::format("it has {} of data, which does not fit {}", counted(payload.bytes.size(), "byte"),
                            ir::type_text(tensor->type)));
  return stats_of(count, 1, [&](size_t i) { return coding->element(payload.bytes, i); });
}

}  // namespace irscope::analysis
