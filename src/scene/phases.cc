// Some ops say that they compute gradients. The backward pass is those and all that lies between them, the
// forward pass is what does not depend on them, and the optimiser is what follows.

#include <algorithm>

#include "base/text.h"
#include "scene/siblings.h"

namespace irscope::scene {
namespace {

constexpr size_t kFewestInPhase = 4;

enum Phase : uint8_t { Forward, Backward, Optimiser };

bool has_gradient_scope(const Part& part) {
  if (part.op == nullptr) return false;
  const std::string_view scope = part.op->scope;
  return contains(scope, "transpose(jvp(") || scope.starts_with("Gradients") ||
         scope.starts_with("gradients");
}

bool computes_gradient(const Part& part) {
  if (part.kind == Part::Kind::Value) return part.value->name.view().starts_with("tangents_");
  if (part.op == nullptr) return false;
  const std::string_view type = part.op->type;
  return has_gradient_scope(part) || type.ends_with("_grad") || type.ends_with("Grad") ||
         contains(type, "_backward");
}

bool updates_weights(const Part& part) {
  if (part.op == nullptr) return false;
  const std::string name = lower(part.module->dialect().bare_name(part.op->type));
  return contains(name, "adam") || contains(name, "sgd") || contains(name, "momentum") ||
         name.starts_with("apply");
}

std::vector<uint32_t> phases_of(const Outline& outline, const Siblings& siblings) {
  const auto part = [&](uint32_t i) -> const Part& { return outline.parts[siblings.parts[i]]; };
  const std::vector<uint32_t> order = siblings.topological_order();
  const Buckets<> users = siblings.users();
  std::vector<bool> leads_to_gradient(order.size());
  for (size_t k = order.size(); k-- > 0;) {
    leads_to_gradient[order[k]] =
        computes_gradient(part(order[k])) ||
        std::ranges::any_of(users[order[k]], [&](uint32_t user) { return leads_to_gradient[user]; });
  }
  // Where scopes mark the gradients, an op that follows them under another scope is the optimiser's.
  const bool has_scopes = std::ranges::any_of(order, [&](uint32_t i) { return has_gradient_scope(part(i)); });
  std::vector<uint32_t> phases(order.size(), Forward);
  for (uint32_t i : order) {
    if (computes_gradient(part(i))) phases[i] = std::max<uint32_t>(phases[i], Backward);
    const bool has_other_scope = has_scopes && part(i).op != nullptr && !contains(part(i).op->scope, "jvp(");
    if (phases[i] == Backward && !leads_to_gradient[i] && (has_other_scope || updates_weights(part(i))))
      phases[i] = Optimiser;
    for (uint32_t user : users[i]) phases[user] = std::max(phases[user], phases[i]);
  }
  for (uint32_t i : order) {
    if (part(i).is_terminal()) phases[i] = kNone;
  }
  return phases;
}

bool has_product(const Outline& outline, const Buckets<>& children, const Siblings& siblings) {
  return std::ranges::any_of(siblings.parts, [&](uint32_t outer) {
    return std::ranges::any_of(Outline::subtree(children, outer), [&](uint32_t inner) {
      const ir::OpKind kind = outline.parts[inner].op_kind();
      return kind == ir::OpKind::MatMul || kind == ir::OpKind::Convolution;
    });
  });
}

}  // namespace

void group_phases(Outline& outline) {
  if (std::ranges::none_of(outline.parts, computes_gradient)) return;
  const std::vector<Siblings> lists = siblings_of_frames(outline);
  const Siblings& body = *std::ranges::max_element(lists, {}, [&](const Siblings& list) {
    return outline.parts[list.frame].kind == Part::Kind::Gathered ? 0 : list.parts.size();
  });
  std::vector<Siblings> phases = body.split(phases_of(outline, body), Optimiser + 1);
  // A backward graph by itself has a few ops before its first gradient, and those are no forward pass.
  if (phases[Backward].parts.size() < kFewestInPhase ||
      !has_product(outline, outline.children(), phases[Forward]))
    return;
  constexpr std::array kTitles = {"forward", "backward", "optimiser"};
  for (size_t i = 0; i < phases.size(); ++i) {
    if (phases[i].parts.size() >= kFewestInPhase) enclose(outline, phases[i], Part::Kind::Phase, kTitles[i]);
  }
}

}  // namespace irscope::scene
