#include "formats/torch/kernel_graph.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"

namespace irscope::formats::torch {
namespace {

void describe_launch(ir::Builder& builder, ir::OpId op, const Wrapper& wrapper, const WrapperLaunch& launch,
                     std::span<const std::string_view> named) {
  std::vector<ir::Attr> attrs(builder[op].attrs.begin(), builder[op].attrs.end());
  const auto add = [&](std::string_view name, std::string_view text) {
    if (!text.empty()) attrs.push_back(ir::Attr::string(builder.str(text)).named(builder.str(name)));
  };
  if (launch.kernel == kNone) {
    add("library_call", launch.name);
  } else {
    add("code", wrapper.kernels[launch.kernel].text);
    add("default_name", wrapper.kernels[launch.kernel].profile_name);
  }
  std::vector<ir::Attr> names;
  for (std::string_view name : named) names.push_back(ir::Attr::symbol(builder.str(name)));
  if (!names.empty()) attrs.push_back(builder.list(names).named(builder.str("provenance")));
  builder[op].attrs = builder.store<ir::Attr>(attrs);
  builder[op].offset = launch.offset;
}

/// The graph's own values stay at the top level, so ops there need no new operands. Such a value becomes a
/// result of the last kernel that computes it, when it is first needed.
class KernelGrouper {
 public:
  KernelGrouper(ir::Builder& builder, const Wrapper& wrapper)
      : b_(builder),
        wrapper_(wrapper),
        ops_(builder.module().ops().begin(), builder.module().ops().end()),
        order_(std::exchange(builder[ir::Builder::main_block()].ops, {})),
        is_placed_(ops_.size()),
        is_at_top_(ops_.size()) {
    for (const ir::Value& value : builder.module().values()) producers_.push_back(value.op);
    is_defined_.resize(producers_.size());
    for (size_t i = 0; i < ops_.size(); ++i) b_[ir::OpId(i)].offset = wrapper.offset;
  }

  void run(const KernelOps& held) {
    for (size_t i = 0; i < held.launches.size(); ++i) {
      const WrapperLaunch& launch = wrapper_.launches[i];
      const LaunchOps& own = held.launches[i];
      offset_ = launch.offset;
      const bool is_call = launch.kernel == kNone && !own.ops.empty();
      if (is_call) place_at_top(own.ops[0]);
      describe_launch(b_, is_call ? own.ops[0] : add_kernel(launch, own.ops), wrapper_, launch, own.named);
    }
    offset_ = wrapper_.offset;
    for (ir::ValueId value : std::vector(b_[ir::Builder::main_block()].yields)) define(value);
    for (ir::OpId op : order_) {
      if (!is_placed_[op.index]) place_at_top(op);
    }
    for (size_t i = 0; i < producers_.size(); ++i) {
      const ir::OpId producer = producers_[i];
      if (producer && ops_[producer.index].block == ir::Builder::main_block() && !is_defined_[i])
        b_[ir::ValueId(i)].op = {};
    }
  }

 private:
  /// Where a kernel has computed one of the graph's values.
  struct Inner {
    ir::OpId kernel;
    ir::ValueId value;
    bool is_used_inside;  // A view that nothing in the kernel uses is what the kernel copies out.
  };

  /// Puts the op into a block, or a copy of it if it already stands elsewhere.
  ir::OpId place(ir::OpId op, ir::BlockId block) {
    ir::OpId placed = op;
    if (is_placed_[op.index]) {
      placed = b_.add_op(block, ops_[op.index].type, offset_);
    } else {
      b_[block].ops.push_back(op);
    }
    is_placed_[op.index] = true;
    b_[placed] = ops_[op.index];
    b_[placed].block = block;
    b_[placed].offset = offset_;
    return placed;
  }

  /// Returns the op that must first be placed at the top level for the value to exist there, if there is one.
  ir::OpId make_available(ir::ValueId value) {
    const ir::OpId producer = value && value.index < producers_.size() ? producers_[value.index] : ir::OpId();
    if (!producer || is_defined_[value.index] || is_at_top_[producer.index]) return {};
    const auto inner = inners_.find(value);
    if (inner == inners_.end() || (inner->second.is_used_inside && is_free_view(ops_[producer.index])))
      return producer;
    const ir::OpId kernel = inner->second.kernel;
    const ir::BlockId block = b_[b_[kernel].regions[0]].blocks[0];
    std::vector<ir::ValueId> results(b_[kernel].results.begin(), b_[kernel].results.end());
    b_[value].op = kernel;
    b_[value].index = results.size();
    b_.add_flow({ir::Flow::Kind::Exit, inner->second.value, value, {}, b_[value].index, block});
    b_[block].yields.push_back(inner->second.value);
    results.push_back(value);
    b_[kernel].results = b_.store<ir::ValueId>(results);
    is_defined_[value.index] = true;
    return {};
  }

  void define(ir::ValueId value) {
    if (const ir::OpId producer = make_available(value)) place_at_top(producer);
  }

  void place_at_top(ir::OpId first) {
    if (is_at_top_[first.index]) return;
    is_at_top_[first.index] = true;
    for (std::vector<std::pair<ir::OpId, size_t>> stack = {{first, 0}}; !stack.empty();) {
      const auto [op, slot] = stack.back();
      if (slot < ops_[op.index].operands.size()) {
        ++stack.back().second;
        if (const ir::OpId producer = make_available(ops_[op.index].operands[slot].value)) {
          is_at_top_[producer.index] = true;
          stack.emplace_back(producer, 0);
        }
        continue;
      }
      stack.pop_back();
      const ir::OpId placed = place(op, ir::Builder::main_block());
      for (ir::ValueId result : b_[placed].results) {
        b_[result].op = placed;
        is_defined_[result.index] = true;
      }
    }
  }

  /// Adds the tuples that the ops read. An op with a body stays outside, since its flows name its operands.
  std::set<ir::OpId> members_of(const std::vector<ir::OpId>& ops) const {
    std::set<ir::OpId> members;
    for (ir::OpId id : ops) {
      const ir::Op& op = ops_[id.index];
      const bool is_product = op.kind == ir::OpKind::MatMul || op.kind == ir::OpKind::Convolution;
      if (!op.regions.empty() || op.callee || (is_product && is_placed_[id.index])) continue;
      members.insert(id);
      for (const ir::Operand& operand : op.operands) {
        const ir::OpId producer = operand.value ? producers_[operand.value.index] : ir::OpId();
        if (producer && ops_[producer.index].is_syntax && ops_[producer.index].regions.empty())
          members.insert(producer);
      }
    }
    // PyTorch's mapping leaves out some of the views between two of a kernel's ops.
    for (ir::OpId member : std::vector(members.begin(), members.end())) {
      for (const ir::Operand& operand : ops_[member.index].operands) {
        std::vector<ir::OpId> views;
        ir::OpId at = operand.value ? producers_[operand.value.index] : ir::OpId();
        while (at && !members.contains(at) && is_free_view(ops_[at.index]) && views.size() < ops_.size())
          at = producers_[ops_[views.emplace_back(at).index].operands[0].value.index];
        if (members.contains(at)) members.insert(views.begin(), views.end());
      }
    }
    return members;
  }

  ir::OpId add_kernel(const WrapperLaunch& launch, const std::vector<ir::OpId>& ops) {
    const std::set<ir::OpId> members = members_of(ops);
    std::vector<ir::ValueId> inputs;
    std::map<ir::ValueId, ir::ValueId> inside;
    for (ir::OpId op : members) {
      for (const ir::Operand& operand : ops_[op.index].operands) {
        const ir::ValueId value = operand.value;
        if (!value || members.contains(producers_[value.index]) ||
            b_[value].role == ir::ValueRole::Constant || !inside.emplace(value, ir::ValueId()).second)
          continue;
        define(value);
        inputs.push_back(value);
      }
    }
    const ir::OpId kernel = b_.add_op(ir::Builder::main_block(), "$kernel", offset_);
    b_[kernel].name = b_.str(launch.name);
    const ir::BlockId block = b_.add_block(b_.add_region(kernel, launch.name));
    const std::span<ir::Operand> slots = b_.add_operands(kernel, inputs.size());
    for (uint32_t slot = 0; slot < inputs.size(); ++slot) {
      const ir::ValueId argument = inside[inputs[slot]] = b_.add_argument(block);
      slots[slot].value = inputs[slot];
      b_[argument].type = b_[inputs[slot]].type;
      b_.add_flow({ir::Flow::Kind::Enter, inputs[slot], argument, kernel, slot, block});
    }
    for (ir::OpId op : members) add_member(op, kernel, block, inside);
    b_[kernel].scope = shared_scope_of(members);
    return kernel;
  }

  void add_member(ir::OpId op, ir::OpId kernel, ir::BlockId block,
                  std::map<ir::ValueId, ir::ValueId>& inside) {
    const ir::Op& original = ops_[op.index];
    const ir::OpId placed = place(op, block);
    std::vector<ir::Operand> operands(original.operands.begin(), original.operands.end());
    for (ir::Operand& operand : operands) {
      if (const auto made = inners_.find(operand.value);
          made != inners_.end() && made->second.kernel == kernel)
        made->second.is_used_inside = true;
      if (const auto found = inside.find(operand.value); found != inside.end()) operand.value = found->second;
    }
    b_[placed].operands = b_.store<ir::Operand>(operands);
    b_[placed].results = {};
    const std::span<const ir::ValueId> results = b_.add_results(placed, original.results.size());
    for (uint32_t i = 0; i < results.size(); ++i) {
      b_[results[i]] = b_[original.results[i]];
      b_[results[i]].op = placed;
      b_[results[i]].index = i;
      inside[original.results[i]] = results[i];
      inners_[original.results[i]] = {kernel, results[i], false};
    }
  }

  Str shared_scope_of(const std::set<ir::OpId>& members) {
    std::optional<std::vector<std::string_view>> common;
    for (ir::OpId op : members) {
      const std::vector<std::string_view> steps = split(ops_[op.index].scope, '/');
      if (!common) common = steps;
      common->erase(std::ranges::mismatch(*common, steps).in1, common->end());
    }
    return common ? b_.str(join({common->begin(), common->end()}, "/")) : Str();
  }

  ir::Builder& b_;
  const Wrapper& wrapper_;
  std::vector<ir::Op> ops_;  // This and the next two are the graph as it was.
  std::vector<ir::OpId> order_;
  std::vector<ir::OpId> producers_;
  std::vector<bool> is_placed_;
  std::vector<bool> is_at_top_;
  std::vector<bool> is_defined_;  // By value: whether it exists at the top level.
  std::map<ir::ValueId, Inner> inners_;
  size_t offset_ = 0;
};

class LaunchPrinter {
 public:
  explicit LaunchPrinter(const Wrapper& wrapper) : wrapper_(wrapper) {}

  std::string run() {
    std::vector<std::string> parameters = {"self"};
    for (uint32_t input : wrapper_.inputs)
      parameters.push_back(declaration(name_of(input), wrapper_.contents[input].type));
    text_ = fmt::format("def forward({}):\n", join(parameters, ", "));
    for (size_t i = 0; i < wrapper_.launches.size(); ++i) add_launch(i);
    std::vector<std::string> outputs;
    outputs.reserve(wrapper_.outputs.size());
    for (const Reference& output : wrapper_.outputs)
      outputs.push_back(output.contents != kNone ? view_of(output) : "None");
    return text_ + fmt::format("    return [{}]\n", join(outputs, ", "));
  }

 private:
  static std::string declaration(const std::string& name, const BufferType& type) {
    return type.annotation().empty() ? name : fmt::format("{}: \"{}\"", name, type.annotation());
  }

  /// A buffer's name is used again for each thing that it holds.
  std::string name_of(uint32_t contents) {
    const auto [found, is_new] = names_.try_emplace(contents, wrapper_.contents[contents].name);
    if (is_new && (found->second.empty() || !taken_.insert(found->second).second))
      found->second = fmt::format("{}_{}", found->second.empty() ? "part" : found->second, contents);
    return found->second;
  }

  std::string view_of(const Reference& reference) {
    const BufferType& stored = wrapper_.contents[reference.contents].type;
    if (!reference.type.dims || reference.type.dims == stored.dims) return name_of(reference.contents);
    const std::string name = fmt::format("view_{}", views_++);
    const BufferType type = {stored.dtype.empty() ? reference.type.dtype : stored.dtype, reference.type.dims};
    text_ += fmt::format("    {} = torch.ops.aten.as_strided.default({}, size=\"{}\")\n",
                         declaration(name, type), name_of(reference.contents), *type.dims);
    return name;
  }

  std::string argument_text(const Expr& expr, const WrapperLaunch& launch) {
    const auto read = std::ranges::find(launch.reads, expr.text.data(), &Reference::at);
    if (read != launch.reads.end()) return view_of(*read);
    if (!expr.is_sequence()) {
      const bool is_plain = expr.kind == Expr::Kind::Number || expr.kind == Expr::Kind::String ||
                            ir::is_among(expr.text, "None True False") || expr.text.starts_with("torch.");
      return is_plain ? std::string(expr.text) : fmt::format("\"{}\"", without_all(expr.text, "\""));
    }
    std::vector<std::string> items;
    items.reserve(expr.items.size());
    for (const Expr& item : expr.items) items.push_back(argument_text(item, launch));
    return "[" + join(items, ", ") + "]";
  }

  void add_launch(size_t index) {
    const WrapperLaunch& launch = wrapper_.launches[index];
    std::vector<std::string> arguments;
    std::string target = "torch.ops.inductor.kernel";
    if (launch.kernel != kNone) {
      for (const Reference& read : launch.reads) arguments.push_back(name_of(read.contents));
    } else {
      const std::string_view name = launch.name.substr(launch.name.find('.') + 1);
      target = launch.name.starts_with("torch.")
                   ? std::string(launch.name)
                   : fmt::format("torch.ops.aten.{}", name == "bias_addmm" ? "addmm" : name);
      for (const Expr& argument : launch.call.arguments()) {
        if (argument.key != "out")
          arguments.push_back((argument.key.empty() ? "" : std::string(argument.key) + "=") +
                              argument_text(argument, launch));
      }
    }
    const std::string node = fmt::format("launch_{}", index);
    const bool is_single =
        launch.kernel == kNone && launch.writes.size() == 1 && !wrapper_.contents[launch.writes[0]].element;
    if (is_single) names_[launch.writes[0]] = node;
    text_ += fmt::format("    {} = {}({})\n",
                         is_single ? declaration(node, wrapper_.contents[launch.writes[0]].type) : node,
                         target, join(arguments, ", "));
    for (size_t i = 0; !is_single && i < launch.writes.size(); ++i) {
      const Contents& contents = wrapper_.contents[launch.writes[i]];
      text_ += fmt::format("    {} = {}[{}]\n", declaration(name_of(launch.writes[i]), contents.type), node,
                           contents.element.value_or(i));
    }
  }

  const Wrapper& wrapper_;
  std::string text_;
  std::map<uint32_t, std::string> names_;
  std::set<std::string> taken_;
  size_t views_ = 0;
};

}  // namespace

void group_into_kernels(ir::Builder& builder, const Wrapper& wrapper, const KernelOps& held) {
  KernelGrouper(builder, wrapper).run(held);
}

std::string launches_as_fx(const Wrapper& wrapper) { return LaunchPrinter(wrapper).run(); }

void name_launches(ir::Builder& builder, const Wrapper& wrapper) {
  constexpr std::string_view kPrefix = "launch_";
  size_t offset = wrapper.offset;
  for (size_t i = builder.op_count(); i-- > 0;) {
    const ir::OpId op(i);
    const std::string_view name = builder[op].name;
    const size_t index =
        name.starts_with(kPrefix) ? parse_int(name.substr(kPrefix.size())).value_or(-1) : SIZE_MAX;
    builder[op].offset = offset;
    if (index >= wrapper.launches.size()) continue;
    const WrapperLaunch& launch = wrapper.launches[index];
    describe_launch(builder, op, wrapper, launch, {});
    offset = launch.offset;
    const bool has_buffer = launch.kernel == kNone && !launch.writes.empty();
    builder[op].name = builder.str(has_buffer ? wrapper.contents[launch.writes[0]].name : launch.name);
  }
}

}  // namespace irscope::formats::torch
