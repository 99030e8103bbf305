// Decides which parts are shown as a row inside their users rather than as a box.

#include <algorithm>

#include "scene/outline.h"

namespace irscope::scene {
namespace {

/// A chain longer than this, or with more users, is a computation in its own right and keeps a box.
constexpr uint32_t kMaxChainOps = 40;
constexpr size_t kMaxChainUsers = 4;

bool is_stored(const Part& part) {
  if (part.kind == Part::Kind::Value) {
    return part.value->role == ir::ValueRole::Weight || part.value->role == ir::ValueRole::Constant;
  }
  if (part.op == nullptr || part.is_frame || part.op->results.empty()) return false;
  if (part.op->kind == ir::OpKind::Parameter || part.op->kind == ir::OpKind::Constant) return true;
  return part.op->kind == ir::OpKind::Input &&
         (*part.module)[part.op->results[0]].role == ir::ValueRole::Weight;
}

bool can_be_in_chain(const Part& part) {
  using enum ir::OpKind;
  if (part.kind != Part::Kind::Op || part.is_frame || part.is_loop || part.mark != Mark::None) return false;
  constexpr std::array kFoldable = {Activation, Elementwise, Reduce,   Generate, Reshape,    Index,
                                    ShapeOf,    Convert,     Identity, Tuple,    Projection, Parameter};
  return std::ranges::find(kFoldable, part.op->kind) != kFoldable.end();
}

/// A compiler wraps even the filling of a buffer with zeros in a kernel. The op takes the kernel's place, so
/// that it can start a chain.
void unwrap_constant_kernels(Outline& outline) {
  std::optional<Buckets<>> children;
  Buckets<> in;
  Buckets<> out;
  std::vector<uint32_t> heirs(outline.parts.size(), kNone);
  for (uint32_t index = 1; index < outline.parts.size(); ++index) {
    Part& kernel = outline.parts[index];
    if (!kernel.is_frame || kernel.op == nullptr || !kernel.is_shown() || kernel.mark != Mark::None ||
        !kernel.module->dialect().is_kernel(*kernel.op))
      continue;
    if (!children) {
      children = outline.children();
      in = outline.wires_into();
      out = outline.wires_out_of();
    }
    if ((*children)[index].size() != 1 || !in[index].empty() || !out[index].empty()) continue;
    const uint32_t op = (*children)[index][0];
    const auto is_row = [&](uint32_t wire) {
      return outline.parts[outline.wires[wire].from].is_folded &&
             outline.wires[wire].value->role == ir::ValueRole::Constant;
    };
    if (!can_be_in_chain(outline.parts[op]) || in[op].empty() || !std::ranges::all_of(in[op], is_row) ||
        !outline.has_room_in_users(out[op]))
      continue;
    Wire tie = outline.wires[in[op][0]];
    tie.from = index;
    tie.is_unseen = true;
    outline.wires.push_back(tie);
    outline.parts[op].order = kernel.order;
    kernel.is_frame = false;
    kernel.is_folded = true;
    heirs[index] = kernel.parent;
  }
  for (Part& part : outline.parts) {
    if (heirs[part.parent] != kNone) part.parent = heirs[part.parent];
  }
}

class ChainFolder {
 public:
  explicit ChainFolder(Outline& outline)
      : outline_(outline),
        in_(outline.wires_into()),
        out_(outline.wires_out_of()),
        sizes_(outline.parts.size()) {}

  /// A worklist algorithm: a part is tried when the last of its operands has been folded, so each wire is
  /// followed once.
  void run() {
    std::vector<size_t> waiting(outline_.parts.size());
    std::vector<uint32_t> folded;
    for (uint32_t part = 0; part < waiting.size(); ++part) {
      waiting[part] = in_[part].size();
      const bool starts_chain = outline_.parts[part].op_kind() == ir::OpKind::ShapeOf || in_[part].empty();
      if (outline_.parts[part].is_folded || (starts_chain && try_fold(part))) folded.push_back(part);
    }
    for (size_t i = 0; i < folded.size(); ++i) {
      for (uint32_t wire : out_[folded[i]]) {
        const uint32_t user = outline_.wires[wire].to;
        if (--waiting[user] == 0 && !outline_.parts[user].is_folded && try_fold(user)) folded.push_back(user);
      }
    }
    keep_sources_of_shapes();
  }

 private:
  bool is_within(const Part& part, uint32_t frame) const {
    uint32_t outer = part.parent;
    while (outer > frame) outer = outline_.parts[outer].parent;
    return outer == frame;
  }

  bool try_fold(uint32_t index) {
    Part& part = outline_.parts[index];
    if (part.is_cut || !can_be_in_chain(part) || !outline_.has_room_in_users(out_[index])) return false;
    uint32_t size = 1;
    for (uint32_t wire : in_[index]) {
      if (outline_.wires[wire].is_control() || outline_.wires[wire].mark != Mark::None) return false;
      size += sizes_[outline_.wires[wire].from];
    }
    size_t final_users = 0;
    for (uint32_t wire : out_[index]) {
      const Part& user = outline_.parts[outline_.wires[wire].to];
      if (outline_.is_gathered(outline_.wires[wire].to)) continue;
      if (user.kind == Part::Kind::Output || user.op_kind() == ir::OpKind::Output) return false;
      if (!is_within(user, part.parent)) return false;  // Its region would lose it.
      final_users += user.op_kind() == ir::OpKind::Elementwise || !can_be_in_chain(user) ? 1 : 0;
    }
    if (size > kMaxChainOps || (size > 2 && final_users > kMaxChainUsers)) return false;
    sizes_[index] = size;
    return part.is_folded = true;
  }

  /// A box that is used only for its shape would look dead, so the op that reads the shape stays.
  void keep_sources_of_shapes() {
    for (uint32_t part = 0; part < outline_.parts.size(); ++part) {
      const auto leads_to_row = [&](uint32_t wire) {
        return outline_.parts[outline_.wires[wire].to].is_folded;
      };
      if (outline_.parts[part].is_shown() && !out_[part].empty() &&
          std::ranges::all_of(out_[part], leads_to_row)) {
        unfold_path_from(part);
      }
    }
  }

  void unfold_path_from(uint32_t part) {
    do {
      part = outline_.wires[out_[part][0]].to;
    } while (std::exchange(outline_.parts[part].is_folded, false));
  }

  Outline& outline_;
  Buckets<> in_;
  Buckets<> out_;
  // The size of the chain that each folded part ends. A shared op counts once per path.
  std::vector<uint32_t> sizes_;
};

}  // namespace

void fold_constants(Outline& outline) {
  const Buckets<> in = outline.wires_into();
  const Buckets<> out = outline.wires_out_of();
  for (size_t i = 0; i < outline.parts.size(); ++i) {
    Part& part = outline.parts[i];
    if (is_stored(part) && in[i].empty() && outline.has_room_in_users(out[i])) part.is_folded = true;
  }
}

void fold_chains(Outline& outline) {
  unwrap_constant_kernels(outline);
  ChainFolder(outline).run();
}

}  // namespace irscope::scene
