#include "codec/lazy_bytes.h"

#include <array>

#include "base/hash.h"
#include "platform/mapping.h"

namespace irscope {
namespace {

constexpr size_t kLazyChunk = size_t{8} << 20;

std::string_view take_chunk(std::string_view& bytes, std::string& buffer) {
  const std::string_view chunk = bytes.substr(0, kLazyChunk);
  bytes.remove_prefix(chunk.size());
  return platform::read_through(chunk, buffer);
}

}  // namespace

uint64_t hash_lazy_bytes(std::string_view bytes) {
  std::string buffer;
  uint64_t hash = hash_bytes(take_chunk(bytes, buffer));
  while (!bytes.empty()) hash = mix(hash, hash_bytes(take_chunk(bytes, buffer)));
  return hash;
}

bool are_equal_lazy_bytes(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::array<std::string, 2> buffers; !a.empty();) {
    if (take_chunk(a, buffers[0]) != take_chunk(b, buffers[1])) return false;
  }
  return true;
}

}  // namespace irscope
