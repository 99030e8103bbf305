// A graph that takes its parameters as arguments, or returns what its backward pass needs, has hundreds of
// inputs and outputs. This keeps the few that carry the model's data, and takes the rest out of the way.

#include <algorithm>

#include "base/text.h"
#include "scene/siblings.h"

namespace irscope::scene {
namespace {

/// With up to this many inputs, or outputs, each keeps its place.
constexpr size_t kFewEnds = 12;
constexpr size_t kKeptEnds = 3;

bool is_input(const Part& part) {
  if (part.kind == Part::Kind::Value) return part.value->role == ir::ValueRole::Input;
  return part.op_kind() == ir::OpKind::Input;
}

bool is_output(const Part& part) {
  return part.kind == Part::Kind::Output || part.op_kind() == ir::OpKind::Output;
}

bool holds_indices(const ir::Type* type) {
  return type != nullptr && !type->dims.empty() && (contains(type->dtype, "int") || type->dtype == "bool");
}

/// Whether this use of an input is one of data, and not of a parameter.
bool is_use_of_data(const Wire& wire, const Part& user) {
  using enum ir::OpKind;
  if (wire.value->role != ir::ValueRole::Input) return true;
  if (user.op == nullptr || is_output(user)) return false;
  const ir::OpKind kind = user.op->kind;
  if (kind == Convolution || kind == Normalization) return wire.slot == 0;
  const bool is_ranked = wire.type != nullptr && wire.type->ranked;
  if (kind == MatMul && (!is_ranked || wire.type->dims.size() == 2))
    return wire.slot + 2 == user.op->operands.size();
  if (!is_ranked || holds_indices(wire.type) || kind == Activation || kind == Pool) return true;
  if (wire.type->dims.size() < 3) return false;
  return wire.type->dims[0].size != 1 || (wire.slot == 0 && kind != Reshape && kind != Index);
}

class Gatherer {
 public:
  explicit Gatherer(Outline& outline) : outline_(outline) {}

  void run() {
    std::vector<bool> is_wired(outline_.parts.size());
    for (const Wire& wire : outline_.wires) is_wired[wire.from] = is_wired[wire.to] = true;
    std::vector<uint32_t> inputs;
    std::vector<uint32_t> outputs;
    std::vector<uint32_t> unconnected;
    for (uint32_t index = 1; index < is_wired.size(); ++index) {
      const Part& part = outline_.parts[index];
      if (part.parent != 0 || !part.is_shown() || part.is_frame || part.mark != Mark::None) continue;
      if (is_input(part)) {
        inputs.push_back(index);
      } else if (is_output(part)) {
        outputs.push_back(index);
      } else if (!is_wired[index] && part.op != nullptr) {
        unconnected.push_back(index);
      }
    }
    if (unconnected.size() > kFewEnds) gather(std::move(unconnected), "unconnected op");
    if (std::max(inputs.size(), outputs.size()) <= kFewEnds) return;
    in_ = outline_.wires_into();
    out_ = outline_.wires_out_of();
    if (inputs.size() > kFewEnds) gather_inputs(std::move(inputs));
    if (outputs.size() > kFewEnds) gather_outputs(outputs);
  }

 private:
  void gather(std::vector<uint32_t> parts, std::string_view noun) {
    if (parts.size() < 2) return;
    Siblings siblings = {0, std::move(parts)};
    enclose(outline_, siblings, Part::Kind::Gathered, counted(siblings.parts.size(), noun));
  }

  void gather_inputs(std::vector<uint32_t> inputs) {
    const auto is_data = [&](uint32_t wire) {
      return is_use_of_data(outline_.wires[wire], outline_.parts[outline_.wires[wire].to]);
    };
    std::erase_if(inputs, [&](uint32_t input) {
      return outline_.parts[input].is_folded =
                 outline_.has_room_in_users(out_[input]) && std::ranges::none_of(out_[input], is_data);
    });
    if (inputs.size() <= kFewEnds / 2) return;
    // The tokens and their masks stay, and then what is used first.
    std::ranges::stable_sort(inputs, {}, [&](uint32_t input) {
      std::pair<bool, uint32_t> rank = {true, kNone};
      for (uint32_t wire : out_[input])
        rank = std::min(rank, {!holds_indices(outline_.wires[wire].type), outline_.wires[wire].to});
      return rank;
    });
    gather({inputs.begin() + kKeptEnds, inputs.end()}, "more input");
  }

  /// Whether the output hands out something that the graph uses too.
  bool is_saved(const Wire& into) const {
    const Part& source = outline_.parts[into.from];
    return source.is_folded || source.is_terminal() ||
           std::ranges::any_of(out_[into.from], [&](uint32_t wire) {
             return !is_output(outline_.parts[outline_.wires[wire].to]);
           });
  }

  /// The first result stays, and so do a few scalars, since one of them may be the loss.
  void gather_outputs(const std::vector<uint32_t>& outputs) {
    std::vector<uint32_t> saved;
    std::vector<uint32_t> results;
    size_t kept = 0;
    for (uint32_t output : outputs) {
      const Wire* wire = in_[output].empty() ? nullptr : &outline_.wires[in_[output][0]];
      const bool is_scalar = wire != nullptr && wire->type != nullptr && wire->type->ranked &&
                             wire->type->dims.empty() && !contains(wire->type->dtype, "int");
      if (wire != nullptr && is_saved(*wire) && output != outputs[0]) {
        saved.push_back(output);
      } else if (kept == 0 || (is_scalar && kept < kKeptEnds)) {
        ++kept;
      } else {
        results.push_back(output);
      }
    }
    if (saved.size() <= results.size() / 2)
      results.insert(results.end(), saved.begin(), saved.end());
    else
      gather(std::move(saved), "saved tensor");
    gather(std::move(results), "more output");
  }

  Outline& outline_;
  Buckets<> in_;
  Buckets<> out_;
};

}  // namespace

void gather_ends(Outline& outline) { Gatherer(outline).run(); }

}  // namespace irscope::scene
