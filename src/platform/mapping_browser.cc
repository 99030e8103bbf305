// A mapping is a block of the heap that is filled on request. The pages of WebAssembly's memory that are
// never written take addresses, and no memory.

#include <algorithm>
#include <cstdlib>
#include <map>
#include <system_error>
#include <vector>

#include "platform/mapping.h"

namespace irscope::platform {
namespace {

/// A read costs about a millisecond however short it is.
constexpr size_t kBlock = size_t{64} << 10;
constexpr size_t kBlocksPerRead = 256;

}  // namespace

struct Mapping::State {
  File file;
  std::span<char> bytes;
  std::vector<bool> has_block;
  size_t missing_blocks;

  size_t offset_of(const char* address) const { return address - bytes.data(); }
  /// The index of the first block that a range touches, and of the one after the last.
  std::pair<size_t, size_t> blocks_of(std::string_view range) const {
    const size_t offset = offset_of(range.data());
    return {offset / kBlock, (offset + range.size() - 1) / kBlock + 1};
  }

  void read(size_t offset, std::span<char> into) const {
    file.read_at(offset, into);
    if (into.size() > kBlock && browser::on_read != nullptr)
      browser::on_read(offset + into.size(), bytes.size());
  }

  void fill(std::string_view range) {
    for (auto [block, end] = blocks_of(range); block < end; ++block) {
      size_t count = 0;
      while (block + count < end && count < kBlocksPerRead && !has_block[block + count]) ++count;
      if (count == 0) continue;
      const std::span<char> rest = bytes.subspan(block * kBlock);
      read(block * kBlock, rest.first(std::min(rest.size(), count * kBlock)));
      std::fill_n(has_block.begin() + block, count, true);
      missing_blocks -= count;
    }
  }
};

namespace {

/// The mappings that lack some block, by their first byte. A whole one needs neither a look-up nor its file.
std::map<const char*, Mapping::State> incomplete;

Mapping::State* state_around(std::string_view range) {
  if (incomplete.empty() || range.empty()) return nullptr;
  const auto after = incomplete.upper_bound(range.data());
  if (after == incomplete.begin()) return nullptr;
  Mapping::State& state = std::prev(after)->second;
  return state.offset_of(range.data()) < state.bytes.size() ? &state : nullptr;
}

}  // namespace

std::unique_ptr<Mapping> Mapping::of(const File& file, uint64_t size) {
  auto* memory = static_cast<char*>(std::in_range<size_t>(size) ? std::malloc(size) : nullptr);
  if (memory == nullptr) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  const std::span<char> bytes(memory, size);
  std::unique_ptr<Mapping> mapping(new Mapping({bytes.data(), bytes.size()}, nullptr));
  const size_t blocks = (bytes.size() - 1) / kBlock + 1;
  incomplete.emplace(memory, State{file.duplicate(), bytes, std::vector<bool>(blocks), blocks});
  if (blocks == 1) page_in(mapping->bytes());
  return mapping;
}

Mapping::~Mapping() {
  incomplete.erase(bytes_.data());
  std::free(const_cast<char*>(bytes_.data()));
}

// A page's files are snapshots: a read of one that has changed fails.
bool Mapping::has_faulted() const { return false; }
TruncationGuard::TruncationGuard() = default;
TruncationGuard::~TruncationGuard() = default;

void browser::page_in(std::string_view bytes) {
  Mapping::State* state = state_around(bytes);
  if (state == nullptr) return;
  state->fill(bytes);
  if (state->missing_blocks == 0) incomplete.erase(state->bytes.data());
}

bool browser::is_paged_in(std::string_view bytes) {
  const Mapping::State* state = state_around(bytes);
  if (state == nullptr) return true;
  const auto [first, end] = state->blocks_of(bytes);
  return std::all_of(state->has_block.begin() + first, state->has_block.begin() + end, std::identity());
}

std::string_view browser::read_through(std::string_view bytes, std::string& buffer) {
  if (is_paged_in(bytes)) return bytes;
  const Mapping::State& state = *state_around(bytes);
  buffer.resize(bytes.size());
  state.read(state.offset_of(bytes.data()), buffer);
  return buffer;
}

}  // namespace irscope::platform
