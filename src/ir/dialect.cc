#include "ir/dialect.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "ir/memory_plan.h"

namespace irscope::ir {

std::string_view Dialect::bare_name(std::string_view type) const {
  const std::string_view name = title(type);
  return name.substr(name.rfind('.') + 1);
}

std::string_view Dialect::title_of(const Op& op) const { return title(op.type); }

std::optional<uint32_t> Dialect::shared_operand(const Module& module, const Op& op) const {
  for (uint32_t slot = 0; slot < op.operands.size() && op.kind != OpKind::Call; ++slot) {
    if (op.operands[slot].value && access(module, op, slot).is_aliased) return slot;
  }
  return std::nullopt;
}

std::optional<Launch> Dialect::launch_of(const Module& module, const Op& op) const {
  if (const Str name = module.kernel_of(module.id(op)); !name.empty()) return Launch{name};
  if (op.callee && module[op.callee].is_kernel) return Launch{module[op.callee].name};
  if (op.launched) {
    const Region& body = module[op.launched];
    if (body.function) return Launch{module[body.function].name};
    return Launch{body.owner ? module[body.owner].name : body.name};
  }
  if (!is_kernel(op)) return std::nullopt;
  const Str body = op.regions.empty() ? Str() : module[op.regions[0]].name;
  return Launch{op.name.empty() && is_list_of_ops(body) ? body : op.name};
}

std::vector<Allocation> Dialect::allocations(const Module& /*module*/) const { return {}; }

std::string Dialect::collective_groups(const Op& op) const {
  if (op.kind != OpKind::Unknown && op.kind != OpKind::Effect && op.kind != OpKind::Reduce) return "";
  std::string name = lower(op.type);
  std::erase(name, '_');
  const auto is_in_name = [&](const char* part) { return contains(name, part); };
  if (std::ranges::none_of(std::array{"allreduce", "allgather", "reducescatter", "alltoall", ".cbroadcast",
                                      "functional.broadcast", "hcombroadcast", "collectivecomm"},
                           is_in_name))
    return "";
  std::vector<std::string> groups;
  for (const Attr& attr : op.attrs) {
    if (contains(attr.name(), "group") || attr.name() == "ring_id")
      groups.push_back(attr.name().string() + "=" + attr_text(attr));
  }
  return groups.empty() ? "?" : join(groups, ", ");
}

Quantising Dialect::quantising(const Op& op) const {
  if (op.type.view().find_first_of("qQ") == std::string_view::npos) return Quantising::None;
  const std::string name = lower(bare_name(op.type));
  if (name.starts_with("dequantize")) return Quantising::Dequantises;
  if (name.starts_with("quantize") && !name.starts_with("quantized")) return Quantising::Quantises;
  const bool computes = name.starts_with("qlinear") || name.starts_with("quantized") ||
                        op.type.view().starts_with("qnn.") || is_among(name, "qgemm qattention ascendquant");
  return computes ? Quantising::Computes : Quantising::None;
}

TrainingRole Dialect::training_role(const Op& op) const {
  const std::string_view scope = op.scope;
  const std::string_view type = op.type;
  if (contains(scope, "transpose(jvp(") || scope.starts_with("Gradients") || scope.starts_with("gradients"))
    return TrainingRole::ScopedGradient;
  if (type.ends_with("_grad") || type.ends_with("Grad") || contains(type, "_backward"))
    return TrainingRole::Gradient;
  if (contains(scope, "jvp(")) return TrainingRole::Primal;
  const std::string name =
      op.kind == OpKind::Unknown || op.kind == OpKind::Effect ? lower(bare_name(type)) : "";
  return contains(name, "adam") || contains(name, "sgd") || contains(name, "momentum") ||
                 name.starts_with("apply")
             ? TrainingRole::Update
             : TrainingRole::None;
}

bool Dialect::is_reshape(const Op& op) const {
  const std::string_view name = title(op.type);
  return op.kind == OpKind::Reshape &&
         is_among(
             lower(name.substr(name.rfind('.') + 1)),
             "reshape reshape_ reshape2 view _unsafe_view unflatten bitcast expand_shape collapse_shape");
}

bool Words::lists(std::string_view word) const {
  for (size_t at = text_.find(word); at != std::string_view::npos; at = text_.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || text_[at - 1] == ' ') && (end == text_.size() || text_[end] == ' '))
      return !contains(word, " ");
  }
  return false;
}

}  // namespace irscope::ir
