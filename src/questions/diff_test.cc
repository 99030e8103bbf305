#include <gmock/gmock.h>

#include "base/error.h"
#include "base/test_folder.h"
#include "formats/onnx/test_model.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

/// Three layers of MatMul and Relu, each with a weight of its own. The last has Tanh in place of Relu.
std::string write_layers(const TestFolder& folder) {
  namespace onnx = formats::onnx::test;
  onnx::Graph graph;
  graph.input("x0");
  for (int i = 0; i < 3; ++i) {
    const auto name = [&](const char* stem, int more = 0) { return stem + std::to_string(i + more); };
    const char* activation = i < 2 ? "Relu" : "Tanh";
    graph.initializer(onnx::Tensor(name("w"), onnx::kFloat, {2}).raw<float>({0.5F, static_cast<float>(i)}));
    graph.node(
        onnx::Node("MatMul", {name("x"), name("w")}, {name("y")}).name(name("/net/layers.") + "/MatMul"));
    graph.node(
        onnx::Node(activation, {name("y")}, {name("x", 1)}).name(name("/net/layers.") + "/" + activation));
  }
  graph.output("x3");
  return folder.write("m.onnx", onnx::Model(graph).bytes());
}

TEST(DiffOfScopes, LikeLayersDifferOnlyInWeightsThatAreNotCompared) {
  const TestFolder folder;
  EXPECT_THAT(test::text_of(
                  "diff", {{"before", write_layers(folder)}, {"scopes", "layers.0"}, {"scopes", "layers.1"}}),
              testing::AllOf(testing::StartsWith("layers.0 → layers.1: 2 → 2 ops"),
                             testing::HasSubstr("No changes in structure; 1 weight not compared.")));
}

TEST(DiffOfScopes, OpsKeepTheIdsThatTheyHaveInTheWholeGraph) {
  const TestFolder folder;
  EXPECT_THAT(
      test::text_of("diff",
                    {{"before", write_layers(folder)}, {"scopes", "layers.1"}, {"scopes", "net/layers.2"}},
                    true),
      testing::AllOf(testing::HasSubstr("Relu → Tanh"),
                     testing::HasSubstr(R"("id": 3, "name": "/net/layers.1/Relu")"),
                     testing::HasSubstr(R"("id": 5, "name": "/net/layers.2/Tanh")")));
}

TEST(DiffOfScopes, AScopeMustBeWholeSteps) {
  const TestFolder folder;
  const Arguments arguments = {
      {"before", write_layers(folder)}, {"scopes", "layers"}, {"scopes", "layers.1"}};
  EXPECT_THAT([&] { test::text_of("diff", arguments); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("is in a scope 'layers'")));
}

}  // namespace
}  // namespace irscope::questions
