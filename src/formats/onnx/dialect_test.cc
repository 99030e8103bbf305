#include <gtest/gtest.h>

#include "formats/onnx/test_read.h"

namespace irscope::formats::onnx::test {
namespace {

Node bare(std::string_view type) { return Node(type, {}, {"y"}); }

/// The attributes that a box would show.
std::string notable(const Node& node, int opset = 17) {
  const ir::Module module = Model(Graph().node(node), opset).read();
  const ir::Op& op = module.ops()[0];
  std::string text;
  for (const ir::Attr& attr : op.attrs) {
    if (module.dialect().role(op, attr) != ir::AttrRole::Meaning || module.dialect().is_default(op, attr))
      continue;
    text += (text.empty() ? "" : " ") + attr.name().string() + "=" + ir::attr_text(attr);
  }
  return text;
}

TEST(OnnxDialect, KnowsDefaults) {
  EXPECT_EQ(notable(bare("Conv")
                        .string("auto_pad", "NOTSET")
                        .integers("dilations", {1, 1})
                        .integer("group", 1)
                        .integers("kernel_shape", {1, 1})
                        .integers("pads", {0, 0, 0, 0})
                        .integers("strides", {1, 2})),
            "kernel_shape=[1, 1] strides=[1, 2]");
  EXPECT_EQ(notable(bare("LeakyRelu").real("alpha", 0.01F)), "");
  EXPECT_EQ(notable(bare("Elu").real("alpha", 0.01F)), "alpha=0.01");
  EXPECT_EQ(notable(bare("Gather").integer("axis", 0)), "");
  EXPECT_EQ(notable(bare("Concat").integer("axis", 0)), "axis=0");
  EXPECT_EQ(notable(bare("ConstantOfShape").tensor("value", Tensor("", kFloat, {1}).raw<float>({0}))), "");
  EXPECT_EQ(notable(bare("QuickGelu").domain("com.microsoft").real("alpha", 1.702F).metadata("k", "v")), "");
  EXPECT_EQ(notable(bare("Conv").domain("mine").integer("group", 1)), "group=1");
}

TEST(OnnxDialect, SpellsOutTheOldDefaultOfSoftmax) {
  EXPECT_EQ(notable(bare("Softmax"), 11), "axis=1");
  EXPECT_EQ(notable(bare("Softmax"), 13), "");
  EXPECT_EQ(notable(bare("Softmax").integer("axis", -1), 13), "");
}

TEST(OnnxDialect, NamesDtypes) {
  EXPECT_EQ(notable(bare("Cast").integer("to", kFloat16)), "to=float16");
  EXPECT_EQ(notable(bare("Custom").integer("to", 10)), "to=10");
}

TEST(OnnxDialect, KindsAndCommutativityHoldInKnownDomainsOnly) {
  const ir::Module module = Model(Graph()
                                      .node(Node("Add", {}, {"a"}).domain("ai.onnx"))
                                      .node(Node("Add", {}, {}).domain("mine"))
                                      .node(Node("Add", {}, {}).integer("broadcast", 1))
                                      .node(Node("FusedMatMul", {}, {}).domain("com.microsoft")))
                                .read();
  std::vector<std::pair<ir::OpKind, bool>> seen;
  for (const ir::Op& op : module.ops()) seen.emplace_back(op.kind, module.dialect().is_commutative(op));
  using enum ir::OpKind;
  const decltype(seen) expected = {
      {Elementwise, true}, {Unknown, false}, {Elementwise, false}, {MatMul, false}};
  EXPECT_EQ(seen, expected);
}

}  // namespace
}  // namespace irscope::formats::onnx::test
