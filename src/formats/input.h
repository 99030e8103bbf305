#pragma once

#include "codec/source.h"

namespace irscope::formats {

/// A file as its reader wants it: decompressed and cleaned. Throws Error for an archive, which is a folder
/// and no file.
std::shared_ptr<const Source> prepared(std::shared_ptr<const Source> source);

/// Unpacks an archive. Throws an Error that names it if it is some framework's checkpoint.
std::shared_ptr<const Source::Archive> archive_of(const Source& source);

}  // namespace irscope::formats
