#pragma once

#include "scene/outline.h"

namespace irscope::scene {

/// Returns a scope for each part, made from weights with names such as `blocks.3.attn.qkv.weight`. The result
/// is empty unless many weights have such names. The texts are kept in the outline.
std::vector<std::string_view> scopes_from_weights(Outline& outline);

}  // namespace irscope::scene
