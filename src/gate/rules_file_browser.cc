#include "base/error.h"
#include "gate/rules.h"

namespace irscope::gate {

/// The browser build has no command line, and so is spared the library.
void Rules::read(const Source& source) { throw Error(source.path() + ": the browser build reads no TOML"); }

}  // namespace irscope::gate
