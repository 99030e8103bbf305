// PyTorch writes no mapping for a backward graph or into a plain log. The graph's inputs and outputs and the
// library calls then tell which value some buffers hold, and each kernel holds the ops that lead from the
// buffers that it reads to those that it writes.

#include "formats/torch/kernel_ops.h"

#include <set>

#include "base/text.h"
#include "formats/torch/op_types.h"

namespace irscope::formats::torch {
namespace {

/// A set of roots, which are the graph's inputs and the library calls that a value depends on directly.
class Roots {
 public:
  void add(size_t root) {
    words_.resize(std::max(words_.size(), root / 64 + 1));
    words_[root / 64] |= uint64_t{1} << (root % 64);
  }
  void add(const Roots& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }
  bool has_all(const Roots& other) const {
    for (size_t i = 0; i < other.words_.size(); ++i) {
      if ((other.words_[i] & ~(i < words_.size() ? words_[i] : 0)) != 0) return false;
    }
    return true;
  }

 private:
  std::vector<uint64_t> words_;
};

std::optional<int64_t> count_of(const BufferType& type) {
  int64_t count = 1;
  for (std::string_view dim : split(type.dims.value_or("?"), ',')) {
    const std::optional<int64_t> size = trim(dim).empty() ? 1 : parse_int(trim(dim));
    if (!size || __builtin_mul_overflow(count, *size, &count)) return std::nullopt;
  }
  return count;
}

/// Returns "mm" for `extern_kernels.mm`, `aten.mm.default` and `torch.ops.aten.mm.out`.
std::string_view operation_called(std::string_view name) {
  if (name.starts_with("torch.ops.")) name.remove_prefix(10);
  name.remove_prefix(name.find('.') + 1);
  name = name.substr(0, name.find('.'));
  if (name.ends_with('_')) name.remove_suffix(1);
  return name == "bias_addmm" ? "addmm" : name;
}

class OpFinder {
 public:
  OpFinder(const ir::Module& graph, const Wrapper& wrapper)
      : graph_(graph),
        wrapper_(wrapper),
        ops_(graph[ir::BlockId(0)].ops),
        values_(wrapper.contents.size()),
        launch_of_(graph.ops().size(), kNone),
        user_counts_(graph.values().size()),
        found_{std::vector<LaunchOps>(wrapper.launches.size())} {
    for (ir::OpId op : ops_) {
      by_name_[graph[op].name.view()] = op;
      for (const ir::Operand& operand : graph[op].operands) {
        if (operand.value) ++user_counts_[operand.value.index];
      }
    }
    for (const WrapperLaunch& launch : wrapper.launches) {
      if (launch.kernel == kNone) called_[operation_called(launch.name)];
    }
    for (ir::OpId op : ops_) {
      if (const auto found = called_.find(operation_called(graph[op].type)); found != called_.end())
        found->second.push_back(op);
    }
  }

  KernelOps run(const json::Value& mapping) {
    TextMap<const json::Value*> lists;
    for (const json::Value& entry : mapping.items()) lists[entry.key()] = &entry;
    for (size_t i = 0; i < wrapper_.launches.size(); ++i) {
      const WrapperLaunch& launch = wrapper_.launches[i];
      const auto list = lists.find(launch.handle.empty() ? launch.name : launch.handle);
      if (list == lists.end()) continue;
      for (const json::Value& name : list->second->items())
        found_.launches[i].named.push_back(name.as_string());
    }
    bind_boundary();
    find_roots();
    for (uint32_t i = 0; i < wrapper_.launches.size(); ++i) {
      available_.push_back(roots_read_by(wrapper_.launches[i], /*through_kernels=*/true));
      if (wrapper_.launches[i].kernel == kNone) find_library_op(i);
    }
    find_roots();
    for (uint32_t i = wrapper_.launches.size(); i-- > 0;) {
      if (wrapper_.launches[i].kernel != kNone) find_kernel_ops(i);
    }
    return std::move(found_);
  }

 private:
  ir::ValueId without_views(ir::ValueId value) const {
    for (size_t step = 0;
         step < ops_.size() && value && graph_[value].op && is_free_view(graph_[graph_[value].op]); ++step)
      value = graph_[graph_[value].op].operands[0].value;
    return value;
  }

  void bind(uint32_t contents, ir::ValueId value) {
    if (contents != kNone && value) values_[contents].insert(without_views(value));
  }

  void bind_boundary() {
    const ir::Block& block = graph_[ir::BlockId(0)];
    for (size_t i = 0; i < std::min(block.arguments.size(), wrapper_.inputs.size()); ++i)
      bind(wrapper_.inputs[i], block.arguments[i]);
    for (size_t i = 0; block.yields.size() == wrapper_.outputs.size() && i < block.yields.size(); ++i)
      bind(wrapper_.outputs[i].contents, block.yields[i]);
  }

  /// Until the library calls have been found, every op of a type that is called counts as one.
  void find_roots() {
    std::vector<bool> is_root(graph_.ops().size());
    for (const auto& [name, ops] : called_) {
      for (ir::OpId op : ops) is_root[op.index] = roots_.empty() || launch_of_[op.index] != kNone;
    }
    roots_.assign(graph_.values().size(), {});
    const std::vector<ir::ValueId>& inputs = graph_[ir::BlockId(0)].arguments;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (graph_[inputs[i]].type == nullptr || graph_[inputs[i]].type->kind == ir::Type::Kind::Tensor)
        roots_[inputs[i].index].add(i);
    }
    root_numbers_.resize(graph_.ops().size());
    size_t next = inputs.size();
    for (ir::OpId op : ops_) {
      if (called_.contains(operation_called(graph_[op].type))) root_numbers_[op.index] = next++;
      Roots roots = is_root[op.index] ? Roots() : operand_roots(op);
      if (is_root[op.index]) roots.add(root_numbers_[op.index]);
      for (ir::ValueId result : graph_[op].results) roots_[result.index] = roots;
    }
  }

  Roots operand_roots(ir::OpId op) const {
    Roots roots;
    for (const ir::Operand& operand : graph_[op].operands) {
      if (operand.value) roots.add(roots_[operand.value.index]);
    }
    return roots;
  }

  bool is_from_kernel(uint32_t contents) const {
    const uint32_t writer = wrapper_.contents[contents].writer;
    return writer != kNone && wrapper_.launches[writer].kernel != kNone;
  }

  Roots roots_read_by(const WrapperLaunch& launch, bool through_kernels) const {
    Roots roots;
    for (const Reference& read : launch.reads) {
      if (is_from_kernel(read.contents)) {
        if (through_kernels) roots.add(available_[wrapper_.contents[read.contents].writer]);
        continue;
      }
      for (ir::ValueId value : values_[read.contents]) roots.add(roots_[value.index]);
    }
    return roots;
  }

  std::vector<ir::ValueId> tensor_operands(ir::OpId op) const {
    std::vector<ir::ValueId> values;
    for (const ir::Operand& operand : graph_[op].operands) {
      const ir::Type* type = operand.value ? graph_[operand.value].type : nullptr;
      if (operand.value && graph_[operand.value].role != ir::ValueRole::Constant &&
          (type == nullptr || type->kind == ir::Type::Kind::Tensor))
        values.push_back(operand.value);
    }
    return values;
  }

  /// Ranks an op as the one that a library call carries out. The earliest of equals is taken.
  std::tuple<bool, bool, int, bool> merit_of(ir::OpId op, uint32_t index) const {
    const WrapperLaunch& launch = wrapper_.launches[index];
    const std::vector<ir::ValueId> operands = tensor_operands(op);
    const auto has_dims = [&](ir::ValueId value, const BufferType& type) {
      std::string dims(type.dims.value_or(""));
      std::erase(dims, ' ');
      const std::vector<std::string_view> parts = split(dims, ',');
      return join({parts.begin(), parts.end()}, "×") == ir::shape_text(graph_[value].type);
    };
    int agreements = 0;
    for (size_t i = 0; operands.size() == launch.reads.size() && i < operands.size(); ++i) {
      const std::set<ir::ValueId>& held = values_[launch.reads[i].contents];
      if (!held.empty()) agreements += held.contains(without_views(operands[i])) ? 2 : -2;
      agreements += has_dims(operands[i], launch.reads[i].type) ? 1 : 0;
    }
    const std::vector<std::string_view> comment = words_in(launch.source_nodes);
    return {std::ranges::count(found_.launches[index].named, graph_[op].name.view()) > 0,
            available_[index].has_all(operand_roots(op)), agreements,
            std::ranges::count(comment, graph_[op].name.view()) > 0};
  }

  void find_library_op(uint32_t index) {
    constexpr size_t kMostCandidates = 256;
    const WrapperLaunch& launch = wrapper_.launches[index];
    std::vector<ir::OpId> candidates;
    for (std::string_view name : found_.launches[index].named) {
      const auto named = by_name_.find(name);
      if (named != by_name_.end() && launch_of_[named->second.index] == kNone &&
          operation_called(graph_[named->second].type) == operation_called(launch.name))
        candidates.push_back(named->second);
    }
    const bool is_named = !candidates.empty();
    for (ir::OpId op : called_[operation_called(launch.name)]) {
      if (!is_named && launch_of_[op.index] == kNone && candidates.size() < kMostCandidates)
        candidates.push_back(op);
    }
    if (candidates.empty()) return;
    const ir::OpId op = std::ranges::max(candidates, {}, [&](ir::OpId one) { return merit_of(one, index); });
    found_.is_inferred |= !is_named;
    found_.launches[index].ops = {op};
    launch_of_[op.index] = index;
    const std::vector<ir::ValueId> operands = tensor_operands(op);
    for (size_t i = 0; operands.size() == launch.reads.size() && i < operands.size(); ++i) {
      if (is_from_kernel(launch.reads[i].contents)) bind(launch.reads[i].contents, operands[i]);
    }
    for (uint32_t contents : launch.writes) {
      const size_t element = wrapper_.contents[contents].element.value_or(0);
      if (element < graph_[op].results.size()) bind(contents, graph_[op].results[element]);
    }
  }

  /// Returns whether the kernel reads the value from a buffer. Inductor stores reductions and values with
  /// several users, so such a value is taken to be in a buffer of its size that an earlier kernel could have
  /// filled.
  bool is_loaded(ir::ValueId value, const WrapperLaunch& launch, const Roots& direct) {
    const auto holds_it = [&](const Reference& read) { return values_[read.contents].contains(value); };
    if (std::ranges::any_of(launch.reads, holds_it)) return true;
    const ir::Op& op = graph_[graph_[value].op];
    const bool is_stored = op.kind == ir::OpKind::Reduce || user_counts_[value.index] > 1;
    if (is_free_view(op) || (op.kind != ir::OpKind::Reduce && direct.has_all(roots_[value.index])))
      return false;
    for (const Reference& read : launch.reads) {
      const Contents& contents = wrapper_.contents[read.contents];
      const bool is_part = !contents.type.dims;
      if (!is_from_kernel(read.contents) || !available_[contents.writer].has_all(roots_[value.index]))
        continue;
      const std::optional<int64_t> count = count_of(contents.type);
      if (!is_part &&
          (!values_[read.contents].empty() || (count && count != ir::element_count(graph_[value].type))))
        continue;
      const auto is_out_of_reach = [&](const ir::Operand& operand) {
        return operand.value && is_root(without_views(operand.value)) &&
               !direct.has_all(roots_[operand.value.index]);
      };
      if (!is_stored && std::ranges::none_of(op.operands, is_out_of_reach)) continue;
      values_[read.contents].insert(value);
      return true;
    }
    return false;
  }

  bool is_root(ir::ValueId value) const {
    return !value || !graph_[value].op || launch_of_[graph_[value].op.index] != kNone;
  }

  void find_kernel_ops(uint32_t index) {
    const WrapperLaunch& launch = wrapper_.launches[index];
    std::set<ir::OpId> ops;
    for (std::string_view name : found_.launches[index].named) {
      const auto named = by_name_.find(name);
      if (named != by_name_.end() && launch_of_[named->second.index] == kNone) ops.insert(named->second);
    }
    if (found_.launches[index].named.empty()) {
      found_.is_inferred = true;
      const Roots direct = roots_read_by(launch, /*through_kernels=*/false);
      std::vector<ir::OpId> open;
      for (uint32_t contents : launch.writes) {
        for (ir::ValueId value : values_[contents]) {
          if (!is_root(value) && ops.insert(graph_[value].op).second) open.push_back(graph_[value].op);
        }
      }
      for (size_t next = 0; next < open.size(); ++next) {
        for (const ir::Operand& operand : graph_[open[next]].operands) {
          if (is_root(operand.value) || ops.contains(graph_[operand.value].op) ||
              is_loaded(operand.value, launch, direct))
            continue;
          open.push_back(*ops.insert(graph_[operand.value].op).first);
        }
      }
    }
    found_.launches[index].ops.assign(ops.begin(), ops.end());
  }

  const ir::Module& graph_;
  const Wrapper& wrapper_;
  const std::vector<ir::OpId>& ops_;
  TextMap<ir::OpId> by_name_;
  std::map<std::string_view, std::vector<ir::OpId>>
      called_;                                 // The ops of each type that a library carries out.
  std::vector<std::set<ir::ValueId>> values_;  // By contents, the values that it is known to hold.
  std::vector<uint32_t> launch_of_;            // By op, its library call.
  std::vector<uint32_t> user_counts_;
  std::vector<size_t> root_numbers_;
  std::vector<Roots> roots_;      // By value.
  std::vector<Roots> available_;  // By launch, the roots that reach it, through other kernels or not.
  KernelOps found_;
};

}  // namespace

KernelOps ops_of_launches(const ir::Module& graph, const Wrapper& wrapper, const json::Value& mapping) {
  return OpFinder(graph, wrapper).run(mapping);
}

bool is_free_view(const ir::Op& op) {
  return !op.operands.empty() && op.operands[0].value && op.regions.empty() && may_be_view(op.type) &&
         op.kind != ir::OpKind::Convert;
}

}  // namespace irscope::formats::torch
