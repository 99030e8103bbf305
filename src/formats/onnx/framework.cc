#include "formats/onnx/framework.h"

#include "codec/proto_text.h"
#include "codec/proto_wire.h"
#include "formats/onnx/detect.h"
#include "formats/onnx/dialect.h"
#include "formats/onnx/import.h"
#include "formats/onnx/profile.h"
#include "formats/onnx/tensor_dump.h"

namespace irscope::formats::onnx {
namespace {

constexpr std::string_view kBinaryFormat = "onnx";
constexpr std::string_view kTextFormat = "onnx-text";

ir::Module read_binary(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                       const ReadOptions& /*options*/) {
  proto::WireReader in(source->lazy_bytes());
  return import_model(in, std::string(kBinaryFormat), std::move(source));
}

ir::Module read_text(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                     const ReadOptions& /*options*/) {
  proto::TextReader in(source->bytes());
  return import_model(in, std::string(kTextFormat), std::move(source));
}

}  // namespace

Framework framework() {
  return {
      .graphs =
          {{.name = kBinaryFormat,
            .title = "ONNX",
            .detect = detect_binary,
            .read = read_binary,
            .reads_lazily = true},
           {.name = kTextFormat, .title = "ONNX protobuf text", .detect = detect_text, .read = read_text}},
      .dialects = {&dialect()},
      .profiles = {{&kProfile, 40}},
      .tensors = {{&kTensorDump, 10}},
  };
}

}  // namespace irscope::formats::onnx
