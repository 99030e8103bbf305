#include "query/query.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/onnx/test_model.h"

namespace irscope::query {
namespace {

using namespace formats::onnx::test;

const ir::Module& attention() {
  static const ir::Module kModule =
      Model(Graph()
                .input("x")
                .node(Node("MatMul", {"x", "x"}, {"scores"}).name("/layers.1/attn/qk"))
                .node(Node("Mul", {"scores", "scores"}, {"b"}).name("/layers.1/attn/scale"))
                .node(Node("Softmax", {"b"}, {"c"}).name("/layers.10/Softmax").integer("axis", 2))
                .node(Node("Transpose", {"c"}, {"d"}).name("a > b").integers("perm", {0, 2, 1}))
                .value_info("b", tensor_type(kFloat16, {1, "n", 8})))
          .read();
  return kModule;
}

/// The matches by op types: "MatMul>Mul Softmax".
std::string found(const std::string& text, const ir::Module& module = attention()) {
  std::vector<std::string> matches;
  for (const Match& match : Query(text).find(module)) {
    std::vector<std::string> types;
    for (ir::OpId op : match) types.push_back(module[op].type.string());
    matches.push_back(join(types, ">"));
  }
  return join(matches, " ");
}

TEST(Query, TextLooksInNamesTypesAndResults) {
  EXPECT_EQ(found("Mul"), "MatMul Mul");
  EXPECT_EQ(found("softMAX"), "");
  EXPECT_EQ(found("softmax"), "Softmax");
  EXPECT_EQ(found("scores"), "MatMul");
  EXPECT_EQ(found("a > b"), "Transpose");
}

TEST(Query, Fields) {
  EXPECT_EQ(found("type:mul"), "Mul");
  EXPECT_EQ(found("type:Soft*|Mul"), "Mul Softmax");
  EXPECT_EQ(found("scope:layers.1"), "MatMul Mul");
  EXPECT_EQ(found("scope:layers.1 !type:Mul"), "MatMul");
  EXPECT_EQ(found("attr:axis"), "Softmax");
  EXPECT_EQ(found("attr:axis=1"), "");
  EXPECT_EQ(found("attr:perm=[0, 2, 1]"), "Transpose");
  EXPECT_EQ(found("dtype:float16"), "Mul Softmax Transpose");
  EXPECT_EQ(found("shape:1x?x8") + found("shape:[1, n, *]") + found("shape:1×n×8"),
            "Mul SoftmaxMul SoftmaxMul Softmax");
  EXPECT_EQ(found("shape:1x8"), "");
  EXPECT_EQ(found(R"(re:layers\.\d\d)") + found("/qk$/"), "SoftmaxMatMul");
  EXPECT_EQ(found("id:1"), "Mul");
}

TEST(Query, ChainsFollowDataAndTakeTypesExactly) {
  EXPECT_EQ(found("MatMul > * > Softmax"), "MatMul>Mul>Softmax");
  EXPECT_EQ(found("Mul>*"), "Mul>Softmax");
  EXPECT_EQ(found("MatMul > Softmax"), "");
}

TEST(Query, ChainsCrossFunctionBorders) {
  const ir::Module module = formats::read_last(Source::open(IRSCOPE_ROOT "/examples/decoder.relay"));
  EXPECT_EQ(found("nn.relu > mean", module), "nn.relu>mean");
}

TEST(Query, AnExactNameWinsWhenPicking) {
  EXPECT_THAT(pick_some(attention(), "b"), testing::ElementsAre(ir::OpId(1)));
  EXPECT_THROW(pick_some(attention(), "absent"), Error);
}

TEST(Query, ForgivesOrPointsOutOtherSpellings) {
  EXPECT_EQ(found("dtype:fp16") + found("dtype:half") + found("dtype:f32"),
            "Mul Softmax TransposeMul Softmax Transpose");
  const ir::Module module =
      formats::read_last(Source::open(IRSCOPE_ROOT "/examples/passes/0_Imported.relay"));
  EXPECT_EQ(found("head.weight", module), "nn.dense");
  EXPECT_THAT(Query("typ:Cast").hint(), testing::HasSubstr("'typ:' was taken as text"));
  EXPECT_EQ(Query("!type:Cast aten::add").hint(), "");
}

TEST(Query, BadOnesSayWhy) {
  const auto fails_with = [](const char* why) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(why));
  };
  EXPECT_THAT([] { found("re:("); }, fails_with("bad regular expression"));
  EXPECT_THAT([] { found("MatMul >"); }, fails_with("needs an op on each side"));
  EXPECT_THAT([] { found("type: Mul"); }, fails_with("'type:' needs a value"));
  EXPECT_THAT([] { found("\"abc"); }, fails_with("column 1 is not closed"));
}

TEST(Query, TestsTypesThatOnlyInferenceKnows) {
  const ir::Module module = Model(Graph()
                                      .input("x", tensor_type(kFloat, {2, 3}))
                                      .node(Node("Relu", {"x"}, {"a"}))
                                      .node(Node("Transpose", {"a"}, {"b"}))
                                      .node(Node("Cast", {"b"}, {"c"}).integer("to", kFloat16)))
                                .read();
  EXPECT_EQ(found("!dtype:float32", module), "Cast");
  EXPECT_EQ(found("shape:3x2", module), "Transpose Cast");
}

}  // namespace
}  // namespace irscope::query
