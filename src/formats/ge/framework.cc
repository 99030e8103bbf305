#include "formats/ge/framework.h"

#include "base/error.h"
#include "formats/ge/assemble.h"
#include "formats/ge/dialect.h"
#include "formats/ge/dump_name.h"
#include "formats/ge/om_reader.h"
#include "formats/ge/onnx_owners.h"
#include "formats/ge/onnx_reader.h"
#include "formats/ge/profile.h"
#include "formats/ge/proto_detect.h"
#include "formats/ge/proto_reader.h"
#include "formats/ge/readable_reader.h"
#include "formats/ge/tensor_dump.h"
#include "formats/ge/weights.h"

namespace irscope::formats::ge {
namespace {

/// Runs `read`, and keeps what it had read if it meets damage.
ModelDef read_defs(ir::Builder& b, void (*read)(ir::Builder&, ModelDef&)) {
  ModelDef model;
  try {
    read(b, model);
  } catch (const ParseError& error) {
    if (!salvage(model)) throw;
    b.add_error(error.offset(), error.what());
  }
  return model;
}

template <class Read>
ir::Module read_module(std::string format, std::shared_ptr<const Source> source, Read read) {
  ir::Builder b(std::move(format), dialect(), std::move(source));
  assemble(b, read(b));
  return std::move(b).finish();
}

ir::Module read_ge_proto(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                         const ReadOptions& /*options*/) {
  return read_module("ge-proto", std::move(source),
                     [](ir::Builder& b) { return read_defs(b, read_proto_text); });
}

ir::Module read_ge_onnx(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                        const ReadOptions& /*options*/) {
  return read_module("ge-onnx", std::move(source), [](ir::Builder& b) {
    ModelDef model = read_defs(b, read_onnx_text);
    guess_owners(model);
    return model;
  });
}

ir::Module read_ge_readable(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                            const ReadOptions& /*options*/) {
  return read_module("ge-readable", std::move(source), read_readable);
}

ir::Module read_ge_om(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                      const ReadOptions& /*options*/) {
  return read_module("ge-om", std::move(source), read_om);
}

void read_whole_wire(ir::Builder& b, ModelDef& model) {
  AttrCodes codes;
  read_proto_wire(b, model, b.source().bytes(), codes);
}

ir::Module read_ge_air(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                       const ReadOptions& /*options*/) {
  return read_module("ge-air", std::move(source), [](ir::Builder& b) {
    ModelDef model = read_defs(b, read_whole_wire);
    bind_external_weights(b, model);
    return model;
  });
}

ir::Module read_ge_json(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                        const ReadOptions& /*options*/) {
  return read_module("ge-json", std::move(source),
                     [](ir::Builder& b) { return read_defs(b, read_proto_json); });
}

std::string_view describe_unsupported(std::string_view bytes) {
  if (!bytes.starts_with("PICO")) return {};
  return "it is an offline model (.om) for HiSilicon's SVP, which is not GE's format and is not read";
}

}  // namespace

Framework framework() {
  return {
      .graphs = {{"ge-proto", "Ascend GE ge_proto text", detect_proto_text, nullptr, read_ge_proto,
                  decode_proto_name, whole_piece},
                 {"ge-onnx", "Ascend GE ge_onnx text", detect_onnx_text, nullptr, read_ge_onnx,
                  decode_onnx_name, whole_piece},
                 {"ge-readable", "Ascend GE ge_readable text", detect_readable, nullptr, read_ge_readable,
                  decode_readable_name, whole_piece},
                 {.name = "ge-om",
                  .title = "Ascend offline model (.om)",
                  .detect = detect_om,
                  .read = read_ge_om,
                  .reads_lazily = true},
                 {"ge-air", "Ascend GE binary model (.air)", detect_proto_wire, nullptr, read_ge_air},
                 {"ge-json", "Ascend atc JSON", detect_proto_json, nullptr, read_ge_json}},
      .dialects = {&dialect()},
      .profiles = {{&kOpSummary, 20}},
      .tensors = {{&kTensorDump, 20}},
      .decode_npy_name = decode_npy_name,
      .describe_unsupported = describe_unsupported,
  };
}

}  // namespace irscope::formats::ge
