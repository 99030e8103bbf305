#include "base/str.h"

#include <cstring>

#include "base/hash.h"

namespace irscope {

Str StringPool::intern(std::string_view text) {
  if (text.empty()) return {};
  const uint64_t hash = hash_bytes(text);
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  for (; !slots_[slot].empty(); slot = (slot + 1) & mask) {
    if (slots_[slot].hash() == hash && slots_[slot].view() == text) return slots_[slot];
  }
  void* memory = arena_.allocate(sizeof(Str::Header) + text.size(), alignof(Str::Header));
  auto* header = new (memory) Str::Header{hash, text.size()};
  std::memcpy(header + 1, text.data(), text.size());
  Str interned;
  interned.header_ = header;
  slots_[slot] = interned;
  if (++count_ * 2 > slots_.size()) grow();
  return interned;
}

void StringPool::grow() {
  std::vector<Str> wider(slots_.size() * 4);
  const size_t mask = wider.size() - 1;
  for (Str text : slots_) {
    if (text.empty()) continue;
    size_t slot = text.hash() & mask;
    while (!wider[slot].empty()) slot = (slot + 1) & mask;
    wider[slot] = text;
  }
  slots_ = std::move(wider);
}

}  // namespace irscope
