#include "formats/onnx/formats.h"

#include "codec/proto_wire.h"
#include "formats/onnx/detect.h"
#include "formats/onnx/import.h"

namespace irscope::formats::onnx {
namespace {

constexpr std::string_view kBinaryFormat = "onnx";

ir::Module read_binary(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                       const ReadOptions& /*options*/) {
  proto::WireReader in(source->bytes());
  return import_model(in, std::string(kBinaryFormat), std::move(source));
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = kBinaryFormat, .title = "ONNX", .detect = detect_binary, .read = read_binary}};
}

}  // namespace irscope::formats::onnx
