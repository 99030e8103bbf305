#include "formats/onnx/import.h"

#include <gtest/gtest.h>

#include "codec/proto_text.h"
#include "formats/onnx/test_read.h"

namespace irscope::formats::onnx::test {
namespace {

TEST(OnnxImport, TakesAnyProtobufReader) {
  const std::shared_ptr<const Source> source = Source::from_bytes("m.pbtxt", R"(
graph {
  node { input: "w" output: "y" op_type: "Pad" attribute { name: "pads" ints: 1 ints: 2 type: INTS } }
  initializer { dims: 2 data_type: 3 name: "w" raw_data: "\001\377" }
  output { name: "y" type { tensor_type { elem_type: 3 shape { dim { dim_param: "n" } } } } }
})");
  proto::TextReader in(source->bytes());
  const ir::Module module = import_model(in, "onnx-text", source);
  EXPECT_EQ(ir::print(module), "%y: int8 n = Pad(%w) {pads=[1, 2]}\nyield %y\n");
  EXPECT_EQ(ir::elements_text(*value_named(module, "w").data), "[1, -1]");
}

}  // namespace
}  // namespace irscope::formats::onnx::test
