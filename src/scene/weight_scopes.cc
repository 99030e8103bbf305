// An op that uses a weight is in the layer that the weight's name spells out. The ops between two such ops,
// in program order, are divided between their layers where the fewest values are live.

#include "scene/weight_scopes.h"

#include <algorithm>

#include "base/text.h"
#include "scene/siblings.h"

namespace irscope::scene {
namespace {

constexpr size_t kFewestLayers = 8;

using Path = std::vector<std::string>;

/// Gives {"blocks.3", "attn"} for `blocks.3.attn.weight`.
Path path_of(std::string_view name) {
  if (contains(name, "/") || contains(name, ":")) return {};
  Path path;
  for (std::string_view step : split(name.substr(0, name.rfind('.') + 1), '.')) {
    if (!path.empty() && parse_int(step)) {
      path.back() += "." + std::string(step);
    } else {
      path.emplace_back(step);
    }
  }
  return path;
}

class ScopeMaker {
 public:
  explicit ScopeMaker(const Outline& outline)
      : outline_(outline),
        in_(outline.wires_into()),
        is_seen_(outline.parts.size()),
        scopes_(outline.parts.size()) {}

  void divide(const Siblings& siblings) {
    std::vector<std::pair<size_t, Path>> users;
    for (size_t i = 0; i < siblings.parts.size(); ++i) {
      if (Path path = path_of(first_weight_of(siblings.parts[i])); path.size() > 1)
        users.emplace_back(i, std::move(path));
    }
    if (users.size() < kFewestLayers) return;
    const std::vector<int32_t> live = live_values(siblings);
    for (size_t k = 0; k < users.size(); ++k) {
      const auto& [at, path] = users[k];
      assign(siblings, at, at + 1, path, path.size());
      if (k + 1 == users.size()) break;
      const auto& [next, next_path] = users[k + 1];
      const size_t shared = std::ranges::mismatch(path, next_path).in1 - path.begin();
      const int32_t fewest = *std::min_element(&live[at + 1], &live[next + 1]);
      size_t first = at + 1;
      size_t last = next;
      while (live[first] != fewest) ++first;
      while (live[last] != fewest) --last;
      // What closes a block, such as the sum with its shortcut, belongs to the block.
      const bool ends_block = path.size() > shared + 1;
      const auto block_of = [&](const Path& of) { return std::clamp(shared + 1, of.size() - 1, of.size()); };
      assign(siblings, at + 1, first, path, block_of(path));
      assign(siblings, first, last, path, ends_block ? block_of(path) : shared);
      assign(siblings, last, next, next_path, block_of(next_path));
    }
  }

  std::vector<std::string_view> finish(Outline& outline) {
    outline.made_scopes = texts_;
    return texts_->empty() ? std::vector<std::string_view>() : std::move(scopes_);
  }

 private:
  /// Looks through folded chains. A weight that is shared counts only for its first user.
  std::string_view first_weight_of(uint32_t part) {
    std::string_view name;
    for (std::vector<uint32_t> stack = {part}; !stack.empty();) {
      const uint32_t at = stack.back();
      stack.pop_back();
      for (uint32_t index : in_[at]) {
        const Wire& wire = outline_.wires[index];
        if (!outline_.parts[wire.from].is_folded || is_seen_[wire.from]) continue;
        is_seen_[wire.from] = true;
        stack.push_back(wire.from);
        const bool is_stored =
            wire.value->role == ir::ValueRole::Weight || wire.value->role == ir::ValueRole::Input;
        if (name.empty() && is_stored) name = wire.value->name;
      }
    }
    return name;
  }

  /// Counts the values that are made before each position and used at or after it. Dead ops use nothing.
  static std::vector<int32_t> live_values(const Siblings& siblings) {
    const Buckets<> users = siblings.users();
    const size_t count = siblings.parts.size();
    std::vector<bool> is_used(count);
    std::vector<int32_t> live(count + 2);
    for (size_t i = count; i-- > 0;) {
      size_t last_use = i;
      for (uint32_t user : users[i]) last_use = is_used[user] ? std::max<size_t>(last_use, user) : last_use;
      is_used[i] = last_use > i || i + kFewestLayers >= count;
      ++live[i + 1];
      --live[last_use + 1];
    }
    for (size_t i = 1; i < live.size(); ++i) live[i] += live[i - 1];
    return live;
  }

  void assign(const Siblings& siblings, size_t begin, size_t end, const Path& path, size_t depth) {
    if (begin >= end) return;
    const std::string_view scope = texts_->emplace_back(join({path.begin(), path.begin() + depth}, "/"));
    for (size_t i = begin; i < end; ++i) scopes_[siblings.parts[i]] = scope;
  }

  const Outline& outline_;
  Buckets<> in_;
  std::vector<bool> is_seen_;
  std::vector<std::string_view> scopes_;
  std::shared_ptr<std::deque<std::string>> texts_ = std::make_shared<std::deque<std::string>>();
};

}  // namespace

std::vector<std::string_view> scopes_from_weights(Outline& outline) {
  size_t named = 0;
  size_t weights = 0;
  for (const ir::Value& value : outline.parts[0].module->values()) {
    if (value.role != ir::ValueRole::Weight && value.role != ir::ValueRole::Input) continue;
    ++weights;
    named += std::ranges::count(value.name.view(), '.') > 1 ? 1 : 0;
  }
  if (named < std::max(kFewestLayers, weights / 2)) return {};
  ScopeMaker maker(outline);
  for (const Siblings& siblings : siblings_of_frames(outline)) maker.divide(siblings);
  return maker.finish(outline);
}

}  // namespace irscope::scene
