#pragma once

#include <cstddef>
#include <functional>

namespace irscope {

/// Calls `work(i)` for each i below `count`, on all cores, starting the calls in ascending order. If a call
/// throws, no more are started, and the first exception is rethrown once the others have ended.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

}  // namespace irscope
