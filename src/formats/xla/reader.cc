#include "formats/xla/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "base/text.h"
#include "formats/digests.h"
#include "formats/xla/attributes.h"
#include "formats/xla/buffers.h"
#include "formats/xla/dialect.h"
#include "formats/xla/flows.h"
#include "formats/xla/formulas.h"
#include "formats/xla/inputs.h"
#include "formats/xla/literals.h"
#include "formats/xla/metadata.h"

namespace irscope::formats::xla {
namespace {

/// A computation that is nested deeper than this is read later as a function, which bounds the recursion.
constexpr size_t kMaxRegionDepth = kMaxNesting / 10;

using Values = std::span<const ir::ValueId>;
using Types = std::span<const ir::Type* const>;

/// The block that a computation is being read into, and its context.
struct Site {
  ir::BlockId block;
  Str caller;  // The `op_name` of the call around it.
  size_t depth = 0;
  bool is_ordered = false;
  Definitions names;
};

std::string_view op_type_of(std::string_view opcode) {
  if (opcode == "fusion") return "$fusion";
  return opcode == "call" ? "$call" : opcode;
}

class Reader {
 public:
  Reader(ir::Builder& builder, const Program& program, size_t text_size)
      : b_(builder),
        program_(program),
        formulas_(program),
        provenance_(builder, program),
        states_(program.computations.size()),
        is_scheduled_(find_setting(program.settings, "is_scheduled") == "true"),
        leaf_budget_(text_size) {}

  void run(const ReadOptions& options) {
    size_t instructions = 0;
    for (const Computation& computation : program_.computations)
      instructions += computation.instructions.size();
    b_.reserve(instructions);
    if (is_scheduled_) all_names_.reserve(instructions);
    count_runs();
    b_[ir::Builder::main_region()].name = b_.str(program_.name);
    b_[ir::Builder::main_region()].attrs = b_.store<ir::Attr>(attributes_of(b_, program_.settings));
    read_computation(program_.entry, {ir::Builder::main_block(), {}, 0, is_scheduled_});
    read_functions();
    // A pass that merges ops leaves their reducers behind. A copy of one that is still applied has no ops
    // either.
    std::unordered_set<std::string_view> applied;
    for (uint32_t id = 0; id < states_.size(); ++id) {
      if (formulas_.has(id)) applied.insert(formulas_.of(id));
    }
    // Callers are printed after their callees, so going backwards reaches an unused computation before the
    // ones that it calls.
    for (uint32_t id = states_.size(); id-- > 0 && !program_.has_inline_bodies;) {
      if (!states_[id].is_read && !formulas_.has(id) && !applied.contains(short_formula(id))) function_of(id);
      read_functions();
    }
    provenance_.give_origins();
    assign_roles(b_, options.inputs);
    if (is_scheduled_ && !program_.has_inline_bodies) attach_buffers(b_, all_names_);
  }

 private:
  struct State {
    size_t runs = 0;  // How many instructions run it.
    bool is_read = false;
    ir::FunctionId function;
  };

  /// Returns nothing for a computation that is too long to be a reducer, or that runs others.
  std::string short_formula(uint32_t id) {
    constexpr size_t kLongestReducer = 16;
    const auto& instructions = program_.computations[id].instructions;
    const auto has_callees = [](const Instruction& instruction) { return !instruction.callees.empty(); };
    if (states_[id].runs > 0 || instructions.size() > kLongestReducer ||
        std::ranges::any_of(instructions, has_callees))
      return {};
    return formulas_.of(id);
  }

  void count_runs() {
    for (const Computation& computation : program_.computations) {
      for (const Instruction& instruction : computation.instructions) {
        for (const Callee& callee : instruction.callees) {
          if (callee.computation != kNone && runs_callee(instruction, callee))
            ++states_[callee.computation].runs;
        }
      }
    }
  }

  ir::FunctionId function_of(uint32_t id) {
    if (!states_[id].function) {
      states_[id].function = b_.add_function(program_.computations[id].name);
      unread_functions_.push_back(id);
    }
    return states_[id].function;
  }

  void read_functions() {
    while (!unread_functions_.empty()) {
      const uint32_t id = unread_functions_.back();
      unread_functions_.pop_back();
      read_computation(id, {b_.add_block(b_[states_[id].function].body)});
    }
  }

  void read_computation(uint32_t id, Site site) {
    states_[id].is_read = true;
    const Computation& computation = program_.computations[id];
    site.names.reserve(computation.instructions.size());
    read_parameters(computation, site);
    for (const Instruction& instruction : computation.instructions) {
      Definition definition = instruction.opcode == "parameter" ? site.names[instruction.name]
                                                                : read_instruction(instruction, site);
      if (!b_[site.block].ops.empty()) definition.latest = b_[site.block].ops.back();
      site.names[instruction.name] = definition;
      const bool is_root = &instruction == &computation.instructions[computation.root];
      if (is_root) b_[site.block].yields.assign(definition.leaves.begin(), definition.leaves.end());
      if (is_root && instruction.opcode == "tuple")
        keep_sharding(instruction, "result_sharding", b_[b_[site.block].region].attrs);
      if (instruction.opcode == "get-tuple-element" && !definition.leaves.empty())
        keep_sharding(instruction, "element_sharding", b_[definition.leaves[0]].attrs);
    }
    if (is_scheduled_) all_names_.insert(site.names.begin(), site.names.end());
  }

  /// A tuple or a tuple's element does not become an op, so its sharding is added to `attrs`.
  void keep_sharding(const Instruction& instruction, std::string_view name, ir::Attrs& attrs) {
    const std::string_view sharding = find_setting(instruction.settings, "sharding");
    if (sharding.empty() || ir::find_attr(attrs, name) != nullptr) return;
    std::vector<ir::Attr> all(attrs.begin(), attrs.end());
    all.push_back(attributes_of(b_, std::array{Setting{name, sharding}})[0]);
    attrs = b_.store<ir::Attr>(all);
  }

  void read_parameters(const Computation& computation, Site& site) {
    for (int64_t next = 0; const Instruction* instruction : computation.parameters) {
      if (parse_int(instruction->literal) != next++)
        b_.add_error(instruction->offset, "the parameters of this computation do not count up from 0");
      site.names[instruction->name] = {instruction->type, add_arguments(*instruction, site.block)};
    }
  }

  Values add_arguments(const Instruction& parameter, ir::BlockId block) {
    const bool is_input = block == ir::Builder::main_block();
    const std::string name = is_input ? parameter_name(parameter) : "";
    const ir::Attrs attrs = b_.store<ir::Attr>(attributes_of(b_, parameter.settings));
    std::vector<ir::ValueId> arguments;
    for (const ir::Type* type : tuples_.leaves(parameter.type)) {
      ir::Value& value = b_[arguments.emplace_back(b_.add_argument(block))];
      value.type = type;
      value.attrs = attrs;
      if (!is_input) continue;
      value.name =
          b_.str(type == parameter.type ? name : fmt::format("{:.200}{{{}}}", name, arguments.size() - 1));
    }
    return b_.store<ir::ValueId>(arguments);
  }

  Definition read_instruction(const Instruction& instruction, Site& site) {
    if (instruction.opcode == "tuple") return read_tuple(instruction, site);
    if (instruction.opcode == "get-tuple-element") return read_element(instruction, site);
    const ir::OpId op = read_op(instruction, site);
    return {instruction.type, b_[op].results, op};
  }

  /// Reports an error, and defines the instruction's results as missing values.
  Definition missing(const Instruction& instruction, std::string_view why) {
    b_.add_error(instruction.offset, why);
    std::vector<ir::ValueId> values;
    for (const ir::Type* type : tuples_.leaves(instruction.type))
      b_[values.emplace_back(b_.add_free_value(ir::ValueRole::Missing, instruction.name.substr(0, 200)))]
          .type = type;
    return {instruction.type, b_.store<ir::ValueId>(values)};
  }

  /// A wide tuple that is used over and over would make the graph far larger than its text.
  bool take_from_budget(size_t offset, size_t leaves) {
    if (leaves > leaf_budget_) {
      b_.add_error(offset, "the module uses wide tuples too often to follow them all");
      return false;
    }
    leaf_budget_ -= leaves;
    return true;
  }

  Values within_budget(const Instruction& user, Values leaves) {
    return take_from_budget(user.offset, leaves.size()) ? leaves : Values();
  }

  /// The flattened operands, which are valid until the next call. For a conditional, `starts` gets the index
  /// of each operand's first leaf.
  Values operand_leaves(const Instruction& instruction, const Site& site, std::vector<size_t>& starts) {
    std::vector<ir::ValueId>& values = leaves_;
    values.clear();
    for (std::string_view name : instruction.operands) {
      if (instruction.opcode == "conditional") starts.push_back(values.size());
      if (const auto found = site.names.find(name); found != site.names.end()) {
        std::ranges::copy(within_budget(instruction, found->second.leaves), std::back_inserter(values));
      } else {
        b_.warn(instruction.offset, fmt::format("'{}' is not defined before this use", name));
        values.push_back(b_.add_free_value(ir::ValueRole::Missing, name));
      }
    }
    return values;
  }

  Definition read_tuple(const Instruction& instruction, const Site& site) {
    std::vector<size_t> starts;
    const Values values = operand_leaves(instruction, site, starts);
    if (values.size() != tuples_.leaves(instruction.type).size())
      return missing(instruction, "the operands of this tuple do not fill its shape");
    return {instruction.type, b_.store<ir::ValueId>(values)};
  }

  Definition read_element(const Instruction& instruction, const Site& site) {
    const auto tuple =
        instruction.operands.size() == 1 ? site.names.find(instruction.operands[0]) : site.names.end();
    if (tuple == site.names.end()) return missing(instruction, "the tuple is not defined before this use");
    const std::optional<LeafRange> range = tuples_.element(
        tuple->second.type, parse_int(find_setting(instruction.settings, "index")).value_or(-1));
    if (!range || range->count != tuples_.leaves(instruction.type).size())
      return missing(instruction, "the tuple has no element of this index and shape");
    return {instruction.type, tuple->second.leaves.subspan(range->begin, range->count)};
  }

  ir::OpId add_op(ir::BlockId block, std::string_view type, size_t offset, Values operands,
                  Types result_types) {
    const ir::OpId op = b_.add_op(block, type, offset);
    const std::span<ir::Operand> slots = b_.add_operands(op, operands.size());
    for (size_t i = 0; i < slots.size(); ++i) slots[i].value = operands[i];
    for (ir::ValueId result : b_.add_results(op, result_types.size()))
      b_[result].type = result_types[b_[result].index];
    return op;
  }

  ir::OpId read_op(const Instruction& instruction, const Site& site) {
    std::vector<size_t> starts;
    const ir::OpId op = add_op(site.block, op_type_of(instruction.opcode), instruction.offset,
                               operand_leaves(instruction, site, starts), tuples_.leaves(instruction.type));
    b_[op].name = b_.str(instruction.name);
    if (site.is_ordered) b_[op].order = b_[site.block].ops.size() - 1;
    if (!instruction.predecessors.empty()) read_predecessors(op, instruction, site);
    std::vector<ir::Attr> attrs = attributes_of(b_, instruction.settings);
    if (instruction.opcode == "constant") read_constant(op, instruction, attrs);
    std::vector<Callee> bodies;
    for (const Callee& callee : instruction.callees) {
      if (runs_callee(instruction, callee)) {
        bodies.push_back(callee);
      } else if (callee.computation != kNone && callee.key != "calls") {
        // `calls` is left out because an `async-done` only repeats that of its start.
        attrs.push_back(ir::Attr::symbol(b_.str(formulas_.of(callee.computation))).named(b_.str(callee.key)));
      }
    }
    const Str name = provenance_.describe(op, instruction, site.caller, attrs);
    b_[op].attrs = b_.store<ir::Attr>(attrs);
    if (instruction.opcode == "custom-call") b_[op].kind = custom_call_kind(b_[op]);
    if (!bodies.empty() || ir::is_among(instruction.opcode, "while conditional call fusion")) {
      read_bodies(op, instruction, bodies, starts,
                  {{},
                   instruction.opcode == "call" ? name : site.caller,
                   site.depth + 1,
                   site.is_ordered && !hlo_dialect().is_kernel(b_[op])});
    }
    return op;
  }

  /// A control dependency on a tuple or its element becomes one on each op that produces its values.
  void read_predecessors(ir::OpId op, const Instruction& instruction, const Site& site) {
    std::vector<ir::OpId> ops;
    for (std::string_view name : instruction.predecessors) {
      const auto found = site.names.find(name);
      if (found == site.names.end()) {
        b_.add_missing_control(op, b_.str(name));
      } else if (found->second.op) {
        ops.push_back(found->second.op);
      } else {
        for (ir::ValueId value : within_budget(instruction, found->second.leaves))
          ops.push_back(b_[value].op);
      }
    }
    std::erase(ops, ir::OpId());
    std::ranges::sort(ops);
    ops.erase(std::ranges::unique(ops).begin(), ops.end());
    b_[op].control_inputs = b_.store<ir::OpId>(ops);
  }

  void read_constant(ir::OpId op, const Instruction& instruction, std::vector<ir::Attr>& attrs) {
    for (ir::ValueId result : b_[op].results) b_[result].role = ir::ValueRole::Constant;
    if (instruction.type->kind != ir::Type::Kind::Tensor) {
      attrs.push_back(attributes_of(b_, std::array{Setting{"literal", instruction.literal}})[0]);
      return;
    }
    ir::Value& value = b_[b_[op].results[0]];
    value.data = read_literal(b_, instruction.type, instruction.literal);
    if (ir::element_count(instruction.type) <= static_cast<int64_t>(kSmallTensor)) return;
    value.role = ir::ValueRole::Weight;
    value.name = b_[op].name;
  }

  /// `inner` is the site of every body, with its block still to be set.
  void read_bodies(ir::OpId op, const Instruction& instruction, std::vector<Callee>& bodies,
                   const std::vector<size_t>& starts, const Site& inner) {
    if (std::ranges::count(bodies, kNone, &Callee::computation) > 0) return;  // The parser reported it.
    const bool is_loop = instruction.opcode == "while";
    const bool is_branch = instruction.opcode == "conditional";
    size_t expected = is_loop ? 2 : 1;
    if (is_branch) expected = starts.size() - 1;
    if (bodies.empty() || bodies.size() != expected) {
      b_.add_error(instruction.offset, fmt::format("this {} cannot have {}", instruction.opcode,
                                                   counted(bodies.size(), "computation")));
      return;
    }
    std::ranges::stable_partition(
        bodies, [](const Callee& body) { return body.key == "condition" || body.key == "true_computation"; });
    if (is_loop) {
      const ir::BlockId condition = read_region(op, "condition", bodies[0].computation, inner);
      connect_loop(b_, op, condition, read_region(op, "body", bodies[1].computation, inner));
    } else if (is_branch) {
      for (size_t k = 0; k < bodies.size(); ++k) {
        const ir::BlockId block = read_region(op, branch_name(bodies[k], k), bodies[k].computation, inner);
        connect_entry(b_, op, starts[k + 1], block);
        connect_exit(b_, op, 0, block);
      }
    } else {
      read_call(op, instruction, bodies[0].computation, inner);
    }
  }

  static std::string branch_name(const Callee& callee, size_t index) {
    return callee.key == "branch_computations" ? fmt::format("branch {}", index)
                                               : std::string(callee.key.substr(0, callee.key.find('_')));
  }

  bool can_be_region(uint32_t id, const Site& site) const {
    return states_[id].runs == 1 && !states_[id].is_read && !states_[id].function &&
           site.depth < kMaxRegionDepth;
  }

  void read_call(ir::OpId op, const Instruction& instruction, uint32_t id, const Site& inner) {
    if (b_[op].is_syntax && !can_be_region(id, inner)) {
      b_[op].callee = function_of(id);
      return;
    }
    b_[op].kind = ir::OpKind::Call;
    const ir::BlockId block = read_region(op, program_.computations[id].name, id, inner);
    connect_entry(b_, op, 0, block);
    // An asynchronous start gives its operands, then the results, then a context.
    const std::optional<LeafRange> results =
        b_[op].is_syntax ? std::nullopt : tuples_.element(instruction.type, 1);
    connect_exit(b_, op, results ? results->begin : 0, block);
  }

  ir::BlockId read_region(ir::OpId op, std::string_view name, uint32_t id, Site site) {
    const ir::BlockId block = site.block = b_.add_block(b_.add_region(op, name.substr(0, 200)));
    if (can_be_region(id, site)) {
      read_computation(id, std::move(site));
    } else {
      call_shared(block, id, b_[op].offset);
    }
    return block;
  }

  /// A computation that several ops run is stored once, and each of their regions only calls it.
  void call_shared(ir::BlockId block, uint32_t id, size_t offset) {
    const Computation& computation = program_.computations[id];
    if (computation.instructions.empty()) return;
    const ir::Type* result = computation.instructions[computation.root].type;
    bool fits = take_from_budget(offset, tuples_.leaves(result).size());
    for (size_t k = 0; fits && k < computation.parameters.size(); ++k) {
      const ir::Type* type = computation.parameters[k]->type;
      fits = take_from_budget(offset, 1 + tuples_.leaves(type).size());
      for (const ir::Type* leaf : fits ? tuples_.leaves(type) : Types())
        b_[b_.add_argument(block)].type = leaf;
    }
    if (!fits) return;
    const ir::OpId call = add_op(block, "$call", offset, b_[block].arguments, tuples_.leaves(result));
    b_[call].callee = function_of(id);
    b_[block].yields.assign(b_[call].results.begin(), b_[call].results.end());
  }

  ir::Builder& b_;
  const Program& program_;
  Formulas formulas_;
  Provenance provenance_;
  TupleIndex tuples_;
  std::vector<State> states_;  // Indexed by computation.
  std::vector<uint32_t> unread_functions_;
  Definitions all_names_;
  std::vector<ir::ValueId> leaves_;
  bool is_scheduled_;
  size_t leaf_budget_;
};

}  // namespace

ir::Module read_hlo(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options) {
  ir::Builder builder("hlo", hlo_dialect(), std::move(source));
  const Program program = parse_program(builder, piece.begin, piece.end);
  Reader(builder, program, piece.end - piece.begin).run(options);
  read_digests(builder, piece.begin, piece.end);
  return std::move(builder).finish();
}

}  // namespace irscope::formats::xla
