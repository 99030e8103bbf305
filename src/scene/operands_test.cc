// Every operand is drawn: as an edge, a stub or a row.

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "formats/onnx/test_model.h"
#include "scene/test_picture.h"

namespace irscope::scene::test {
namespace {

using formats::onnx::test::Graph;
using formats::onnx::test::kFloat;
using formats::onnx::test::kInt64;
using formats::onnx::test::Model;
using formats::onnx::test::Node;
using formats::onnx::test::Tensor;
using formats::onnx::test::tensor_type;
using testing::Contains;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

Picture drawn(const Graph& graph, const Options& options = {}) {
  return draw_graph(Model(graph).read(), options);
}

std::string numbered(const char* stem, size_t number) { return stem + std::to_string(number); }

/// The connected operands of ops with a box that no line and no row stands for.
size_t undrawn_operands(const ir::Module& module, const Picture& picture) {
  std::set<std::pair<uint32_t, uint32_t>> slots;
  for (const Line& line : picture.lines) slots.emplace(picture.shapes[line.to].op, line.slot);
  for (const Shape& shape : picture.shapes) {
    for (const OperandRow& row : shape.rows) slots.emplace(shape.op, row.slot);
  }
  size_t missing = 0;
  for (const ir::Op& op : module.ops()) {
    for (uint32_t slot = 0; slot < op.operands.size(); ++slot) {
      missing += op.operands[slot].value && !slots.contains({module.id(op).index, slot}) ? 1 : 0;
    }
  }
  return missing;
}

TEST(Operands, EachHasAnEdgeOfItsOwn) {
  const std::vector<std::string> parts = {"a", "b", "c", "d", "e"};
  const Picture picture = drawn(Graph()
                                    .input("x")
                                    .node(Node("Mul", {"x", "x"}, {"m"}))
                                    .node(Node("Split", {"m"}, parts))
                                    .node(Node("Concat", parts, {"y"}))
                                    .output("y"));
  const std::string split = "Split -> Concat";
  EXPECT_THAT(edges_of(picture), ElementsAre("Concat -> y", "Mul -> Split", split, split, split, split, split,
                                             "x -> Mul", "x -> Mul"));
  std::set<int32_t> ends;
  for (size_t i = 0; i < picture.lines.size(); ++i) {
    if (picture.shapes[picture.lines[i].to].type == "Concat") ends.insert(picture.routes[i].back().x);
  }
  EXPECT_EQ(ends.size(), 5);
}

TEST(Operands, AnOmittedOneKeepsTheNextInItsSlot) {
  const Picture picture = drawn(Graph()
                                    .input("x")
                                    .initializer(Tensor("top", kFloat, {}).raw<float>({6}))
                                    .node(Node("Clip", {"x", "", "top"}, {"y"}))
                                    .output("y"));
  EXPECT_THAT(shapes_of(picture), ElementsAre("x", "Clip|top = 6", "y"));
  EXPECT_EQ(picture.shapes[1].rows[0].slot, 2);
}

TEST(Operands, WeightsAndConstantsAreRows) {
  const Picture picture = drawn(
      Graph()
          .input("x", tensor_type(kFloat, {1, 20}))
          .initializer(Tensor("linear_0.w_0", kFloat, {20, 20}).raw(std::vector<float>(400)))
          .node(Node("MatMul", {"x", "linear_0.w_0"}, {"m"}))
          .node(Node("Constant", {}, {"s"}).tensor("value", Tensor("", kInt64, {2}).raw<int64_t>({4, -1})))
          .node(Node("Reshape", {"m", "s"}, {"y"}))
          .output("y"));
  EXPECT_THAT(shapes_of(picture),
              ElementsAre("x|float32", "MatMul|linear_0.w_0 20×20", "Reshape|shape = [4, -1]", "y"));
  ASSERT_EQ(picture.labels.size(), 1);
  EXPECT_EQ(picture.labels[0].text, "x: 1×20");
}

TEST(Operands, OneConstantWithManyUsersLeavesThePictureNarrow) {
  Graph graph;
  graph.input("v0").node(Node("Constant", {}, {"one"}).real("value_float", 1));
  for (size_t i = 0; i < 200; ++i) graph.node(Node("Add", {numbered("v", i), "one"}, {numbered("v", i + 1)}));
  const ir::Module module = Model(graph.output("v200")).read();
  const Picture picture = draw_graph(module, {.expand = {Expand::Mode::All}, .group = false});
  EXPECT_LT(picture.size.w, 150);
  EXPECT_EQ(undrawn_operands(module, picture), 0);
}

TEST(Operands, NamesDoNotDecideWhatAnOpIs) {
  const Picture picture = drawn(Graph()
                                    .input("x")
                                    .node(Node("Relu", {"x"}, {"a"}).name("twin"))
                                    .node(Node("Tanh", {"a"}, {"b"}).name("twin"))
                                    .node(Node("Neg", {"b"}, {"y"}))
                                    .output("y"));
  EXPECT_THAT(shapes_of(picture), ElementsAre("x", "Relu|twin", "Tanh|twin", "Neg", "y"));
  EXPECT_THAT(edges_of(picture), ElementsAre("Neg -> y", "Relu -> Tanh", "Tanh -> Neg", "x -> Relu"));
}

TEST(Operands, ACycleAndASelfEdgeAreDrawn) {
  const Picture picture = drawn(Graph()
                                    .input("x")
                                    .node(Node("Add", {"x", "b"}, {"a"}))
                                    .node(Node("Mul", {"a", "b"}, {"b"}))
                                    .output("b"));
  EXPECT_THAT(edges_of(picture),
              ElementsAre("Add -> Mul", "Mul -> Add", "Mul -> Mul", "Mul -> b", "x -> Add"));
}

TEST(Operands, AnUnknownOpADtypeAndAMissingValueAreKept) {
  const Picture picture =
      drawn(Graph()
                .input("x", tensor_type(99, {2}))
                .node(Node("Frobnicate", {"x", "gone"}, {"y", "unused"}).domain("acme").integer("level", 3))
                .output("y"));
  EXPECT_THAT(shapes_of(picture), UnorderedElementsAre(testing::MatchesRegex("x\\|.*99.*"),
                                                       "Frobnicate|level=3", "gone|not defined", "y"));
  EXPECT_EQ(picture.lines.size(), 3);
}

TEST(Operands, TooManyLongEdgesBecomeStubs) {
  Graph graph;
  graph.input("v0");
  for (size_t i = 0; i < 150; ++i) graph.node(Node("Relu", {numbered("v", i)}, {numbered("v", i + 1)}));
  for (size_t i = 150; i < 300; ++i)
    graph.node(Node("Mul", {numbered("v", i), numbered("v", 299 - i)}, {numbered("v", i + 1)}));
  const ir::Module module = Model(graph.output("v300")).read();
  const Picture picture = draw_graph(module, {.expand = {Expand::Mode::All}, .group = false});
  EXPECT_EQ(undrawn_operands(module, picture), 0);
  EXPECT_THAT(edges_of(picture), Contains("Relu -> Relu #1"));
  EXPECT_THAT(edges_of(picture), Contains("Relu #1 -> Mul"));
}

TEST(Operands, AllAreDrawnInRandomGraphsWithRandomScopes) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Graph graph;
    graph.input("v0").initializer(Tensor("v1", kFloat, {100}).raw(std::vector<float>(100)));
    const size_t count = 3 + random() % 60;
    for (size_t i = 2; i < count; ++i) {
      std::vector<std::string> operands(random() % 4);
      for (std::string& operand : operands) operand = numbered("v", random() % (seed % 4 == 0 ? count : i));
      const std::string name = numbered("/a", random() % 3) + numbered("/b", random() % 2) + "/op";
      graph.node(Node(operands.empty() ? "Constant" : "Sum", operands, {numbered("v", i)}).name(name));
    }
    const ir::Module module = Model(graph).read();
    const Picture picture = draw_graph(module, {.expand = {Expand::Mode::All}});
    ASSERT_EQ(undrawn_operands(module, picture), 0) << "seed " << seed;
    std::vector<int> held(picture.shapes.size());
    for (const Shape& shape : picture.shapes) {
      if (shape.parent != kNone) ++held[shape.parent];
    }
    ASSERT_THAT(held, testing::Not(Contains(1))) << "seed " << seed;
  }
}

}  // namespace
}  // namespace irscope::scene::test
