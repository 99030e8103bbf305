#include "analysis/quantisation.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/tensor_stats.h"
#include "base/record.h"
#include "ir/elements.h"

namespace irscope::analysis {
namespace {

/// With 8 bits, this scale spans 2.5e8. No activation does, but a mask that was calibrated with them may.
constexpr double kLargestScale = 1e6;
/// The least number that rounds to infinity in float16.
constexpr double kFloat16Overflow = 65520;
/// No ordinary factor or term brings a constant of this size back into float16's range.
constexpr double kBeyondRescue = 1e9;

bool is_float_type(const ir::Type* type) { return type != nullptr && contains(type->dtype, "float"); }
bool is_float16(const ir::Type* type) { return type != nullptr && type->dtype == "float16"; }

bool only_moves(const ir::Op& op) {
  return op.kind == ir::OpKind::Reshape || op.kind == ir::OpKind::Identity || op.kind == ir::OpKind::Index;
}

class QuantisationChecker {
 public:
  QuantisationChecker(const ir::Module& module, const ops::Inference& inference, size_t most_bytes)
      : module_(module), inference_(inference), most_bytes_(most_bytes) {}

  std::vector<Finding> run() {
    for (const ir::Op& op : module_.ops()) {
      const ir::Quantising role = module_.dialect().quantising(op);
      if (role != ir::Quantising::None) check_scales(op, role);
      if (role == ir::Quantising::Dequantises) check_pair(op);
      if (role == ir::Quantising::None && op.kind == ir::OpKind::Convert) check_cast(op);
      check_stored_infinities(op);
    }
    return std::move(findings_);
  }

 private:
  /// Returns the elements of a weight or a constant, or none if they cannot be read.
  std::vector<double> numbers_of(ir::ValueId value) const {
    const ir::Tensor* tensor = value ? module_[value].data : nullptr;
    if (tensor == nullptr) return {};
    if (!tensor->elements.empty()) return list_of(tensor->elements, &ir::Attr::as_real);
    const ir::Coding* coding = tensor->type != nullptr ? ir::Coding::of(tensor->type->dtype) : nullptr;
    const std::optional<int64_t> count = ir::element_count(tensor->type);
    if (coding == nullptr || !count || tensor->load == nullptr || !is_small_enough(*tensor)) return {};
    try {
      const ir::Payload payload = tensor->load(*tensor, module_.source());
      std::vector<double> numbers(coding->fills(payload.bytes.size(), *count) ? *count : 0);
      coding->decode(payload.bytes, 0, numbers);
      return numbers;
    } catch (const std::runtime_error&) {
      return {};  // The reader has warned of weights that are absent.
    }
  }

  bool is_small_enough(const ir::Tensor& tensor) const {
    return static_cast<uint64_t>(ir::byte_count(tensor.type).value_or(0)) <= most_bytes_;
  }

  void add(std::string_view rule, const ir::Op& op, const std::string& message, ir::OpId other = {}) {
    Finding& finding = findings_.emplace_back(
        Finding{rule, true, {module_.id(op)}, "", op_text(module_, module_.id(op)) + message});
    if (other) finding.ops.push_back(other);
  }

  void check_scale(const ir::Op& op, double scale) {
    add("scale", op,
        fmt::format(" has a scale of {:.3g}{}", scale,
                    std::isfinite(scale) && scale != 0 ? ", which rounds every ordinary value to one step; a "
                                                         "mask may have been calibrated with the data"
                                                       : ""));
  }

  /// A pair is reported once, at the op that quantises.
  void check_scales(const ir::Op& op, ir::Quantising role) {
    std::vector<double> scales;
    for (size_t slot = 1; slot < op.operands.size(); ++slot) {
      const ir::Operand& operand = op.operands[slot];
      const bool is_scale = contains(operand.port, "scale") ||
                            (operand.port.empty() && (slot == 1 || role == ir::Quantising::Computes));
      if (is_scale && operand.value && module_[operand.value].data != nullptr &&
          is_float_type(module_[operand.value].data->type))
        std::ranges::copy(numbers_of(operand.value), std::back_inserter(scales));
    }
    if (const ir::Attr* scale = ir::find_attr(op.attrs, "scale"); scale != nullptr && scale->is_number())
      scales.push_back(scale->as_real());
    const auto bad = std::ranges::find_if(
        scales, [](double scale) { return scale == 0 || !(std::abs(scale) <= kLargestScale); });
    if (bad == scales.end()) return;
    const ir::OpId quantiser = role == ir::Quantising::Dequantises ? quantiser_of(op) : ir::OpId();
    if (!quantiser || op.operands.size() < 2 || module_[quantiser].operands[1].value != op.operands[1].value)
      check_scale(op, *bad);
  }

  /// Returns the op that quantised the first operand, past any ops that only move it.
  ir::OpId quantiser_of(const ir::Op& dequantiser) const {
    constexpr int kMostSteps = 8;
    const ir::Op* op = &dequantiser;
    for (int step = 0; step < kMostSteps && !op->operands.empty(); ++step) {
      const ir::OpId producer = op->operands[0].value ? module_[op->operands[0].value].op : ir::OpId();
      if (!producer) break;
      op = &module_[producer];
      if (module_.dialect().quantising(*op) == ir::Quantising::Quantises)
        return op->operands.size() > 1 ? producer : ir::OpId();
      if (!only_moves(*op)) break;
    }
    return {};
  }

  void check_pair(const ir::Op& op) {
    const ir::OpId quantiser = quantiser_of(op);
    for (size_t slot = 1; quantiser && slot < std::min<size_t>(op.operands.size(), 3); ++slot) {
      if (slot >= module_[quantiser].operands.size()) return;
      const std::vector<double> first = numbers_of(module_[quantiser].operands[slot].value);
      const std::vector<double> second = numbers_of(op.operands[slot].value);
      if (first.size() != second.size()) continue;
      // A scale may have been rounded to float16 on one side.
      const auto [a, b] = std::ranges::mismatch(
          first, second, [](double x, double y) { return !(std::abs(x - y) > 1e-3 * std::abs(x)); });
      if (a == first.end()) continue;
      add("pair", op,
          fmt::format(" has a {} of {:.6g}, but {} quantised with {:.6g}", slot == 1 ? "scale" : "zero point",
                      *b, op_text(module_, quantiser), *a),
          quantiser);
      return;
    }
  }

  /// Looks for a finite constant that reaches a cast to float16 and is too large for it.
  void check_cast(const ir::Op& cast) {
    constexpr size_t kMostVisited = 16;
    if (cast.operands.empty() || cast.results.empty() || !is_float16(inference_.type(cast.results[0])))
      return;
    std::vector<std::pair<ir::ValueId, double>> sources = {{cast.operands[0].value, kFloat16Overflow}};
    for (size_t i = 0; i < std::min(sources.size(), kMostVisited); ++i) {
      const auto [value, limit] = sources[i];
      if (!value || !is_float_type(inference_.type(value)) || is_float16(inference_.type(value))) continue;
      for (double number : numbers_of(value)) {
        if (!std::isfinite(number) || std::abs(number) < limit) continue;
        add("overflow", cast,
            fmt::format(" turns the constant {:.3g} into an infinity, since float16 ends at 65504", number));
        return;
      }
      const ir::Op* producer = module_[value].op ? &module_[module_[value].op] : nullptr;
      if (producer == nullptr) continue;
      const std::string name = lower(module_.dialect().bare_name(producer->type));
      const bool keeps_values = only_moves(*producer) || ir::is_among(name, "where select");
      if (!keeps_values && !ir::is_among(name, "add sub subtract mul multiply")) continue;
      for (const ir::Operand& operand : producer->operands)
        sources.emplace_back(operand.value, keeps_values ? limit : kBeyondRescue);
    }
  }

  /// An infinity is a sound bound or mask, but as a factor it can only be a number that overflowed.
  void check_stored_infinities(const ir::Op& op) {
    for (const ir::Operand& operand : op.operands) {
      const ir::Tensor* tensor = operand.value ? module_[operand.value].data : nullptr;
      if (tensor == nullptr || !is_float16(tensor->type) || !is_small_enough(*tensor)) continue;
      const bool multiplies =
          op.kind == ir::OpKind::MatMul || op.kind == ir::OpKind::Convolution ||
          op.kind == ir::OpKind::Normalization ||
          ir::is_among(lower(module_.dialect().bare_name(op.type)), "mul multiply div divide");
      const std::optional<Spread> spread =
          multiplies ? spread_of(module_, module_[operand.value]) : std::nullopt;
      if (spread && !std::isfinite(spread->mean))
        add("overflow", op,
            fmt::format(" computes with the float16 constant '{}', which is not finite",
                        module_[operand.value].name.view()));
    }
  }

  const ir::Module& module_;
  const ops::Inference& inference_;
  size_t most_bytes_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_quantisation(const ir::Module& module, const ops::Inference& inference,
                                        size_t most_bytes) {
  return QuantisationChecker(module, inference, most_bytes).run();
}

}  // namespace irscope::analysis
