#include <gmock/gmock.h>

#include "formats/onnx/test_model.h"
#include "scene/test_picture.h"

namespace irscope::scene::test {
namespace {

using testing::ElementsAre;

Picture merged(const std::string& before, const std::string& after, size_t context,
               const Options& options = {}) {
  const ir::Module old_module = read_text("fn (%x) { " + before + " }");
  const ir::Module new_module = read_text("fn (%x) { " + after + " }");
  return draw_diff(old_module, new_module, diff::compare(diff::Graph(old_module), diff::Graph(new_module)),
                   context, options);
}

TEST(MergedPicture, ShowsTheOldAndTheNewWayThroughAnEdit) {
  const Picture picture = merged("tanh(exp(%x))", "tanh(abs(exp(%x)))", 1);
  EXPECT_THAT(edges_of(picture),
              ElementsAre("+ abs -> tanh", "exp -> + abs", "exp -> tanh", "tanh -> output", "x -> exp"));
  EXPECT_EQ(std::ranges::count(picture.lines, Mark::Added, &Line::mark), 2);
  EXPECT_EQ(std::ranges::count(picture.lines, Mark::Removed, &Line::mark), 1);
}

TEST(MergedPicture, KeepsTheOpsOfAFusionTogether) {
  EXPECT_THAT(shapes_of(merged("tanh(sqrt(exp(%x)))", "tanh(erf(%x))", 1)),
              testing::UnorderedElementsAre("x", "fused", "fused/+ erf", "fused/− exp", "fused/− sqrt",
                                            "tanh", "output"));
}

TEST(MergedPicture, HasNoFramesForRewritesIfNotGrouped) {
  EXPECT_THAT(shapes_of(merged("tanh(sqrt(exp(%x)))", "tanh(erf(%x))", 1, {.group = false})),
              testing::UnorderedElementsAre("x", "+ erf", "− exp", "− sqrt", "tanh", "output"));
}

TEST(MergedPicture, AnOpThatLostItsRegionsStillHoldsWhatWasInThem) {
  namespace onnx = formats::onnx::test;
  const auto model = [](const onnx::Node& node) {
    return onnx::Model(onnx::Graph().input("x").node(node).output("y")).read();
  };
  onnx::Node branch = onnx::Node("If", {"x"}, {"y"}).name("b");
  const ir::Module after = model(branch);
  const ir::Module before =
      model(branch.graph("then_branch", onnx::Graph().node(onnx::Node("Neg", {"x"}, {"t"})).output("t")));
  const Picture picture =
      draw_diff(before, after, diff::compare(diff::Graph(before), diff::Graph(after)), 1, {});
  EXPECT_THAT(shapes_of(picture), testing::Contains(testing::EndsWith("If/− then/− Neg")));
}

TEST(MergedPicture, FoldsWhatIsBeyondTheContext) {
  const auto around = [](const std::string& middle) { return "cos(sin(log(" + middle + ")))"; };
  const auto edges = [&](size_t context) {
    return edges_of(merged(around("sum(%x, axis=[0])"), around("sum(%x, axis=[1])"), context));
  };
  EXPECT_THAT(edges(0), ElementsAre("unchanged -> output", "x -> ~ sum", "~ sum -> unchanged"));
  EXPECT_THAT(edges(1), ElementsAre("log -> unchanged", "unchanged -> output", "x -> ~ sum", "~ sum -> log"));
}

}  // namespace
}  // namespace irscope::scene::test
