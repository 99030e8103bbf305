#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// The text without what a logger, a launcher or a listing put before its lines; nothing if most lines have
/// no such thing.
std::optional<std::string> without_prefixes(std::string_view text);

}  // namespace irscope
