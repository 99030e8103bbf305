#include <gmock/gmock.h>

#include "diff/test_net.h"
#include "formats/ge/test_support.h"

namespace irscope::diff::test {
namespace {

using formats::ge::attr_def;
using formats::ge::graph_def;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// A chain from one input; "Conv*3" has weight 3, and "Relu=r" the name r.
Net chain(std::string_view types) {
  Net net;
  int last = net.add("Input");
  for (std::string_view word : split(types, ' ')) {
    const std::vector<std::string_view> named = split(word, '=');
    const std::vector<std::string_view> weighted = split(named[0], '*');
    std::vector<int> inputs = {last};
    if (weighted.size() > 1) inputs.push_back(net.add("Weight", {}, *parse_int(weighted[1])));
    last = net.add(std::string(weighted[0]), inputs, 0, named.size() > 1 ? std::string(named[1]) : "");
  }
  net.outputs = {last};
  return net;
}

Compared compare_chains(std::string_view before, std::string_view after) {
  return {chain(before).read(), chain(after).read(1)};
}

std::string ge_op(std::string_view name, std::string_view type, std::string_view inputs,
                  const std::string& rest = "") {
  return formats::ge::op_def(name, type, fmt::format("input: [{}] output_desc {{}} {}", inputs, rest));
}

std::string ge_graph(const std::string& ops) { return graph_def("g", ge_op("x", "Data", "") + ops); }

TEST(Match, OneEditInALongChainIsOneChangeWhereverItIs) {
  const auto layers = [](size_t count) {
    std::string types;
    for (size_t i = 0; i < count; ++i) types += " Exp Relu";
    return types;
  };
  const std::string whole = layers(2500);
  for (size_t at : {0, 100, 1200, 2499}) {
    const auto edited = [&](const char* middle) {
      return Compared(chain(whole).read(), chain(layers(at) + middle + layers(2499 - at)).read()).patterns();
    };
    EXPECT_THAT(edited(" Exp Neg Relu"), ElementsAre("1× Neg added")) << at;
    EXPECT_THAT(edited(" Exp Relu Relu"), ElementsAre("1× Relu added")) << at;
    EXPECT_THAT(edited(" Exp Tanh"), ElementsAre("1× Relu → Tanh")) << at;
  }
}

TEST(Match, OriginsThatTheCompilerWroteComeFirst) {
  const Compared compared = compare_texts(
      ge_graph(ge_op("a", "Conv2D", "'x:0'") + ge_op("b", "Relu", "'a:0'") + ge_op("c", "Relu", "'b:0'")),
      ge_graph(
          ge_op("k", "Conv2D", "'x:0'", attr_def("_datadump_original_op_names", "list { s: ['a', 'b'] }")) +
          ge_op("c", "Relu", "'k:0'")));
  EXPECT_THAT(compared.patterns(), ElementsAre("1× Conv2D + Relu → Conv2D"));
  EXPECT_EQ(compared.of("Conv2D").kind, Kind::Fused);
  EXPECT_EQ(compared.of("Conv2D").reason, Reason::Origin);
}

TEST(Match, NamesTellWhichOfTwoLikeOpsWent) {
  const Compared compared = compare_chains("Relu=a Relu=b Tanh=c", "Relu=b Tanh=c");
  EXPECT_EQ(compared.of("Relu").kind, Kind::Removed);
  EXPECT_EQ(compared.of("Tanh").reason, Reason::Name);
  EXPECT_THAT(compared.patterns(), ElementsAre("1× Relu removed"));
}

TEST(Match, AJoinedNameTellsAFusion) {
  EXPECT_THAT(
      compare_chains("Conv=c1 Relu=r1 Conv=c2 Relu=r2", "Cast=t1 Conv=c1r1 Cast=t2 Conv=c2_r2").patterns(),
      ElementsAre("2× Conv + Relu → Conv", "2× Cast added"));
}

TEST(Match, NamesThatOnlyCountDoNotMislead) {
  EXPECT_THAT(
      compare_chains("Conv*1=n0 Conv*2=n1 Conv*3=n2", "Conv*9=n0 Conv*1=n1 Conv*2=n2 Conv*3=n3").patterns(),
      ElementsAre("1× Conv added"));
}

TEST(Match, WeightsTellWhichOfLikeOpsWent) {
  const Compared compared = compare_chains("Conv*1 Conv*2 Conv*3", "Conv*2 Conv*3");
  EXPECT_EQ(compared.of("Conv").kind, Kind::Removed);
  EXPECT_THAT(compared.patterns(), ElementsAre("1× Conv removed"));
}

TEST(Match, AnEarlyChangeDoesNotMarkWhatFollows) {
  EXPECT_THAT(
      compare_chains("Neg Relu Tanh Relu Tanh Relu Tanh", "Exp Relu Tanh Relu Tanh Relu Tanh").patterns(),
      ElementsAre("1× Neg → Exp"));
}

TEST(Match, FusionsThatTouchStayApart) {
  EXPECT_THAT(compare_chains("Conv*1 Relu Conv*2 Relu Conv*3 Sigmoid", "FusedConv*1 FusedConv*2 FusedConv*3")
                  .patterns(),
              ElementsAre("2× Conv + Relu → FusedConv", "1× Conv + Sigmoid → FusedConv"));
}

TEST(Match, LeftoversBetweenMatchedOpsAreOneRewrite) {
  EXPECT_EQ(compare_chains("Relu Gelu Tanh", "Relu Erf Neg Tanh").of("Gelu").kind, Kind::Split);
  EXPECT_THAT(compare_chains("Relu Conv*1 Exp Tanh", "Relu Neg MatMul*1 Tanh").patterns(),
              ElementsAre("1× Conv + Exp → Neg + MatMul"));
  EXPECT_THAT(compare_chains("Relu Exp Log Tanh", "Relu Erf Neg Tanh").patterns(),
              UnorderedElementsAre("1× Exp → Erf", "1× Log → Neg"));
}

TEST(Match, AProductWithNewWeightsTookInTheScalingAfterIt) {
  EXPECT_THAT(compare_chains("Conv*1=c BatchNormalization*2=n Relu=r", "Conv*3=c Relu=r").patterns(),
              ElementsAre("1× Conv + BatchNormalization → Conv"));
  EXPECT_THAT(compare_chains("Conv*1=c BatchNormalization*2=n Relu=r", "Conv*1=c Relu=r").patterns(),
              ElementsAre("1× BatchNormalization removed"));
}

TEST(Match, AnOpThatNowSpellsItsUsersTypeTookItIn) {
  const std::string before =
      R"(fn (%x, %v, %w) { %0 = conv(%x, %v, act=""); %1 = nn.relu(%0); %2 = conv(%1, %w, act=""); nn.relu(%2) })";
  const auto after = [](const char* act) {
    return fmt::format(R"(fn (%x, %v, %w) {{ %0 = conv(%x, %v, act="{0}"); conv(%0, %w, act="{0}") }})", act);
  };
  EXPECT_THAT(compare_texts(before, after("Relu")).patterns(), testing::Contains("2× conv + nn.relu → conv"));
  EXPECT_THAT(compare_texts(before, after("RE_LU")).patterns(), ElementsAre("2× conv + nn.relu → conv"));
  EXPECT_THAT(compare_texts(before, after("tanh")).patterns(),
              testing::Not(testing::Contains(testing::StartsWith("2×"))));
}

TEST(Match, AProductIsNotTakenForTheOpThatNowScalesItsWeight) {
  const auto net = [](bool is_fused) {
    Net made;
    const int x = made.add("Tanh", {made.add("Input")});
    const int weight = made.add("Weight", {}, 1);
    const int scale = made.add("Weight", {}, 2);
    made.outputs = {made.add(
        "Exp", {is_fused ? made.add("FusedConv", {x, made.add("Mul", {weight, made.add("Sqrt", {scale})})})
                         : made.add("BatchNormalization", {made.add("Conv", {x, weight}), scale})})};
    return made;
  };
  const Compared compared(net(false).read(), net(true).read(1));
  EXPECT_THAT(compared.patterns(), ElementsAre("1× Conv + BatchNormalization → FusedConv"));
  EXPECT_EQ(compared.diff.also, "along with those: Mul + Sqrt added");
}

TEST(Match, AnOpThatOnlyChangedItsDialectIsToldByIt) {
  const auto program = [](const char* dialect) {
    return fmt::format(R"({{
    (%0) = "pd_op.data" () {{name:"x"}} : () -> tensor<2xf32>
    (%1) = "{}.relu" (%0) {{}} : (tensor<2xf32>) -> tensor<2xf32>
    (%2) = "pd_op.exp" (%1) {{}} : (tensor<2xf32>) -> tensor<2xf32>
}})",
                       dialect);
  };
  EXPECT_THAT(compare_texts(program("pd_op"), program("onednn_op")).patterns(),
              ElementsAre("1× pd_op.relu → onednn_op.relu"));
}

TEST(Match, AnOpThatGainsItsUsersOperandTookItIn) {
  EXPECT_THAT(compare_texts("fn (%x) { %0 = sqrt(%x); %1 = divide(1f, %0); %2 = multiply(%x, %1); tanh(%2) }",
                            "fn (%x) { %0 = sqrt(%x); %1 = divide(%x, %0); tanh(%1) }")
                  .patterns(),
              ElementsAre("1× divide + multiply → divide"));
}

TEST(Match, LikeOpsInOneGapAreToldApartByTheProductsOnTheWay) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    const Compared compared(
        chain("Tanh Conv*1 BatchNormalization*2 Relu Conv*3 BatchNormalization*4 Exp").read(seed),
        chain("Tanh FusedConv*5 Conv*6 Exp").read(seed + 1));
    EXPECT_THAT(compared.patterns(), UnorderedElementsAre("1× Conv + BatchNormalization → Conv",
                                                          "1× Conv + BatchNormalization + Relu → FusedConv"))
        << seed;
  }
}

TEST(Match, AnOpJoinsTheRewriteThatTakesItsOperands) {
  const auto net = [](bool is_fused) {
    Net made;
    const int x = made.add("Tanh", {made.add("Input")});
    const int product = made.add(is_fused ? "Gemm" : "MatMul", {x, made.add("Weight", {}, 1)});
    const int skip = made.add("Exp", {x});
    const int scale = made.add("Weight", {}, 2);
    made.outputs = {is_fused
                        ? made.add("SkipLayerNormalization", {product, skip, scale})
                        : made.add("Mul", {made.add("Sqrt", {made.add("Add", {product, skip})}), scale})};
    return made;
  };
  EXPECT_THAT(Compared(net(false).read(), net(true).read(1)).patterns(),
              UnorderedElementsAre("1× MatMul → Gemm", "1× Add + Sqrt + Mul → SkipLayerNormalization"));
}

TEST(Match, AnOpLiftedPastAnotherIsStillItself) {
  const auto net = [](bool is_lifted) {
    Net made;
    const int relu = made.add("Relu", {made.add("Input")});
    const int turned = made.add("Transpose", {relu});
    made.outputs = {made.add("Tanh", {turned}),
                    made.add(is_lifted ? "Erf" : "Exp", {made.add("Shape", {is_lifted ? relu : turned})})};
    return made;
  };
  EXPECT_THAT(Compared(net(false).read(), net(true).read(1)).patterns(),
              ElementsAre("1× Exp → Erf", "1× Shape: operand changed"));
}

TEST(Match, ARemovedCopyPointsAtItsTwin) {
  const Compared compared = compare_texts("fn (%x) { %0 = exp(%x); %1 = exp(%x); subtract(%0, %1) }",
                                          "fn (%x) { %0 = exp(%x); subtract(%0, %0) }");
  EXPECT_THAT(compared.patterns(), ElementsAre("1× exp removed as a duplicate"));
}

TEST(Match, FoldedOpsGoAndEqualOpsStay) {
  const Compared compared = compare_texts(
      "fn (%x) { %0 = add(1f, 2f); %1 = multiply(%0, 2f); %2 = add(%x, %1); %3 = add(%2, 3f); %4 = add(%2, "
      "3f); add(%3, %4) }",
      "fn (%x) { %0 = add(%x, 6f); %1 = add(%0, 3f); %2 = add(%0, 3f); add(%1, %2) }");
  EXPECT_THAT(compared.patterns(), ElementsAre("1× add + multiply → a constant"));
}

TEST(Match, ANewConstantIsKnownByItsConsumersSlot) {
  const Compared compared =
      compare_texts(ge_graph(ge_op("w", "Const", "") + ge_op("c", "Cast", "'w:0'") + ge_op("b", "Const", "") +
                             ge_op("t", "TransData", "'b:0'") + ge_op("y", "Conv2D", "'x:0', 'c:0', 't:0'")),
                    ge_graph(ge_op("k1", "Const", "") + ge_op("k2", "Const", "") +
                             ge_op("y", "Conv2D", "'x:0', 'k2:0', 'k1:0'")));
  EXPECT_THAT(compared.patterns(),
              UnorderedElementsAre("1× Const + Cast → Const", "1× Const + TransData → Const"));
  EXPECT_EQ(compared.after[compared.of("Cast").after[0]].name.view(), "k2");
}

TEST(Match, AnOpMovedIntoAFusedFunctionIsStillItself) {
  const Compared compared = compare_texts(
      "fn (%x) { %0 = exp(%x); %1 = tanh(%0); nn.softmax(%1) }",
      "fn (%x) { %1 = fn (%p, Primitive=1) { %0 = exp(%p); tanh(%0) }; %2 = %1(%x); nn.softmax(%2) }");
  EXPECT_THAT(compared.patterns(), ElementsAre("1× exp + tanh moved into a fused function"));
  EXPECT_EQ(compared.of("exp").kind, Kind::Changed);
  EXPECT_EQ(compared.of("nn.softmax").kind, Kind::Same);
}

TEST(Match, CyclesAndEmptyGraphsEnd) {
  const std::string cycle = ge_graph(ge_op("a", "Add", "'x:0', 'b:0'") + ge_op("b", "Relu", "'a:0'"));
  const std::string renamed = ge_graph(ge_op("q", "Relu", "'p:0'") + ge_op("p", "Add", "'x:0', 'q:0'"));
  EXPECT_THAT(compare_texts(cycle, renamed).patterns(), IsEmpty());
  EXPECT_THAT(compare_texts(ge_graph(""), cycle).patterns(),
              UnorderedElementsAre("1× Add added", "1× Relu added"));
}

}  // namespace
}  // namespace irscope::diff::test
