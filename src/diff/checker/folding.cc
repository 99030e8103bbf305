#include "diff/checker/folding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ir/elements.h"

namespace irscope::diff {
namespace {

/// The evaluator rounds each step to float32, where a compiler may keep more digits or fewer.
bool is_close(double computed, double stored, const ir::Type* type) {
  const ir::Coding* coding = type != nullptr ? ir::Coding::of(type->dtype) : nullptr;
  const int digits =
      std::min(coding != nullptr && coding->fraction_bits > 0 ? coding->fraction_bits : 23, 23);
  const double tolerance = std::max(std::ldexp(2.0, -digits), 1e-5);
  return computed == stored || std::abs(computed - stored) <= tolerance * std::abs(computed);
}

bool agrees(const ops::Element& computed, const ir::Attr& stored, const ir::Type* type, bool is_shape) {
  if (stored.kind() == ir::Attr::Kind::Float) return is_close(computed.real, stored.as_real(), type);
  // In the shape that a reshape is given, 0 and -1 stand for whatever fits.
  const auto is_open = [](int64_t dim) { return dim == 0 || dim == -1; };
  if (is_shape &&
      (is_open(stored.as_int()) || (computed.size.is_number() && is_open(computed.size.number()))))
    return true;
  return computed.size.is_number() ? computed.size.number() == stored.as_int()
                                   : computed.real == stored.as_real();
}

std::string numbers_text(std::span<const ops::Element> elements) {
  std::vector<std::string> texts;
  for (const ops::Element& element : elements)
    texts.push_back(element.size.is_number() ? std::to_string(element.size.number())
                                             : fmt::format("{:.7g}", element.real));
  return texts.size() == 1 ? texts[0] : "[" + join(texts, ", ") + "]";
}

bool feeds_only_new_ops(const Context& context, const ir::Op& op) {
  const Graph& graph = context.mapping.graph(1);
  return std::ranges::all_of(graph.users(graph.module().id(op).index), [&](const Edge& edge) {
    const ir::OpId user(edge.node);
    return graph[edge.node].op != nullptr &&
           (!context.other(1, user) ||
            context.module(0)[context.other(1, user)].type != graph.module()[user].type);
  });
}

}  // namespace

void check_folding(Context& context, Both<const Source*> sources, const ir::Op* user) {
  const Side side = is_stored(context.module(1), sources[1]->value) ? 0 : 1;  // The side that computes it.
  if (is_stored(context.module(side), sources[side]->value) || !sources[side]->element.empty() ||
      !is_stored(context.module(1 - side), sources[1 - side]->value))
    return;
  const ir::Value& constant = context.module(1 - side)[sources[1 - side]->value];
  if (constant.data == nullptr || constant.data->elements.empty() || !constant.data->elements[0].is_number())
    return;
  const std::vector<ops::Element>& computed =
      context.comparer.inference(side).elements[sources[side]->value.index];
  if (computed.empty() ||
      std::ranges::any_of(computed, [](const ops::Element& element) { return std::isnan(element.real); }))
    return;
  const ir::Attrs stored = constant.data->elements;
  const bool is_shape = user != nullptr && user->kind == ir::OpKind::Reshape;
  // A pass merges a reshape with the one that a rewrite after it needs, and then gives it that one's shape.
  if (is_shape && stored.size() != computed.size() && feeds_only_new_ops(context, *user)) return;
  // A constant of one element may have been left for its user to broadcast.
  bool is_right = stored.size() == 1 || stored.size() == computed.size();
  for (size_t i = 0; is_right && i < computed.size(); ++i)
    is_right = agrees(computed[i], stored[i % stored.size()], constant.type, is_shape);
  if (is_right) return;
  const Both<std::string> texts = {"computed as " + numbers_text(computed),
                                   "stored as " + ir::elements_text(*constant.data, SIZE_MAX)};
  context.comparer.add(Aspect::Folding, texts[side], texts[1 - side]);
}

}  // namespace irscope::diff
