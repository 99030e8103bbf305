// Finds layers that can be drawn once. Each part of a layer is hashed with its op, the types of its operands
// and the hashes of their producers inside the layer, so two layers are alike whatever order their ops are
// written in. The contents of weights and constants do not count.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/hash.h"
#include "base/text.h"
#include "scene/card.h"
#include "scene/siblings.h"
#include "scene/summary.h"

namespace irscope::scene {
namespace {

constexpr size_t kFewestParts = 3;
/// A longer text in an attribute may be a name that has the layer's number in it.
constexpr size_t kLongestWord = 12;

uint64_t hash_without_digits(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char c) { return c >= '0' && c <= '9'; });
  return hash_bytes(rest);
}

/// The names of open dims are left out, since exporters number them through the whole graph.
uint64_t hash_of(const ir::Type* type) {
  if (type == nullptr) return 0;
  uint64_t hash = mix(type->dtype.hash(), type->ranked ? 1 : 0);
  for (const ir::Dim& dim : type->dims) hash = mix(hash, dim.size);
  return hash;
}

uint64_t hash_of(const ir::Attr& attr) {
  const Str text = attr.as_str();
  uint64_t hash = mix(attr.name().hash(), std::bit_cast<uint64_t>(attr.as_real()));
  hash = mix(hash, text.view().size() > kLongestWord ? hash_without_digits(text) : text.hash());
  for (const ir::Attr& item : attr.items()) hash = mix(hash, hash_of(item));
  return mix(hash, hash_of(attr.as_type()));
}

/// Frames can be alike only if they have the same key. It is 0 for a part that is no layer.
uint64_t family_key(const Outline& outline, const Part& part) {
  if (!part.is_frame) return 0;
  if (part.kind == Part::Kind::Repeat) return outline.parts[part.parent].kind == Part::Kind::Repeat ? 1 : 0;
  if (part.kind == Part::Kind::Scope) return hash_without_digits(part.title);
  return part.op_kind() == ir::OpKind::Call && !part.is_loop && !is_fusion(part)
             ? hash_without_digits(title_of(part))
             : 0;
}

struct Layer {
  uint32_t sibling = 0;
  std::vector<uint32_t> parts;  ///< The frame, and then the rest by their hashes.
  uint64_t hash = 0;
};

class LikeFinder {
 public:
  LikeFinder(Outline& outline, const TypeSource& types) : outline_(outline), type_source_(types) {}

  void search(const Siblings& siblings) {
    std::map<uint64_t, std::vector<uint32_t>> families;
    for (uint32_t i = 0; i < siblings.parts.size(); ++i) {
      if (const uint64_t key = family_key(outline_, outline_.parts[siblings.parts[i]]); key != 0)
        families[key].push_back(i);
    }
    std::erase_if(families, [](const auto& family) { return family.second.size() < 2; });
    if (families.empty()) return;
    prepare();
    users_ = siblings.users();
    const std::vector<uint32_t> order = siblings.topological_order();
    positions_.resize(order.size());
    for (uint32_t k = 0; k < order.size(); ++k) positions_[order[k]] = k;
    for (auto& [key, members] : families) {
      std::ranges::sort(members, {}, [&](uint32_t i) { return positions_[i]; });
      std::vector<Layer> layers;
      for (uint32_t i : members) layers.push_back(layer_of(i, siblings.parts[i]));
      note_odd_layers(layers);
      add_runs(layers);
    }
  }

 private:
  void prepare() {
    if (!ranks_.empty()) return;
    children_ = outline_.children();
    in_ = outline_.wires_into();
    if (type_source_) types_ = type_source_();
    Siblings all = {0, std::vector<uint32_t>(outline_.parts.size())};
    for (const Wire& wire : outline_.wires) {
      if (!wire.is_back) all.needs.emplace_back(wire.from, wire.to);
    }
    ranks_.resize(all.parts.size());
    uint32_t rank = 0;
    for (uint32_t part : all.topological_order()) ranks_[part] = rank++;
    hashes_.resize(ranks_.size());
    layer_of_.resize(ranks_.size());
  }

  const ir::Type* type_of(const Wire& wire) const {
    const uint32_t id = outline_.id_of(wire.value).first;
    const ir::Type* inferred = id < types_.size() ? types_[id] : nullptr;
    return inferred != nullptr && (inferred->ranked || wire.type == nullptr) ? inferred : wire.type;
  }

  static uint64_t own_hash(const Part& part) {
    uint64_t hash =
        mix(mix(static_cast<uint64_t>(part.kind), static_cast<uint64_t>(part.mark)), part.changes.size());
    for (const std::string& change : part.mark != Mark::None ? part.changes : std::vector<std::string>())
      hash = mix(hash, hash_bytes(change));
    if (part.op == nullptr) return hash;
    const ir::Dialect& dialect = part.module->dialect();
    for (const ir::Attr& attr : part.op->attrs) {
      if (dialect.role(*part.op, attr) == ir::AttrRole::Meaning && !dialect.is_default(*part.op, attr))
        hash += hash_of(attr);
    }
    return mix(hash, part.op->type.hash());
  }

  Layer layer_of(uint32_t sibling, uint32_t frame) {
    Layer layer = {sibling, Outline::subtree(children_, frame)};
    const std::span<uint32_t> inner = std::span(layer.parts).subspan(1);
    std::ranges::sort(inner, {}, [&](uint32_t part) { return ranks_[part]; });
    for (uint32_t part : inner) {
      uint64_t operands = 0;
      for (uint32_t index : in_[part]) {
        const Wire& wire = outline_.wires[index];
        if (wire.is_unseen) continue;
        const uint64_t producer = layer_of_[wire.from] == frame ? mix(hashes_[wire.from], wire.port) : 0;
        operands += mix(mix(mix(producer, wire.slot), hash_of(type_of(wire))), wire.note != kNone ? 1 : 0);
      }
      const Part& own = outline_.parts[part];
      hashes_[part] = mix(mix(own_hash(own), operands),
                          own.kind == Part::Kind::Scope ? hash_without_digits(own.title) : 0);
      layer_of_[part] = frame;
      layer.hash += mix(hashes_[part], 1);
    }
    layer.hash = mix(layer.hash, own_hash(outline_.parts[frame]));
    std::ranges::sort(inner, {}, [&](uint32_t part) {
      return std::tuple(hashes_[part], outline_.parts[part].order, part);
    });
    return layer;
  }

  /// Whether a path leads from one of the layers through another sibling to `next`. Drawing them as one would
  /// then make a cycle.
  bool has_detour(std::span<const Layer> run, const Layer& next) {
    visits_.resize(positions_.size());
    ++visit_;
    for (const Layer& layer : run) visits_[layer.sibling] = visit_;
    std::vector<uint32_t> stack;
    const auto go_on_from = [&](uint32_t sibling) {
      for (uint32_t user : users_[sibling]) {
        if (positions_[user] < positions_[next.sibling] && std::exchange(visits_[user], visit_) != visit_)
          stack.push_back(user);
      }
    };
    for (const Layer& layer : run) go_on_from(layer.sibling);
    while (!stack.empty()) {
      const uint32_t sibling = stack.back();
      stack.pop_back();
      if (std::ranges::count(users_[sibling], next.sibling) > 0) return true;
      go_on_from(sibling);
    }
    return false;
  }

  /// Whether the layers are all that lies between them in the order, so that no search for a detour is
  /// needed.
  bool are_adjacent(const Layer& first, const Layer& last, size_t count) const {
    return positions_[last.sibling] - positions_[first.sibling] + 1 == count;
  }

  void add_runs(std::span<Layer> layers) {
    for (size_t begin = 0, end = 1; begin < layers.size(); begin = end++) {
      while (end < layers.size() && layers[end].hash == layers[begin].hash &&
             (are_adjacent(layers[begin], layers[end], end - begin + 1) ||
              !has_detour(layers.subspan(begin, end - begin), layers[end])))
        ++end;
      if (end - begin < 2 || layers[begin].parts.size() < kFewestParts) continue;
      LikeLayers& like = outline_.likes.emplace_back();
      for (Layer& layer : layers.subspan(begin, end - begin)) {
        outline_.parts[layer.parts[0]].like = outline_.likes.size() - 1;
        like.instances.push_back(std::move(layer.parts));
      }
    }
  }

  /// Where most layers of a family are alike, says on each of the others how it differs.
  void note_odd_layers(const std::vector<Layer>& layers) {
    std::unordered_map<uint64_t, size_t> counts;
    for (const Layer& layer : layers) ++counts[layer.hash];
    const Layer& usual =
        *std::ranges::max_element(layers, {}, [&](const Layer& layer) { return counts[layer.hash]; });
    if (2 * counts[usual.hash] <= layers.size() || usual.parts.size() < kFewestParts || outline_.is_diff)
      return;
    for (const Layer& layer : layers) {
      if (layer.hash == usual.hash) continue;
      outline_.parts[layer.parts[0]].changes = {
          fmt::format("unlike {}:", title_of(outline_.parts[usual.parts[0]])), difference(layer, usual)};
    }
  }

  std::vector<uint32_t> ops_in_order(const Layer& layer) const {
    std::vector<uint32_t> ops(layer.parts.begin() + 1, layer.parts.end());
    std::erase_if(ops, [&](uint32_t part) { return outline_.parts[part].op == nullptr; });
    std::ranges::sort(ops, {}, [&](uint32_t part) { return ranks_[part]; });
    return ops;
  }

  std::string difference(const Layer& odd, const Layer& usual) const {
    const std::vector<uint32_t> ops = ops_in_order(odd);
    const std::vector<uint32_t> usual_ops = ops_in_order(usual);
    std::map<std::string, int> counts;
    for (uint32_t part : ops) ++counts[title_of(outline_.parts[part])];
    for (uint32_t part : usual_ops) --counts[title_of(outline_.parts[part])];
    std::vector<std::string> words;
    for (const auto& [title, count] : counts) {
      if (count != 0) words.push_back(fmt::format("{}{} {}", count > 0 ? "+" : "−", std::abs(count), title));
    }
    if (!words.empty()) return join(words, ", ");
    for (size_t i = 0; i < ops.size(); ++i) {
      const std::string title = title_of(outline_.parts[ops[i]]);
      if (title != title_of(outline_.parts[usual_ops[i]])) break;
      if (own_hash(outline_.parts[ops[i]]) != own_hash(outline_.parts[usual_ops[i]]))
        return title + " has other attributes";
      for (size_t k = 0; k < std::min(in_[ops[i]].size(), in_[usual_ops[i]].size()); ++k) {
        const ir::Type* type = type_of(outline_.wires[in_[ops[i]][k]]);
        const ir::Type* other = type_of(outline_.wires[in_[usual_ops[i]][k]]);
        if (hash_of(type) != hash_of(other))
          return fmt::format("{} takes {}", title, type_difference(type, other));
      }
    }
    return "its ops are wired differently";
  }

  static std::string type_difference(const ir::Type* type, const ir::Type* other) {
    if (type == nullptr || other == nullptr) return type == nullptr ? "an unknown type" : ir::type_text(type);
    if (type->dtype != other->dtype)
      return fmt::format("{}, not {}", type->dtype.view(), other->dtype.view());
    const auto shape = [](const ir::Type* of) { return of->ranked ? ir::shape_text(of, 6) : "any shape"; };
    return fmt::format("{}, not {}", shape(type), shape(other));
  }

  Outline& outline_;
  const TypeSource& type_source_;
  std::span<const ir::Type* const> types_;
  Buckets<> children_;
  Buckets<> in_;
  std::vector<uint32_t> ranks_;  // These three go by part. A rank is a position in a topological order.
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> layer_of_;  // The frame for which the hash was computed.
  Buckets<> users_;                 // These three go by sibling, in the frame that is being searched.
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> visits_;
  uint32_t visit_ = 0;
};

}  // namespace

void find_likes(Outline& outline, const TypeSource& types) {
  LikeFinder finder(outline, types);
  for (const Siblings& siblings : siblings_of_frames(outline)) finder.search(siblings);
}

}  // namespace irscope::scene
