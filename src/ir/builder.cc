#include "ir/builder.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace irscope::ir {
namespace {

/// The function that holds `op`, if any, and how many regions lie around the op.
std::pair<FunctionId, size_t> function_and_depth(const Module& module, OpId op) {
  size_t depth = 0;
  for (; module.owner(op) && depth < kMaxNesting; ++depth) op = module.owner(op);
  return {module[module[module[op].block].region].function, depth};
}

}  // namespace

Builder::Builder(std::string format, const Dialect& dialect, std::shared_ptr<const Source> source)
    : max_ops_(kMaxOps.value()) {
  module_.format_ = std::move(format);
  module_.dialect_ = &dialect;
  module_.source_ = std::move(source);
  module_.regions_.emplace_back();
  add_block(main_region());
  if (!this->source().damage().empty())
    add_error(this->source().size(), "unpacking stopped here: " + this->source().damage());
}

template <class T>
std::span<const T> Builder::appended(std::span<const T> items, std::span<const T> more) {
  if (items.empty()) return store(more);
  std::vector<T> all(items.begin(), items.end());
  all.insert(all.end(), more.begin(), more.end());
  return store<T>(all);
}

OpId Builder::add_op(BlockId block, std::string_view type, size_t offset) {
  if (op_count() >= max_ops_)
    throw Error(fmt::format("{}: the graph has {}", source().location(offset), kMaxOps.excess("op")));
  const OpId id(module_.ops_.size());
  Op& op = module_.ops_.emplace_back();
  op.type = str(type);
  op.offset = offset;
  op.block = block;
  op.is_syntax = type.starts_with('$');
  const auto [known, is_new] = kinds_.try_emplace(op.type);
  if (is_new) known.value() = module_.dialect().kind(type);
  op.kind = known->second;
  (*this)[block].ops.push_back(id);
  return id;
}

std::span<const ValueId> Builder::add_results(OpId op, size_t count) {
  const std::span<const ValueId> old = (*this)[op].results;
  if (count == 0) return old;
  const size_t total = old.size() + count;
  auto* results = static_cast<ValueId*>(module_.arena_.allocate(total * sizeof(ValueId), alignof(ValueId)));
  std::ranges::uninitialized_copy(old, std::span(results, old.size()));
  for (size_t i = old.size(); i < total; ++i) {
    std::construct_at(results + i, module_.values_.size());
    module_.values_.push_back({.op = op, .index = static_cast<uint32_t>(i)});
  }
  return (*this)[op].results = {results, total};
}

std::span<Operand> Builder::add_operands(OpId op, size_t count) {
  const std::span<Operand> operands = module_.arena_.make_array<Operand>(count);
  (*this)[op].operands = operands;
  return operands;
}

void Builder::reserve(size_t ops) {
  module_.ops_.reserve(std::min<uint64_t>(ops, max_ops_));
  module_.values_.reserve(std::min<uint64_t>(ops, max_ops_) * 9 / 8);
}

void Builder::borrow_from(std::shared_ptr<const Module> other) {
  module_.warnings_ = other->warnings_;
  module_.partial_ = other->partial_;
  module_.lender_ = std::move(other);
}

ValueId Builder::add_argument(BlockId block) {
  const ValueId id(module_.values_.size());
  module_.values_.push_back(
      {.block = block, .index = static_cast<uint32_t>((*this)[block].arguments.size())});
  (*this)[block].arguments.push_back(id);
  return id;
}

ValueId Builder::add_free_value(ValueRole role, std::string_view name) {
  module_.values_.push_back({.name = str(name), .role = role});
  return ValueId(module_.values_.size() - 1);
}

RegionId Builder::add_region(OpId owner, std::string_view name) {
  const RegionId id(module_.regions_.size());
  module_.regions_.push_back({.name = str(name), .owner = owner});
  (*this)[owner].regions = appended<RegionId>((*this)[owner].regions, {&id, 1});
  return id;
}

BlockId Builder::add_block(RegionId region) {
  const BlockId id(module_.blocks_.size());
  module_.blocks_.push_back({.region = region});
  (*this)[region].blocks.push_back(id);
  return id;
}

FunctionId Builder::add_function(std::string_view name) {
  const FunctionId id(module_.functions_.size());
  module_.functions_.push_back({.name = str(name), .body = RegionId(module_.regions_.size())});
  module_.regions_.push_back({.name = str(name), .function = id});
  return id;
}

void Builder::add_flow(const Flow& flow) {
  if (flow.from && flow.to) module_.flows_.push_back(flow);
}

const Type* Builder::type(Type type) {
  if (type.dims.size() > kMaxRank) {
    const std::string where =
        op_count() > 0 ? source().location(module_.ops_.back().offset) : source().path();
    throw Error(fmt::format("{}: a tensor {}has rank {}, and the limit is {}", where,
                            op_count() > 0 ? "here or just after " : "", type.dims.size(), kMaxRank));
  }
  return types_.intern(type, module_.arena_);
}

const Type* Builder::tensor_type(std::string_view dtype, std::span<const Dim> dims, std::string_view layout) {
  return type({.ranked = true, .dtype = str(dtype), .dims = dims, .layout = str(layout)});
}

const Type* Builder::tuple_type(std::span<const Type* const> elements) {
  return type({.kind = Type::Kind::Tuple, .elements = elements});
}

const Type* Builder::opaque_type(std::string_view text) {
  return type({.kind = Type::Kind::Opaque, .text = str(text)});
}

const Tensor* Builder::tensor(Tensor tensor) {
  tensor.elements = store(tensor.elements);
  return module_.arena_.make(tensor);
}

void Builder::warn(size_t offset, std::string_view message) {
  if (module_.warnings_.size() >= kMaxWarnings) {
    ++dropped_warnings_;
    return;
  }
  module_.warnings_.push_back(fmt::format("{}: {}", source().location(offset), message));
}

void Builder::add_error(size_t offset, std::string_view message) {
  // The first error explains the rest, so it is kept however many warnings came before.
  if (!module_.partial_) {
    module_.warnings_.insert(module_.warnings_.begin(),
                             fmt::format("{}: {}", source().location(offset), message));
  } else {
    warn(offset, message);
  }
  module_.partial_ = true;
}

void Builder::make_region_of(OpId call) {
  const Function function = (*this)[(*this)[call].callee];
  Op& op = (*this)[call];
  op.callee = {};
  op.regions = appended<RegionId>(op.regions, {&function.body, 1});
  op.attrs = appended(op.attrs, function.attrs);
  Region& body = (*this)[function.body];
  body.owner = call;
  body.function = {};
  if (body.blocks.empty()) return;
  const BlockId id = body.blocks[0];
  const Block& block = (*this)[id];
  for (uint32_t k = 0; k < std::min(op.operands.size(), block.arguments.size()); ++k) {
    add_flow({Flow::Kind::Enter, op.operands[k].value, block.arguments[k], call, k, id});
  }
  for (uint32_t k = 0; k < std::min(op.results.size(), block.yields.size()); ++k) {
    add_flow({Flow::Kind::Exit, block.yields[k], op.results[k], {}, k, id});
  }
}

void Builder::inline_single_calls() {
  std::vector<Function>& functions = module_.functions_;
  std::vector<uint32_t> calls(functions.size());
  for (const Op& op : module_.ops_) {
    if (op.callee) ++calls[op.callee.index];
  }
  // Callers are settled before their callees, so the depth of a call is final when it is looked at.
  std::vector<std::pair<FunctionId, OpId>> sites;
  for (const Op& op : module_.ops_) {
    if (op.callee && calls[op.callee.index] == 1) {
      sites.emplace_back(function_and_depth(module_, module_.id(op)).first, module_.id(op));
    }
  }
  const Buckets<OpId> sites_in(functions.size(), [&](auto add) {
    for (const auto& [function, op] : sites) {
      if (function) add(function.index, op);
    }
  });
  std::vector<OpId> queue;
  for (const auto& [function, op] : sites) {
    if (!function || calls[function.index] != 1) queue.push_back(op);
  }
  for (size_t i = 0; i < queue.size(); ++i) {
    const OpId call = queue[i];
    for (OpId inner : sites_in[module_[call].callee.index]) queue.push_back(inner);
    if (function_and_depth(module_, call).second + 1 < kMaxNesting) make_region_of(call);
  }

  std::vector<FunctionId> new_ids(functions.size());
  std::vector<Function> kept;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (module_[functions[i].body].owner) continue;
    new_ids[i] = (*this)[functions[i].body].function = FunctionId(kept.size());
    kept.push_back(functions[i]);
  }
  functions = std::move(kept);
  for (Op& op : module_.ops_) {
    if (op.callee) op.callee = new_ids[op.callee.index];
  }
}

void Module::index() {
  uses_ = Buckets<Use>(values_.size(), [&](auto add) {
    for (const Op& op : ops_) {
      for (uint32_t slot = 0; slot < op.operands.size(); ++slot) {
        if (const ValueId value = op.operands[slot].value) add(value.index, Use{id(op), slot});
      }
    }
  });
  flows_into_ = Buckets<Flow>(values_.size(), [&](auto add) {
    for (const Flow& flow : flows_) add(flow.to.index, flow);
  });
}

Module Builder::finish() && {
  if (!module_.functions_.empty()) inline_single_calls();
  module_.index();
  module_.dialect().add_facts(*this);
  if (dropped_warnings_ > 0) {
    module_.warnings_.push_back(
        fmt::format("{}: and {}", source().path(), counted(dropped_warnings_, "more warning")));
  }
  return std::move(module_);
}

}  // namespace irscope::ir
