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

/// Nothing for one that starts out empty, such as a cache, or that is no tensor.
std::optional<Global> weight_in(const ir::Op& op) {
  const ir::Attr* type = ir::find_attr(op.attrs, "type");
  const ir::Attr* first = ir::find_attr(op.attrs, op.type == "ml_program.global" ? "value" : "initial_value");
  if (type == nullptr || first == nullptr || first->kind() == ir::Attr::Kind::Bool) return std::nullopt;
  const ir::Type* tensor = type->as_type();
  if (tensor == nullptr || !tensor->ranked || tensor->dims.empty()) return std::nullopt;
  return Global{tensor, first->as_tensor()};
}

void resolve_globals(ir::Builder& builder) {
  std::map<std::string_view, Global> globals;
  for (size_t i = 0; i < builder.op_count(); ++i) {
    const ir::Op& op = builder[ir::OpId(i)];
    if (const std::optional<Global> global = is_global(op.type) ? weight_in(op) : std::nullopt)
      globals[op.name] = *global;
  }
  std::vector<std::pair<ir::OpId, decltype(globals)::iterator>> loads;
  for (size_t i = 0; i < builder.op_count() && !globals.empty(); ++i) {
    const ir::Op& op = builder[ir::OpId(i)];
    const auto found =
        contains(op.type, "global") && !is_global(op.type) ? globals.find(global_of(op)) : globals.end();
    if (found == globals.end()) continue;
    if (op.results.size() == 1 && op.operands.empty() && !contains(op.type, "address")) {
      loads.emplace_back(ir::OpId(i), found);
    } else {
      found->second.is_stored_to = true;
    }
  }
  for (const auto& [id, entry] : loads) {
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
  for (const auto& [name, global] : globals) {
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
    if (!is_function(op.type) || op.regions.empty()) continue;
    ir::OpId outermost(i);
    while (const ir::OpId owner = builder[builder[builder[outermost].block].region].owner) outermost = owner;
    // A later kind of executable has kernels that are tiled for one thread, and those say nothing of the
    // whole.
    if (ir::is_among(builder[outermost].type, "flow.executable stream.executable"))
      kernels[{builder[outermost].name, op.name}] = ir::OpId(i);
  }
  for (ir::OpId id : dispatches) {
    const auto found = kernels.find(kernel_path(builder[id]));
    if (found == kernels.end()) continue;
    std::vector<ir::Attr> attrs(builder[id].attrs.begin(), builder[id].attrs.end());
    attrs.push_back(ir::Attr::integer(found->second.index).named(builder.str("kernel_op")));
    builder[id].attrs = builder.store<ir::Attr>(attrs);
  }
}

}  // namespace

bool is_global(std::string_view type) {
  return ir::is_among(type, "util.global ml_program.global memref.global");
}

void resolve_symbols(ir::Builder& builder) {
  resolve_globals(builder);
  resolve_dispatches(builder);
}

const ir::Region* dispatched_region(const ir::Module& module, const ir::Op& op) {
  const ir::Attr* kernel =
      op.type.view().ends_with(".dispatch") ? ir::find_attr(op.attrs, "kernel_op") : nullptr;
  if (kernel == nullptr || static_cast<size_t>(kernel->as_int()) >= module.ops().size()) return nullptr;
  const ir::Op& function = module[ir::OpId(kernel->as_int())];
  return function.regions.empty() ? nullptr : &module[function.regions[0]];
}

}  // namespace irscope::formats::mlir
