#include "diff/details.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "diff/equality.h"
#include "diff/operands.h"

namespace irscope::diff {
namespace {

constexpr size_t kMaxValueText = 80;

bool is_known(const ir::Type* type) {
  return type != nullptr && (type->ranked || type->kind != ir::Type::Kind::Tensor);
}

/// The elements of a tuple count as operands; what the arms of a branch yield does not.
uint32_t operand_number(const Graph& graph, const ir::Op& op, const Edge& edge) {
  const ir::OpId maker = graph.module()[op.operands[edge.slot].value].op;
  return maker && graph.module()[maker].kind == ir::OpKind::Tuple ? edge.position : edge.slot;
}

/// For long text, such as a kernel's source.
std::pair<std::string, std::string> first_unlike_lines(std::string_view before, std::string_view after) {
  const size_t at = std::ranges::mismatch(before, after).in1 - before.begin();
  const size_t line_start = before.substr(0, at).rfind('\n') + 1;  // npos + 1 is 0.
  const size_t start = std::max(line_start, at - std::min(at, kMaxValueText / 2));
  const auto part = [&](std::string_view text) {
    const std::string_view rest = text.substr(start, kMaxValueText);
    return fmt::format("line {} has {}{}", std::ranges::count(before.substr(0, at), '\n') + 1,
                       start > line_start ? "…" : "", trim(rest.substr(0, rest.find('\n'))));
  };
  return {part(before), part(after)};
}

/// Both values as text, cut so that where they differ is in sight.
std::pair<std::string, std::string> contrast(const ir::Attr* before, const ir::Attr* after) {
  const auto text = [](const ir::Attr* attr, size_t limit) {
    return attr != nullptr ? ir::attr_text(*attr, limit) : std::string();
  };
  std::pair texts(text(before, kMaxValueText), text(after, kMaxValueText));
  if (texts.first != texts.second || before == nullptr || after == nullptr) return texts;
  if (before->kind() == ir::Attr::Kind::String && after->kind() == ir::Attr::Kind::String)
    return first_unlike_lines(before->as_str(), after->as_str());
  const auto [a, b] = std::ranges::mismatch(before->items(), after->items(), same_value);
  if (a == before->items().end() || b == after->items().end())
    return {texts.first, texts.second + " (differs further on)"};
  const std::string place = fmt::format("item {} is ", a - before->items().begin());
  return {place + text(&*a, kMaxValueText), place + text(&*b, kMaxValueText)};
}

/// A hash is of the payload as the file spells it, so a text and a binary file differ in it.
bool differ_only_in_spelling(const Mapping& mapping, const ir::Tensor& before, const ir::Tensor& after) {
  if (before.load == after.load || before.load == nullptr || after.load == nullptr) return false;
  try {
    return before.load(before, mapping.graph(0).module().source()).bytes ==
           after.load(after, mapping.graph(1).module().source()).bytes;
  } catch (const ParseError&) {
    return false;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void Comparer::add(Aspect aspect, std::string before, std::string after, std::string key) {
  const std::string where =
      where_.second == kNone ? std::string(where_.first) : fmt::format("{} {}", where_.first, where_.second);
  details_.push_back({aspect, where, std::move(key), std::move(before), std::move(after)});
}

std::vector<Detail> Comparer::op_details(uint32_t match) {
  const Match& it = mapping_.matches()[match];
  const Ops ops = {mapping_.graph(0)[it.nodes[0][0]].op, mapping_.graph(1)[it.nodes[1][0]].op};
  where_ = {"", kNone};
  if (ops[0]->type != ops[1]->type) add(Aspect::Type, ops[0]->type.string(), ops[1]->type.string());
  if (options_.is_strict && ops[0]->name != ops[1]->name)
    add(Aspect::Name, ops[0]->name.string(), ops[1]->name.string());
  compare_placement(ops);
  if (const auto regions = regions_.compare(*ops[0], *ops[1]))
    add(Aspect::Region, regions->first, regions->second);
  compare_control(it);
  compare_attrs(ops, ops[0]->attrs, ops[1]->attrs);
  const bool is_in_attrs =
      std::ranges::any_of(details_, [](const Detail& detail) { return detail.aspect == Aspect::Attribute; });
  if (mapping_.graph(0)[it.nodes[0][0]].is_stored && mapping_.graph(1)[it.nodes[1][0]].is_stored &&
      !is_in_attrs) {
    compare_data(*mapping_.graph(0)[it.nodes[0][0]].value, *mapping_.graph(1)[it.nodes[1][0]].value);
  }
  compare_results(ops);
  compare_operands(match, ops);
  return std::exchange(details_, {});
}

std::vector<Detail> Comparer::boundary_details(uint32_t match) {
  const Match& it = mapping_.matches()[match];
  const Node& before = mapping_.graph(0)[it.nodes[0][0]];
  const Node& after = mapping_.graph(1)[it.nodes[1][0]];
  if (before.is_stored) return {};
  const std::string name = mapping_.graph(1).describe(it.nodes[1][0]);
  where_ = {name, kNone};
  if (options_.is_strict && before.value->name != after.value->name)
    add(Aspect::Name, before.value->name.string(), after.value->name.string());
  const std::array nodes = {it.nodes[0][0], it.nodes[1][0]};
  before.kind == Node::Kind::Output ? compare_outputs(nodes) : compare_inputs(nodes);
  return std::exchange(details_, {});
}

void Comparer::compare_outputs(std::array<uint32_t, 2> nodes) {
  const Edge& old_edge = mapping_.graph(0).inputs(nodes[0])[0];
  const Edge& new_edge = mapping_.graph(1).inputs(nodes[1])[0];
  compare_producers(&old_edge, &new_edge);
  const auto last = [&](Side side) {
    return mapping_.graph(side).inputs(mapping_.graph(side).size() - 1)[0].slot;
  };
  if (old_edge.slot == new_edge.slot || last(0) != last(1)) return;
  const uint32_t before = mapping_.graph(0)[nodes[0]].rank;
  const uint32_t after = mapping_.graph(1)[nodes[1]].rank;
  before != after ? add(Aspect::Operand, std::to_string(before), std::to_string(after), "position")
                  : add(Aspect::Operand, std::to_string(old_edge.slot), std::to_string(new_edge.slot),
                        "element or branch");
}

void Comparer::compare_inputs(std::array<uint32_t, 2> nodes) {
  const Node& before = mapping_.graph(0)[nodes[0]];
  const Node& after = mapping_.graph(1)[nodes[1]];
  compare_types(before.value->type, after.value->type);
  if (before.value->role != ir::ValueRole::Input) return;
  // An input's shape is declared, not inferred, so binding one of its dims is a change.
  const auto unknown_dims = [](const ir::Type* type) {
    return std::ranges::count(type->dims, -1, &ir::Dim::size);
  };
  if (details_.empty() && is_known(before.value->type) && is_known(after.value->type) &&
      unknown_dims(before.value->type) != unknown_dims(after.value->type))
    add(Aspect::Shape, ir::shape_text(before.value->type), ir::shape_text(after.value->type));
  if (before.rank != after.rank && mapping_.graph(0).input_count() == mapping_.graph(1).input_count())
    add(Aspect::Operand, std::to_string(before.rank), std::to_string(after.rank), "position");
}

std::vector<Detail> Comparer::model_details() {
  const ir::Attrs before = mapping_.graph(0).module().attrs();
  const ir::Attrs after = mapping_.graph(1).module().attrs();
  where_ = {"model", kNone};
  for (const ir::Attr& attr : options_.is_strict ? before : ir::Attrs()) {
    const ir::Attr* other = ir::find_attr(after, attr.name());
    if (other == nullptr || same_value(attr, *other)) continue;
    auto [old_text, new_text] = contrast(&attr, other);
    add(Aspect::Attribute, std::move(old_text), std::move(new_text), attr.name().string());
  }
  return std::exchange(details_, {});
}

void Comparer::compare_placement(Ops ops) {
  const int32_t before = ops[0]->stream.value_or(0);
  const int32_t after = ops[1]->stream.value_or(0);
  // A compiler that is done with streams writes "none" as 0.
  if (before != after && (options_.is_strict || before != -1 || after != 0))
    add(Aspect::Stream, std::to_string(before), std::to_string(after));
}

void Comparer::compare_attrs(Ops ops, ir::Attrs before, ir::Attrs after) {
  size_t found = 0;
  size_t next = 0;  // Attributes mostly keep their order, so the search starts after the last hit.
  for (const ir::Attr& attr : before) {
    const ir::Attr* other = nullptr;
    for (size_t tries = 0; tries < after.size() && other == nullptr;
         ++tries, next = next + 1 < after.size() ? next + 1 : 0) {
      if (after[next].name().hash() == attr.name().hash()) other = &after[next];
    }
    found += other != nullptr ? 1 : 0;
    if (other == nullptr || !same_value(attr, *other)) compare_attr(ops, &attr, other);
  }
  for (size_t i = 0; i < after.size() && found < after.size(); ++i) {
    const auto has_name = [&](const ir::Attr& attr) { return attr.name().hash() == after[i].name().hash(); };
    if (std::ranges::none_of(before, has_name)) compare_attr(ops, nullptr, &after[i]);
  }
}

void Comparer::compare_attr(Ops ops, const ir::Attr* before, const ir::Attr* after) {
  const Str name = (before != nullptr ? before : after)->name();
  if (std::ranges::any_of(options_.ignored_attrs,
                          [&](const std::string& pattern) { return fits_glob(pattern, name); }))
    return;
  ir::AttrRole role = ir::AttrRole::Bookkeeping;
  bool is_default = true;
  for (Side side : {0, 1}) {
    const ir::Attr* attr = side == 0 ? before : after;
    const ir::Dialect& dialect = mapping_.graph(side).module().dialect();
    if (attr == nullptr) continue;
    role = std::min(role, dialect.role(*ops[side], *attr));
    is_default = is_default && (role == ir::AttrRole::Bookkeeping || dialect.is_default(*ops[side], *attr));
  }
  if (is_default && !options_.is_strict) return;
  auto [old_text, new_text] = contrast(before, after);
  add(role == ir::AttrRole::Meaning ? Aspect::Attribute : Aspect::Annotation, std::move(old_text),
      std::move(new_text), name.string());
}

void Comparer::compare_types(const ir::Type* before, const ir::Type* after) {
  if (before == nullptr || after == nullptr ? before == after : before->hash == after->hash) return;
  const size_t count = details_.size();
  if (before != nullptr && after != nullptr && is_known(before) == is_known(after)) {
    if (before->kind != after->kind || before->text != after->text ||
        before->elements.size() != after->elements.size()) {
      add(Aspect::Shape, ir::type_text(before), ir::type_text(after));
      return;
    }
    for (size_t i = 0; i < before->elements.size(); ++i)
      compare_types(before->elements[i], after->elements[i]);
    compare_tensors(*before, *after);
  } else if (before != nullptr && after != nullptr &&
             !mapping_.graph(0).module().dialect().has_placeholder_dtypes()) {
    compare_tensors(*before, *after);
  }
  if (options_.is_strict && details_.size() == count && ir::type_text(before) != ir::type_text(after)) {
    add(Aspect::Shape, ir::type_text(before), ir::type_text(after));
  }
}

void Comparer::compare_tensors(const ir::Type& before, const ir::Type& after) {
  const auto differs = [](Str a, Str b) { return !a.empty() && !b.empty() && a != b; };
  if (differs(before.dtype, after.dtype)) add(Aspect::Dtype, before.dtype.string(), after.dtype.string());
  if (differs(before.layout, after.layout))
    add(Aspect::Layout, before.layout.string(), after.layout.string());
  if (!shapes_fit(before, after)) {
    add(Aspect::Shape, ir::shape_text(&before), ir::shape_text(&after));
  } else if (before.origin != nullptr && after.origin != nullptr &&
             !shapes_fit(*before.origin, *after.origin)) {
    add(Aspect::Shape, ir::shape_text(before.origin), ir::shape_text(after.origin), "origin shape");
  }
}

void Comparer::compare_data(const ir::Value& before, const ir::Value& after) {
  const uint64_t old_hash = contents_hash(before.data);
  const uint64_t new_hash = contents_hash(after.data);
  if (old_hash == 0 || new_hash == 0) {
    unseen_weights_ += ir::element_count(before.type) == 0 ? 0 : 1;
  } else if (old_hash != new_hash && !differ_only_in_spelling(mapping_, *before.data, *after.data)) {
    const auto text = [](const ir::Value& value, uint64_t hash) {
      const std::string elements =
          value.data->elements.size() <= 8 ? ir::elements_text(*value.data, kMaxValueText) : "";
      return elements.empty()
                 ? std::string(trim(fmt::format("{} (hash {:08x})", value.name.view(), hash >> 32)))
                 : elements;
    };
    add(Aspect::Weight, text(before, old_hash), text(after, new_hash));
  }
}

void Comparer::compare_results(Ops ops) {
  const size_t count = std::min(ops[0]->results.size(), ops[1]->results.size());
  for (uint32_t i = 0; i < count; ++i) {
    const ir::Value& before = mapping_.graph(0).module()[ops[0]->results[i]];
    const ir::Value& after = mapping_.graph(1).module()[ops[1]->results[i]];
    where_ = count > 1 ? std::pair("result", i) : std::pair("", kNone);
    compare_types(before.type, after.type);
    if (!before.place.empty() && !after.place.empty() && before.place != after.place)
      add(Aspect::Place, before.place.string(), after.place.string());
    where_ = {"result", i};
    compare_attrs(ops, before.attrs, after.attrs);
  }
  where_ = {"", kNone};
  if (ops[0]->results.size() != ops[1]->results.size() && count > 0 && ops[0]->type == ops[1]->type) {
    add(Aspect::Shape, std::to_string(ops[0]->results.size()), std::to_string(ops[1]->results.size()),
        "results");
  }
}

void Comparer::compare_operands(uint32_t match, Ops ops) {
  for (const auto [before, after] : line_up_operands(mapping_, match)) {
    where_ = {"operand", after != nullptr ? operand_number(mapping_.graph(1), *ops[1], *after)
                                          : operand_number(mapping_.graph(0), *ops[0], *before)};
    compare_producers(before, after);
    if (before == nullptr || after == nullptr) continue;
    const ir::Operand& old_slot = ops[0]->operands[before->slot];
    const ir::Operand& new_slot = ops[1]->operands[after->slot];
    compare_types(old_slot.expected, new_slot.expected);
    compare_attrs(ops, old_slot.attrs, new_slot.attrs);
  }
}

/// An operand that only passes through an added or removed op, or whose computation was folded into a
/// constant, is the same operand: that op's own change says it all.
void Comparer::compare_producers(const Edge* before, const Edge* after) {
  const auto describe = [&](Side side, const Edge* edge) {
    if (edge == nullptr) return std::string();
    return mapping_.graph(side).describe(edge->node) +
           (edge->port > 0 ? fmt::format(" result {}", edge->port) : "");
  };
  if (before != nullptr && after != nullptr) {
    const Node& old_node = mapping_.graph(0)[before->node];
    const Node& new_node = mapping_.graph(1)[after->node];
    const uint32_t match = mapping_.identity(0, before->node);
    const bool is_same = match != kNone && match == mapping_.identity(1, after->node);
    const bool is_swapped =
        !is_same && match != kNone && mapping_.identity(1, after->node) != kNone && !old_node.is_literal;
    if (old_node.is_stored && new_node.is_stored && !is_swapped) {
      if (is_same && old_node.op != nullptr) return;
      compare_types(old_node.value->type, new_node.value->type);
      compare_data(*old_node.value, *new_node.value);
      return;
    }
    if (is_same && (before->port == after->port || !mapping_.matches()[match].is_pair())) return;
    const Sources old_sources = sources_of(mapping_, 0, *before);
    const Sources new_sources = sources_of(mapping_, 1, *after);
    if (share_a_source(old_sources, new_sources)) return;
    if ((!old_sources.is_direct && new_node.is_stored) || (!new_sources.is_direct && old_node.is_stored))
      return;
  }
  add(Aspect::Operand, describe(0, before), describe(1, after));
}

/// Only between ops that both graphs have.
void Comparer::compare_control(const Match& match) {
  std::array<std::vector<std::pair<uint32_t, uint32_t>>, 2> before_these;  // Each match with its node.
  for (Side side : {0, 1}) {
    for (const Edge& edge : mapping_.graph(side).inputs(match.nodes[side][0])) {
      if (edge.is_control() && mapping_.identity(side, edge.node) != kNone)
        before_these[side].emplace_back(mapping_.identity(side, edge.node), edge.node);
    }
    std::ranges::sort(before_these[side]);
  }
  std::array<std::vector<std::string>, 2> only;
  for (Side side : {0, 1}) {
    for (const auto& [index, node] : before_these[side]) {
      if (!std::ranges::binary_search(before_these[1 - side], index, {},
                                      &std::pair<uint32_t, uint32_t>::first))
        only[side].push_back(mapping_.graph(side).describe(node));
    }
  }
  if (!only[0].empty() || !only[1].empty())
    add(Aspect::Control, elide(join(only[0], ", "), 200), elide(join(only[1], ", "), 200), "runs after");
}

}  // namespace irscope::diff
