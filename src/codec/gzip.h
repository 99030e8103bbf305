#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// Compresses the bytes as a gzip file, which `decompressed` reads.
std::string gzipped(std::string_view bytes);

}  // namespace irscope
