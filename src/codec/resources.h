#pragma once

// Files that come with irscope: its fonts, and the browser build. They lie in the folder "resources" beside
// the library or the program, and the standalone program has them inside itself.

#include "codec/source.h"

namespace irscope {

/// Returns null if this installation lacks it.
std::shared_ptr<const Source> find_resource(const std::string& name);

/// The standalone program calls this before `main`, with bytes that last for ever. It returns true.
bool embed_resource(const std::string& name, std::string_view bytes);

}  // namespace irscope
