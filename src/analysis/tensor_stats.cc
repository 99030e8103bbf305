#include "analysis/tensor_stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "base/error.h"
#include "base/product_sum.h"
#include "base/text.h"
#include "ir/elements.h"

namespace irscope::analysis {
namespace {

constexpr size_t kLongestString = 60;

double size_of(const ir::Attr& element) { return element.as_real(); }
double size_of(std::complex<double> element) { return std::abs(element); }

std::string preview_of(const ir::Attr& element) {
  return element.kind() == ir::Attr::Kind::Float ? fmt::format("{:.5g}", element.as_real())
                                                 : ir::attr_text(element, kLongestString);
}
std::string preview_of(std::complex<double> element) {
  return fmt::format("{:.5g}{:+.5g}j", element.real(), element.imag());
}

/// Makes two passes over `element(i)`. Each of those stands for `weight` elements.
template <class Element>
TensorStats stats_of(size_t count, size_t weight, Element element) {
  TensorStats stats = {.count = count * weight, .least = INFINITY, .most = -INFINITY};
  double sum = 0;
  size_t least_at = 0;
  size_t most_at = 0;
  double shrunk_sum = 0;  // It cannot overflow.
  for (size_t i = 0; i < count; ++i) {
    if (i < TensorStats::kPreview) stats.preview.push_back(preview_of(element(i)));
    const double x = size_of(element(i));
    if (!std::isfinite(x)) {
      (std::isnan(x) ? stats.nans : stats.infinities) += weight;
      continue;
    }
    stats.zeros += x == 0 ? weight : 0;
    least_at = x < stats.least ? i : least_at;
    most_at = x > stats.most ? i : most_at;
    stats.least = std::min(stats.least, x);
    stats.most = std::max(stats.most, x);
    sum += x;
    shrunk_sum += x * 0x1p-64;
  }
  if (count > 0) {
    stats.least_text = preview_of(element(least_at));
    stats.most_text = preview_of(element(most_at));
  }
  const size_t finite = count - (stats.nans + stats.infinities) / weight;
  if (finite == 0) return stats;
  stats.mean = std::isfinite(sum) ? sum / finite : shrunk_sum / finite * 0x1p64;
  stats.bins.resize(stats.least == stats.most ? 1 : TensorStats::kBins);
  const double half_range = stats.most / 2 - stats.least / 2;  // The whole range could overflow.
  ProductSum squares;
  for (size_t i = 0; i < count; ++i) {
    const double x = size_of(element(i));
    if (!std::isfinite(x)) continue;
    const double half_distance = x / 2 - stats.mean / 2;
    squares.add(half_distance, half_distance);
    const double share = half_range > 0 ? (x / 2 - stats.least / 2) / half_range : 0;
    stats.bins[std::min(static_cast<size_t>(share * TensorStats::kBins), stats.bins.size() - 1)] += weight;
  }
  stats.deviation = 2 * (squares.root() / Scaled{std::sqrt(finite)});
  return stats;
}

/// Combines the mean and the variance of one batch of numbers after another, by Chan's parallel algorithm.
class Moments {
 public:
  Spread add(std::span<const double> run) {
    const auto more = static_cast<double>(run.size());
    const double mean = std::reduce(run.begin(), run.end()) / more;
    const double shift = mean - mean_;
    squares_ += std::transform_reduce(run.begin(), run.end(), 0.0, std::plus(),
                                      [&](double x) { return (x - mean) * (x - mean); });
    squares_ += shift * shift * count_ * more / (count_ + more);
    count_ += more;
    mean_ += shift * more / count_;
    return {mean_, std::sqrt(squares_ / count_)};
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

TensorStats stats_of_decoded(ir::Attrs elements, size_t count) {
  const size_t weight = elements.size() == 1 ? std::max<size_t>(count, 1) : 1;
  if (elements[0].is_number())
    return stats_of(elements.size(), weight, [&](size_t i) { return elements[i]; });
  if (elements[0].items().size() == 2)
    return stats_of(elements.size(), weight, [&](size_t i) {
      return std::complex(elements[i].items()[0].as_real(), elements[i].items()[1].as_real());
    });
  TensorStats stats = {.count = count};
  for (const ir::Attr& element : elements.first(std::min(elements.size(), TensorStats::kPreview)))
    stats.preview.push_back(preview_of(element));
  return stats;
}

TensorStats stats_of_payload(const ir::Payload& payload, const ir::Type& type, size_t count) {
  if (!payload.strings.empty()) {
    TensorStats stats = {.count = payload.strings.size()};
    for (size_t i = 0; i < std::min(stats.count, TensorStats::kPreview); ++i)
      stats.preview.push_back('"' + printable(elide(payload.strings[i], kLongestString)) + '"');
    return stats;
  }
  const bool is_complex = type.dtype == "complex64" || type.dtype == "complex128";
  const std::string_view part_dtype = type.dtype == "complex64" ? "float32" : "float64";
  const ir::Coding* coding = ir::Coding::of(is_complex ? part_dtype : type.dtype.view());
  if (coding == nullptr) throw Error(fmt::format("irscope cannot decode the dtype '{}'", type.dtype.view()));
  if (!coding->fills(payload.bytes.size(), is_complex ? 2 * count : count))
    throw Error(fmt::format("it has {} of data, which does not fit {}", counted(payload.bytes.size(), "byte"),
                            ir::type_text(&type)));
  const auto element = [&](size_t i) { return coding->element(payload.bytes, i); };
  if (!is_complex) return stats_of(count, 1, element);
  return stats_of(count, 1, [&](size_t i) {
    return std::complex(element(2 * i).as_real(), element(2 * i + 1).as_real());
  });
}

}  // namespace

TensorStats tensor_stats(const ir::Module& module, const ir::Value& value) {
  const ir::Tensor* tensor = value.data;
  if (tensor != nullptr && !tensor->digest.empty()) throw Error("the file holds only a hash of its contents");
  if (tensor == nullptr || (tensor->elements.empty() && tensor->bytes.empty() && tensor->location.empty()))
    throw Error("the file does not hold its contents");
  const auto count = static_cast<uint64_t>(ir::element_count(tensor->type).value_or(0));
  if (!tensor->elements.empty()) return stats_of_decoded(tensor->elements, count);
  if (count == 0 || tensor->load == nullptr) throw Error("irscope cannot decode its contents");
  try {
    return stats_of_payload(tensor->load(*tensor, module.source()), *tensor->type, count);
  } catch (const ParseError& error) {
    throw Error(fmt::format("its contents are damaged: {}", error.what()));
  }
}

std::optional<Spread> spread_of(const ir::Module& module, const ir::Value& value) try {
  const ir::Tensor* tensor = value.data;
  const auto count =
      static_cast<uint64_t>(tensor != nullptr ? ir::element_count(tensor->type).value_or(0) : 0);
  const ir::Coding* coding = count > 0 ? ir::Coding::of(tensor->type->dtype) : nullptr;
  if (coding == nullptr) return std::nullopt;
  Moments moments;
  std::vector<double> run;
  for (const ir::Attr& element : tensor->elements) run.push_back(element.as_real());
  if (!run.empty()) return moments.add(run);
  if (tensor->load == nullptr || (tensor->bytes.empty() && tensor->location.empty())) return std::nullopt;
  const ir::Payload payload = tensor->load(*tensor, module.source());
  if (!coding->fills(payload.bytes.size(), count)) return std::nullopt;
  Spread spread;
  for (size_t first = 0; first < count; first += run.size()) {
    run.resize(std::min<size_t>(count - first, 4096));
    coding->decode(payload.bytes, first, run);
    spread = moments.add(run);
  }
  return spread;
} catch (const std::runtime_error&) {  // The weights are external and absent, or damaged.
  return std::nullopt;
}

}  // namespace irscope::analysis
