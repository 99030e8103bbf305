#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "formats/onnx/test_model.h"
#include "scene/test_picture.h"

namespace irscope::scene::test {
namespace {

using formats::onnx::test::Graph;
using formats::onnx::test::kFloat;
using formats::onnx::test::Model;
using formats::onnx::test::Node;
using formats::onnx::test::Tensor;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

/// A chain from "v0" of ops given by their names, whose last step is the type.
Graph chain_of(const std::vector<std::string>& names) {
  Graph graph;
  graph.input("v0");
  for (size_t i = 0; i < names.size(); ++i) {
    const bool has_scope = contains(names[i], "/");
    graph.node(Node(split(names[i], '/').back(), {"v" + std::to_string(i)}, {"v" + std::to_string(i + 1)})
                   .name(has_scope ? names[i] : ""));
  }
  return graph;
}

std::vector<std::string> shapes_in(const Graph& graph, const Options& options = {}) {
  return shapes_of(draw_graph(Model(graph).read(), options));
}

std::vector<std::string> layers(size_t count, bool with_scopes) {
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    for (const char* type : {"Conv", "Relu", "Abs", "Tanh"})
      names.push_back((with_scopes ? "/net/layer" + std::to_string(i) + "/" : "") + type);
  }
  return names;
}

TEST(Chains, AKernelThatOnlyFillsABufferIsARowOfItsUser) {
  std::string text = R"(HloModule m
%fill (p: f32[]) -> f32[4] {
  %p = f32[] parameter(0)
  ROOT %b = f32[4] broadcast(%p), dimensions={}
}
ENTRY %main (v0: f32[4]) -> f32[4] {
  %x = f32[4] parameter(0)
  %zero = f32[] constant(0)
  %zeros = f32[4] fusion(%zero), kind=kLoop, calls=%fill
  %v0 = f32[4] maximum(%x, %zeros)
)";
  for (int i = 0; i < 40; ++i) text += fmt::format("  %v{} = f32[4] tanh(%v{})\n", i + 1, i);
  const std::vector<std::string> shapes = shapes_of(draw_graph(read_text(text + "}\n"), {}));
  EXPECT_THAT(shapes, Contains(testing::ContainsRegex("maximum.*broadcast.constants")));
  EXPECT_THAT(shapes, Not(Contains(testing::HasSubstr("zeros"))));
}

TEST(Titles, AnOpThatRunsANamedRoutineIsTitledByIt) {
  const std::string text =
      "func.func @main(%x: memref<4xf32>) {\n  rt.compute @ConvOp(%x) : memref<4xf32>\n  return\n}\n";
  EXPECT_THAT(shapes_of(draw_graph(read_text(text), {})), Contains(testing::StartsWith("ConvOp")));
}

TEST(Scopes, NoFrameHoldsOneOpOrOneFrame) {
  EXPECT_THAT(shapes_in(chain_of({"/a/b/Relu", "/a/b/c/Abs", "/d/Neg"})),
              ElementsAre("v0", "a/b", "a/b/Relu", "a/b/Abs|c", "Neg|d"));
}

TEST(Scopes, AnInsertedOpJoinsTheScopeAroundIt) {
  EXPECT_THAT(shapes_in(chain_of({"/a/Relu", "Cast", "/a/Abs", "Exp", "/b/Neg"})),
              ElementsAre("v0", "a", "a/Relu", "a/Cast", "a/Abs", "Exp", "Neg|b"));
}

TEST(Scopes, OneThatIsLeftAndEnteredAgainIsCutInTwo) {
  EXPECT_THAT(shapes_in(chain_of({"/a/Relu", "/a/Abs", "/b/Neg", "/a/Exp", "/a/Tanh"})),
              ElementsAre("v0", "a (1 of 2)", "a (1 of 2)/Relu", "a (1 of 2)/Abs", "Neg|b", "a (2 of 2)",
                          "a (2 of 2)/Exp", "a (2 of 2)/Tanh"));
}

TEST(Scopes, ANameThatOnlyStartsLikeItsScopeStaysWhole) {
  const ir::Module module = read_text(R"hlo(HloModule m
ENTRY e {
  x = f32[2] parameter(0)
  tangent = f32[2] tanh(x), metadata={op_name="t/tanh"}
  total = f32[2] add(tangent, x), metadata={op_name="t/add"}
  ROOT last = f32[2] negate(total), metadata={op_name="u/neg"}
})hlo");
  EXPECT_THAT(shapes_of(draw_graph(module, {})), testing::IsSupersetOf({"t/tanh|tangent", "t/add|total"}));
}

TEST(Expand, ASmallGraphOpensWholeAndALargeOneFolded) {
  EXPECT_EQ(shapes_in(chain_of(layers(9, true))).size(), 1 + 9 * 5);
  const Graph large = chain_of(layers(60, true));
  EXPECT_THAT(shapes_in(large), ElementsAre("v0", "layer0  ×60", "layer0  ×60/Conv", "layer0  ×60/Relu",
                                            "layer0  ×60/Abs", "layer0  ×60/Tanh"));
  EXPECT_EQ(shapes_in(large, {.expand = {Expand::Mode::All}}).size(), 1 + 60 * 5);
  EXPECT_EQ(shapes_in(large, {.expand = {Expand::Mode::Named, 0, {"layer7"}}}).size(), 1 + 60 + 4);
  EXPECT_EQ(shapes_in(large, {.group = false}).size(), 1 + 60 * 4);
  EXPECT_THROW(shapes_in(large, {.expand = {Expand::Mode::Named, 0, {"layer"}}}), Error);
}

TEST(Repeats, FoldWhereThereAreNoScopes) {
  const Graph graph = chain_of(layers(60, false));
  EXPECT_THAT(shapes_in(graph, {.expand = {Expand::Mode::Depth}}),
              ElementsAre("v0", "60× Conv + Relu + Abs + Tanh|240 ops"));
  EXPECT_THAT(shapes_in(graph), Contains("60× Conv + Relu + Abs + Tanh/1 of 60  ×60/Relu"));
}

TEST(Chains, OnWeightsAndShapesFoldIntoTheirUser) {
  Graph graph = chain_of(layers(12, false));
  graph.initializer(Tensor("w", kFloat, {10, 10}).raw(std::vector<float>(100)))
      .node(Node("Transpose", {"w"}, {"t"}))
      .node(Node("Neg", {"t"}, {"n"}));
  graph.node(Node("MatMul", {"v48", "n"}, {"m"}))
      .node(Node("Shape", {"v0"}, {"s"}))
      .node(Node("Cast", {"s"}, {"c"}))
      .node(Node("Reshape", {"m", "c"}, {"y"}));
  EXPECT_THAT(shapes_in(graph),
              testing::IsSupersetOf({"MatMul|Neg(w) 2 ops", "Reshape|shape = Cast(shape of v0) 2 ops"}));
  EXPECT_THAT(shapes_in(graph), Not(Contains("Shape")));
  EXPECT_THAT(shapes_in(graph, {.expand = {Expand::Mode::All}}), Contains("Shape"));
  EXPECT_THAT(shapes_in(graph, {.group = false}), Contains("Shape"));
}

TEST(Chains, DoNotLeaveTheirFrameEmpty) {
  std::string text =
      "fn (%x, %w) {\n%f = fn (%p, Primitive=1) { transpose(%p) };\n%0 = %f(%w);\n%1 = add(%x, %0);\n";
  for (int i = 1; i < 50; ++i) text += "%" + std::to_string(i + 1) + " = exp(%" + std::to_string(i) + ");\n";
  EXPECT_THAT(shapes_of(draw_graph(read_text(text + "%50 }"), {})),
              Contains(testing::EndsWith("/transpose|w")));
}

TEST(Bundles, OfTheSameValuesShareATrunk) {
  const std::vector<std::string> values = {"a", "b", "c", "d"};
  Graph graph = chain_of({"/s/Relu"}).node(Node("Split", {"v1"}, values).name("/s/Split"));
  for (const std::string scope : {"/p/", "/q/"})
    graph.node(Node("Sum", values, {scope}).name(scope + "Sum"))
        .node(Node("Abs", {scope}, {""}).name(scope + "Abs"));
  const Picture picture = draw_graph(Model(graph).read(), {.expand = {Expand::Mode::Depth}});
  EXPECT_THAT(edges_of(picture), ElementsAre("s -> p", "s -> q", "v0 -> s"));
  EXPECT_EQ(picture.lines[1].label, picture.lines[2].label);
  EXPECT_EQ(picture.labels[picture.lines[1].label].text, "4 values");
}

TEST(Cutouts, KeepTheChosenOpsAndStubsForTheRest) {
  const ir::Module module = Model(chain_of({"Relu", "Abs", "Neg", "Exp", "Tanh"}).output("v5")).read();
  const auto edges = [&](const Cutout& cutout) { return edges_of(draw_graph(module, {.cutout = cutout})); };
  const ir::OpId abs(1);
  const ir::OpId neg(2);
  EXPECT_THAT(edges({.around = {neg}, .radius = 0}), ElementsAre("Abs -> Neg", "Neg -> Exp"));
  EXPECT_THAT(edges({.around = {neg}, .radius = 1}),
              ElementsAre("Abs -> Neg", "Exp -> Tanh", "Neg -> Exp", "Relu -> Abs"));
  EXPECT_THAT(edges({.from = {abs}, .to = {neg}}), ElementsAre("Abs -> Neg", "Neg -> Exp", "Relu -> Abs"));
  EXPECT_THAT(edges({.depth = 1}), ElementsAre("Exp -> Tanh", "Tanh -> v5"));
  EXPECT_THROW(edges({.from = {neg}, .to = {abs}}), Error);
}

}  // namespace
}  // namespace irscope::scene::test
