// Some ops say that they compute gradients. The backward pass is those and all that lies between them, the
// forward pass is what does not depend on them, and the optimiser is what follows.

#include <algorithm>

#include "scene/siblings.h"

namespace irscope::scene {
namespace {

constexpr size_t kFewestInPhase = 4;

enum Phase : uint8_t { Forward, Backward, Optimiser };

using ir::TrainingRole;

TrainingRole training_role_of(const Part& part) {
  if (part.kind == Part::Kind::Value)
    return part.module->dialect().is_gradient_input(part.value->name) ? TrainingRole::Gradient
                                                                      : TrainingRole::None;
  return part.op != nullptr ? part.module->dialect().training_role(*part.op) : TrainingRole::None;
}

bool computes_gradient(const Part& part) {
  const TrainingRole role = training_role_of(part);
  return role == TrainingRole::Gradient || role == TrainingRole::ScopedGradient;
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
  const bool has_scopes = std::ranges::any_of(
      order, [&](uint32_t i) { return training_role_of(part(i)) == TrainingRole::ScopedGradient; });
  std::vector<uint32_t> phases(order.size(), Forward);
  for (uint32_t i : order) {
    if (computes_gradient(part(i))) phases[i] = std::max<uint32_t>(phases[i], Backward);
    const TrainingRole role = training_role_of(part(i));
    const bool has_other_scope = has_scopes && part(i).op != nullptr && role == TrainingRole::None;
    if (phases[i] == Backward && !leads_to_gradient[i] && (has_other_scope || role == TrainingRole::Update))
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
