#pragma once

#include "formats/format.h"

namespace irscope::formats::ge {

/// Whether the source is the text of a ModelDef, or of a bare GraphDef.
Likeness detect_proto_text(const Source& source);

}  // namespace irscope::formats::ge
