#include "formats/onnx/scope.h"

#include <gtest/gtest.h>

#include "formats/onnx/test_model.h"

namespace irscope::formats::onnx::test {
namespace {

TEST(OnnxScope, IsANameWithoutItsLeaf) {
  EXPECT_EQ(scope_from_name("/model/layers.0/attn/MatMul", "MatMul"), "model/layers.0/attn");
  EXPECT_EQ(scope_from_name("a/b/c", "Add"), "a/b");
  EXPECT_EQ(scope_from_name("//a//b/c/", "Add"), "a/b");
  EXPECT_EQ(scope_from_name("/Add", "Add"), "");
  EXPECT_EQ(scope_from_name("/", "Add"), "");
  EXPECT_EQ(scope_from_name("net/act/Relu;net/conv/BiasAdd", "Conv"), "net/act");
}

TEST(OnnxScope, OfAFusedNodeIsTheOriginals) {
  EXPECT_EQ(scope_from_name("/x/mlp/Mul/QuickGeluFusion/", "QuickGelu"), "x/mlp");
  EXPECT_EQ(scope_from_name("/x/MatMul/MatmulTransposeFusion//MatMulScaleFusion/", "FusedMatMul"), "x");
  EXPECT_EQ(scope_from_name("/x/Mul/LayerNormFusion/_token_12", "LayerNormalization"), "x");
  EXPECT_EQ(scope_from_name("/x/MatMul/MatMulAddFusion", "Gemm"), "x");
  EXPECT_EQ(scope_from_name("Mul_3/QuickGeluFusion/", "QuickGelu"), "");
  EXPECT_EQ(scope_from_name("fused /x/Gemm", "FusedGemm"), "x");
  EXPECT_EQ(scope_from_name("/neck/FeatureFusion/Add", "Add"), "neck/FeatureFusion");
  EXPECT_EQ(scope_from_name("/neck/MyFusion", "MyFusion"), "neck");
}

TEST(OnnxScope, FromModuleNames) {
  EXPECT_EQ(scope_from_module_list("['', 'model', 'model.layers.0', 'model.layers.0.attn', 'add_3']"),
            "model/layers.0/attn");
  EXPECT_EQ(scope_from_module_list("['', 'f', 'f.0', 'f.0.1', 'relu']"), "f/f.0/f.0.1");
  EXPECT_EQ(scope_from_module_list("['a', 'ab', \"ab.it's\", 'x']"), "a/ab/it's");
  EXPECT_EQ(scope_from_module_list("['_empty_nn_module_stack_from_metadata_hook', 'x']"), "");
  EXPECT_EQ(scope_from_module_list("['add']"), "");
  EXPECT_EQ(scope_from_module_list("['a', 'b\\"), "");
}

TEST(OnnxScope, ComesFromMetadataThenTheNameThenTheOutput) {
  const ir::Module module =
      Model(
          Graph()
              .node(
                  Node("A", {}, {"a"}).name("/n/A").metadata("pkg.torch.onnx.name_scopes", "['', 'fc', 'a']"))
              .node(Node("B", {}, {"/o/B_output_0"}).name("/n/B"))
              .node(Node("C", {}, {"/o/C_output_0"}).name("C_token_1"))
              .node(Node("D", {}, {"o/d"})))
          .read();
  EXPECT_EQ(module.ops()[0].scope.view(), "fc");
  EXPECT_EQ(module.ops()[1].scope.view(), "n");
  EXPECT_EQ(module.ops()[2].scope.view(), "o");
  EXPECT_EQ(module.ops()[3].scope.view(), "");
}

}  // namespace
}  // namespace irscope::formats::onnx::test
