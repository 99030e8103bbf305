#include "platform/heap.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <climits>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace irscope::platform {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t size) {
#ifdef __linux__
  ::madvise(block, size, MADV_HUGEPAGE);
#endif
}

#ifdef __GLIBC__
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kInSmallPages = 8 * kHugePage;  // A small graph would not fill large ones.
/// Addresses only: a page costs nothing until it is used. It must stay under the threshold for trimming.
constexpr size_t kReserved = INT_MAX - 64 * kHugePage;

bool is_heap_prepared = false;

bool is_unlimited(decltype(RLIMIT_AS) resource) {
  rlimit limit = {};
  return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

}  // namespace

void prepare_heap() {
  is_heap_prepared = true;
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  let_heap_shrink();
  if (!is_unlimited(RLIMIT_AS) || !is_unlimited(RLIMIT_DATA)) return;
  // One block stretches the heap, is marked, and becomes the free space that all others are cut from.
  ::mallopt(M_TRIM_THRESHOLD, INT_MAX);
  ::mallopt(M_MMAP_MAX, 0);
  if (auto* block = static_cast<char*>(std::malloc(kReserved))) {
    const size_t skipped = kInSmallPages - reinterpret_cast<uintptr_t>(block) % kHugePage;
    prefer_huge_pages(block + skipped, kReserved - kInSmallPages);
    std::free(block);
  }
  ::mallopt(M_MMAP_MAX, 65536);
}

void let_heap_shrink() {
  if (is_heap_prepared) ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
}
#else
void prepare_heap() {}
void let_heap_shrink() {}
#endif

}  // namespace irscope::platform
