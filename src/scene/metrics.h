#pragma once

#include <string_view>

#include "scene/picture.h"

namespace irscope::scene {

/// In pixels, from a built-in table for Helvetica, whose widths Arial and Liberation Sans share. Characters
/// outside the table are taken generously, so no font needs to be installed to lay out.
int32_t text_width(std::string_view text, TextStyle style);

}  // namespace irscope::scene
