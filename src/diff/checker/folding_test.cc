#include <gmock/gmock.h>

#include "diff/test_net.h"

namespace irscope::diff::test {
namespace {

/// Reshapes the input to the two halves of `shape` joined, or to all of it stored as one constant.
ir::Module reshaped(const std::vector<int64_t>& shape, bool is_folded, const char* user) {
  namespace onnx = formats::onnx::test;
  onnx::Graph graph;
  const auto store = [&](const char* name, const std::vector<int64_t>& dims) {
    graph.initializer(
        onnx::Tensor(name, onnx::kInt64, {static_cast<int64_t>(dims.size())}).raw<int64_t>(dims));
  };
  graph.input("x");
  if (is_folded) {
    store("folded", shape);
  } else {
    store("head", {shape[0]});
    store("tail", {shape.begin() + 1, shape.end()});
    graph.node(onnx::Node("Concat", {"head", "tail"}, {"joined"}).integer("axis", 0));
  }
  graph.node(onnx::Node("Reshape", {"x", is_folded ? "folded" : "joined"}, {"y"}).name("reshape"));
  graph.node(onnx::Node(user, {"y"}, {"z"}));
  graph.output("z");
  return onnx::Model(graph).read();
}

bool is_called_wrong(const std::vector<int64_t>& folded, const char* user) {
  const Compared compared(reshaped({2, -1, 8}, false, "Relu"), reshaped(folded, true, user));
  return contains(compared.patterns()[0], "a folded constant is not what its ops compute");
}

TEST(Folding, AShapeMayFillInADimThatWasLeftOpen) {
  EXPECT_FALSE(is_called_wrong({2, 3, 8}, "Relu"));
  EXPECT_TRUE(is_called_wrong({2, 6, 4}, "Relu"));
}

TEST(Folding, AReshapeMayTakeTheShapeThatANewUserNeeds) {
  EXPECT_FALSE(is_called_wrong({6, 8}, "Gelu"));
  EXPECT_TRUE(is_called_wrong({6, 8}, "Relu"));
}

}  // namespace
}  // namespace irscope::diff::test
