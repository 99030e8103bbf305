#include <gmock/gmock.h>

#include "formats/onnx/test_read.h"
#include "ir/summary.h"

namespace irscope::formats::onnx::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(OnnxGraph, HasInputsWeightsOpsAndOutputs) {
  const Graph graph = Graph("net")
                          .node(Node("Gemm", {"x", "w"}, {"h"}).name("/fc/Gemm").integer("transB", 1))
                          .node(Node("Mul", {"h", "h"}, {"y"}))
                          .initializer(Tensor("w", kFloat, {1, 2}).raw<float>({1, 2}))
                          .input("x", tensor_type(kFloat, {"batch", 2}))
                          .input("w", tensor_type(kFloat, {-1, 2}))
                          .output("y", tensor_type(kFloat, {-1, 1}))
                          .value_info("h", tensor_type(kFloat, {"batch", 1}));
  EXPECT_EQ(shown(graph), R"(
^(%x: float32 batch×2)
%h: float32 batch×1 = Gemm(%x, %w) name=/fc/Gemm scope=fc {transB=1}
%y: float32 ?×1 = Mul(%h, %h)
yield %y
)");
  const ir::Module module = Model(graph).read();
  EXPECT_EQ(value_named(module, "x").role, ir::ValueRole::Input);
  EXPECT_EQ(value_named(module, "w").role, ir::ValueRole::Weight);
  EXPECT_EQ(ir::type_text(value_named(module, "w").type), "float32 1×2");
  EXPECT_EQ(module.name(), "net");
  EXPECT_EQ(attr_named(module.attrs(), "producer"), "\"test\"");
  EXPECT_EQ(attr_named(module.attrs(), "ir_version"), "8");
  EXPECT_EQ(attr_named(module.attrs(), "opsets"), "{ai.onnx=17}");
  EXPECT_TRUE(module.source().bytes().substr(module.ops()[1].offset + 2).starts_with(field(1, "h")));
}

TEST(OnnxGraph, KeepsOmittedSlotsAndOddNames) {
  EXPECT_EQ(shown(Graph()
                      .input("x")
                      .node(Node("Clip", {"x", "", "x"}, {"a"}).name("same"))
                      .node(Node("LSTM", {"a"}, {"", "b"}).name("same"))
                      .node(Node("", {"b"}, {}))),
            R"(
^(%x)
%a = Clip(%x, _, %x) name=same
%2, %b = LSTM(%a) name=same
?(%b)
warning: this node has no op_type
)");
}

TEST(OnnxGraph, CountsEveryNodeWhateverItsType) {
  const ir::Module module = Model(Graph().node(Node("$odd", {}, {"y"}))).read();
  EXPECT_EQ(ir::summarize(module).ops, 1);
  EXPECT_EQ(module.ops()[0].kind, ir::OpKind::Unknown);
}

TEST(OnnxGraph, TakesSerialNumbersAsNamesOnlyAtTheModelsBorder) {
  const ir::Module module =
      Model(Graph().input("0").node(Node("Neg", {"0"}, {"7"})).node(Node("Neg", {"7"}, {"8"})).output("8"))
          .read();
  EXPECT_EQ(module.values()[0].name, "0");
  EXPECT_EQ(module.values()[1].name, "");
  EXPECT_EQ(attr_named(module.values()[1].attrs, "name"), "\"7\"");
  EXPECT_EQ(module.values()[2].name, "8");
}

TEST(OnnxGraph, ResolvesForwardReferences) {
  EXPECT_EQ(
      shown(Graph().output("b").node(Node("Neg", {"a"}, {"b"})).node(Node("Abs", {"x"}, {"a"})).input("x")),
      R"(
^(%x)
%b = Neg(%a)
%a = Abs(%x)
yield %b
)");
}

TEST(OnnxGraph, WarnsOfCycles) {
  EXPECT_EQ(shown(Graph().node(Node("Neg", {"a"}, {"a"}))), R"(
%a = Neg(%a)
warning: the graph has a cycle: this Neg needs its own result
)");
  const Graph ring = Graph()
                         .node(Node("Exp", {"a"}, {"y"}))
                         .node(Node("Neg", {"b"}, {"a"}).name("n"))
                         .node(Node("Abs", {"a"}, {"b"}));
  EXPECT_THAT(causes(Model(ring).read()), ElementsAre("the graph has a cycle: Neg 'n' needs its own result"));
  const Graph through_region =
      Graph().input("c").node(Node("If", {"c"}, {"y"}).graph("then_branch", Graph().output("y")));
  EXPECT_THAT(causes(Model(through_region).read()),
              ElementsAre("the graph has a cycle: this If needs its own result"));
}

TEST(OnnxGraph, ReadsALongChainWrittenBackwards) {
  constexpr int kLength = 50000;
  Graph graph = Graph().input("v0");
  for (int i = kLength; i > 0; --i) {
    graph.node(Node("Neg", {"v" + std::to_string(i - 1)}, {"v" + std::to_string(i)}));
  }
  const ir::Module module = Model(graph).read();
  EXPECT_EQ(module.ops().size(), kLength);
  EXPECT_THAT(module.warnings(), IsEmpty());
}

TEST(OnnxGraph, AUseTakesTheLatestOfTwoDefinitions) {
  const ir::Module module =
      Model(Graph().input("x").node(Node("Neg", {"x"}, {"x"})).node(Node("Abs", {"x"}, {"y"}))).read();
  EXPECT_EQ(module[module.ops()[0].operands[0].value].role, ir::ValueRole::Input);
  EXPECT_EQ(module.ops()[1].operands[0].value, module.ops()[0].results[0]);
  EXPECT_THAT(causes(module), ElementsAre("'x' is defined twice; later uses take this one"));
  EXPECT_FALSE(module.is_partial());
}

TEST(OnnxGraph, WarnsOnceOfEachUndefinedName) {
  EXPECT_EQ(shown(Graph().node(Node("Add", {"a\n", "a\n"}, {"y"})).output("z")), R"(
%y = Add(?a\n, ?a\n)
yield ?z
warning: 'a\n' is used, but nothing defines it
warning: 'z' is used, but nothing defines it
)");
}

TEST(OnnxGraph, KeepsTheMorePreciseOfTwoTypes) {
  const ir::Module module = Model(Graph()
                                      .node(Node("RandomNormal", {}, {"y"}))
                                      .value_info("y", tensor_type(kFloat, {2, 3}))
                                      .output("y", tensor_type(kFloat, {-1, 3})))
                                .read();
  EXPECT_EQ(ir::type_text(value_named(module, "y").type), "float32 2×3");
}

TEST(OnnxFunction, CalledOnceBecomesARegion) {
  const Model model =
      Model(
          Graph().input("x").node(Node("Leak", {"x"}, {"y"}).domain("local").real("slope", 0.5F)).output("y"))
          .function(Function("local", "Leak", {"x"}, {"out", "extra"})
                        .node(Node("LeakyRelu", {"x"}, {"out"}).attribute("alpha", 1, field(21, "slope")))
                        .node(Node("Neg", {"x"}, {"extra"}))
                        .add(field(11, field(1, "slope") + float_field(2, 0.25F))));
  EXPECT_EQ(shown(model), R"(
^(%x)
%y <- %out, %2 <- %extra = Leak(%x) {slope=0.5, domain="local"}
  Leak:
    ^(%x <- %x)
    %out = LeakyRelu(%x) {alpha=@slope}
    %extra = Neg(%x)
    yield %out, %extra
yield %y
)");
  const ir::Module module = model.read();
  EXPECT_EQ(module.ops()[0].kind, ir::OpKind::Call);
  EXPECT_EQ(attr_named(module[module.ops()[0].regions[0]].attrs, "attributes"), "{slope=0.25}");
}

TEST(OnnxFunction, IsFoundByDomainNameAndOverload) {
  const ir::Module module =
      Model(Graph()
                .node(Node("F", {}, {"a"}).domain("d").overload("two"))
                .node(Node("F", {}, {"b"}).domain("d").overload("two"))
                .node(Node("F", {}, {"c"}).domain("other")))
          .function(Function("d", "F", {}, {"r"}).node(Node("One", {}, {"r"})))
          .function(Function("d", "F", {}, {"r"}).overload("two").node(Node("Two", {}, {"r"})))
          .read();
  EXPECT_EQ(module.ops().size(), 5);
  EXPECT_EQ(module.ops()[0].callee, ir::FunctionId(1));
  EXPECT_EQ(module.ops()[1].callee, ir::FunctionId(1));
  EXPECT_FALSE(module.ops()[2].callee);
  EXPECT_EQ(module.ops()[2].kind, ir::OpKind::Unknown);
}

TEST(OnnxFunction, MayRecurseAndSeesNothingOfItsCaller) {
  EXPECT_EQ(shown(Model(Graph().input("x").node(Node("F", {"x"}, {"y"})))
                      .function(Function("ai.onnx", "F", {"a"}, {"r"}).node(Node("F", {"x"}, {"r"})))),
            R"(
^(%x)
%y = F(%x) @F
function @F
  ^(%a)
  %r = F(?x) @F
  yield %r
warning: 'x' is used, but nothing defines it
)");
}

TEST(OnnxFunction, WarnsOfTwinsAndOfCallsThatDoNotFit) {
  const Function identity("d", "F", {"a"}, {"a"});
  const ir::Module module = Model(Graph().input("x").node(Node("F", {"x"}, {"y", "z"}).domain("d")))
                                .function(identity)
                                .function(identity)
                                .read();
  EXPECT_THAT(causes(module), ElementsAre("the function 'F' is defined twice; calls go to the first",
                                          "this F has 1 input and 2 outputs, but its function has 1 and 1"));
  EXPECT_FALSE(module.ops()[0].callee);
}

TEST(OnnxFunction, KeepsAGraphThatIsAnAttributesDefault) {
  const Graph fallback = Graph().node(Node("RandomNormal", {}, {"r"})).output("r");
  EXPECT_EQ(shown(Model(Graph()).function(
                Function("d", "F", {}, {}).add(field(11, field(1, "body") + field(6, fallback.bytes()))))),
            R"(
function @F
function @F.body
  %r = RandomNormal()
  yield %r
)");
}

}  // namespace
}  // namespace irscope::formats::onnx::test
