#pragma once

// Fresh pages are a third of a large picture's time, so the program tunes the C library's heap. The Python
// package leaves its host's alone.

#include <cstddef>

namespace irscope::platform {

/// Asks for huge pages in a block that is aligned to them. It only saves time.
void prefer_huge_pages(void* block, size_t size);

/// Keeps freed memory for reuse, in huge pages where the system gives those on request.
void prepare_heap();

/// For a command that runs long: from now on, much free memory goes back to the system.
void let_heap_shrink();

}  // namespace irscope::platform
