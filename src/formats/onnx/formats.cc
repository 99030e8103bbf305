#include "formats/onnx/formats.h"

#include "codec/proto_text.h"
#include "codec/proto_wire.h"
#include "formats/onnx/detect.h"
#include "formats/onnx/import.h"

namespace irscope::formats::onnx {
namespace {

constexpr std::string_view kBinaryFormat = "onnx";
constexpr std::string_view kTextFormat = "onnx-text";

ir::Module read_binary(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                       const ReadOptions& /*options*/) {
  proto::WireReader in(source->bytes());
  return import_model(in, std::string(kBinaryFormat), std::move(source));
}

ir::Module read_text(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                     const ReadOptions& /*options*/) {
  proto::TextReader in(source->bytes());
  return import_model(in, std::string(kTextFormat), std::move(source));
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = kBinaryFormat, .title = "ONNX", .detect = detect_binary, .read = read_binary},
          {.name = kTextFormat, .title = "ONNX protobuf text", .detect = detect_text, .read = read_text}};
}

}  // namespace irscope::formats::onnx
