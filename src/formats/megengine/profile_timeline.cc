#include "formats/megengine/profile.h"
#include "formats/megengine/tensors.h"
#include "formats/trace/items.h"
#include "formats/trace/timeline.h"

namespace irscope::formats::megengine {
namespace {

/// An execution shows three times under one `__id__`: dispatched, on the host, and as a kernel. Its tensors
/// are spans inside the second, which may end before or after the third.
class EagerTimelineReader {
 public:
  explicit EagerTimelineReader(ProfileBuilder& builder) : b_(builder), timeline_(builder) {}

  void read() {
    timeline_.keep_calls();
    timeline_.read([&](const trace::Span& span) { visit(span); });
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i] == kUnknown) rows_[i] = row_of(names_[i], {});
    }
    timeline_.finish(rows_);
  }

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  struct Operands {
    std::string key;
    std::vector<TimedTensor> inputs;
    std::vector<TimedTensor> outputs;
  };

  void visit(const trace::Span& span) {
    if (span.name.starts_with("Input ") || span.name.starts_with("Output ")) {
      add_operand(span);
      return;
    }
    if (span.name == "OpDispatch") return;
    const std::string_view id = trace::member(span.args, "__id__");
    const bool is_kernel = span.category == "Kernel";
    if (id.empty() && !is_kernel) return;
    const auto [found, is_new] = executions_.try_emplace(id.empty() ? span.name : id, rows_.size());
    if (is_new) {
      rows_.push_back(kUnknown);
      names_.push_back(span.name);
    }
    const uint32_t execution = found->second;
    if (is_kernel) {
      timeline_.add_kernel(span, execution);
      return;
    }
    rows_[execution] = row_of(span.name, operands_[span.thread]);
    operands_[span.thread] = {};
    timeline_.add_op(span, execution);
  }

  void add_operand(const trace::Span& span) {
    const std::string_view shape = trace::member(span.args, "shape");
    const std::string_view dtype = trace::bare(trace::member(span.args, "dtype"));
    Operands& operands = operands_[span.thread];
    operands.key.append(span.name.substr(0, 1)).append(dtype).append(shape);
    TimedTensor tensor{std::string(storage_of(dtype)), dims_in(shape)};
    if (tensor.dims->empty()) tensor.dims.reset();
    (span.name.starts_with("Input") ? operands.inputs : operands.outputs).push_back(std::move(tensor));
  }

  uint32_t row_of(std::string_view name, const Operands& operands) {
    const auto [row, is_new] = b_.row({name, operands.key});
    if (is_new) {
      b_[row].name = b_[row].type = trace::unescaped(name);
      b_[row].is_copy = name == "Copy";
      set_tensors(b_[row], operands.inputs, operands.outputs);
    }
    return row;
  }

  ProfileBuilder& b_;
  trace::Timeline timeline_;
  std::unordered_map<uint32_t, Operands> operands_;  // By thread, the tensors of the current op.
  std::unordered_map<std::string_view, uint32_t> executions_;
  std::vector<uint32_t> rows_;  // This and `names_` are indexed by execution.
  std::vector<std::string_view> names_;
};

bool is_eager_timeline(const Source& source) {
  return trace::starts_with_any_sign(source, {"\"OpDispatch\"", "\"__id__\"", "\"gpu_usgae_ratio\""});
}

}  // namespace

const ProfileFormat kTimeline = {"mge-timeline", true, is_eager_timeline,
                                 [](ProfileBuilder& builder) { EagerTimelineReader(builder).read(); }};

}  // namespace irscope::formats::megengine
