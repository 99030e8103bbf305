#include "records/inspector.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/tensor_stats.h"
#include "codec/excerpt.h"
#include "formats/registry.h"
#include "ir/hazards.h"
#include "ir/summary.h"

namespace irscope::records {
namespace {

constexpr size_t kLongestAttr = 4000;
constexpr size_t kLongestCode = 200000;  // A string of several lines, such as the source of a kernel.
constexpr size_t kMostLinks = 100;
constexpr size_t kMostChanges = 500;

template <class T>
std::span<const T> first_of(const std::vector<T>& items, size_t most = kMostLinks) {
  return std::span(items).first(std::min(items.size(), most));
}

ir::Summary summary_of(const ir::Module& module, const ir::Function& function) {
  ir::Summary summary;
  std::set<ir::OpId> ops;
  for (ir::BlockId block : module[function.body].blocks) {
    for (ir::OpId op : module[block].ops)
      std::ranges::copy(ir::ops_within(module, op), std::inserter(ops, ops.end()));
    if (block == module[function.body].blocks[0]) summary.inputs = module[block].arguments;
    for (ir::ValueId value : module[block].yields) summary.outputs.emplace_back(Str(), value);
  }
  summary.ops = std::ranges::count_if(ops, [&](ir::OpId op) { return !module[op].is_syntax; });
  return summary;
}

std::vector<ir::OpId> event_ends_of(const ir::Module& module, ir::OpId op) {
  using enum ir::StreamRole::Kind;
  const ir::StreamRole& own = module.stream_role(op);
  std::vector<ir::OpId> ends;
  for (uint32_t i = 0; (own.kind == Send || own.kind == Recv) && i < module.ops().size(); ++i) {
    const ir::StreamRole& other = module.stream_role(ir::OpId(i));
    if (other.kind == (own.kind == Send ? Recv : Send) && other.event == own.event &&
        other.is_notification == own.is_notification)
      ends.emplace_back(i);
  }
  return ends;
}

}  // namespace

std::string_view name_of(ir::ValueRole role) {
  constexpr std::array kNames = {"value", "input", "weight", "constant", "missing"};
  return kNames[static_cast<size_t>(role)];
}

Inspector::Inspector(const ir::Module& module, std::span<const ir::Type* const> types)
    : module_(module),
      types_(types),
      supplies_(ir::supplies_by_op(module)),
      writers_(ir::writers_by_op(module)),
      users_(ir::users_by_value(module, supplies_)),
      offsets_(module.ops().size()) {
  std::ranges::transform(module.ops(), offsets_.begin(), &ir::Op::offset);
  std::ranges::sort(offsets_);
}

std::vector<ir::Supply> Inspector::supplies_of(ir::OpId id) const {
  const ir::Op& op = module_[id];
  if (!ir::is_packaging(module_, op)) return {supplies_[id.index].begin(), supplies_[id.index].end()};
  std::vector<ir::Supply> direct(op.operands.size());
  for (uint32_t slot = 0; slot < direct.size(); ++slot) direct[slot] = {op.operands[slot].value, slot};
  return direct;
}

std::optional<ValueLink> Inspector::link(ir::ValueId id) const {
  if (!id) return std::nullopt;
  const ir::Value& value = module_[id];
  return ValueLink{id.index,
                   value.name,
                   name_of(value.role),
                   ir::type_text(types_[id.index]),
                   value.data != nullptr ? ir::elements_text(*value.data, 60) : "",
                   ref_if_any(module_, value.op)};
}

/// A value that only goes into packaging has no users past that, so the packaging counts as its user.
Users Inspector::users(ir::ValueId id) const {
  std::vector<ir::OpId> ops(users_[id.index].begin(), users_[id.index].end());
  if (ops.empty()) ops = list_of(module_.uses(id), &ir::Use::op);
  ops.erase(std::ranges::unique(ops).begin(), ops.end());
  return {ops.size(), refs_of(module_, first_of(ops))};
}

std::vector<Attr> Inspector::attrs(const ir::Op* op, ir::Attrs all) const {
  return list_of(all, [&](const ir::Attr& attr) {
    if (op != nullptr && module_.dialect().code_syntax(attr) != nullptr)
      return Attr{attr.name(), "", true, true};
    return Attr{attr.name(), ir::attr_text(attr, contains(attr.as_str(), "\n") ? kLongestCode : kLongestAttr),
                op != nullptr && module_.dialect().role(*op, attr) != ir::AttrRole::Meaning};
  });
}

Graph Inspector::graph(ir::FunctionId function) const {
  const ir::Summary summary = function ? summary_of(module_, module_[function]) : ir::summarize(module_);
  const std::string& path = module_.source().path();
  return {formats::format_named(module_.format()).title,
          summary.ops,
          summary.weights,
          module_.is_partial(),
          list_of(first_of(summary.inputs), [&](ir::ValueId input) { return link(input); }),
          summary.inputs.size(),
          list_of(first_of(summary.outputs), [&](const auto& output) { return link(output.second); }),
          summary.outputs.size(),
          attrs(nullptr, function ? module_[function].attrs : module_.attrs()),
          list_of(module_.functions(), &ir::Function::name),
          list_of(module_.warnings(), [&](const std::string& warning) {
            return warning.starts_with(path) ? warning.substr(path.rfind('/') + 1) : warning;
          })};
}

Operand Inspector::operand(const ir::Op& op, const ir::Supply& supply) const {
  const ir::Operand& slot = op.operands[supply.slot];
  const bool differs = slot.expected != nullptr && supply.value &&
                       ir::type_text(slot.expected) != ir::type_text(module_[supply.value].type);
  return {supply.slot,        slot.port,
          supply.is_back,     differs ? ir::type_text(slot.expected) : "",
          link(supply.value), attrs(&op, slot.attrs)};
}

Op Inspector::op(ir::OpId id, size_t most_lines) const {
  const ir::Op& op = module_[id];
  ir::OpId outermost = id;
  while (module_.owner(outermost)) outermost = module_.owner(outermost);
  const ir::FunctionId function = module_[module_[module_[outermost].block].region].function;
  std::vector<ir::OpId> after(op.control_inputs.begin(), op.control_inputs.end());
  std::ranges::copy(writers_[id.index], std::back_inserter(after));
  const auto next = std::ranges::upper_bound(offsets_, op.offset);
  const Excerpt excerpt =
      excerpt_of(module_.source(), op.offset, next != offsets_.end() ? *next : SIZE_MAX, most_lines);
  return {ref_of(module_, id),
          op.scope,
          op.stream ? std::to_string(*op.stream) : "",
          {op.origins.begin(), op.origins.end()},
          function ? module_[function].name : Str(),
          attrs(&op, op.attrs),
          list_of(supplies_of(id), [&](const ir::Supply& supply) { return operand(op, supply); }),
          list_of(op.results,
                  [&](ir::ValueId result) {
                    return OpResult{users(result), module_[result].port, *link(result)};
                  }),
          refs_of(module_, after),
          {excerpt.location, excerpt.first_line, excerpt.is_cut, excerpt.lines},
          ir::source_lines(module_, id),
          module_.dialect().launch_of(module_, op).value_or(ir::Launch()).code,
          refs_of(module_, event_ends_of(module_, id))};
}

Value Inspector::value(ir::ValueId id) const {
  const ir::Type* type = types_[id.index];
  Value record = {users(id), *link(id), ir::type_text(type)};
  if (type != nullptr && type->kind == ir::Type::Kind::Tensor) {
    record.dtype = type->dtype.string();
    record.shape = ir::shape_text(type);
    record.layout = type->layout;
    record.origin = ir::type_text(type->origin);
  }
  record.inferred = ir::type_text(type) != ir::type_text(module_[id].type);
  record.place = module_[id].device;
  record.attrs = attrs(nullptr, module_[id].attrs);
  return record;
}

Contents Inspector::contents(ir::ValueId id) const {
  const analysis::TensorStats stats = analysis::tensor_stats(module_, module_[id]);
  const auto text = [&](double number) { return stats.bins.empty() ? "" : fmt::format("{:.6g}", number); };
  const ir::Type* type = module_[id].data != nullptr ? module_[id].data->type : nullptr;
  const bool is_integer = type != nullptr && contains(type->dtype, "int") && !stats.bins.empty();
  return {stats.count,
          stats.zeros,
          stats.nans,
          stats.infinities,
          is_integer ? stats.least_text : text(stats.least),
          is_integer ? stats.most_text : text(stats.most),
          text(stats.mean),
          text(stats.deviation),
          stats.preview,
          stats.bins};
}

Change inspect_change(const ir::Module& before, const ir::Module& after, const diff::Change& change) {
  Change record = change_of(before, after, change);
  record.recipe = change.recipe(false);
  return record;
}

Changes inspect_changes(const ir::Module& before, const ir::Module& after, const diff::Diff& diff) {
  const auto inspect_pattern = [&](const diff::Pattern& pattern) {
    return Pattern{pattern.count,
                   pattern.text,
                   pattern.is_variant,
                   pattern.changes.size(),
                   list_of(pattern.boundary, [&](uint32_t index) { return diff.boundary[index].text(); }),
                   list_of(first_of(pattern.changes, kMostChanges), [&](uint32_t index) {
                     return inspect_change(before, after, diff.changes[index]);
                   })};
  };
  const auto lines_of_exception = [](const diff::Exception& exception) {
    std::vector<std::string> lines = {exception.text};
    lines.insert(lines.end(), exception.differences.begin(), exception.differences.end());
    return lines;
  };
  return {diff::verdict_text(diff.verdict(), diff.unseen), diff.is_partial,
          list_of(diff.patterns, inspect_pattern), diff.also, list_of(diff.exceptions, lines_of_exception)};
}

}  // namespace irscope::records
