#include "diff/checker/comparer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/checker/describe.h"
#include "diff/code.h"

namespace irscope::diff {
namespace {

bool is_known(const ir::Type* type) {
  return type != nullptr && (type->ranked || type->kind != ir::Type::Kind::Tensor);
}

bool both_set_and_differ(Str a, Str b) { return !a.empty() && !b.empty() && a != b; }

}  // namespace

void Comparer::add(Aspect aspect, std::string before, std::string after, std::string key) {
  const std::string where =
      where_.second == kNone ? std::string(where_.first) : fmt::format("{} {}", where_.first, where_.second);
  details_.push_back({aspect, where, std::move(key), std::move(before), std::move(after)});
}

void Comparer::take(std::vector<Detail>& all) {
  std::ranges::move(details_, std::back_inserter(all));
  details_.clear();
  look_at();
}

void Comparer::compare_attrs(Both<const ir::Op*> ops, ir::Attrs before, ir::Attrs after) {
  const auto is_same = [&](const ir::Attr& a, const ir::Attr& b) {
    return a.name().hash() == b.name().hash() && equality_.same_value(a, b);
  };
  const auto [old_rest, new_rest] = std::ranges::mismatch(before, after, is_same);
  before = {old_rest, before.end()};
  after = {new_rest, after.end()};
  std::vector<bool> is_taken(after.size());
  size_t next = 0;  // Attributes mostly keep their order, so the search starts after the last hit.
  for (const ir::Attr& attr : before) {
    const ir::Attr* other = nullptr;
    for (size_t tries = 0; tries < after.size() && other == nullptr;
         ++tries, next = (next + 1) % after.size()) {
      if (is_taken[next] || after[next].name().hash() != attr.name().hash()) continue;
      other = &after[next];
      is_taken[next] = true;
    }
    if (other == nullptr || !equality_.same_value(attr, *other)) compare_attr(ops, &attr, other);
  }
  for (size_t i = 0; i < after.size(); ++i) {
    if (!is_taken[i]) compare_attr(ops, nullptr, &after[i]);
  }
}

std::optional<ir::AttrRole> Comparer::role_if_reported(Side side, const ir::Op* op,
                                                       const ir::Attr& attr) const {
  const auto is_ignored = [&](const std::string& pattern) { return fits_glob(pattern, attr.name()); };
  if (std::ranges::any_of(options_.ignored_attrs, is_ignored)) return std::nullopt;
  const ir::Dialect& dialect = modules_[side]->dialect();
  const ir::AttrRole role = op != nullptr ? dialect.role(*op, attr) : dialect.graph_role(attr);
  if (options_.is_strict) return role;
  if (role == ir::AttrRole::Bookkeeping || dialect.is_default(op != nullptr ? *op : ir::Op(), attr))
    return std::nullopt;
  return role;
}

void Comparer::compare_attr(Both<const ir::Op*> ops, const ir::Attr* before, const ir::Attr* after) {
  // Formats differ in which attributes of a model they keep, so a missing one is no evidence of a change.
  const bool is_one_sided = before == nullptr || after == nullptr;
  if (ops[0] == nullptr && is_one_sided && modules_[0]->format() != modules_[1]->format()) return;
  ir::AttrRole role = ir::AttrRole::Bookkeeping;
  bool is_reported = false;
  for (Side side : {0, 1}) {
    const ir::Attr* attr = side == 0 ? before : after;
    if (const std::optional<ir::AttrRole> side_role =
            attr != nullptr ? role_if_reported(side, ops[side], *attr) : std::nullopt) {
      role = std::min(role, *side_role);
      is_reported = true;
    }
  }
  if (!is_reported || (is_one_sided && role == ir::AttrRole::Optional && !options_.is_strict)) return;
  if (const ir::CodeSyntax* syntax = is_one_sided ? nullptr : modules_[1]->dialect().code_syntax(*after)) {
    const size_t count = details_.size();
    compare_kernels(*before, *after, *syntax);
    if (details_.size() > count || !options_.is_strict) return;
  }
  auto [old_text, new_text] = contrast(before, after);
  add(role == ir::AttrRole::Meaning ? Aspect::Attribute : Aspect::Annotation, std::move(old_text),
      std::move(new_text), (before != nullptr ? before : after)->name().string());
}

void Comparer::compare_kernels(const ir::Attr& before, const ir::Attr& after, const ir::CodeSyntax& syntax) {
  const CodeChange change = compare_code(before.as_str(), after.as_str(), syntax);
  const auto text_of = [](const std::vector<CodeLine>& lines) {
    std::string text;
    for (const CodeLine& line : lines)
      text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", line.number, trim(line.text));
    return text;
  };
  if (!change.removed.empty() || !change.added.empty()) {
    const bool computes_otherwise = syntax.does_other_arithmetic != nullptr &&
                                    syntax.does_other_arithmetic(before.as_str(), after.as_str());
    add(Aspect::Code, text_of(change.removed), text_of(change.added), computes_otherwise ? "arithmetic" : "");
  }
  if (change.annotations[0] != change.annotations[1])
    add(Aspect::Annotation, list_text({change.annotations[0]}), list_text({change.annotations[1]}),
        after.name().string());
}

void Comparer::compare_types(Both<const ir::Type*> types, Both<ir::ValueId> values) {
  const auto [before, after] = types;
  if (before == nullptr || after == nullptr ? before == after : before->hash == after->hash) return;
  const size_t count = details_.size();
  if (is_known(before) != is_known(after)) {
    const Side side = is_known(before) ? 1 : 0;
    compare_with_undeclared(side, types[side], *types[1 - side], values[side]);
  } else if (before != nullptr && after != nullptr) {
    if (before->kind != after->kind || before->text != after->text ||
        before->elements.size() != after->elements.size()) {
      add(Aspect::Shape, ir::type_text(before), ir::type_text(after));
      return;
    }
    for (size_t i = 0; i < before->elements.size(); ++i)
      compare_types({before->elements[i], after->elements[i]});
    compare_tensors(*before, *after);
  }
  if (options_.is_strict && details_.size() == count && ir::type_text(before) != ir::type_text(after))
    add(Aspect::Shape, ir::type_text(before), ir::type_text(after));
}

/// Compares a declared type with a value to which the file on `side` gives no shape. `given` is what that
/// file does say. The value is assumed to have its inferred type, or failing that, the declared type in its
/// original layout.
void Comparer::compare_with_undeclared(Side side, const ir::Type* given, const ir::Type& declared,
                                       ir::ValueId value) {
  if (declared.kind != ir::Type::Kind::Tensor) return;
  const ir::Type* inferred = value ? inference(side).type(value) : nullptr;
  ir::Type assumed = *ir::logical(&declared);
  assumed.origin = nullptr;
  if (assumed.dtype.empty()) assumed.dtype = declared.dtype;
  if (inferred != nullptr && inferred->kind == ir::Type::Kind::Tensor && inferred->ranked) {
    // Some frameworks have no scalars.
    if (!shapes_fit(*inferred, assumed) &&
        (ir::element_count(inferred) != 1 || ir::element_count(&assumed) != 1))
      assumed.dims = inferred->dims;
    if (!inferred->dtype.empty()) assumed.dtype = inferred->dtype;
  }
  if (given != nullptr && !given->dtype.empty() && !modules_[side]->facts().has_placeholder_dtypes)
    assumed.dtype = given->dtype;
  compare_tensors(side == 0 ? assumed : declared, side == 0 ? declared : assumed);
}

void Comparer::compare_tensors(const ir::Type& before, const ir::Type& after) {
  if (both_set_and_differ(before.dtype, after.dtype))
    add(Aspect::Dtype, before.dtype.string(), after.dtype.string());
  const bool has_plain_layout =
      modules_[0]->format() == modules_[1]->format() && !modules_[0]->facts().omits_layouts;
  if (has_plain_layout ? before.layout != after.layout : both_set_and_differ(before.layout, after.layout))
    add(Aspect::Layout, before.layout.string(), after.layout.string());
  if (!shapes_fit(before, after)) {
    add(Aspect::Shape, ir::shape_text(&before), ir::shape_text(&after));
  } else if (before.origin != nullptr && after.origin != nullptr &&
             !shapes_fit(*before.origin, *after.origin)) {
    add(Aspect::Shape, ir::shape_text(before.origin), ir::shape_text(after.origin), "origin shape");
  }
}

/// Returns whether a value without data really lacks its contents. A constant op may instead define its
/// result by attributes that are not tensors, and then those are its contents.
bool Comparer::lacks_contents(Side side, ir::ValueId id) const {
  const ir::Value& value = (*modules_[side])[id];
  if (ir::element_count(value.type) == 0) return false;
  if (value.role == ir::ValueRole::Weight || !value.op) return true;
  const ir::Op& op = (*modules_[side])[value.op];
  return std::ranges::none_of(op.attrs, [&](const ir::Attr& attr) {
    return attr.as_tensor() == nullptr && modules_[side]->dialect().role(op, attr) == ir::AttrRole::Meaning;
  });
}

void Comparer::note_if_unseen(ir::ValueId value) {
  const ir::Tensor* data = (*modules_[1])[value].data;
  const bool is_seen =
      data != nullptr && (!data->elements.empty() || !data->bytes.empty() || !data->digest.empty());
  if (!is_seen && lacks_contents(1, value)) unseen_.insert(value);
}

void Comparer::compare_contents(Both<ir::ValueId> values) {
  const ir::Value& before = (*modules_[0])[values[0]];
  const ir::Value& after = (*modules_[1])[values[1]];
  std::optional<bool> is_same;
  if (before.data != nullptr && before.data->elements.empty() && !before.data->bytes.empty()) {
    const auto [known, is_new] = large_contents_.try_emplace(values);
    if (is_new) known->second = equality_.same_contents(before.data, after.data);
    is_same = known->second;
  } else {
    is_same = equality_.same_contents(before.data, after.data);
  }
  if (!is_same.has_value()) {
    if (lacks_contents(0, values[0]) || lacks_contents(1, values[1])) unseen_.insert(values[1]);
  } else if (!*is_same) {
    const auto text = [](const ir::Value& value) {
      const std::string contents = contents_text(value);
      return contents.starts_with('(') ? std::string(trim(value.name.string() + " " + contents)) : contents;
    };
    add(Aspect::Weight, text(before), text(after));
  }
}

}  // namespace irscope::diff
