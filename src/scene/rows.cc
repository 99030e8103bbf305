#include "scene/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "scene/card.h"

namespace irscope::scene {
namespace {

constexpr size_t kMaxShownElements = 8;
/// A longer name would crowd out the value of a scalar.
constexpr size_t kLongestScalarName = 20;

/// Whether to show a value's elements. A few integers or a single number are parameters of the op, however
/// they are stored.
bool reads_as_value(const ir::Value& value) {
  if (value.data == nullptr) return false;
  const ir::Attrs elements = value.data->elements;
  if (elements.empty()) return ir::element_count(value.data->type) == 0;
  if (elements.size() > kMaxShownElements) return false;
  return value.role == ir::ValueRole::Constant || elements.size() == 1 ||
         elements[0].kind() != ir::Attr::Kind::Float;
}

/// What a chain is made of.
struct Chain {
  std::vector<uint32_t> ops;
  std::vector<const ir::Value*> weights;
  std::vector<uint32_t> shapes_of;  // The parts whose shapes it reads.
};

template <class T>
bool add_once(std::vector<T>& items, T item) {
  if (std::ranges::find(items, item) != items.end()) return false;
  items.push_back(item);
  return true;
}

bool is_computed(const Wire& wire) {
  using enum ir::ValueRole;
  return wire.value->role != Weight && wire.value->role != Constant && wire.value->role != Input;
}

Chain chain_ending_in(const Outline& outline, const Buckets<>& wires_into, uint32_t last) {
  Chain chain{{last}};
  for (size_t i = 0; i < chain.ops.size(); ++i) {
    for (uint32_t index : wires_into[chain.ops[i]]) {
      const Wire& wire = outline.wires[index];
      if (wire.is_unseen) continue;
      if (!outline.parts[wire.from].is_folded) {
        add_once(chain.shapes_of, wire.from);
      } else if (is_computed(wire)) {
        add_once(chain.ops, wire.from);
      } else if (!wire.value->name.empty() && !reads_as_value(*wire.value) && chain.weights.size() < 64) {
        add_once(chain.weights, wire.value);
      }
    }
  }
  return chain;
}

/// Returns "[1, 2]" for an op that only puts a few constants in a list, and else nothing.
std::string list_text(const Outline& outline, const Buckets<>& wires_into, uint32_t part) {
  if (outline.parts[part].op_kind() != ir::OpKind::Tuple || wires_into[part].size() > kMaxShownElements)
    return {};
  std::vector<std::string> items;
  for (uint32_t index : wires_into[part]) {
    const ir::Value& value = *outline.wires[index].value;
    if (!reads_as_value(value)) return {};
    items.push_back(ir::elements_text(*value.data, 12));
  }
  return "[" + join(items, ", ") + "]";
}

/// Describes a folded chain, as in `Transpose(fc.weight)` or `Concat(shape of x) 7 ops`.
RowText chain_text(const Outline& outline, const Buckets<>& wires_into, const Wire& wire) {
  if (std::string list = list_text(outline, wires_into, wire.from); !list.empty()) return {std::move(list)};
  const Chain chain = chain_ending_in(outline, wires_into, wire.from);
  std::string from = "constants";
  if (!chain.weights.empty()) {
    from = chain.weights[0]->name.string();
    if (chain.weights.size() + chain.shapes_of.size() > 1) from += ", …";
  } else if (chain.shapes_of.size() == 1) {
    const bool is_shape = outline.parts[wire.from].op_kind() == ir::OpKind::ShapeOf;
    from = (is_shape ? "" : "shape of ") + title_of(outline.parts[chain.shapes_of[0]]);
  } else if (!chain.shapes_of.empty()) {
    from = "shapes";
  }
  const bool is_alias = chain.weights.size() == 1 && chain.ops.size() == 1 &&
                        outline.parts[wire.from].op_kind() == ir::OpKind::Identity;
  RowText row{fmt::format("{}({})", title_of(outline.parts[wire.from]), from),
              ir::shape_text(is_alias ? chain.weights[0]->type : wire.type), !chain.weights.empty()};
  if (chain.ops.size() > 1) row.shape += (row.shape.empty() ? "" : " · ") + counted(chain.ops.size(), "op");
  return row;
}

}  // namespace

RowText stored_text(const ir::Value& value, const ir::Type* type) {
  if (type == nullptr && value.data != nullptr) type = value.data->type;
  const bool is_weight =
      (value.role == ir::ValueRole::Weight || value.role == ir::ValueRole::Input) && !value.name.empty();
  if (!reads_as_value(value))
    return {value.name.empty() ? "constant" : value.name.string(), ir::shape_text(type), is_weight};
  const std::string elements = ir::elements_text(*value.data, 36);
  if (is_weight) {
    std::string named = fmt::format("{} = {}", value.name.view(), elements);
    if (value.name.view().size() <= kLongestScalarName) return {std::move(named), "", true};
    return {elements, "", false, std::move(named)};
  }
  return {elements, elements.starts_with("all ") ? ir::shape_text(type) : ""};
}

RowText row_text(const Outline& outline, const Buckets<>& wires_into, const Wire& wire) {
  const Part& source = outline.parts[wire.from];
  const bool is_chain = is_computed(wire) && source.op_kind() != ir::OpKind::Constant &&
                        source.op_kind() != ir::OpKind::Parameter;
  RowText row = is_chain ? chain_text(outline, wires_into, wire) : stored_text(*wire.value, wire.type);
  const ir::Op* user = outline.parts[wire.to].op;
  if (!row.is_named && user != nullptr && wire.element == kNone && !user->operands[wire.slot].port.empty()) {
    row.text = fmt::format("{} = {}", user->operands[wire.slot].port.view(), row.text);
    row.is_named = true;
  }
  return row;
}

}  // namespace irscope::scene
