#pragma once

#include "formats/xla/syntax.h"

namespace irscope::formats::xla {

/// Numbers, lists of them, truth values and strings get their kinds, and anything else stays as it is
/// written. Each part of a `window` is an attribute of its own: `size`, `stride`, `pad`.
std::vector<ir::Attr> attributes_of(ir::Builder& builder, std::span<const Setting> settings);

/// The whole numbers in a text, whatever parts them: `1_1x0_-2`, `["1","2"]`.
std::vector<int64_t> numbers_in(std::string_view text);

}  // namespace irscope::formats::xla
