#pragma once

#include "ir/memory_plan.h"

namespace irscope::formats::tvm {

/// From the graph executor's storage ids. Each storage is as large as its largest tensor, and they are laid
/// end to end; those of weights are left out.
std::vector<ir::Allocation> storages_of(const ir::Module& module);

}  // namespace irscope::formats::tvm
