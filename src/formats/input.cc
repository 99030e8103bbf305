#include "formats/input.h"

#include <fmt/core.h>

#include "base/error.h"
#include "codec/clean.h"
#include "codec/unpack.h"

namespace irscope::formats {

std::shared_ptr<const Source> prepared(std::shared_ptr<const Source> source) {
  if (is_archive(*source))
    throw Error(fmt::format("{}: it is an archive among other files; open it by itself", source->path()));
  return cleaned(decompressed(std::move(source)));
}

std::shared_ptr<const Source::Archive> archive_of(const Source& source) {
  // Its first member's name is at its start, so gigabytes of weights need not be unpacked to tell.
  const std::string_view start = source.bytes().starts_with("PK") ? source.bytes().substr(0, 400) : "";
  const auto has = [&](std::string_view name) { return start.find(name) != std::string_view::npos; };
  const char* verdict =
      has("/data.pkl") || has("/data/0")
          ? "a PyTorch checkpoint, which is a pickle that irscope never loads; export the model to ONNX"
      : has("\x93NUMPY") || has(".npy") ? "a NumPy archive, which holds tensors but no graph"
      : has("keras_version")            ? "a Keras model, which irscope does not read; export it to ONNX"
                                        : nullptr;
  if (verdict != nullptr) throw Error(fmt::format("{}: it is {}", source.path(), verdict));
  return unpack_archive(source);
}

}  // namespace irscope::formats
