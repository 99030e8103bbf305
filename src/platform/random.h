#pragma once

#include <cstdint>

namespace irscope::platform {

/// Returns bits that nobody can guess. Throws std::system_error if the system has none.
uint64_t random_bits();

}  // namespace irscope::platform
