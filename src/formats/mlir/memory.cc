#include "formats/mlir/memory.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "formats/mlir/kinds.h"

namespace irscope::formats::mlir {
namespace {

/// Whether one of the words between spaces is a part of the type's name, past its dialect.
bool mentions(std::string_view type, std::string_view words) {
  return std::ranges::any_of(split(words, ' '),
                             [&](std::string_view word) { return contains(base_name(type), word); });
}

bool is_store(std::string_view type) { return mentions(type, "store write atomic memset memcpy dealloc"); }
bool is_load(std::string_view type) { return mentions(type, "load read to_tensor"); }

bool is_buffer(const ir::Type* type) {
  if (type == nullptr) return false;
  const std::string_view text = type->kind == ir::Type::Kind::Opaque ? type->text : type->dtype;
  return type->layout.view().starts_with("memref") || contains(text, "ptr") || contains(text, "buffer") ||
         contains(text, "dispatch.tensor") || text.starts_with("!torch.tensor");
}

/// An op in a form that is not known leaves its results without types.
bool may_be_buffer(const ir::Type* type) { return type == nullptr || is_buffer(type); }

bool is_fence(const ir::Op& op) {
  if (const ir::Attr* flag = ir::find_attr(op.attrs, "has_side_effect")) return flag->as_int() != 0;
  return op.results.empty() &&
         (op.kind == ir::OpKind::Call || mentions(op.type, "barrier fence wait sync print"));
}

/// The destinations of a structured op are its last operands.
bool is_destination(const ir::Module& module, const ir::Op& op, uint32_t slot) {
  const bool has_body = !op.regions.empty() && !module[op.regions[0]].blocks.empty();
  const size_t count = has_body ? module[module[op.regions[0]].blocks[0]].yields.size() : 1;
  return slot + count >= op.operands.size();
}

}  // namespace

std::string_view global_of(const ir::Op& op) {
  for (const ir::Attr& attr : op.attrs) {
    const std::string_view text = attr.as_str();
    if (attr.name() == "text" && contains(text, "@")) {
      const std::string_view rest = text.substr(text.find('@') + 1);
      return rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1)
                                   : rest.substr(0, rest.find_first_of(" :=,"));
    }
    if (ir::is_among(attr.name(), "name global global_name"))
      return text.substr(text.starts_with('@') ? 1 : 0);
  }
  return {};
}

ir::Access access_of(const ir::Module& module, const ir::Op& op, uint32_t slot) {
  const ir::Type* type = module[op.operands[slot].value].type;
  if (!may_be_buffer(type) || op.kind == ir::OpKind::Loop || op.kind == ir::OpKind::Branch)
    return {.reads = false};
  if (is_store(op.type)) return {.writes = true};
  if (is_load(op.type)) return {};
  if (dialect_of(op.type) == "linalg" || op.type == "memref.copy")
    return {.writes = is_buffer(type) && is_destination(module, op, slot)};
  const bool gives_buffer =
      std::ranges::any_of(op.results, [&](ir::ValueId id) { return may_be_buffer(module[id].type); });
  if (gives_buffer && op.kind != ir::OpKind::Call) return ir::Access::view();
  // Nothing says that a call or an unknown op only reads a buffer that it is given.
  return {.writes = is_buffer(type), .is_aliased = gives_buffer && is_buffer(type)};
}

ir::SideEffect side_effect_of(const ir::Op& op) {
  if (!mentions(op.type, "global addressof") || (op.results.empty() && op.operands.empty()))
    return {.is_fence = is_fence(op)};
  const bool is_access = is_store(op.type) || is_load(op.type);
  return {global_of(op), is_access ? ir::Access{.writes = is_store(op.type)} : ir::Access::view()};
}

bool may_write(const ir::Module& module) {
  std::unordered_set<Str> types;
  for (const ir::Op& op : module.ops()) {
    if (types.insert(op.type).second && is_store(op.type)) return true;
    if ((op.results.empty() || op.kind == ir::OpKind::Unknown || op.kind == ir::OpKind::Effect) &&
        is_fence(op))
      return true;
  }
  return std::ranges::any_of(module.values(), [](const ir::Value& value) { return is_buffer(value.type); });
}

}  // namespace irscope::formats::mlir
