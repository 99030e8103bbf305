#pragma once

#include <cstdlib>

// Marks a function that is also compiled for AVX2, where the loader can pick a version for the processor.
// Sanitizers are not yet running when it does.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define IRSCOPE_WIDE_IF_POSSIBLE [[gnu::target_clones("avx2", "default")]]
#else
#define IRSCOPE_WIDE_IF_POSSIBLE
#endif
