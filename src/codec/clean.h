#pragma once

#include "codec/source.h"

namespace irscope {

/// The text as the framework wrote it, whatever happened to it on the way: UTF-8 with no byte order mark and
/// with plain newlines, without colour codes, a logger's prefix on its lines, or Markdown around it. Every
/// line keeps its number. A source that needs none of this, or is no text, is returned as it is.
std::shared_ptr<const Source> cleaned(std::shared_ptr<const Source> source);

}  // namespace irscope
