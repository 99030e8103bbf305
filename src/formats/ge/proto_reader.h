#pragma once

#include "formats/ge/defs.h"

namespace irscope::formats::ge {

/// Reads the builder's source into `model`, which keeps what came before a ParseError.
void read_proto_text(ir::Builder& b, ModelDef& model);

/// The value that the text of an AttrDef spells. `text` must last as long as the module. Throws ParseError.
ir::Attr read_attr_text(ir::Builder& b, std::string_view text);

}  // namespace irscope::formats::ge
