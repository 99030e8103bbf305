#include "measure/order_join.h"

#include <map>
#include <set>

#include "analysis/kernels.h"
#include "base/text.h"

namespace irscope::measure {
namespace {

constexpr uint32_t kNoParent = ir::TimedCall::kNoParent;

/// Which of a graph's ops a run is expected to show. A framework may skip any op that only moves data, or
/// carry out a small one under another name, so each try expects fewer.
enum class Expected : uint8_t { All, Computations, Kernels };

std::string plain_word(const ir::Dialect& dialect, std::string_view name) {
  std::string word = lower(name);
  std::erase(word, '_');
  return std::string(dialect.common_word(word));
}

/// Parses the element count out of a shape such as "1×3×224".
std::optional<int64_t> count_in(std::string_view shape) {
  constexpr std::string_view kTimes = "×";
  int64_t count = 1;
  for (size_t at = 0; shape != "scalar" && at <= shape.size();) {
    const size_t end = std::min(shape.find(kTimes, at), shape.size());
    const std::optional<int64_t> dim = parse_int(shape.substr(at, end - at));
    if (!dim || __builtin_mul_overflow(count, *dim, &count)) return std::nullopt;
    at = end + kTimes.size();
  }
  return count;
}

/// What the graph or the trace says of one op: a word for its type, and the sizes of its inputs.
struct Signature {
  uint32_t word = kNone;
  std::multiset<int64_t> counts;

  /// A trace lists the buffer that a kernel writes among its inputs, and leaves out packed weights.
  bool fits(const Signature& other) const {
    return word == other.word &&
           (std::ranges::includes(counts, other.counts) || std::ranges::includes(other.counts, counts));
  }
};

class CallPlacer {
 public:
  CallPlacer(const ir::Profile& profile, size_t first_placed, const ir::Module& module, bool is_backward)
      : calls_(profile.calls), module_(module), is_backward_(is_backward), timed_(profile.timings.size()) {
    for (size_t i = 0; i < first_placed; ++i) describe_timing(profile.timings[i], timed_[i]);
    for (const analysis::KernelLaunch& launch : analysis::launches_of(module, /*with_views=*/true))
      add_step(launch);
    for (const ir::TimedCall& call : calls_)
      in_backward_.push_back(profile.timings[call.timing].is_backward ||
                             (call.parent != kNoParent && in_backward_[call.parent]));
  }

  std::vector<PlacedCall> run() {
    std::vector<PlacedCall> placed;
    for (Expected expected : {Expected::All, Expected::Computations, Expected::Kernels}) {
      if (placed.empty()) placed = find_runs(expected);
    }
    return placed;
  }

 private:
  struct Step {
    ir::OpId op;
    Signature signature;
    Expected last_try;
  };

  void describe_timing(const ir::Timing& timing, Signature& signature) {
    if (timing.type.empty()) return;
    const size_t colons = timing.type.rfind("::");
    const std::string_view name =
        std::string_view(timing.type).substr(colons == std::string::npos ? 0 : colons + 2);
    const std::string word = plain_word(module_.dialect(), module_.dialect().bare_name(name));
    signature.word = words_.try_emplace(word, words_.size()).first->second;
    for (const std::string& shape : timing.input_shapes) {
      if (const std::optional<int64_t> count = count_in(shape); count > 1) signature.counts.insert(*count);
    }
  }

  /// An op whose type the trace never mentions is left out.
  void add_step(const analysis::KernelLaunch& launch) {
    const ir::Op& op = module_[launch.op];
    const ir::Dialect& dialect = module_.dialect();
    const ir::Attr* alias = ir::find_attr(op.attrs, "default_name");
    Step step = {launch.op};
    for (std::string_view name : {alias != nullptr ? alias->as_str().view() : "",
                                  launch.is_library ? "" : std::string_view(launch.kernel),
                                  dialect.title_of(op), dialect.bare_name(op.type)}) {
      const auto found = name.empty() ? words_.end() : words_.find(plain_word(dialect, name));
      if (found != words_.end() && step.signature.word == kNone) step.signature.word = found->second;
    }
    if (step.signature.word == kNone) return;
    // A generated kernel's operands in the graph need not be the buffers that it is given.
    for (const ir::Operand& operand : launch.is_library ? op.operands : std::span<const ir::Operand>()) {
      const std::optional<int64_t> count = operand.value ? ir::element_count(module_[operand.value].type) : 0;
      if (count > 1) step.signature.counts.insert(*count);
    }
    const bool is_product = op.kind == ir::OpKind::MatMul || op.kind == ir::OpKind::Convolution;
    step.last_try = op.kind <= ir::OpKind::Reduce ? Expected::Computations : Expected::All;
    if (is_product || !launch.is_implied) step.last_try = Expected::Kernels;
    steps_.push_back(std::move(step));
  }

  std::vector<PlacedCall> find_runs(Expected expected) const {
    std::set<uint32_t> words;
    for (const Step& step : steps_) {
      if (step.last_try >= expected) words.insert(step.signature.word);
    }
    std::vector<const Step*> wanted;
    for (const Step& step : steps_) {
      if (words.contains(step.signature.word)) wanted.push_back(&step);
    }
    std::vector<uint32_t> outermost;
    for (uint32_t call = 0; call < calls_.size();) {
      const bool is_wanted = words.contains(timed_[calls_[call].timing].word);
      if (is_wanted) outermost.push_back(call);
      call = is_wanted ? calls_[call].end : call + 1;
    }
    std::vector<PlacedCall> placed;
    for (size_t first = 0; !wanted.empty() && first + wanted.size() <= outermost.size(); ++first) {
      if (!is_run(outermost, first, wanted, words.size())) continue;
      for (size_t i = 0; i < wanted.size(); ++i) placed.push_back({outermost[first + i], wanted[i]->op});
      first += wanted.size() - 1;
    }
    return placed;
  }

  bool is_run(const std::vector<uint32_t>& outermost, size_t first, const std::vector<const Step*>& wanted,
              size_t word_count) const {
    const size_t end = first + wanted.size();
    if (calls_[outermost[first]].thread != calls_[outermost[end - 1]].thread) return false;
    uint32_t around = calls_[outermost[first]].parent;
    while (around != kNoParent && calls_[around].end <= outermost[end - 1]) around = calls_[around].parent;
    // A call around the run, such as that of a compiled function, must hold this run and nothing else like
    // it.
    if (around != kNoParent &&
        (in_backward_[around] != is_backward_ || (first > 0 && outermost[first - 1] > around) ||
         (end < outermost.size() && outermost[end] < calls_[around].end)))
      return false;
    bool has_shapes = false;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Signature& timed = timed_[calls_[outermost[first + i]].timing];
      if (!timed.fits(wanted[i]->signature)) return false;
      has_shapes |= !timed.counts.empty() && !wanted[i]->signature.counts.empty();
    }
    // Ops of one type and no known shapes would fit anywhere in a trace.
    return around != kNoParent || has_shapes || word_count > 1;
  }

  const std::vector<ir::TimedCall>& calls_;
  const ir::Module& module_;
  bool is_backward_;
  std::map<std::string, uint32_t> words_;
  std::vector<Signature> timed_;  // By timing.
  std::vector<Step> steps_;
  std::vector<bool> in_backward_;  // By call.
};

void move_time(std::optional<ir::Duration>& from, std::optional<ir::Duration>& to, std::optional<double> us,
               bool is_own) {
  if (!from) return;
  from->us = std::max(from->us - us.value_or(0), 0.0);
  --from->calls;
  if (!us && !is_own) return;
  if (!to) to.emplace();
  to->us += us.value_or(0);
}

}  // namespace

std::vector<PlacedCall> place_calls(const ir::Profile& profile, size_t first_placed, const ir::Module& module,
                                    bool is_backward) {
  if (profile.calls.empty()) return {};
  return CallPlacer(profile, first_placed, module, is_backward).run();
}

std::vector<ir::OpId> split_timings(ir::Profile& profile, std::span<const PlacedCall> placed,
                                    const ir::Module& module) {
  const size_t first_new = profile.timings.size();
  std::map<ir::OpId, uint32_t> timing_of;
  std::vector<ir::OpId> ops;
  std::vector<int64_t> counts;
  for (const auto& [first, op] : placed) {
    const auto [found, is_new] = timing_of.try_emplace(op, profile.timings.size());
    if (is_new) {
      ir::Timing timing = profile.timings[profile.calls[first].timing];
      timing.device = timing.host = std::nullopt;
      if (!module[op].name.empty()) timing.name = module[op].name.string();
      profile.timings.push_back(std::move(timing));
      ops.push_back(op);
      counts.push_back(0);
    }
    ++counts[found->second - first_new];
    ir::Timing& to = profile.timings[found->second];
    for (uint32_t index = first; index < profile.calls[first].end; ++index) {
      ir::TimedCall& call = profile.calls[index];
      if (call.timing >= first_new) continue;
      ir::Timing& from = profile.timings[std::exchange(call.timing, found->second)];
      move_time(from.device, to.device, call.device_us, index == first);
      move_time(from.host, to.host, call.host_us, index == first);
    }
  }
  for (size_t i = 0; i < profile.timings.size(); ++i) {
    for (std::optional<ir::Duration>* time : {&profile.timings[i].device, &profile.timings[i].host}) {
      if (*time && i >= first_new) (*time)->calls = counts[i - first_new];
      if (*time && (*time)->calls <= 0) time->reset();
    }
  }
  return ops;
}

}  // namespace irscope::measure
