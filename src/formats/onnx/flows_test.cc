#include <gmock/gmock.h>

#include "formats/onnx/test_read.h"

namespace irscope::formats::onnx::test {
namespace {

TEST(OnnxRegions, IfCapturesAndYields) {
  const Graph then_branch = Graph()
                                .initializer(Tensor("k", kFloat, {}).raw<float>({2}))
                                .node(Node("Mul", {"late", "k"}, {"t"}))
                                .output("t");
  const Graph graph = Graph()
                          .input("c")
                          .node(Node("If", {"c"}, {"y"})
                                    .graph("else_branch", Graph().output("c"))
                                    .graph("then_branch", then_branch))
                          .node(Node("Not", {"c"}, {"late"}));
  EXPECT_EQ(shown(graph), R"(
^(%c)
%y <- %t <- %c = If(%c)
  then:
    %t = Mul(%late, %k)
    yield %t
  else:
    yield %c
%late = Not(%c)
)");
  EXPECT_EQ(value_named(Model(graph).read(), "k").role, ir::ValueRole::Weight);
}

TEST(OnnxRegions, LoopCarriesItsConditionAndValues) {
  const Graph body = Graph()
                         .input("12")
                         .input("go")
                         .input("sum")
                         .node(Node("Add", {"sum", "step"}, {"next"}))
                         .node(Node("Less", {"next", "12"}, {"again"}))
                         .output("again")
                         .output("next")
                         .output("sum");
  const Graph graph = Graph().input("n").input("c").input("x").input("step").node(
      Node("Loop", {"n", "c", "x"}, {"last", "all"}).graph("body", body));
  EXPECT_EQ(shown(graph), R"(
^(%n, %c, %x, %step)
%last <- %next, %all <- %sum = Loop(%n, %c, %x)
  body:
    ^(%iteration, %go <- %c <-back %again, %sum <- %x <-back %next)
    %next = Add(%sum, %step)
    %again = Less(%next, %iteration)
    yield %again, %next, %sum
)");
  const ir::Module module = Model(graph).read();
  EXPECT_EQ(value_named(module, "go").port, "condition");
  EXPECT_EQ(module.flows_into(module.ops()[0].results[0])[0].slot, 1);
}

TEST(OnnxRegions, ScanCarriesOnlyItsState) {
  const Graph body =
      Graph().input("s").input("item").node(Node("Add", {"s", "item"}, {"t"})).output("t").output("item");
  const auto scan = [&](const std::vector<std::string>& inputs) {
    return shown(Graph().input("a").input("xs").node(
        Node("Scan", inputs, {"z", "ys"}).graph("body", body).integer("num_scan_inputs", 1)));
  };
  const std::string inside = R"( {num_scan_inputs=1}
  body:
    ^(%s <- %a <-back %t, %item <- %xs)
    %t = Add(%s, %item)
    yield %t, %item
)";
  EXPECT_EQ(scan({"a", "xs"}), "\n^(%a, %xs)\n%z <- %t, %ys <- %item = Scan(%a, %xs)" + inside);
  EXPECT_EQ(scan({"", "a", "xs"}), "\n^(%a, %xs)\n%z <- %t, %ys <- %item = Scan(_, %a, %xs)" + inside);
}

TEST(OnnxRegions, OtherOpsPairWhatIsEquallyMany) {
  const std::string graphs =
      field(11, Graph().input("a").output("a").bytes()) + field(11, Graph().input("p").input("q").bytes());
  EXPECT_EQ(shown(Graph().input("x").node(Node("Switch", {"x"}, {"y"}).attribute("cases", 10, graphs))), R"(
^(%x)
%y <- %a = Switch(%x)
  cases[0]:
    ^(%a <- %x)
    yield %a
  cases[1]:
    ^(%p, %q)
)");
}

TEST(OnnxRegions, WarnsOfABodyThatDoesNotFit) {
  const Graph graph =
      Graph().input("x").node(Node("Loop", {"", "", "x"}, {"y"}).graph("body", Graph().input("i")));
  EXPECT_THAT(
      causes(Model(graph).read()),
      testing::ElementsAre("the body graph of this Loop has 1 input and 0 outputs, where it needs 3 and 2"));
}

TEST(OnnxRegions, InnerNamesHideOuterOnesAndEndWithTheirGraph) {
  const Graph inner = Graph().input("x").node(Node("Neg", {"t"}, {"u"})).node(Node("Abs", {"x"}, {"t"}));
  const ir::Module module = Model(Graph()
                                      .input("x")
                                      .node(Node("Wrap", {}, {}).graph("body", inner))
                                      .node(Node("Add", {"x", "u"}, {"t"})))
                                .read();
  const auto operand = [&](size_t op, size_t slot) { return module[module.ops()[op].operands[slot].value]; };
  EXPECT_EQ(operand(1, 0).role, ir::ValueRole::Input);
  EXPECT_EQ(operand(1, 1).role, ir::ValueRole::Missing);
  EXPECT_EQ(operand(2, 0).op, ir::OpId(3));
  EXPECT_EQ(operand(3, 0).block, module.ops()[3].block);
  EXPECT_THAT(causes(module), testing::ElementsAre("'u' is used, but nothing defines it"));
}

TEST(OnnxRegions, NestDeeplyButNotWithoutLimit) {
  const auto nested = [](int depth) {
    Graph graph = Graph().output("x");
    for (int i = 0; i < depth; ++i) graph = Graph().node(Node("Wrap", {"x"}, {}).graph("body", graph));
    return Model(graph.input("x")).read();
  };
  EXPECT_THAT(nested(300).warnings(), testing::IsEmpty());
  const ir::Module too_deep = nested(400);
  EXPECT_TRUE(too_deep.is_partial());
  EXPECT_THAT(too_deep.warnings()[0], testing::HasSubstr("nest more than 1000 deep"));
}

}  // namespace
}  // namespace irscope::formats::onnx::test
