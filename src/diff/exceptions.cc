#include "diff/exceptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "diff/block.h"
#include "diff/checker/describe.h"
#include "diff/titles.h"
#include "diff/work.h"

namespace irscope::diff {
namespace {

// These keep the search short in a large diff.
constexpr size_t kMostPatterns = 16;
constexpr size_t kLargestBlock = 256;
constexpr size_t kMostCandidates = 2048;
constexpr size_t kMostSiblings = 16;
constexpr size_t kMostTold = 3;
/// A block of at least this many compute ops is still recognised if one is missing.
constexpr size_t kLargeBlock = 6;

/// Says where each op of the earlier graph went.
struct Fates {
  Fates(const Diff& diff, const Graph& before, const Graph& after)
      : group_of(before.size(), kNone), is_kept(before.size()) {
    for (uint32_t index = 0; index < diff.changes.size(); ++index) {
      const Change& change = diff.changes[index];
      const bool is_kept_op = change.kind <= Kind::Changed;
      const ir::OpId owner = is_kept_op ? after.module().owner(change.after[0]) : ir::OpId();
      const bool is_in_fusion = owner && after.module().dialect().is_kernel(after.module()[owner]);
      for (ir::OpId op : change.before) {
        group_of[op.index] = is_in_fusion ? diff.changes.size() + owner.index : index;
        is_kept[op.index] = is_kept_op;
        if (is_in_fusion && computes(before[op.index])) work_in[group_of[op.index]].push_back(op.index);
      }
    }
  }

  /// Ops have one group if they are in one change, or in the body of one fusion.
  std::vector<uint32_t> group_of;
  std::vector<bool> is_kept;
  std::map<uint32_t, std::vector<uint32_t>> work_in;  ///< The compute ops of each fusion's group.
};

/// The blocks of the earlier graph that one pattern fused.
struct Fusions {
  std::vector<std::vector<ir::OpId>> blocks;
  std::string title;
  bool has_bodies = false;  ///< The ops moved into a fusion's body, and were not replaced.
};

Fusions fusions_of(const Diff& diff, const Pattern& pattern, const Graph& after) {
  Fusions fusions;
  if (const size_t arrow = pattern.text.find(" → "); arrow != std::string::npos) {
    const Change& first = diff.changes[pattern.changes[0]];
    if (first.after.empty() || first.before.size() <= first.after.size()) return fusions;
    for (uint32_t change : pattern.changes) fusions.blocks.push_back(diff.changes[change].before);
    fusions.title = pattern.text.substr(0, arrow);
  } else if (const size_t verb = pattern.text.find(" moved into "); verb != std::string::npos) {
    std::map<ir::OpId, std::vector<ir::OpId>> by_owner;
    for (uint32_t index : pattern.changes) {
      const Change& change = diff.changes[index];
      const ir::OpId owner = after.module().owner(change.after[0]);
      const ir::OpId op = change.before.empty() ? change.twin : change.before[0];
      if (owner && op && after.module().dialect().is_kernel(after.module()[owner]))
        by_owner[owner].push_back(op);
    }
    for (auto& [owner, ops] : by_owner) fusions.blocks.push_back(std::move(ops));
    fusions.title = pattern.text.substr(0, verb);
    fusions.has_bodies = true;
  }
  return fusions;
}

/// Compares the blocks that one pattern fused with those that it did not.
class ExceptionFinder {
 public:
  ExceptionFinder(const Graph& graph, const Fates& fates, const Fusions& fusions)
      : graph_(graph),
        fates_(fates),
        fusions_(fusions),
        block_(graph, fusions.blocks[0]),
        describer_(graph.module()),
        is_in_pattern_(graph.size()) {
    for (const std::vector<ir::OpId>& block : fusions.blocks) {
      for (ir::OpId op : block) is_in_pattern_[op.index] = true;
    }
  }

  std::optional<Exception> run() {
    if (block_.nodes().size() < 2 || block_.nodes().size() > kLargestBlock) return std::nullopt;
    const std::vector<uint32_t> candidates = choose_anchor();
    if (candidates.size() > kMostCandidates) return std::nullopt;
    std::vector<Occurrence> unfused;
    std::set<uint32_t> seen;
    for (uint32_t node : candidates) {
      Occurrence found = seen.contains(node) ? Occurrence() : block_.find_from(anchor_, node);
      if (found.nodes.empty() || !is_unfused(found)) continue;
      seen.insert(found.nodes.begin(), found.nodes.end());
      unfused.push_back(std::move(found));
    }
    if (unfused.empty() || unfused.size() >= fusions_.blocks.size()) return std::nullopt;
    find_siblings();
    // A compiler that makes bodies cuts them by cost too, so a block that looks like the others is no news.
    if (fusions_.has_bodies)
      std::erase_if(unfused, [&](const Occurrence& block) { return differences_of(block).empty(); });
    return unfused.empty() ? std::nullopt : std::optional(exception_of(unfused));
  }

 private:
  /// Picks the compute op whose type is the rarest outside the pattern, and returns the ops of that type
  /// there.
  std::vector<uint32_t> choose_anchor() {
    std::map<uint64_t, std::vector<uint32_t>> by_type;
    for (uint32_t node : block_.nodes()) {
      if (computes(graph_[node])) by_type[graph_[node].type];
    }
    for (uint32_t node : graph_.order()) {
      const auto found = computes(graph_[node]) ? by_type.find(graph_[node].type) : by_type.end();
      if (found != by_type.end() && !is_in_pattern_[node]) found->second.push_back(node);
    }
    const std::vector<uint32_t>* rarest = nullptr;
    for (size_t i = 0; i < block_.nodes().size(); ++i) {
      const auto found = by_type.find(graph_[block_.nodes()[i]].type);
      if (found == by_type.end() || (rarest != nullptr && found->second.size() >= rarest->size())) continue;
      rarest = &found->second;
      anchor_ = i;
    }
    return rarest != nullptr ? *rarest : std::vector<uint32_t>();
  }

  /// A block is an exception if it has the template's compute ops, and the pass left some of its ops as they
  /// were.
  bool is_unfused(const Occurrence& found) const {
    size_t compute = 0;
    size_t missing = 0;
    bool has_kept = false;
    std::map<uint32_t, size_t> by_group;
    size_t most_in_one = 0;
    for (size_t i = 0; i < found.nodes.size(); ++i) {
      const bool is_compute = computes(graph_[block_.nodes()[i]]);
      compute += is_compute ? 1 : 0;
      missing += found.nodes[i] == kNone && (is_compute || found.nodes.size() < kLargeBlock) ? 1 : 0;
      if (found.nodes[i] == kNone) continue;
      if (is_in_pattern_[found.nodes[i]]) return false;
      has_kept |= is_compute && fates_.is_kept[found.nodes[i]];
      if (is_compute) most_in_one = std::max(most_in_one, ++by_group[fates_.group_of[found.nodes[i]]]);
    }
    if (fusions_.has_bodies) return by_group.size() > 1 && missing == 0 && !has_joined_others(found);
    // If most of its ops are in one change, it was fused, although in another way.
    return has_kept && (most_in_one == 1 || 3 * most_in_one <= 2 * compute) &&
           missing <= (compute >= kLargeBlock ? 1 : 0);
  }

  /// Returns whether a part of the block went into a fusion that is mostly of other ops, or that has another
  /// product. The block was then fused in another way.
  bool has_joined_others(const Occurrence& found) const {
    return std::ranges::any_of(found.nodes, [&](uint32_t node) {
      const auto work = node != kNone ? fates_.work_in.find(fates_.group_of[node]) : fates_.work_in.end();
      if (work == fates_.work_in.end()) return false;
      size_t others = 0;
      for (uint32_t other : work->second) {
        if (found.holds(other)) continue;
        if (graph_[other].is_matmul_or_conv()) return true;
        ++others;
      }
      return 2 * others > work->second.size();
    });
  }

  void find_siblings() {
    const uint64_t type = graph_[block_.nodes()[anchor_]].type;
    for (const std::vector<ir::OpId>& block :
         std::span(fusions_.blocks).first(std::min(fusions_.blocks.size(), kMostSiblings))) {
      Occurrence best;
      for (ir::OpId op : block) {
        if (graph_[op.index].type != type || graph_[op.index].is_static) continue;
        Occurrence found = block_.find_from(anchor_, op.index);
        if (best.nodes.empty() ||
            std::ranges::count(found.nodes, kNone) < std::ranges::count(best.nodes, kNone))
          best = std::move(found);
      }
      if (!best.nodes.empty()) siblings_.push_back(std::move(best));
    }
  }

  std::string name(uint32_t node) {
    if (graph_[node].op != nullptr) return describer_.op(ir::OpId(node));
    return graph_[node].kind == Node::Kind::Output ? "an output of the graph" : "an input";
  }

  /// Returns the innermost scope that holds the whole block and no sibling, or else the name of its main op.
  std::string place_of(const Occurrence& block) {
    const auto scope_of = [&](const Occurrence& one) {
      std::optional<std::vector<std::string_view>> common;
      for (uint32_t node : one.nodes) {
        if (node == kNone || graph_[node].op->scope.empty()) continue;
        const std::vector<std::string_view> steps = split(graph_[node].op->scope, '/');
        if (!common) common = steps;
        common->erase(std::ranges::mismatch(*common, steps).in1, common->end());
      }
      return common ? join({common->begin(), common->end()}, "/") : "";
    };
    const std::string scope = scope_of(block);
    const bool is_shared =
        std::ranges::any_of(siblings_, [&](const Occurrence& other) { return scope_of(other) == scope; });
    return scope.empty() || is_shared ? "the one at " + name(block.nodes[anchor_]) : scope;
  }

  /// Lists what can be said of an op, by subject. Only what all siblings agree in can explain an exception.
  std::map<std::string, std::string> traits_of(const Occurrence& block, uint32_t node) const {
    const ir::Op& op = *graph_[node].op;
    const ir::Dialect& dialect = graph_.module().dialect();
    std::map<std::string, std::string> traits;
    for (const ir::Attr& attr : op.attrs) {
      if (dialect.role(op, attr) == ir::AttrRole::Meaning && !dialect.is_default(op, attr))
        traits[attr.name().string()] = value_text(attr);
    }
    if (const ir::Type* type = graph_.type_of(node, 0)) {
      traits["dtype"] = type->dtype.string();
      if (ir::element_count(type)) traits["shape"] = ir::shape_text(type);
    }
    std::vector<std::string> operands;
    for (const Edge& edge : graph_.inputs(node)) {
      const Node& source = graph_[edge.node];
      std::string text = block.holds(edge.node) || !source.is_static ? "computed" : "fixed";
      if (source.is_stored)
        text = source.is_literal ? contents_text(*source.value)
                                 : "a weight of " + ir::shape_text(source.value->type);
      if (!edge.is_control()) operands.push_back(std::move(text));
    }
    if (graph_[node].is_commutative) std::ranges::sort(operands);
    traits["operands"] = "(" + join(operands, ", ") + ")";
    return traits;
  }

  void compare_traits(const Occurrence& block, size_t index, std::vector<std::string>& lines) {
    std::map<std::string, std::string> own = traits_of(block, block.nodes[index]);
    std::vector<std::map<std::string, std::string>> others;
    for (const Occurrence& sibling : siblings_) {
      if (sibling.nodes[index] == kNone) continue;
      others.push_back(traits_of(sibling, sibling.nodes[index]));
      for (const auto& [subject, value] : others.back()) own[subject];
    }
    for (const auto& [subject, value] : own) {
      std::set<std::string> usual;
      for (auto& other : others) usual.insert(other[subject]);
      const bool is_type = subject == "shape" || subject == "dtype";
      if (usual.size() != 1 || usual.contains(value) || (is_type && (value.empty() || usual.contains(""))))
        continue;
      // A shape or a dtype is handed on, so it is told only for the first op that has it.
      if (is_type && !told_.insert(subject).second) continue;
      const auto or_default = [](const std::string& text) { return text.empty() ? "the default" : text; };
      lines.push_back(fmt::format("{} has {} {}, and the others have {}", name(block.nodes[index]), subject,
                                  or_default(value), or_default(*usual.begin())));
    }
  }

  /// Returns a user outside the block that needs the op's data, or kNone.
  uint32_t outside_user(const Occurrence& block, uint32_t node) const {
    for (const Edge& edge : graph_.users(node)) {
      if (!block.holds(edge.node) && !edge.is_control() && !graph_[edge.node].is(ir::OpKind::ShapeOf))
        return edge.node;
    }
    return kNone;
  }

  std::vector<std::string> differences_of(const Occurrence& block) {
    std::vector<std::string> lines;
    told_.clear();
    for (uint32_t extra : block.extras) {
      const auto has_like = [&](const Occurrence& sibling) {
        return std::ranges::any_of(sibling.extras,
                                   [&](uint32_t node) { return graph_[node].type == graph_[extra].type; });
      };
      if (std::ranges::none_of(siblings_, has_like))
        lines.push_back(fmt::format("{} stands in it, and in no other", name(extra)));
    }
    for (size_t i = 0; i < block.nodes.size(); ++i) {
      if (block.nodes[i] == kNone) {
        if (computes(graph_[block_.nodes()[i]]))
          lines.push_back("it lacks the others' " + title_in(graph_, ir::OpId(block_.nodes()[i])));
        continue;
      }
      const auto is_used_outside = [&](const Occurrence& sibling) {
        return sibling.nodes[i] != kNone && outside_user(sibling, sibling.nodes[i]) != kNone;
      };
      const uint32_t user = outside_user(block, block.nodes[i]);
      if (user != kNone && std::ranges::none_of(siblings_, is_used_outside))
        lines.push_back(fmt::format("{} has an extra user, {}", name(block.nodes[i]), name(user)));
    }
    for (size_t i = 0; i < block.nodes.size(); ++i) {
      if (block.nodes[i] != kNone) compare_traits(block, i, lines);
    }
    if (lines.size() > kMostTold + 1) {
      lines[kMostTold] = fmt::format("and {} more", lines.size() - kMostTold);
      lines.resize(kMostTold + 1);
    }
    return lines;
  }

  Exception exception_of(const std::vector<Occurrence>& unfused) {
    Exception exception = {.fused = fusions_.blocks.size(), .total = fusions_.blocks.size() + unfused.size()};
    std::vector<std::string> places;
    for (const Occurrence& block : unfused) {
      exception.ops.emplace_back(block.nodes[anchor_]);
      if (places.size() == kMostTold) continue;
      places.push_back(place_of(block));
      std::vector<std::string> lines = differences_of(block);
      if (lines.empty()) lines.emplace_back("no difference was found in what all the others have in common");
      for (const std::string& line : lines)
        exception.differences.push_back(unfused.size() > 1 && !places.back().starts_with("the one at ")
                                            ? places.back() + ": " + line
                                            : line);
    }
    if (unfused.size() > places.size())
      places.push_back(fmt::format("{} more", unfused.size() - places.size()));
    const std::string last = places.back();
    places.pop_back();
    const std::string_view shape = shape_name(graph_, fusions_.blocks[0]);
    const std::string_view what = shape.empty() ? fusions_.title : shape;
    exception.text =
        fmt::format("{} of {} {} blocks were fused; {} not", exception.fused, exception.total, what,
                    places.empty() ? last + " was" : fmt::format("{} and {} were", join(places, ", "), last));
    return exception;
  }

  const Graph& graph_;
  const Fates& fates_;
  const Fusions& fusions_;
  BlockTemplate block_;
  Describer describer_;
  std::vector<bool> is_in_pattern_;
  size_t anchor_ = 0;  // The op of the template from which a block is sought.
  std::vector<Occurrence> siblings_;
  std::set<std::string> told_;
};

}  // namespace

std::vector<Exception> exceptions_of(const Diff& diff, const Graph& before, const Graph& after) {
  std::vector<Exception> exceptions;
  std::optional<Fates> fates;
  size_t searched = 0;
  for (const Pattern& pattern : diff.patterns) {
    if (pattern.is_variant || pattern.count < 2 || pattern.changes.empty()) continue;
    const Fusions fusions = fusions_of(diff, pattern, after);
    if (fusions.blocks.size() < 2) continue;
    if (++searched > kMostPatterns) break;
    if (!fates) fates.emplace(diff, before, after);
    if (std::optional<Exception> found = ExceptionFinder(before, *fates, fusions).run())
      exceptions.push_back(std::move(*found));
  }
  return exceptions;
}

}  // namespace irscope::diff
