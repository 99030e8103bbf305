#include "formats/onnx/lower.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "formats/onnx/cycle.h"
#include "formats/onnx/external.h"
#include "formats/onnx/flows.h"
#include "formats/onnx/names.h"
#include "formats/onnx/node.h"
#include "formats/onnx/ports.h"

namespace irscope::formats::onnx {
namespace {

bool is_serial_number(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return c >= '0' && c <= '9'; });
}

std::string in_quotes(std::string_view name) { return "'" + printable(elide(name, 200)) + "'"; }

/// Scores how specific a type is, for choosing between two types of one value.
size_t specificity(const ir::Type* type) {
  if (type == nullptr) return 0;
  size_t score = 1 + (type->dtype.empty() ? 0 : 1) + (type->ranked ? 2 : 0);
  for (const ir::Dim& dim : type->dims.first(std::min<size_t>(type->dims.size(), 64))) {
    if (dim.size >= 0) {
      score += 2;
    } else if (!dim.symbol.empty()) {
      score += 1;
    }
  }
  return score;
}

size_t count_definitions(const ModelRecord& model) {
  const auto count_in = [](const GraphRecord& graph) {
    return graph.initializers.size() + graph.inputs.size() + graph.node_outputs.size();
  };
  size_t count = count_in(model.graph);
  for (const GraphRecord& graph : model.subgraphs) count += count_in(graph);
  for (const FunctionRecord& function : model.functions) count += count_in(function.body);
  return count;
}

class Lowering {
 public:
  Lowering(const ModelRecord& model, ir::Builder& builder)
      : model_(model),
        builder_(builder),
        names_(count_definitions(model)),
        spare_results_(builder.source().size()) {}

  void run() {
    if (const ir::Attr* standard = ir::find_attr(model_.opsets, kStandardDomain)) opset_ = standard->as_int();
    describe_model();
    for (const FunctionRecord& function : model_.functions) declare(function);
    graph(model_.graph, ir::Builder::main_block());
    for (size_t i = 0; i < model_.functions.size(); ++i) define(model_.functions[i], ir::FunctionId(i));
    if (undefined_names_ > 0) {
      builder_.warn(first_undefined_use_,
                    fmt::format("the part that was read uses {} that it does not define",
                                counted(undefined_names_, "value")));
    }
    if (const ir::OpId op = has_forward_use_ ? find_cycle(builder_) : ir::OpId()) {
      builder_.warn(builder_[op].offset,
                    fmt::format("the graph has a cycle: {} needs its own result", title(op)));
    }
    check_external_files(builder_, model_.externals);
  }

 private:
  using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

  std::string title(ir::OpId id) {
    const ir::Op& op = builder_[id];
    return op.name.empty() ? "this " + printable(op.type) : printable(op.type) + " " + in_quotes(op.name);
  }

  void add(std::vector<ir::Attr>& attrs, std::string_view name, const ir::Attr& value) {
    attrs.push_back(value.named(builder_.str(name)));
  }

  void describe_model() {
    std::vector<ir::Attr> attrs = model_.attrs;
    if (model_.ir_version != 0) add(attrs, "ir_version", ir::Attr::integer(model_.ir_version));
    if (!model_.opsets.empty()) add(attrs, "opsets", builder_.dict(model_.opsets));
    attrs.insert(attrs.end(), model_.graph.attrs.begin(), model_.graph.attrs.end());
    builder_[ir::Builder::main_region()].name = model_.graph.name;
    builder_[ir::Builder::main_region()].attrs = builder_.store<ir::Attr>(attrs);
    // The imports follow the graph, so a file that is cut just between the two lacks only them.
    if (model_.is_whole && model_.opsets.empty() && model_.ir_version >= 3) {
      builder_.warn(builder_.source().size(), "the model imports no opset; the file may be cut short");
    }
  }

  void declare(const FunctionRecord& function) {
    const ir::FunctionId id = builder_.add_function(function.body.name);
    if (!functions_.try_emplace({function.domain, function.body.name, function.overload}, id).second) {
      builder_.warn(function.body.offset,
                    fmt::format("the function {} is defined twice; calls go to the first",
                                in_quotes(function.body.name)));
    }
  }

  void define(const FunctionRecord& function, ir::FunctionId id) {
    std::vector<ir::Attr> attrs = function.body.attrs;
    if (!function.domain.empty()) add(attrs, "domain", ir::Attr::string(function.domain));
    if (!function.overload.empty()) add(attrs, "overload", ir::Attr::string(function.overload));
    const ir::RegionId body = builder_[id].body;
    builder_[body].attrs = builder_.store<ir::Attr>(attrs);
    graph(function.body, builder_.add_block(body));
    // Such a graph belongs to no op, so it stands as a function that nothing calls.
    for (const Subgraph& fallback : function.default_graphs) {
      const std::string name = elide(function.body.name, 200) + "." + elide(fallback.attribute, 200);
      const ir::FunctionId holder = builder_.add_function(name);
      graph(*fallback.graph, builder_.add_block(builder_[holder].body));
    }
  }

  void graph(const GraphRecord& graph, ir::BlockId block) {
    names_.open();
    for (const ValueRecord& initializer : graph.initializers) add_weight(initializer);
    for (const ValueRecord& input : graph.inputs) add_input(input, block);
    // All results exist before any operand is looked up, so nodes may come in any order.
    std::vector<std::pair<const NodeRecord*, ir::OpId>> ops;
    ops.reserve(graph.nodes.size());
    for (const NodeRecord& node : graph.nodes) {
      const bool says_something = node.is_whole || !node.type.empty() || !node.subgraphs.empty();
      if (says_something) ops.emplace_back(&node, add_op(graph, node, block));
    }
    for (const auto& [node, op] : ops) connect(graph, *node, op);
    for (const ValueRecord& info : graph.value_infos) annotate(names_.find(info.name).value, info);
    for (const ValueRecord& output : graph.outputs) add_output(output, block);
    names_.close();
  }

  void add_weight(const ValueRecord& initializer) {
    const ir::ValueId id = builder_.add_free_value(ir::ValueRole::Weight, initializer.name);
    builder_[id].type = initializer.type;
    builder_[id].data = initializer.data;
    builder_[id].attrs = initializer.attrs;
    define_local(initializer, id);
  }

  void add_input(const ValueRecord& input, ir::BlockId block) {
    const Names::Binding known = names_.find(input.name);
    // An initializer that is listed as an input too, as all were before IR version 4, stays a weight.
    if (known.depth == names_.depth() && builder_[known.value].role == ir::ValueRole::Weight) return;
    const ir::ValueId id = builder_.add_argument(block);
    if (block == ir::Builder::main_block()) {
      builder_[id].role = ir::ValueRole::Input;
      builder_[id].name = input.name;
    } else {
      set_name(id, input.name);
    }
    annotate(id, input);
    define_local(input, id);
  }

  void add_output(const ValueRecord& output, ir::BlockId block) {
    const ir::ValueId id = use(output.name, output.offset);
    if (id && block == ir::Builder::main_block()) builder_[id].name = output.name;
    annotate(id, output);
    builder_[block].yields.push_back(id);
  }

  /// Defines an input or an initializer, which is free to hide a value of an outer graph.
  void define_local(const ValueRecord& record, ir::ValueId id) {
    if (record.name.empty()) return;
    if (names_.define(record.name, id).depth == names_.depth())
      warn_of_redefinition(record.name, record.offset);
  }

  void warn_of_redefinition(Str name, size_t offset) {
    builder_.warn(offset, fmt::format("{} is defined twice; later uses take this one", in_quotes(name)));
  }

  /// A serial number does not count as a name, and is kept as an attribute.
  void set_name(ir::ValueId id, Str name) {
    if (is_serial_number(name)) {
      const ir::Attr attr = ir::Attr::string(name).named(builder_.str("name"));
      builder_[id].attrs = builder_.store<ir::Attr>({&attr, 1});
    } else {
      builder_[id].name = name;
    }
  }

  void annotate(ir::ValueId id, const ValueRecord& info) {
    if (!id) return;
    ir::Value& value = builder_[id];
    if (value.data == nullptr && specificity(info.type) > specificity(value.type)) value.type = info.type;
    // Only a file that repeats singular fields without end gives a value more attributes than this.
    constexpr size_t kMostAttrs = 16;
    if (info.attrs.empty() || value.attrs.size() > kMostAttrs) return;
    std::vector<ir::Attr> attrs(value.attrs.begin(), value.attrs.end());
    for (const ir::Attr& attr : info.attrs) {
      if (ir::find_attr(attrs, attr.name()) == nullptr) attrs.push_back(attr);
    }
    value.attrs = builder_.store<ir::Attr>(attrs);
  }

  ir::OpId add_op(const GraphRecord& graph, const NodeRecord& node, ir::BlockId block) {
    const auto callee = functions_.find({node.domain, node.type, node.overload});
    const bool is_call = callee != functions_.end();
    const ir::OpId op = add_node(builder_, graph, node, {block, opset_, is_call});
    const std::span<const Str> outputs = node.outputs.of(graph.node_outputs);
    for (size_t k = 0; k < outputs.size(); ++k) {
      if (outputs[k].empty()) continue;
      set_name(builder_[op].results[k], outputs[k]);
      names_.declare_ahead(outputs[k], builder_[op].results[k]);
    }
    if (is_call) link(op, node, callee->second);
    return op;
  }

  /// A call may leave out the last outputs, but in the IR it has a result for each.
  void link(ir::OpId op, const NodeRecord& node, ir::FunctionId callee) {
    const GraphRecord& body = model_.functions[callee.index].body;
    const size_t outputs = body.outputs.size();
    const bool fits = node.outputs.size <= outputs && outputs - node.outputs.size <= spare_results_;
    if (!fits || node.inputs.size > body.inputs.size()) {
      builder_.warn(node.offset,
                    fmt::format("{} has {} and {}, but its function has {} and {}", title(op),
                                counted(node.inputs.size, "input"), counted(node.outputs.size, "output"),
                                body.inputs.size(), outputs));
    }
    if (!fits) return;
    spare_results_ -= outputs - node.outputs.size;
    builder_.add_results(op, outputs - node.outputs.size);
    builder_[op].callee = callee;
  }

  void connect(const GraphRecord& graph, const NodeRecord& node, ir::OpId op) {
    operands_.clear();
    for (const Str input : node.inputs.of(graph.node_inputs)) operands_.push_back({use(input, node.offset)});
    const std::span<const std::string_view> ports = input_ports(builder_[op].type);
    for (size_t k = 0; k < std::min(ports.size(), operands_.size()); ++k)
      operands_[k].port = builder_.str(ports[k]);
    builder_[op].operands = builder_.store<ir::Operand>(operands_);
    if (!node.subgraphs.empty()) add_regions(node, op);
    const std::span<const Str> outputs = node.outputs.of(graph.node_outputs);
    for (size_t k = 0; k < outputs.size(); ++k) {
      if (outputs[k].empty()) continue;
      const Names::Binding old = names_.define(outputs[k], builder_[op].results[k]);
      if (old.value && !old.is_ahead) warn_of_redefinition(outputs[k], node.offset);
    }
  }

  ir::ValueId use(Str name, size_t offset) {
    if (name.empty()) return {};
    const Names::Binding binding = names_.find(name);
    has_forward_use_ = has_forward_use_ || binding.is_ahead;
    if (binding.value) return binding.value;
    const auto [missing, is_new] = missing_.try_emplace(name);
    if (!is_new) return missing->second;
    if (model_.is_whole) {
      builder_.warn(offset, fmt::format("{} is used, but nothing defines it", in_quotes(name)));
    } else if (undefined_names_++ == 0) {  // Weights follow the nodes, so truncation loses hundreds at once.
      first_undefined_use_ = offset;
    }
    return missing->second = builder_.add_free_value(ir::ValueRole::Missing, name);
  }

  void add_regions(const NodeRecord& node, ir::OpId op) {
    std::vector<Subgraph> subgraphs = node.subgraphs;
    const bool is_if = builder_[op].kind == ir::OpKind::Branch;
    if (is_if && subgraphs.back().attribute == "then_branch") std::swap(subgraphs.front(), subgraphs.back());
    std::vector<ir::RegionId> regions;
    size_t index = 0;  // Among the graphs of one attribute.
    for (size_t i = 0; i < subgraphs.size(); ++i) {
      const Str attribute = subgraphs[i].attribute;
      const bool has_next = i + 1 < subgraphs.size() && subgraphs[i + 1].attribute == attribute;
      std::string name = elide(attribute, 200);
      if (is_if && name.ends_with("_branch")) name.resize(name.rfind('_'));
      if (has_next || index > 0) name += fmt::format("[{}]", index);
      index = has_next ? index + 1 : 0;
      regions.push_back(add_region(op, name, *subgraphs[i].graph));
    }
    builder_[op].regions = builder_.store<ir::RegionId>(regions);
    if (!builder_[op].callee) add_flows(builder_, op);
  }

  ir::RegionId add_region(ir::OpId op, std::string_view name, const GraphRecord& record) {
    builder_[op].regions = {};  // The builder would copy the list for each one; the caller stores it once.
    const ir::RegionId region = builder_.add_region(op, name);
    std::vector<ir::Attr> attrs = record.attrs;
    if (!record.name.empty()) add(attrs, "graph_name", ir::Attr::string(record.name));
    builder_[region].attrs = builder_.store<ir::Attr>(attrs);
    graph(record, builder_.add_block(region));
    return region;
  }

  const ModelRecord& model_;
  ir::Builder& builder_;
  int64_t opset_ = 0;
  Names names_;
  std::map<FunctionKey, ir::FunctionId> functions_;
  std::unordered_map<Str, ir::ValueId> missing_;
  std::vector<ir::Operand> operands_;
  /// How many more results calls may gain, which keeps the IR in proportion to the file.
  size_t spare_results_;
  size_t undefined_names_ = 0;
  size_t first_undefined_use_ = 0;
  bool has_forward_use_ = false;
};

}  // namespace

void lower_model(const ModelRecord& model, ir::Builder& builder) { Lowering(model, builder).run(); }

}  // namespace irscope::formats::onnx
