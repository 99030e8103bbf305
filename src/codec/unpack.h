#pragma once

// Compressed files and archives, known by their first bytes. Damage gives what came before it, and says so.

#include "codec/source.h"

namespace irscope {

/// Whether they start as a gzip, bzip2, xz or zstd file does.
bool is_compressed(std::string_view bytes);

/// Whether it is a zip, a 7z or a tar, compressed or not.
bool is_archive(const Source& source);

/// Its regular files, but for hidden ones. They go into one nameless temporary file, so they take no memory,
/// and no path in the archive is ever a path on disk. Throws Error if there are none to be had.
std::shared_ptr<const Source::Archive> unpack_archive(const Source& source);

/// What is in a gzip, bzip2, xz or zstd file; any other source as it is.
std::shared_ptr<const Source> decompressed(std::shared_ptr<const Source> source);

/// What is in a compressed file, or in the zip member whose own header `bytes` start with. It stops once it
/// has `enough` bytes, and takes little heap however many there are. `damage` says why they end early.
std::shared_ptr<const Source> unpack_one(std::string_view bytes, std::string& damage,
                                         size_t enough = SIZE_MAX);

/// "model.txt" for "model.txt.gz".
std::string_view without_compression_suffix(std::string_view name);

}  // namespace irscope
