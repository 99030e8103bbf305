#include "formats/mlir/symbols.h"

#include <map>

#include "base/text.h"
#include "formats/mlir/kinds.h"
#include "formats/mlir/memory.h"
#include "ir/dialect.h"

namespace irscope::formats::mlir {
namespace {

struct Global {
  const ir::Type* type = nullptr;
  const ir::Tensor* data = nullptr;
  bool is_loaded = false;
  bool is_stored_to = false;
};

/// The weight that a global holds. Nothing if the global is not a tensor, or starts out empty, as a cache
/// does.
std::optional<Global> weight_in(const ir::Op& op) {
  const ir::Attr* type = ir::find_attr(op.attrs, "type");
  const ir::Attr* first = ir::find_attr(op.attrs, "initial_value");
  if (first == nullptr) first = ir::find_attr(op.attrs, "value");
  if (type == nullptr || first == nullptr || first->kind() == ir::Attr::Kind::Bool) return std::nullopt;
  const ir::Type* tensor = type->as_type();
  if (tensor == nullptr || !tensor->ranked || tensor->dims.empty()) return std::nullopt;
  return Global{tensor, first->as_tensor()};
}

/// A function of a saved model takes each of its variables as an argument.
void bind_inputs(ir::Builder& builder, std::unordered_map<std::string_view, Global>& globals) {
  for (size_t i = 0; i < builder.value_count() && !globals.empty(); ++i) {
    ir::Value& value = builder[ir::ValueId(i)];
    const ir::Attr* bound = ir::find_attr(value.attrs, "tf_saved_model.bound_input");
    const auto found = bound != nullptr ? globals.find(bound->as_str()) : globals.end();
    if (found == globals.end()) continue;
    found->second.is_loaded = true;
    value.role = ir::ValueRole::Weight;
    value.name = bound->as_str();
    value.type = found->second.type;
    value.data = found->second.data;
  }
}

/// Returns the op that takes a global's address, if the operand is its result.
ir::OpId address_used_by(ir::Builder& builder, const ir::Operand& operand) {
  const ir::OpId producer = operand.value ? builder[operand.value].op : ir::OpId();
  return producer && builder[producer].type.view().ends_with("global.address") ? producer : ir::OpId();
}

using Globals = std::unordered_map<std::string_view, Global>;
using Loads = std::vector<std::pair<ir::OpId, Globals::iterator>>;

/// Finds the ops that load a global, by its name or through its address. Any other use may store to it.
Loads loads_of(ir::Builder& builder, Globals& globals) {
  Loads loads;
  for (size_t i = 0; i < builder.op_count() && !globals.empty(); ++i) {
    ir::Op& op = builder[ir::OpId(i)];
    for (const ir::Operand& operand : op.operands) {
      const ir::OpId address = address_used_by(builder, operand);
      const auto found = address ? globals.find(global_of(builder[address])) : globals.end();
      if (found == globals.end()) continue;
      if (op.type.view().ends_with("load.indirect") && op.results.size() == 1) {
        loads.emplace_back(ir::OpId(i), found);
      } else {
        found->second.is_stored_to = true;
      }
    }
    const bool names_global = (op.kind == ir::OpKind::Unknown || op.kind == ir::OpKind::Effect) &&
                              contains(op.type, "global") && !is_global(op.type);
    const auto found = names_global ? globals.find(global_of(op)) : globals.end();
    if (found == globals.end()) continue;
    if (op.type.view().ends_with("global.address")) {
      op.kind = ir::OpKind::Generate;
    } else if (op.results.size() == 1 && op.operands.empty()) {
      loads.emplace_back(ir::OpId(i), found);
    } else {
      found->second.is_stored_to = true;
    }
  }
  return loads;
}

void resolve_globals(ir::Builder& builder) {
  std::unordered_map<std::string_view, Global> globals;
  std::vector<std::string_view> names;  // In the order of the file.
  for (size_t i = 0; i < builder.op_count(); ++i) {
    const ir::Op& op = builder[ir::OpId(i)];
    const std::optional<Global> global =
        !op.name.empty() && is_global(op.type) ? weight_in(op) : std::nullopt;
    if (global && globals.insert_or_assign(op.name, *global).second) names.push_back(op.name);
  }
  for (const auto& [id, entry] : loads_of(builder, globals)) {
    auto& [name, global] = *entry;
    global.is_loaded = true;
    ir::Value& value = builder[builder[id].results[0]];
    value.role = ir::ValueRole::Weight;
    value.name = builder.str(name);
    if (!global.is_stored_to) {
      value.data = global.data;
      builder[id].kind = ir::OpKind::Parameter;
    }
  }
  bind_inputs(builder, globals);
  for (std::string_view name : names) {
    const Global& global = globals[name];
    if (global.is_loaded) continue;
    ir::Value& value = builder[builder.add_free_value(ir::ValueRole::Weight, name)];
    value.type = global.type;
    value.data = global.data;
  }
}

bool is_dispatch(std::string_view type) {
  return ir::is_among(type, "flow.dispatch stream.tensor.dispatch stream.async.dispatch stream.cmd.dispatch");
}

/// The first and the last name of `@executable::@variant::@kernel`.
std::pair<std::string_view, std::string_view> kernel_path(const ir::Op& op) {
  for (const ir::Attr& attr : op.attrs) {
    std::string_view text = attr.items().empty() ? attr.as_str() : attr.items()[0].as_str();
    if (!contains(text, "::@")) continue;
    text = text.substr(0, text.find_first_of("([ ,}", text.find("::@")));
    const std::string_view executable = text.substr(0, text.find("::@"));
    return {executable.substr(executable.rfind('@') + 1), text.substr(text.rfind('@') + 1)};
  }
  return {};
}

void resolve_dispatches(ir::Builder& builder) {
  std::map<std::pair<std::string_view, std::string_view>, ir::OpId> kernels;
  std::vector<ir::OpId> dispatches;
  for (size_t i = 0; i < builder.op_count(); ++i) {
    const ir::Op& op = builder[ir::OpId(i)];
    if (op.kind == ir::OpKind::Unknown && is_dispatch(op.type)) dispatches.emplace_back(i);
    if (op.regions.empty() || !is_function(op.type)) continue;
    ir::OpId outermost(i);
    while (const ir::OpId owner = builder[builder[builder[outermost].block].region].owner) outermost = owner;
    // A later kind of executable has kernels that are tiled for one thread, and those say nothing of the
    // whole.
    if (ir::is_among(builder[outermost].type, "flow.executable stream.executable"))
      kernels[{builder[outermost].name, op.name}] = ir::OpId(i);
  }
  for (ir::OpId id : dispatches) {
    const auto found = kernels.find(kernel_path(builder[id]));
    if (found != kernels.end()) builder[id].launched = builder[found->second].regions[0];
  }
}

}  // namespace

bool is_global(std::string_view type) {
  return ir::is_among(type, "util.global ml_program.global memref.global tf_saved_model.global_tensor");
}

void resolve_symbols(ir::Builder& builder) {
  resolve_globals(builder);
  resolve_dispatches(builder);
}

}  // namespace irscope::formats::mlir
