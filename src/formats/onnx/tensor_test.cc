#include <gmock/gmock.h>

#include "formats/onnx/test_read.h"

namespace irscope::formats::onnx::test {
namespace {

std::string data_text(const ir::Value& value) {
  if (value.data == nullptr) return "no data";
  return ir::type_text(value.type) + " = " + ir::elements_text(*value.data);
}

std::string weight_text(const Tensor& tensor) {
  return data_text(Model(Graph().initializer(tensor)).read().values()[0]);
}

std::string constant_text(std::string_view name, int type, const std::string& fields) {
  const ir::Module module =
      Model(Graph().node(Node("Constant", {}, {"c"}).attribute(name, type, fields))).read();
  EXPECT_EQ(module.values()[0].role, ir::ValueRole::Constant);
  return data_text(module.values()[0]);
}

std::string sparse_fields(const Tensor& indices) {
  return field(1, Tensor("s", kFloat, {2}).raw<float>({5, 6}).bytes()) + field(2, indices.bytes()) +
         int_field(3, 2) + int_field(3, 2);
}

TEST(OnnxTensor, DecodesRawData) {
  EXPECT_EQ(weight_text(Tensor("w", kInt64, {2}).raw<int64_t>({-1, 7})), "int64 2 = [-1, 7]");
  EXPECT_EQ(weight_text(Tensor("w", kFloat, {0})), "float32 0 = []");
  EXPECT_EQ(weight_text(Tensor("w", 14, {1}).raw<float>({1, -2})), "complex64 1 = [1, -2]");
  EXPECT_EQ(weight_text(Tensor("w", 22, {3}).raw<uint8_t>({0xF1, 0x08})), "int4 3 = [1, -1, -8]");
  EXPECT_EQ(weight_text(Tensor("w", 25, {2}).raw<uint8_t>({0x0D})), "uint2 2 = [1, 3]");
  EXPECT_EQ(weight_text(Tensor("w", 17, {2}).raw<uint8_t>({0x7E, 0x7F})), "float8_e4m3fn 2 = [448, nan]");
  EXPECT_EQ(weight_text(Tensor("w", 19, {2}).raw<uint8_t>({0x3C, 0xFC})), "float8_e5m2 2 = [1, -inf]");
  EXPECT_EQ(weight_text(Tensor("w", 99, {1}).raw<uint8_t>({1})), "dtype99 1 = ");
}

TEST(OnnxTensor, DecodesTypedFields) {
  EXPECT_EQ(weight_text(Tensor("w", kFloat, {3}).add(field(4, bytes_of<float>({1, 2})) + float_field(4, 3))),
            "float32 3 = [1, 2, 3]");
  EXPECT_EQ(weight_text(Tensor("w", kInt8, {2}).add(field(5, varint(-3) + varint(4)))), "int8 2 = [-3, 4]");
  EXPECT_EQ(weight_text(Tensor("w", kFloat16, {}).add(int_field(5, 0x3800))), "float16 scalar = 0.5");
  EXPECT_EQ(weight_text(Tensor("w", kBool, {}).add(int_field(5, 1))), "bool scalar = true");
  EXPECT_EQ(weight_text(Tensor("w", kInt64, {}).add(int_field(7, -9))), "int64 scalar = -9");
  EXPECT_EQ(weight_text(Tensor("w", 11, {}).add(field(10, bytes_of<double>({0.1})))), "float64 scalar = 0.1");
  EXPECT_EQ(weight_text(Tensor("w", 12, {}).add(int_field(11, 4000000000))), "uint32 scalar = 4000000000");
  EXPECT_EQ(weight_text(Tensor("w", 27, {2}).add(field(5, "\x08\x3F"))), "float6_e2m3fn 2 = [1, -7.5]");
  EXPECT_EQ(weight_text(Tensor("w", kString, {2}).add(field(6, "a") + field(6, ""))),
            R"(string 2 = ["a", ""])");
}

TEST(OnnxTensor, LeavesLargeContentsInTheSource) {
  // Decoding these bytes as packed integers would fail.
  const std::string payload(5000, '\xFF');
  const std::string dims_last = field(7, payload) + int_field(2, kInt64) + int_field(1, 500);
  const ir::Module module =
      Model(
          Graph().initializer(Tensor("w", kFloat, {65}).raw(std::vector<float>(65))).add(field(5, dims_last)))
          .read();
  EXPECT_THAT(module.warnings(), testing::IsEmpty());
  EXPECT_TRUE(module.values()[0].data->elements.empty());
  EXPECT_EQ(module.values()[0].data->bytes.size(), 260);
  EXPECT_EQ(module.values()[1].data->bytes, payload);
}

TEST(OnnxTensor, WarnsOfContentsThatDoNotFitTheShape) {
  const ir::Module module = Model(Graph()
                                      .initializer(Tensor("w", kFloat, {3}).raw<float>({1}))
                                      .initializer(Tensor("v", kInt8, {int64_t{1} << 61}).raw<char>({1})))
                                .read();
  EXPECT_TRUE(module.values()[0].data->elements.empty());
  EXPECT_THAT(causes(module),
              testing::ElementsAre("'w' has 4 bytes of data, which does not fit its type, float32 3",
                                   testing::StartsWith("'v' has 1 byte")));
}

TEST(OnnxTensor, SparseInitializersAreDenseWeights) {
  const auto read = [](const Tensor& indices) {
    const ir::Module module = Model(Graph().add(field(15, sparse_fields(indices)))).read();
    EXPECT_EQ(value_named(module, "s").role, ir::ValueRole::Weight);
    return data_text(value_named(module, "s"));
  };
  EXPECT_EQ(read(Tensor("", kInt64, {2}).raw<int64_t>({0, 3})), "float32 2×2 = [5, 0, 0, 6]");
  EXPECT_EQ(read(Tensor("", kInt64, {2, 2}).raw<int64_t>({0, 1, 1, 0})), "float32 2×2 = [0, 5, 6, 0]");
  EXPECT_EQ(read(Tensor("", kInt64, {2}).raw<int64_t>({0, 4})), "float32 2×2 = ");
}

TEST(OnnxConstant, HasDataInEverySpelling) {
  EXPECT_EQ(constant_text("value", 4, field(5, Tensor("", kInt32, {1}).raw<int32_t>({4}).bytes())),
            "int32 1 = 4");
  EXPECT_EQ(constant_text("value_float", 1, float_field(2, 0.5F)), "float32 scalar = 0.5");
  EXPECT_EQ(constant_text("value_floats", 6, field(7, bytes_of<float>({1, 2}))), "float32 2 = [1, 2]");
  EXPECT_EQ(constant_text("value_int", 2, ""), "int64 scalar = 0");
  EXPECT_EQ(constant_text("value_ints", 7, int_field(8, 1) + int_field(8, -1)), "int64 2 = [1, -1]");
  EXPECT_EQ(constant_text("value_ints", 7, ""), "int64 0 = []");
  EXPECT_EQ(constant_text("value_string", 3, field(4, "a")), "string scalar = \"a\"");
  EXPECT_EQ(constant_text("value_strings", 8, field(9, "a") + field(9, "b")), R"(string 2 = ["a", "b"])");
  EXPECT_EQ(constant_text("sparse_value", 11,
                          field(22, sparse_fields(Tensor("", kInt64, {2}).raw<int64_t>({1, 2})))),
            "float32 2×2 = [0, 5, 6, 0]");
  EXPECT_EQ(constant_text("value_int", 2, field(21, "outer")), "no data");
}

TEST(OnnxType, CoversContainersAndUnknowns) {
  const auto text = [](const std::string& type) {
    return ir::type_text(Model(Graph().input("x", type)).read().values()[0].type);
  };
  const std::string element = tensor_type(kFloat, {2});
  EXPECT_EQ(text(tensor_type(kBool, {})), "bool scalar");
  EXPECT_EQ(text(field(1, int_field(1, 77))), "dtype77");
  EXPECT_EQ(text(field(9, field(1, field(4, field(1, element))))), "optional<sequence<float32 2>>");
  EXPECT_EQ(text(field(5, int_field(1, kString) + field(2, element))), "map<string, float32 2>");
  EXPECT_EQ(text(field(4, "")), "sequence<?>");
  EXPECT_EQ(text(field(8, int_field(1, kFloat))), "float32 sparse");
  EXPECT_EQ(text(field(7, field(1, "com.x") + field(2, "T"))), "opaque<com.x.T>");
}

TEST(OnnxAttribute, FollowsItsTypeOrElseItsFields) {
  const Node node = Node("Custom", {}, {"y"})
                        .attribute("all_set", 2, float_field(2, 0) + int_field(3, 5) + field(4, ""))
                        .add(field(5, field(4, "old") + field(1, "untyped")))
                        .attribute("packed", 7, field(8, "\x01\x02"))
                        .attribute("types", 14, field(15, tensor_type(kInt8, {3})))
                        .attribute("tensors", 9, field(10, Tensor("", kInt8, {}).raw<char>({9}).bytes()))
                        .string("blob", std::string(5000, 'x'));
  EXPECT_EQ(shown(Graph().node(node)), R"(
%y = Custom() {all_set=5, untyped="old", packed=[1, 2], types=[int8 3], tensors=[9], blob=<5,000 bytes>}
)");
}

}  // namespace
}  // namespace irscope::formats::onnx::test
