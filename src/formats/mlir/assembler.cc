#include "formats/mlir/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "formats/mlir/interpret.h"
#include "formats/mlir/kinds.h"
#include "formats/mlir/names.h"

namespace irscope::formats::mlir {
namespace {

using Labels = std::unordered_map<std::string_view, int64_t>;

std::string_view text_of(ir::Attrs attrs, std::string_view name) {
  const ir::Attr* attr = ir::find_attr(attrs, name);
  return attr != nullptr ? attr->as_str().view() : "";
}

bool has_body(const Statement& op) {
  return is_function(op.type) && !op.regions.empty() && !op.regions[0].empty();
}

std::string_view callee_of(const Statement& op) {
  const std::string_view callee =
      text_of(op.attrs, op.type.view().ends_with(".composite") ? "decomposition" : "callee");
  return !callee.empty() && kind_of(op.type) == ir::OpKind::Call ? callee : "";
}

void add_callees(const Statement& op, std::unordered_set<std::string_view>& callees) {
  if (const std::string_view callee = callee_of(op); !callee.empty()) callees.insert(callee);
  for (const RegionText& region : op.regions) {
    for (const BlockText& block : region) {
      for (const Statement& inner : block.statements) add_callees(inner, callees);
    }
  }
}

/// Chooses the main function among those that nothing calls, or among all if all are called. It prefers
/// `main`, then `forward`, then the first large public one, then the first large one.
const Statement* main_function(const std::vector<Statement>& ops) {
  if (std::ranges::count_if(ops, has_body) == 1) return &*std::ranges::find_if(ops, has_body);
  std::unordered_set<std::string_view> callees;
  for (const Statement& op : ops) add_callees(op, callees);
  const auto priority = [&](const Statement& op) {
    return std::tuple(has_body(op), !callees.contains(symbol_of(op)), symbol_of(op) == "main",
                      symbol_of(op) == "forward", text_of(op.attrs, "sym_visibility") != "private");
  };
  const auto first = std::ranges::max_element(ops, {}, priority);
  if (first == ops.end() || !has_body(*first)) return nullptr;
  std::vector<std::pair<const Statement*, size_t>> sizes;
  for (const Statement& op : ops) {
    if (priority(op) == priority(*first)) sizes.emplace_back(&op, statements_in(op));
  }
  const size_t largest = std::ranges::max(sizes, {}, [](const auto& entry) { return entry.second; }).second;
  return std::ranges::find_if(sizes,
                              [&](const auto& entry) { return is_about_as_large(entry.second, largest); })
      ->first;
}

/// JAX names an argument by its path in the function's parameters, such as `params['dense']['kernel']`.
bool is_named_like_weight(std::string_view name) {
  return ir::is_among(name.substr(0, name.find_first_of("[.")), "params weights variables");
}

/// `jax.export` wraps the function whose arguments have names in a `main` whose arguments have none.
std::vector<Argument> named_arguments(const Statement& main, const std::vector<Statement>& ops) {
  std::vector<Argument> arguments = main.regions[0][0].arguments;
  for (const Statement& call : main.regions[0][0].statements) {
    if (callee_of(call) != "_wrapped_jax_export_main") continue;
    const auto callee = std::ranges::find(ops, callee_of(call), symbol_of);
    if (callee == ops.end() || !has_body(*callee)) break;
    const std::vector<Argument>& inner = callee->regions[0][0].arguments;
    // The sizes of symbolic dims come first.
    for (size_t back = 1; back <= std::min({arguments.size(), inner.size(), call.operands.size()}); ++back) {
      Argument& own = arguments[arguments.size() - back];
      if (call.operands[call.operands.size() - back].name == own.name &&
          (own.location == nullptr || own.location->names.empty()))
        own.location = inner[inner.size() - back].location;
    }
    break;
  }
  return arguments;
}

std::string region_name(const Statement& op, size_t index) {
  const std::string_view name = base_name(op.type);
  if (ir::is_among(name, "if cond_if") && index < 2) return index == 0 ? "then" : "else";
  if (ir::is_among(name, "while while_loop") && index < 2) return index == 0 ? "cond" : "body";
  if (name == "index_switch") return index == 0 ? "default" : fmt::format("case {}", index - 1);
  if (name == "case") return fmt::format("case {}", index);
  return op.regions.size() == 1 ? "body" : fmt::format("region {}", index);
}

class Assembler {
 public:
  Assembler(ir::Builder& builder, const ReadOptions& options)
      : b_(builder), options_(options), names_(builder) {}

  void run(const std::vector<Statement>& ops, std::vector<ir::Attr> attrs) {
    const Statement* main = options_.left_out.empty() ? main_function(ops) : nullptr;
    size_t count = ops.size();
    for (const Statement& op : ops) count += statements_in(op);
    b_.reserve(count);
    names_.reserve(main != nullptr ? main->regions[0][0].statements.size() : 0);
    std::vector<std::pair<const Statement*, ir::FunctionId>> others;
    for (const Statement& op : ops) {
      if (!has_body(op) || &op == main) continue;
      others.emplace_back(&op, b_.add_function(symbol_of(op)));
      functions_.insert({symbol_of(op), others.back().second});
    }
    std::vector<ir::Attr> declared;
    for (const Statement& op : ops) {
      if (!is_function(op.type)) {
        add_op(op, ir::Builder::main_block(), {}, {});
      } else if (!has_body(op)) {
        declared.push_back(ir::Attr::symbol(b_.str(symbol_of(op))));
      }
    }
    names_.fail_open_uses();
    if (!declared.empty()) attrs.push_back(b_.list(declared).named(b_.str("declared_functions")));
    describe_module(main, std::move(attrs));
    if (main != nullptr) add_body(*main, ir::Builder::main_region());
    if (main != nullptr) mark_inputs(named_arguments(*main, ops));
    for (const auto& [op, function] : others) {
      b_[function].attrs = b_.store<ir::Attr>(function_attributes(*op));
      add_body(*op, b_[function].body);
    }
    interpret(b_);
  }

 private:
  static std::vector<ir::Attr> function_attributes(const Statement& function) {
    std::vector<ir::Attr> attrs(function.attrs.begin(), function.attrs.end());
    std::erase_if(attrs, [](const ir::Attr& attr) {
      return ir::is_among(attr.name(), "sym_name function_type arg_attrs");
    });
    return attrs;
  }

  void describe_module(const Statement* main, std::vector<ir::Attr> attrs) {
    ir::Region& top = b_[ir::Builder::main_region()];
    top.name = b_.str(text_of(attrs, "sym_name"));
    std::erase_if(attrs, [](const ir::Attr& attr) { return attr.name() == "sym_name"; });
    if (main != nullptr) {
      if (top.name.empty()) top.name = b_.str(symbol_of(*main));
      attrs.push_back(ir::Attr::symbol(b_.str(symbol_of(*main))).named(b_.str("main_function")));
      std::ranges::copy(function_attributes(*main), std::back_inserter(attrs));
    }
    top.attrs = b_.store<ir::Attr>(attrs);
  }

  void add_body(const Statement& function, ir::RegionId region) {
    add_blocks(function.regions[0], region, function.offset, {});
    names_.fail_open_uses();
    const ir::Attr* lists = ir::find_attr(function.attrs, "arg_attrs");
    const std::vector<ir::ValueId>& arguments = b_[b_[region].blocks[0]].arguments;
    for (size_t i = 0; lists != nullptr && i < std::min(lists->items().size(), arguments.size()); ++i)
      b_[arguments[i]].attrs = lists->items()[i].items();
  }

  /// Names the main graph's arguments and sets their roles. The generic form numbers arguments through the
  /// whole module, so a numbered one is renamed by its index.
  void mark_inputs(const std::vector<Argument>& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      const std::string_view written = argument.name.substr(1);
      ir::Value& value = b_[b_[ir::Builder::main_block()].arguments[i]];
      if (argument.location != nullptr && argument.location->names.size() == 1) {
        value.name = argument.location->names[0];
      } else {
        const bool is_numbered = parse_int(written.substr(written.starts_with("arg") ? 3 : 0)).has_value();
        value.name = is_numbered ? b_.str(fmt::format("arg{}", i)) : b_.str(written);
      }
      if (const std::string_view name = text_of(value.attrs, "ttir.name"); !name.empty())
        value.name = b_.str(name);
      const std::string_view sort = text_of(value.attrs, "ttcore.argument_type");
      const bool is_marked_weight = contains(sort, "<parameter>") || contains(sort, "<constant>");
      const std::vector<std::string>& inputs = options_.inputs;
      const bool is_input = inputs.empty() ? !is_named_like_weight(value.name) && !is_marked_weight
                                           : std::ranges::find(inputs, value.name.view()) != inputs.end();
      value.role = is_input ? ir::ValueRole::Input : ir::ValueRole::Weight;
    }
  }

  /// `more` are further arguments of the first block.
  void add_blocks(const RegionText& text, ir::RegionId region, size_t offset,
                  std::span<const Argument> more) {
    Labels labels;
    for (size_t i = 0; i < text.size() && (text.size() > 1 || !text[0].label.empty()); ++i)
      labels.emplace(text[i].label, i);
    const ir::OpId owner = b_[region].owner;
    const std::span<const Str> outer_origins = owner ? b_[owner].origins : std::span<const Str>();
    names_.enter_region();
    for (size_t i = 0; i < text.size(); ++i) {
      const ir::BlockId block = i < b_[region].blocks.size() ? b_[region].blocks[i] : b_.add_block(region);
      for (const Argument& argument : text[i].arguments) add_argument(argument, block, offset);
      for (const Argument& argument : i == 0 ? more : more.first(0)) add_argument(argument, block, offset);
      for (const Statement& op : text[i].statements) add_op(op, block, labels, outer_origins);
    }
    names_.leave_region();
    if (text.size() > 1) note_jumps(b_[region].blocks);
  }

  void note_jumps(const std::vector<ir::BlockId>& blocks) {
    const Buckets<ir::OpId> jumps(blocks.size(), [&](auto add) {
      for (ir::BlockId block : blocks) {
        const std::vector<ir::OpId>& ops = b_[block].ops;
        const ir::Attr* targets = ops.empty() ? nullptr : ir::find_attr(b_[ops.back()].attrs, "successors");
        for (const ir::Attr& target : targets != nullptr ? targets->items() : ir::Attrs()) {
          if (target.is_number() && static_cast<size_t>(target.as_int()) < blocks.size())
            add(target.as_int(), ops.back());
        }
      }
    });
    for (size_t i = 0; i < blocks.size(); ++i) b_[blocks[i]].jumps = b_.store<ir::OpId>(jumps[i]);
  }

  void add_argument(const Argument& argument, ir::BlockId block, size_t offset) {
    const ir::ValueId id = b_.add_argument(block);
    b_[id].type = argument.type;
    b_[id].attrs = argument.attrs;
    names_.define(argument.name, b_.store<ir::ValueId>({&id, 1}), offset);
  }

  void add_op(const Statement& op, ir::BlockId block, const Labels& labels,
              std::span<const Str> outer_origins) {
    const ir::OpId id = b_.add_op(block, op.type, op.offset);
    b_[id].attrs = attributes_of(op, labels);
    if (const ir::Attr* symbol = ir::find_attr(op.attrs, "sym_name")) b_[id].name = symbol->as_str();
    // The ops of a body take the location of the op that they were made with, which says nothing of them.
    if (op.location != nullptr && !std::ranges::equal(op.location->names, outer_origins) &&
        b_[id].kind != ir::OpKind::Yield)
      b_[id].origins = op.location->names;
    if (b_[id].kind == ir::OpKind::Call) {
      const auto callee = functions_.find(callee_of(op));
      if (callee != functions_.end() && !callee->first.empty()) b_[id].callee = callee->second;
    }
    const std::vector<Argument> more = add_operands(op, id);
    const std::span<const ir::ValueId> results = b_.add_results(id, op.result_count);
    for (size_t i = 0; i < op.result_types.size(); ++i) b_[results[i]].type = op.result_types[i];
    add_regions(op, id, more);
    size_t first = 0;
    for (const ResultGroup& group : op.results) {
      names_.define(group.name, results.subspan(first, group.count), op.offset);
      first += group.count;
    }
  }

  ir::Attrs attributes_of(const Statement& op, const Labels& labels) {
    if (op.successors.empty() && (op.location == nullptr || op.location->location.empty())) return op.attrs;
    std::vector<ir::Attr>& attrs = attrs_;
    attrs.assign(op.attrs.begin(), op.attrs.end());
    std::vector<ir::Attr> blocks;
    for (std::string_view label : op.successors) {
      const auto found = labels.find(label);
      if (found == labels.end()) b_.warn(op.offset, "there is no block " + printable(elide(label, 60)));
      blocks.push_back(found != labels.end() ? ir::Attr::integer(found->second)
                                             : ir::Attr::symbol(b_.str(label)));
    }
    if (!blocks.empty()) attrs.push_back(b_.list(blocks).named(b_.str("successors")));
    if (op.location != nullptr && !op.location->location.empty())
      attrs.push_back(ir::Attr::symbol(op.location->location).named(b_.str("loc")));
    if (op.location != nullptr && !op.location->callers.empty())
      attrs.push_back(ir::Attr::group(ir::Attr::Kind::List, op.location->callers).named(b_.str("callers")));
    return b_.store<ir::Attr>(attrs);
  }

  /// A printer gives the name `%arg…` only to the arguments of a first block. One that an unknown form
  /// mentions and nothing has defined is therefore an argument of its region; those are returned.
  std::vector<Argument> add_operands(const Statement& op, ir::OpId id) {
    std::vector<Argument> arguments;
    std::vector<ValueRef>& refs = refs_;
    refs.clear();
    for (const ValueRef& ref : op.operands) {
      if (op.is_unknown_form && !op.regions.empty() && ref.name.starts_with("%arg") &&
          !names_.is_defined(ref.name)) {
        arguments.push_back({ref.name});
      } else {
        refs.push_back(ref);
      }
    }
    const std::span<ir::Operand> operands = b_.add_operands(id, refs.size());
    for (size_t i = 0; i < operands.size(); ++i) names_.use(refs[i], operands[i], op.offset);
    return arguments;
  }

  void add_regions(const Statement& op, ir::OpId id, std::span<const Argument> more) {
    if (op.regions.empty() || has_implied_body(op.type)) return;
    // Each region that is added copies the list of those before.
    constexpr size_t kMostRegions = 4096;
    if (op.regions.size() > kMostRegions)
      b_.add_error(op.offset, fmt::format("only {} of its regions are read", kMostRegions));
    for (size_t i = 0; i < std::min(op.regions.size(), kMostRegions); ++i) {
      if (!op.regions[i].empty())
        add_blocks(op.regions[i], b_.add_region(id, region_name(op, i)), op.offset,
                   i == 0 ? more : more.first(0));
    }
  }

  ir::Builder& b_;
  const ReadOptions& options_;
  Names names_;
  std::unordered_map<std::string_view, ir::FunctionId> functions_;
  // These are scratch space for the op that is being added.
  std::vector<ir::Attr> attrs_;
  std::vector<ValueRef> refs_;
};

}  // namespace

size_t statements_in(const Statement& op) {
  size_t count = 0;
  for (const RegionText& region : op.regions) {
    for (const BlockText& block : region) {
      for (const Statement& inner : block.statements) count += 1 + statements_in(inner);
    }
  }
  return count;
}

std::string_view symbol_of(const Statement& op) { return text_of(op.attrs, "sym_name"); }

void assemble(ir::Builder& builder, const std::vector<Statement>& ops, std::vector<ir::Attr> attrs,
              const ReadOptions& options) {
  Assembler(builder, options).run(ops, std::move(attrs));
}

}  // namespace irscope::formats::mlir
