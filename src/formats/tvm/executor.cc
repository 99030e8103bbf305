#include "formats/tvm/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "codec/json.h"
#include "formats/tvm/inputs.h"
#include "formats/tvm/params.h"
#include "formats/tvm/storage.h"

namespace irscope::formats::tvm {
namespace {

constexpr std::string_view kGraphKeys = "nodes arg_nodes heads attrs node_row_ptr";

class ExecutorDialect final : public ir::Dialect {
 public:
  ir::OpKind kind(std::string_view type) const override {
    if (type == "null" || type == "param") return ir::OpKind::Input;
    if (type == "__nop") return ir::OpKind::Reshape;
    return type == "__copy" ? ir::OpKind::Convert : ir::OpKind::Call;
  }

  std::optional<ir::Launch> launch_of(const ir::Module& /*module*/, const ir::Op& op) const override {
    return op.kind == ir::OpKind::Call ? std::optional(ir::Launch{op.type}) : std::nullopt;
  }

  std::string_view title(std::string_view type) const override {
    const size_t fused = type.find("_fused_");
    return type.starts_with("tvmgen_") && fused != std::string_view::npos ? type.substr(fused + 1) : type;
  }

  std::vector<ir::Allocation> allocations(const ir::Module& module) const override {
    return storages_of(module);
  }

  ir::AttrRole role(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    const bool is_copy = ir::is_among(attr.name(), "func_name num_inputs num_outputs hash T shape");
    return is_copy ? ir::AttrRole::Bookkeeping : ir::AttrRole::Detail;
  }

  ir::AttrRole graph_role(const ir::Attr& attr) const override {
    return attr.name() == "weights_file" ? ir::AttrRole::Bookkeeping : ir::AttrRole::Detail;
  }

  bool is_default(const ir::Op& /*op*/, const ir::Attr& attr) const override {
    return attr.kind() == ir::Attr::Kind::String && attr.as_str().empty();
  }
};

/// The name of one of DLPack's device types.
std::string device_name(int64_t type) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "cpu", "cuda", "cuda_host", "opencl", "aocl", "sdaccel", "vulkan", "metal", "vpi", "rocm",
       "rocm_host", "ext_dev", "cuda_managed", "oneapi", "webgpu", "hexagon"});
  return type > 0 && type < std::ssize(kNames) ? std::string(kNames[type]) : fmt::format("device {}", type);
}

class ExecutorReader {
 public:
  ExecutorReader(ir::Builder& builder, const json::Value& root) : b_(builder), root_(root) {}

  void read(const ReadOptions& options) {
    const std::span<const json::Value> nodes = root_["nodes"].items();
    for (const json::Value& node : nodes) {
      if (!node.is_cut()) add_node(node);
    }
    for (size_t i = 0; i < nodes_.size(); ++i) connect(nodes_[i], nodes[i]);
    for (const json::Value& head : root_["heads"].items()) {
      if (head.is_cut()) continue;
      const ir::ValueId value = resolve(head);
      b_[ir::Builder::main_block()].yields.push_back(value);
    }
    describe_graph(find_weights(options));
  }

 private:
  /// Converts JSON to an attribute. A value that is nested deeper than TVM ever writes is replaced by its
  /// location in the file.
  ir::Attr attr_of(const json::Value& value, int depth = 0) {
    constexpr int kDeepest = 16;
    if (value.is_string()) return ir::Attr::string(b_.str(value.as_string()));
    if (value.is_bool()) return ir::Attr::boolean(value.as_bool());
    if (value.is_number())
      return value.is_int() ? ir::Attr::integer(value.as_int()) : ir::Attr::real(value.as_real());
    if (!value.is_array() && !value.is_object()) return {};
    if (depth == kDeepest) return ir::Attr::symbol(b_.str(fmt::format("<at byte {}>", value.offset())));
    std::vector<ir::Attr> items;
    for (const json::Value& item : value.items())
      items.push_back(attr_of(item, depth + 1).named(b_.str(item.key())));
    return value.is_array() ? b_.list(items) : b_.dict(items);
  }

  /// Appends the members of `object`, except the `known` ones.
  void add_attrs(const json::Value& object, std::string_view known, std::vector<ir::Attr>& attrs) {
    for (const json::Value& item : object.items()) {
      if (!ir::is_among(item.key(), known)) attrs.push_back(attr_of(item).named(b_.str(item.key())));
    }
  }

  size_t output_count(const json::Value& node) {
    constexpr int64_t kMostOutputs = 4096;
    const json::Value& given = node["attrs"]["num_outputs"];
    const int64_t count = given.is_int() ? given.as_int() : parse_int(given.as_string()).value_or(1);
    // Each output has its rows in the tables, so there are fewer of them than bytes.
    if (count >= 1 && count <= kMostOutputs && entries_ + count < b_.source().bytes().size()) return count;
    b_.add_error(given.offset(), fmt::format("this node cannot have {} outputs", count));
    return 1;
  }

  void add_node(const json::Value& node) {
    const std::string_view op = node["op"].as_string();
    const std::string_view function = node["attrs"]["func_name"].as_string();
    if (op.empty()) b_.add_error(node.offset(), "this node has no \"op\"");
    const ir::OpId id = b_.add_op(ir::Builder::main_block(), function.empty() ? op : function, node.offset());
    b_[id].name = b_.str(node["name"].as_string());
    std::vector<ir::Attr> attrs;
    add_attrs(node["attrs"], "", attrs);
    add_attrs(node, "op name inputs attrs", attrs);
    b_[id].attrs = b_.store<ir::Attr>(attrs);
    const json::Value& row = root_["node_row_ptr"][nodes_.size()];
    size_t entry = row.is_int() ? row.as_uint() : entries_;
    for (ir::ValueId result : b_.add_results(id, output_count(node)))
      describe_entry(b_[result], entry++, node);
    entries_ += b_[id].results.size();
    if (b_[id].kind == ir::OpKind::Input) {
      arguments_.push_back(b_[id].results[0]);
      b_[arguments_.back()].name = b_[id].name;
    } else {
      b_[id].order = static_cast<uint32_t>(nodes_.size() - arguments_.size());
    }
    is_debug_ = is_debug_ || op == "param";
    by_name_.try_emplace(node["name"].as_string(), id);
    nodes_.push_back(id);
  }

  /// The debug executor's `shape` and `T` of a node are not used: they are another node's once any node has
  /// had several outputs.
  void describe_entry(ir::Value& value, size_t entry, const json::Value& node) {
    const json::Value& shape = root_["attrs"]["shape"][1][entry];
    const json::Value& dtype = root_["attrs"]["dltype"][1][entry];
    std::vector<ir::Dim> dims;
    for (const json::Value& dim : shape.items())
      dims.push_back({dim.is_int() ? std::max<int64_t>(dim.as_int(), -1) : -1});
    if (shape.is_array() && !shape.is_cut()) {
      value.type = b_.tensor_type(dtype.as_string(), dims);
    } else if (!root_.is_cut()) {
      b_.warn(node.offset(), "the graph's table of shapes has no row for this node");
    }
    std::vector<ir::Attr> attrs;
    for (const json::Value& table : root_["attrs"].items()) {
      const json::Value& cell = table[1][entry];
      if (!cell || ir::is_among(table.key(), "shape dltype")) continue;
      attrs.push_back(attr_of(cell).named(b_.str(table.key())));
      if (table.key() == "device_index") value.device = b_.str(device_name(cell.as_int()));
    }
    value.attrs = b_.store<ir::Attr>(attrs);
  }

  ir::ValueId missing(const json::Value& reference, std::string_view what) {
    b_.warn(reference.offset(), fmt::format("the graph has no {}", printable(what)));
    return b_.add_free_value(ir::ValueRole::Missing, what);
  }

  /// A reference is `[node, output, version]`, or in the debug executor's spelling a node's name.
  ir::ValueId resolve(const json::Value& reference) {
    if (reference.is_string()) {
      const auto found = by_name_.find(reference.as_string());
      if (found == by_name_.end()) return missing(reference, fmt::format("node {}", reference.as_string()));
      const ir::Op& node = b_[found->second];
      if (node.results.size() > 1) {
        b_.warn(reference.offset(), fmt::format("the debug executor does not say which of the {} outputs of "
                                                "{} this is, and the first is shown; graph.json has it",
                                                node.results.size(), printable(node.name)));
      }
      return node.results[0];
    }
    if (!reference[0].is_int() || !reference[1].is_int()) return missing(reference, "such node");
    const uint64_t node = reference[0].as_uint();
    const uint64_t output = reference[1].as_uint();
    if (node < nodes_.size() && output < b_[nodes_[node]].results.size())
      return b_[nodes_[node]].results[output];
    return missing(reference,
                   fmt::format("output {} of node {}", reference[1].as_int(), reference[0].as_int()));
  }

  void connect(ir::OpId id, const json::Value& node) {
    std::vector<ir::Operand> operands;
    for (const json::Value& input : node["inputs"].items()) operands.push_back({.value = resolve(input)});
    b_[id].operands = b_.store<ir::Operand>(operands);
  }

  void choose_roles(bool has_params, std::span<const std::string> inputs) {
    const bool has_bound =
        std::ranges::any_of(arguments_, [&](ir::ValueId id) { return is_bound_name(b_[id].name); });
    if (!inputs.empty() || (!has_params && !has_bound)) {
      assign_roles(b_, arguments_, inputs);
      return;
    }
    for (ir::ValueId id : arguments_) {
      const bool is_weight = has_params ? b_[id].data != nullptr : is_bound_name(b_[id].name);
      b_[id].role = is_weight ? ir::ValueRole::Weight : ir::ValueRole::Input;
    }
  }

  /// Returns the name of the file that gave the weights' contents, if any did.
  std::string find_weights(const ReadOptions& options) {
    std::string file = is_debug_ || root_.is_cut() ? "" : attach_params(b_, arguments_);
    choose_roles(!file.empty(), options.inputs);
    if (is_debug_) file = attach_debug_tensors(b_, nodes_);
    for (ir::ValueId id : arguments_) {
      if (b_[id].role == ir::ValueRole::Weight) b_[b_[id].op].kind = ir::OpKind::Parameter;
    }
    return file;
  }

  void describe_graph(const std::string& weights_file) {
    std::vector<ir::Attr> attrs;
    add_attrs(root_, kGraphKeys, attrs);
    for (const json::Value& item : root_["attrs"].items()) {
      if (!item[1].is_array()) attrs.push_back(attr_of(item).named(b_.str(item.key())));
    }
    if (!weights_file.empty())
      attrs.push_back(ir::Attr::string(b_.str(weights_file)).named(b_.str("weights_file")));
    b_[ir::Builder::main_region()].attrs = b_.store<ir::Attr>(attrs);
  }

  ir::Builder& b_;
  const json::Value& root_;
  std::vector<ir::OpId> nodes_;
  std::vector<ir::ValueId> arguments_;  // The inputs and weights.
  std::unordered_map<std::string_view, ir::OpId> by_name_;
  size_t entries_ = 0;  // How many outputs the nodes so far have.
  bool is_debug_ = false;
};

}  // namespace

Confidence detect_executor_graph(const Source& source) {
  const std::string_view start = trim(source.bytes().substr(0, 256));
  if (!start.starts_with('{')) return Confidence::No;
  const std::string_view member = trim(start.substr(1));
  if (!member.starts_with('"') || !ir::is_among(member.substr(1, member.find('"', 1) - 1), kGraphKeys))
    return Confidence::No;
  // MXNet's symbol files have the same frame, and none of these.
  for (std::string_view mark : {"\"tvm_op\"", "\"flatten_data\"", "\"dltype\""}) {
    if (contains(source.bytes(), mark)) return Confidence::Yes;
  }
  return Confidence::No;
}

const ir::Dialect& executor_dialect() {
  static const ExecutorDialect kDialect;
  return kDialect;
}

ir::Module read_executor_graph(std::shared_ptr<const Source> source, const Piece& piece,
                               const ReadOptions& options) {
  const json::Document document =
      json::Document::salvage(source->bytes().substr(piece.begin, piece.end - piece.begin), piece.begin);
  const json::Value& nodes = document.root()["nodes"];
  const std::optional<ParseError>& error = document.error();
  if (!nodes.is_array() || nodes.size() == 0 || nodes[0].is_cut()) {
    throw error.value_or(ParseError(nodes.offset(), "it has no list of \"nodes\", or an empty one"));
  }
  ir::Builder builder("tvm-graph", executor_dialect(), std::move(source));
  if (error) builder.add_error(error->offset(), error->what());
  ExecutorReader(builder, document.root()).read(options);
  return std::move(builder).finish();
}

}  // namespace irscope::formats::tvm
