#include "formats/torch/schedule.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "formats/torch/annotations.h"
#include "formats/torch/op_types.h"
#include "formats/torch/schedule_nodes.h"
#include "ir/builder.h"

namespace irscope::formats::torch {
namespace {

/// Returns what stands between `start` and the next `end`, or empty text.
std::string_view enclosed(std::string_view text, std::string_view start, char end) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find(end));
}

/// Lists what a loop body computes, as in "add + relu + sum". A body that only moves data is a "copy".
std::string operations_in(std::string_view code) {
  std::vector<std::string> names;
  for (std::string_view line : lines_of(code)) {
    std::string_view name = enclosed(line, "= ops.", '(');
    if (name == "reduction") name = enclosed(line, "'", '\'');
    if (!name.empty() && !ir::is_among(name, "load store store_reduction constant index_expr") &&
        std::ranges::count(names, name) == 0)
      names.emplace_back(name);
  }
  return names.empty() ? "copy" : join(names, " + ");
}

class ScheduleDialect final : public ir::Dialect {
 public:
  void add_facts(ir::Builder& builder) const override {
    builder.facts().lists_launches = true;
    builder.facts().note_on_kernels =
        "these are the scheduler's nodes, of which one generated function may run several; open the debug "
        "folder for the kernels' ATen ops";
  }
  ir::OpKind kind(std::string_view type) const override {
    if (type == "$kernel") return ir::OpKind::Call;
    if (type == "MultiOutput") return ir::OpKind::Identity;
    const size_t dot = type.find(type.starts_with("torch.ops.") ? "ops." : ".");
    if (dot == std::string_view::npos)
      return type == "ConcatKernel" ? ir::OpKind::Index : ir::OpKind::Unknown;
    return kind_of_type(type.starts_with("torch.ops.") ? std::string(type.substr(dot + 4))
                                                       : "aten" + std::string(type.substr(dot)));
  }
  std::string_view title(std::string_view type) const override {
    return type.substr(type.starts_with('$') ? 1 : 0);
  }
  std::string_view title_of(const ir::Op& op) const override {
    const ir::Attr* computes = ir::find_attr(op.attrs, "computes");
    return computes != nullptr ? computes->as_str().view() : title(op.type);
  }
  bool is_kernel(const ir::Op& op) const override { return op.type == "$kernel"; }
  std::optional<ir::Launch> launch_of(const ir::Module& /*module*/, const ir::Op& op) const override {
    if (contains(op.type, ".")) return ir::Launch{op.type, "", true};
    const ir::Attr* code = ir::find_attr(op.attrs, "code");
    if (code == nullptr && !is_kernel(op)) return std::nullopt;
    return ir::Launch{op.name, code != nullptr ? code->as_str().view() : ""};
  }
  const ir::CodeSyntax* code_syntax(const ir::Attr& attr) const override {
    static constexpr ir::CodeSyntax kSyntax = {
        [](std::string_view word) { return kDigitChars.has(word.back()) && !kDigitChars.has(word[0]); },
        [](std::string_view line) { return line.starts_with("class "); }};
    return attr.name() == "code" ? &kSyntax : nullptr;
  }
  ir::AttrRole role(const ir::Op& /*op*/, const ir::Attr& /*attr*/) const override {
    return ir::AttrRole::Detail;
  }
  bool hides_weights(const ir::Module& /*module*/) const override { return true; }
};

class ScheduleLowering {
 public:
  ScheduleLowering(ir::Builder& builder, const Schedule& schedule)
      : b_(builder), layouts_(schedule.layouts.begin(), schedule.layouts.end()) {
    for (size_t i = 0; i < schedule.nodes.size(); ++i) {
      for (std::string_view buffer : schedule.nodes[i].reads) last_readers_[buffer] = i;
    }
  }

  void add(const ScheduledNode& node, size_t position) {
    const ir::OpId op = node.members.empty() ? add_node(node, ir::Builder::main_block(), values_)
                                             : add_fusion(node, position);
    std::vector<ir::OpId> earlier;
    for (std::string_view buffer : node.waits_for) {
      if (writers_.contains(buffer)) earlier.push_back(writers_[buffer]);
    }
    b_[op].control_inputs = b_.store<ir::OpId>(earlier);
    for (const ScheduledBuffer& buffer : node.writes) {
      writers_[buffer.name] = op;
      if (buffer.is_output && values_.contains(buffer.name))
        b_[ir::Builder::main_block()].yields.push_back(values_[buffer.name]);
    }
  }

 private:
  using Values = std::map<std::string_view, ir::ValueId>;

  void describe(ir::ValueId value, std::string_view buffer) {
    const std::string_view layout = layouts_[buffer];
    b_[value].name = b_.str(buffer);
    if (contains(layout, "size=["))
      annotate(b_, value,
               fmt::format("{}[{}][{}]{}", enclosed(layout, "torch.", ','), enclosed(layout, "size=[", ']'),
                           enclosed(layout, "stride=[", ']'), enclosed(layout, "'", '\'')));
  }

  /// A buffer that no node has written is an input of the graph.
  ir::ValueId value_read(std::string_view buffer, Values& values) {
    ir::ValueId& value = values[buffer];
    if (value) return value;
    value = b_.add_argument(ir::Builder::main_block());
    b_[value].role = ir::ValueRole::Input;
    describe(value, buffer);
    return value;
  }

  ir::OpId add_node(const ScheduledNode& node, ir::BlockId block, Values& values) {
    const bool is_call = contains(node.library_call, ".") && !node.library_call.starts_with('$');
    const ir::OpId op = b_.add_op(block, is_call ? node.library_call : node.kind, node.offset);
    std::vector<ir::Operand> operands;
    operands.reserve(node.reads.size());
    for (std::string_view buffer : node.reads) operands.push_back({value_read(buffer, values)});
    b_[op].name = b_.str(node.name);
    b_[op].operands = b_.store<ir::Operand>(operands);
    for (ir::ValueId result : b_.add_results(op, node.writes.size())) {
      const std::string_view buffer = node.writes[b_[result].index].name;
      describe(values[buffer] = result, buffer);
    }
    if (node.code.empty()) return op;
    const std::string computes = operations_in(node.code);
    const std::array attrs = {ir::Attr::symbol(b_.str(computes)).named(b_.str("computes")),
                              ir::Attr::symbol(b_.str(node.iteration)).named(b_.str("iteration")),
                              ir::Attr::string(b_.str(node.code)).named(b_.str("code"))};
    b_[op].attrs = b_.store<ir::Attr>(attrs);
    b_[op].kind = contains(node.code, "ops.reduction(") ? ir::OpKind::Reduce : ir::OpKind::Elementwise;
    return op;
  }

  ir::OpId add_fusion(const ScheduledNode& node, size_t position) {
    std::set<std::string_view> known;
    std::vector<std::string_view> inputs;
    for (const ScheduledNode& member : node.members) {
      std::ranges::copy_if(member.reads, std::back_inserter(inputs),
                           [&](std::string_view buffer) { return known.insert(buffer).second; });
      for (const ScheduledBuffer& buffer : member.writes) known.insert(buffer.name);
    }
    const ir::OpId kernel = b_.add_op(ir::Builder::main_block(), "$kernel", node.offset);
    const ir::BlockId block = b_.add_block(b_.add_region(kernel, node.name));
    const std::span<ir::Operand> slots = b_.add_operands(kernel, inputs.size());
    b_[kernel].name = b_.str(node.name);
    Values inside;
    for (uint32_t slot = 0; slot < inputs.size(); ++slot) {
      slots[slot].value = value_read(inputs[slot], values_);
      const ir::ValueId argument = inside[inputs[slot]] = b_.add_argument(block);
      b_[argument].type = b_[slots[slot].value].type;
      b_.add_flow({ir::Flow::Kind::Enter, slots[slot].value, argument, kernel, slot, block});
    }
    for (const ScheduledNode& member : node.members) add_node(member, block, inside);
    for (const ScheduledBuffer& buffer : node.writes) {
      if (!inside.contains(buffer.name) || (!buffer.is_output && last_readers_[buffer.name] <= position))
        continue;
      const ir::ValueId result = values_[buffer.name] = b_.add_results(kernel, 1).back();
      describe(result, buffer.name);
      b_.add_flow({ir::Flow::Kind::Exit, inside[buffer.name], result, {}, b_[result].index, block});
      b_[block].yields.push_back(inside[buffer.name]);
    }
    return kernel;
  }

  ir::Builder& b_;
  std::map<std::string_view, std::string_view> layouts_;
  std::map<std::string_view, size_t> last_readers_;
  std::map<std::string_view, ir::OpId> writers_;
  Values values_;
};

/// Returns where the first node starts, or npos.
size_t first_node_in(std::string_view text, size_t begin) {
  for (size_t at = find_in_long(text, ".writes =", begin); at != std::string_view::npos;
       at = find_in_long(text, ".writes =", at + 1)) {
    const size_t line = text.rfind('\n', at);
    if (line == std::string_view::npos || line == 0) continue;
    const size_t heading = text.rfind('\n', line - 1) + 1;
    if (heading >= begin && starts_scheduled_node(text.substr(heading))) return heading;
  }
  return std::string_view::npos;
}

}  // namespace

Confidence detect_schedule(const Source& source) {
  if (!source.is_text()) return Confidence::No;
  if (starts_scheduled_node(source.head(1 << 12))) return Confidence::Yes;
  return first_node_in(source.bytes(), 0) != std::string_view::npos ? Confidence::Maybe : Confidence::No;
}

std::vector<Piece> split_schedules(const Source& source) {
  const std::string_view text = source.bytes();
  std::vector<Piece> pieces;
  int compilation = -1;
  for (size_t at = find_in_long(text, " FUSION\n"); at != std::string_view::npos;
       at = find_in_long(text, " FUSION\n", at + 1)) {
    const bool is_before = text.substr(0, at).ends_with("BEFORE");
    const size_t begin = text.find('\n', at) + 1;
    if (!starts_scheduled_node(text.substr(begin))) continue;
    if (!pieces.empty()) pieces.back().end = at;
    if (is_before || pieces.empty() || !pieces.back().label.is_before) ++compilation;
    pieces.push_back({begin,
                      text.size(),
                      {.name = "fusion", .is_before = is_before, .graph_id = std::to_string(compilation)}});
  }
  if (pieces.empty()) pieces.push_back({std::min(first_node_in(text, 0), text.size()), text.size()});
  return pieces;
}

ir::Module read_schedule(std::shared_ptr<const Source> source, const Piece& piece,
                         const ReadOptions& /*options*/) {
  const Schedule schedule = parse_schedule(source->bytes().substr(0, piece.end), piece.begin);
  if (schedule.nodes.empty())
    throw ParseError(piece.begin, "expected a node such as 'op0: SchedulerNode(ComputedBuffer)'");
  ir::Builder builder("inductor-ir", schedule_dialect(), std::move(source));
  if (schedule.error) builder.add_error(schedule.error->offset(), schedule.error->what());
  ScheduleLowering lowering(builder, schedule);
  for (size_t i = 0; i < schedule.nodes.size(); ++i) lowering.add(schedule.nodes[i], i);
  return std::move(builder).finish();
}

/// They stay out of a debug folder's stages, where they would come between the ATen ops and their kernels.
std::optional<DumpName> decode_schedule_name(std::string_view file_name) {
  const bool is_before = file_name == "ir_pre_fusion.txt";
  if (file_name == "fusion.log") return DumpName{.label = {"fusion"}, .is_companion = true};
  if (!is_before && file_name != "ir_post_fusion.txt") return std::nullopt;
  return DumpName{.label = {.name = "fusion", .is_before = is_before}, .is_companion = true};
}

const ir::Dialect& schedule_dialect() {
  static const ScheduleDialect kDialect;
  return kDialect;
}

}  // namespace irscope::formats::torch
