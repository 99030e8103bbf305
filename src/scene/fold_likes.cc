#include <unordered_set>

#include "base/hash.h"
#include "scene/outline.h"

namespace irscope::scene {
namespace {

/// Returns the like layers that can be seen from these frames without entering an instance.
std::vector<uint32_t> likes_below(const Outline& outline, const Buckets<>& children,
                                  std::vector<uint32_t> frames) {
  std::vector<uint32_t> likes;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (!outline.parts[frames[i]].is_open) continue;
    for (uint32_t child : children[frames[i]]) {
      const Part& part = outline.parts[child];
      if (part.like != kNone) {
        if (outline.likes[part.like].instances[0][0] == child) likes.push_back(part.like);
      } else if (part.is_frame) {
        frames.push_back(child);
      }
    }
  }
  return likes;
}

/// No two of the likes are inside each other.
void fold_level(Outline& outline, const std::vector<uint32_t>& likes) {
  std::vector<uint32_t> twin_of(outline.parts.size(), kNone);
  std::vector<uint32_t> like_of(outline.parts.size(), kNone);
  for (uint32_t index : likes) {
    const LikeLayers& like = outline.likes[index];
    const std::vector<uint32_t>& shown = like.instances[like.shown];
    outline.parts[shown[0]].copies = like.instances.size();
    for (const std::vector<uint32_t>& instance : like.instances) {
      for (size_t i = 0; i < instance.size(); ++i) {
        twin_of[instance[i]] = shown[i];
        like_of[instance[i]] = index;
        outline.parts[instance[i]].is_cut = &instance != &shown;
      }
    }
  }
  const auto key_of = [](const Wire& wire) {
    return mix(mix(mix(wire.from, wire.port), mix(wire.to, wire.slot)), wire.element);
  };
  const auto is_drawn = [&](uint32_t part) {
    return twin_of[part] != kNone || (outline.parts[part].is_shown() && !outline.is_set_aside(part));
  };
  std::vector<Wire*> outer;
  std::unordered_set<uint64_t> present;
  for (Wire& wire : outline.wires) {
    if (like_of[wire.from] == like_of[wire.to] || !is_drawn(wire.from) || !is_drawn(wire.to)) continue;
    if (outline.parts[wire.from].is_cut || outline.parts[wire.to].is_cut) {
      outer.push_back(&wire);
    } else {
      present.insert(key_of(wire));
    }
  }
  for (Wire* wire : outer) {
    Wire moved = *wire;
    for (uint32_t* end : {&moved.from, &moved.to}) *end = twin_of[*end] != kNone ? twin_of[*end] : *end;
    if (present.insert(key_of(moved)).second) *wire = moved;
  }
}

}  // namespace

void fold_likes(Outline& outline) {
  if (outline.likes.empty()) return;
  const Buckets<> children = outline.children();
  for (std::vector<uint32_t> likes = likes_below(outline, children, {0}); !likes.empty();) {
    fold_level(outline, likes);
    for (uint32_t& like : likes) like = outline.likes[like].instances[outline.likes[like].shown][0];
    likes = likes_below(outline, children, std::move(likes));
  }
}

}  // namespace irscope::scene
