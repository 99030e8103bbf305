#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "scene/convex.h"
#include "scene/weight_scopes.h"

namespace irscope::scene {
namespace {

constexpr uint32_t kMaxScopeDepth = 48;

/// A tree of scope paths, by id. Id 0 is the empty path, and kNone means unknown.
class ScopeTree {
 public:
  uint32_t id_of(std::string_view path) {
    if (const auto found = ids_.find(path); found != ids_.end()) return found->second;
    uint32_t id = 0;
    for (size_t end = 0; end < path.size() && depth(id) < kMaxScopeDepth;) {
      end = std::min(path.find('/', end + 1), path.size());
      const auto [found, is_new] = ids_.try_emplace(path.substr(0, end), scopes_.size());
      if (is_new) scopes_.push_back({found->first, id, depth(id) + 1});
      id = found->second;
    }
    return id;
  }

  std::string_view path(uint32_t id) const { return scopes_[id].path; }
  uint32_t depth(uint32_t id) const { return scopes_[id].depth; }

  uint32_t ancestor(uint32_t id, uint32_t at_depth) const {
    while (depth(id) > at_depth) id = scopes_[id].parent;
    return id;
  }

  /// Returns the lowest common ancestor. An unknown scope is ignored.
  uint32_t common(uint32_t a, uint32_t b) const {
    if (a == kNone || b == kNone) return std::min(a, b);
    while (a != b) {
      uint32_t& deeper = depth(a) >= depth(b) ? a : b;
      deeper = scopes_[deeper].parent;
    }
    return a;
  }

  /// Returns the path of `inner` relative to `outer`, which must be one of its ancestors.
  std::string_view relative(uint32_t inner, uint32_t outer) const {
    return path(inner).substr(outer == 0 ? 0 : std::min(path(outer).size() + 1, path(inner).size()));
  }

 private:
  struct Scope {
    std::string_view path;
    uint32_t parent = 0;
    uint32_t depth = 0;
  };
  std::vector<Scope> scopes_ = {{}};
  std::unordered_map<std::string_view, uint32_t> ids_ = {{"", 0}};
};

class ScopeGrouper {
 public:
  explicit ScopeGrouper(Outline& outline)
      : outline_(outline), scope_(outline.parts.size(), kNone), shown_(outline.parts.size()) {}

  void run() {
    const auto has_scope = [](const Part& part) { return part.op != nullptr && !part.op->scope.empty(); };
    std::vector<std::string_view> made;
    if (std::ranges::none_of(outline_.parts, has_scope) && outline_.box_count() > kReadableBoxes)
      made = scopes_from_weights(outline_);
    bool any = false;
    for (size_t i = 0; i < scope_.size(); ++i) {
      const Part& part = outline_.parts[i];
      if (part.op == nullptr || !part.is_shown() || part.is_terminal()) continue;
      const std::string_view scope = made.empty() ? part.op->scope.view() : made[i];
      if (scope.empty()) continue;
      scope_[i] = tree_.id_of(scope);
      any = true;
    }
    if (!any) return;
    const std::vector<Siblings> lists = siblings_of_frames(outline_);
    for (size_t i = lists.size(); i-- > 1;) {
      if (scope_[lists[i].frame] == kNone) scope_[lists[i].frame] = common_scope(lists[i]);
    }
    for (const Siblings& siblings : lists) {
      infer_missing_scopes(siblings);
      group(siblings, shown_[siblings.frame]);
    }
  }

 private:
  uint32_t common_scope(const Siblings& siblings) const {
    uint32_t scope = kNone;
    for (uint32_t part : siblings.parts) scope = tree_.common(scope, scope_[part]);
    return scope;
  }

  /// Passes insert ops without a scope. Such an op joins the scope that holds both its sources and its users.
  void infer_missing_scopes(const Siblings& siblings) {
    const std::vector<uint32_t> order = siblings.topological_order();
    const Buckets<> users = siblings.users();
    std::vector<uint32_t> above(order.size(), kNone);
    std::vector<uint32_t> below(order.size(), kNone);
    const auto own_or = [&](uint32_t i, uint32_t otherwise) {
      const uint32_t part = siblings.parts[i];
      if (outline_.parts[part].is_terminal()) return 0U;
      return scope_[part] != kNone ? scope_[part] : otherwise;
    };
    for (uint32_t i : order) {
      for (uint32_t user : users[i]) above[user] = tree_.common(above[user], own_or(i, above[i]));
    }
    for (size_t k = order.size(); k-- > 0;) {
      const uint32_t i = order[k];
      for (uint32_t user : users[i]) below[i] = tree_.common(below[i], own_or(user, below[user]));
      if (below[i] == kNone) below[i] = 0;
    }
    for (uint32_t i : order) {
      if (!outline_.parts[siblings.parts[i]].is_terminal())
        scope_[siblings.parts[i]] = own_or(i, tree_.common(above[i], below[i]));
    }
  }

  /// Frames the siblings by the first step of their scopes that they do not all share. `outer` is the scope
  /// that the frames around them stand for.
  void group(const Siblings& siblings, uint32_t outer) {
    const uint32_t shared = common_scope(siblings);
    std::vector<uint32_t> labels;
    for (uint32_t part : siblings.parts) {
      const uint32_t scope = scope_[part];
      const uint32_t known = scope == kNone ? outer : std::max(tree_.common(scope, outer), shared);
      shown_[part] = known;
      outline_.parts[part].scope = tree_.path(known);
      labels.push_back(scope == kNone || scope == known ? kNone
                                                        : tree_.ancestor(scope, tree_.depth(known) + 1));
    }
    if (siblings.parts.size() < 3 || std::ranges::count(labels, kNone) == std::ssize(labels)) return;
    const ConvexGroups groups = convex_groups(siblings, labels);
    std::vector<Siblings> pieces = siblings.split(groups.group_of, groups.labels.size());
    // How many frames each label has so far, and in all.
    std::unordered_map<uint32_t, std::pair<int, int>> counts;
    for (size_t i = 0; i < pieces.size(); ++i)
      counts[groups.labels[i]].second += pieces[i].parts.size() > 1 ? 1 : 0;
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].parts.size() < 2) continue;
      const uint32_t scope = common_scope(pieces[i]);
      std::string title(tree_.relative(scope, shown_[pieces[i].parts[0]]));
      auto& [so_far, in_all] = counts[groups.labels[i]];
      if (in_all > 1) title += fmt::format(" ({} of {})", ++so_far, in_all);
      enclose(outline_, pieces[i], Part::Kind::Scope, std::move(title));
      outline_.parts[pieces[i].frame].scope = tree_.path(scope);
      group(pieces[i], scope);
    }
  }

  Outline& outline_;
  ScopeTree tree_;
  std::vector<uint32_t> scope_;  // By part.
  std::vector<uint32_t> shown_;
};

}  // namespace

void group_scopes(Outline& outline) { ScopeGrouper(outline).run(); }

}  // namespace irscope::scene
