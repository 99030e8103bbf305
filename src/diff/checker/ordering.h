#pragma once

// What must run before what, where no value says so: control edges, and uses of the same memory.

#include "diff/checker/context.h"

namespace irscope::diff {

/// Gives the comparer a detail if two kept ops wait for other ops, of those that both graphs have.
void compare_control(Context& context, Both<const ir::Op*> ops);

/// Reports the kept ops that use the same memory and have changed places. It tells the recipe of each new op
/// what that runs after and before.
void check_ordering(Context& context);

}  // namespace irscope::diff
