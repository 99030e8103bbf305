#pragma once

#include "base/json_writer.h"
#include "scene/picture.h"

namespace irscope::page {

/// The picture as web/src/picture.ts reads it, with the colours of both themes. Shapes, texts and lines are
/// arrays and not objects, which more than halves a large picture.
void write_display_list(const scene::Picture& picture, std::span<const scene::LegendEntry> legend,
                        JsonWriter& json);

}  // namespace irscope::page
