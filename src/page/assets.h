#pragma once

// The viewer's files, which the build bundles from web/ and embeds.

#include <string_view>

namespace irscope::page {

std::string_view viewer_script();
std::string_view viewer_style();

}  // namespace irscope::page
