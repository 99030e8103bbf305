// Tests how large rewrites are cut, and how the summary tells them.

#include <gmock/gmock.h>

#include <functional>

#include "diff/matchers.h"
#include "diff/repeats.h"
#include "diff/test_net.h"

namespace irscope::diff::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Layers of attention and a normalisation, which share one mask. `spoil` may add to the scores of a layer.
Net encoder(int layers, const std::function<bool(int)>& is_fused,
            const std::function<int(Net&, int, int)>& spoil = {}) {
  Net net;
  int x = net.add("Input");
  const int mask = net.add("Exp", {net.add("Input")});
  for (int layer = 0; layer < layers; ++layer) {
    const auto weight = [&](int index) { return net.add("Weight", {}, 10 * layer + index); };
    int mixed = 0;
    if (is_fused(layer)) {
      mixed = net.add("Attention", {x, weight(4), mask});
    } else {
      const std::array heads = {net.add("MatMul", {x, weight(1)}), net.add("MatMul", {x, weight(2)}),
                                net.add("MatMul", {x, weight(3)})};
      int scores = net.add("MatMul", {heads[0], net.add("Transpose", {heads[1]})});
      if (spoil) scores = spoil(net, layer, scores);
      mixed = net.add("MatMul", {net.add("Softmax", {net.add("Add", {scores, mask})}), heads[2]});
    }
    x = is_fused(layer) ? net.add("SkipLayerNormalization", {mixed, x, weight(5)})
                        : net.add("LayerNormalization", {net.add("Add", {mixed, x}), weight(5)});
  }
  net.outputs.insert(net.outputs.begin(), x);
  return net;
}

/// Returns the patterns of the diffs for several orders of the ops, one after the other.
std::vector<std::string> patterns_of(const Net& before, const Net& after) {
  std::vector<std::string> all;
  for (unsigned seed = 1; seed <= 10; ++seed)
    std::ranges::copy(Compared(before.read(seed), after.read(seed + 20)).patterns(), std::back_inserter(all));
  return all;
}

TEST(Rewrites, LayersThatShareTheirWeightsAreToldApart) {
  const auto layers = [](bool is_fused) {
    Net net;
    int x = net.add("Input");
    const std::array weights = {net.add("Weight", {}, 1), net.add("Weight", {}, 2), net.add("Weight", {}, 3)};
    for (int layer = 0; layer < 4; ++layer) {
      x = net.add(is_fused ? "Gemm" : "MatMul", {x, weights[0]});
      x = is_fused ? net.add("BiasGelu", {x, weights[1]})
                   : net.add("Gelu", {net.add("Add", {x, weights[1]})});
      x = is_fused ? net.add("QuickGelu", {x}) : net.add("Mul", {net.add("Sigmoid", {x}), x});
      x = net.add(is_fused ? "FusedMatMul" : "MatMul", {x, weights[2]});
    }
    net.outputs = {x};
    return net;
  };
  EXPECT_THAT(patterns_of(layers(false), layers(true)), testing::Each(testing::StartsWith("4× ")));
}

TEST(Rewrites, AProductWhoseWeightWasFoldedDoesNotAbsorbTheNextFusion) {
  const auto layer = [](bool is_fused) {
    Net net;
    const int x = net.add("Input");
    const int weight = is_fused ? net.add("Weight", {}, 1) : net.add("Transpose", {net.add("Weight", {}, 2)});
    const std::array rest = {net.add("MatMul", {x, weight}), net.add("Weight", {}, 3),
                             net.add("Weight", {}, 4)};
    net.outputs = {is_fused ? net.add("SkipLayerNormalization", {rest[0], x, rest[2], rest[1]})
                            : net.add("LayerNormalization",
                                      {net.add("Add", {net.add("Add", {rest[0], rest[1]}), x}), rest[2]})};
    return net;
  };
  EXPECT_THAT(patterns_of(layer(false), layer(true)),
              testing::Contains("1× Add + Add + LayerNormalization → SkipLayerNormalization").Times(10));
}

TEST(Rewrites, OpsBetweenTwoQuantisedProductsSurvive) {
  const auto layers = [](bool is_quantised) {
    Net net;
    int x = net.add("Input");
    const auto product = [&](int index) {
      if (!is_quantised) return net.add("MatMul", {x, net.add("Weight", {}, index)});
      const int coded = net.add("DynamicQuantizeLinear", {x});
      const int scale = net.add("Mul", {coded, net.add("Weight", {}, 100 + index)});
      const int sums = net.add("MatMulInteger", {coded, net.add("Weight", {}, 200 + index)});
      return net.add("Mul", {net.add("Cast", {sums}), scale});
    };
    for (int layer = 0; layer < 3; ++layer) {
      x = product(2 * layer + 1);
      // This is GELU as exporters spell it. Its Muls look like those that apply the scales.
      const int erf = net.add("Erf", {net.add("Div", {x, net.add("Weight", {}, 900)})});
      x = net.add("Mul", {x, net.add("Add", {erf, net.add("Weight", {}, 901)})});
      x = net.add("Mul", {x, net.add("Weight", {}, 902)});
      x = product(2 * layer + 2);
      x = net.add("LayerNormalization", {x, net.add("Weight", {}, 300 + layer)});
    }
    net.outputs = {x};
    return net;
  };
  const std::vector<std::string> patterns = patterns_of(layers(false), layers(true));
  EXPECT_THAT(patterns, testing::SizeIs(10));
  EXPECT_THAT(patterns, testing::Each(testing::StartsWith("6× MatMul → ")));
}

TEST(Rewrites, AQueryAndAKeyAreToldApartByTheirPlacesInTheProduct) {
  const auto scores = [](bool is_fused) {
    Net net;
    const int x = net.add("Input");
    std::array<int, 2> heads{};
    for (int i : {0, 1}) heads[i] = net.add("Tanh", {net.add(is_fused ? "Slice" : "Gather", {x}, i + 1)});
    const int product = is_fused ? net.add("FusedMatMul", {heads[0], heads[1]})
                                 : net.add("MatMul", {heads[0], net.add("Transpose", {heads[1]})});
    net.outputs = {net.add("Softmax", {product})};
    return net;
  };
  for (unsigned seed = 1; seed < 12; ++seed) {
    const Compared compared(scores(false).read(seed), scores(true).read(seed + 20));
    for (const Change& change : compared.diff.changes) {
      if (change.before.size() != 1 || compared.before[change.before[0]].type != "Gather") continue;
      ASSERT_EQ(change.after.size(), 1U) << seed;
      EXPECT_EQ(compared.before[change.before[0]].attrs[0].as_int(),
                compared.after[change.after[0]].attrs[0].as_int())
          << seed;
    }
  }
}

TEST(Rewrites, LikeLayersAreToldAlikeAlthoughNoOpSurvives) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const Compared compared(encoder(6, [](int) { return false; }).read(seed),
                            encoder(6, [](int) { return true; }).read(seed + 1));
    for (const Change& change : compared.diff.changes)
      EXPECT_THAT(change.before.size(), testing::AnyOf(1U, 2U, 8U)) << seed;
    EXPECT_THAT(compared.patterns(),
                testing::IsSupersetOf({"6× Add + LayerNormalization → SkipLayerNormalization"}))
        << seed;
    EXPECT_THAT(compared.patterns(), testing::Contains(testing::StartsWith("6× attention (MatMul + ")))
        << seed;
    EXPECT_EQ(compared.diff.also, "along with those: 6 Transpose removed") << seed;
    EXPECT_THAT(compared.diff.exceptions, IsEmpty()) << seed;
  }
}

/// Returns the exception of attention, where layer 2 of 4 is spoilt and stays unfused.
Exception exception_with(const std::function<int(Net&, int)>& spoil) {
  const auto spoil_one = [&](Net& net, int layer, int scores) {
    return layer == 2 ? spoil(net, scores) : scores;
  };
  const Compared compared(encoder(
                              4, [](int) { return false; }, spoil_one)
                              .read(),
                          encoder(4, [](int layer) { return layer != 2; }, spoil_one).read(1));
  const auto found = std::ranges::find_if(
      compared.diff.exceptions, [](const Exception& one) { return contains(one.text, "attention"); });
  return found != compared.diff.exceptions.end() ? *found : Exception();
}

TEST(Exceptions, AnExtraUserIsNamed) {
  const Exception exception = exception_with([](Net& net, int scores) {
    net.outputs.push_back(net.add("Neg", {scores}, 0, "probe"));
    return scores;
  });
  EXPECT_THAT(exception.text, testing::StartsWith("3 of 4 attention blocks were fused; the one at "));
  EXPECT_THAT(exception.differences, ElementsAre(HasSubstr("has an extra user, probe (Neg)")));
}

TEST(Exceptions, AnExtraCastIsNamed) {
  EXPECT_THAT(
      exception_with([](Net& net, int scores) { return net.add("Cast", {scores}, 0, "up"); }).differences,
      ElementsAre("up (Cast) stands in it, and in no other"));
}

TEST(Exceptions, AnotherAttributeIsNamed) {
  const Exception exception = exception_with([](Net& net, int scores) {
    net.steps[scores].value = 7;
    return scores;
  });
  EXPECT_THAT(exception.differences, ElementsAre(HasSubstr("has k 7, and the others have the default")));
}

/// Returns four layers of a product, an addition and a tanh as HLO. The sum of layer 2 is an output too.
std::string layers_in_hlo(bool are_fused) {
  std::string bodies;
  std::string entry = "ENTRY main {\n  y = f32[4,4] parameter(0)\n";
  std::string last = "y";
  for (int i = 0; i < 4; ++i) {
    const auto sum_of = [&](const std::string& x, const std::string& w) {
      return fmt::format(
          "  dot{0} = f32[4,4] dot({1}, {2}), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}\n"
          "  {3}sum{0} = f32[4,4] add(dot{0}, {2})\n",
          i, x, w, are_fused && i == 2 ? "ROOT " : "");
    };
    entry += fmt::format("  w{} = f32[4,4] parameter({})\n", i, i + 1);
    if (are_fused) {
      bodies +=
          fmt::format("body{0} {{\n  a{0} = f32[4,4] parameter(0)\n  b{0} = f32[4,4] parameter(1)\n", i) +
          sum_of(fmt::format("a{}", i), fmt::format("b{}", i)) +
          (i == 2 ? "" : fmt::format("  ROOT tanh{0} = f32[4,4] tanh(sum{0})\n", i)) + "}\n";
      entry += fmt::format("  f{0} = f32[4,4] fusion({1}, w{0}), kind=kOutput, calls=body{0}\n", i, last);
      if (i == 2) entry += "  tanh2 = f32[4,4] tanh(f2)\n";
    } else {
      entry += sum_of(last, fmt::format("w{}", i)) + fmt::format("  tanh{0} = f32[4,4] tanh(sum{0})\n", i);
    }
    last = fmt::format("{}{}", are_fused && i != 2 ? "f" : "tanh", i);
  }
  return fmt::format("HloModule m\n{}{}  ROOT out = (f32[4,4], f32[4,4]) tuple({}, {})\n}}\n", bodies, entry,
                     last, are_fused ? "f2" : "sum2");
}

TEST(Exceptions, ABlockThatStayedOutOfAFusionsBodyIsNamed) {
  const Compared compared = compare_texts(layers_in_hlo(false), layers_in_hlo(true));
  ASSERT_EQ(compared.diff.exceptions.size(), 1);
  EXPECT_THAT(compared.diff.exceptions[0].text,
              testing::StartsWith("3 of 4 dot + add + tanh blocks were fused; "));
  EXPECT_THAT(compared.diff.exceptions[0].differences,
              ElementsAre("sum2 (add) has an extra user, an output of the graph"));
}

TEST(Repeats, AnOpThatFaresOtherwiseThanItsLikesIsOdd) {
  Net net;
  int last = net.add("Input");
  for (int layer = 0; layer < 8; ++layer) last = net.add("Exp", {net.add("Relu", {last})});
  net.outputs = {last};
  const ir::Module module = net.read();
  const Graph graph(module);
  constexpr uint32_t kLeftOut = 8;
  Mapping mapping(graph, graph);
  for (uint32_t node : graph.order()) {
    if (node != kLeftOut) mapping.pair(node, node, Reason::Structure);
  }
  const Repeats repeats(mapping);
  EXPECT_TRUE(repeats.is_odd(0, kLeftOut, kNone));
  EXPECT_FALSE(repeats.is_odd(0, kLeftOut, kLeftOut));
  EXPECT_TRUE(repeats.is_odd(0, kLeftOut, kLeftOut + 1));
  EXPECT_FALSE(repeats.is_odd(0, 0, kNone));  // The first op is like no other.

  repair(mapping, ancestries_of(mapping, Landmarks::Leaves));
  EXPECT_EQ(mapping.match_of(0, kLeftOut), mapping.match_of(1, kLeftOut));
  EXPECT_FALSE(mapping.is_free(0, kLeftOut));
}

TEST(Rewrites, AnInPlaceSpellingIsTheSameOp) {
  const auto program = [](const char* mark) {
    return fmt::format(R"({{
    (%0) = "pd_op.data" () {{name:"x"}} : () -> tensor<2xf32>
    (%1) = "pd_op.relu{0}" (%0) {{}} : (tensor<2xf32>) -> tensor<2xf32>
    (%2) = "pd_op.exp{0}" (%1) {{}} : (tensor<2xf32>) -> tensor<2xf32>
}})",
                       mark);
  };
  EXPECT_THAT(compare_texts(program(""), program("_")).patterns(),
              UnorderedElementsAre("1× relu → relu_", "1× exp → exp_"));
}

TEST(Rewrites, ATransposeThatAProductTookOverIsFusedIntoIt) {
  EXPECT_THAT(
      compare_texts("fn (%x, %y) { %0 = transpose(%y); %1 = nn.matmul(%x, %0, transpose_b=False); exp(%1) }",
                    "fn (%x, %y) { %1 = nn.matmul(%x, %y, transpose_b=True); exp(%1) }")
          .patterns(),
      testing::Contains("1× transpose + nn.matmul → nn.matmul"));
}

TEST(Rewrites, OpsThatNothingUsesAreMatchedByWhatTheyRead) {
  const auto net = [](const char* type) {
    Net made;
    const int x = made.add("Relu", {made.add("Input")});
    made.add(type, {x});
    made.outputs = {x};
    return made;
  };
  EXPECT_THAT(Compared(net("Exp").read(), net("Neg").read(1)).patterns(), ElementsAre("1× Exp → Neg"));
}

TEST(Rewrites, ADroppedIdentityIsNoPartOfTheRewriteBeforeIt) {
  const auto net = [](std::initializer_list<const char*> types) {
    Net made;
    int last = made.add("Input");
    for (const char* type : types) last = made.add(type, {last});
    made.outputs = {last};
    return made;
  };
  EXPECT_THAT(
      Compared(net({"Gelu", "Dropout", "Tanh"}).read(), net({"Erf", "Neg", "Tanh"}).read(1)).patterns(),
      ElementsAre("1× Gelu → Erf + Neg", "1× Dropout removed"));
}

TEST(Rewrites, CopiesInALoopAreOnlyAdded) {
  const auto program = [](const char* body) {
    return fmt::format(R"(HloModule m
test {{
  p = f32[] parameter(0)
  ROOT c = pred[] compare(p, p), direction=LT
}}
step {{
  q = f32[] parameter(0)
  {}
}}
ENTRY m {{
  x = f32[] parameter(0)
  ROOT w = f32[] while(x), condition=test, body=step
}})",
                       body);
  };
  EXPECT_THAT(compare_texts(program("ROOT n = f32[] negate(q)"),
                            program("a = f32[] copy(q)\n n = f32[] negate(a)\n ROOT b = f32[] copy(n)"))
                  .patterns(),
              ElementsAre("2× copy added"));
}

TEST(Rewrites, ArithmeticOnAWeightIsPartOfTheFusionThatNeedsIt) {
  const auto net = [](bool is_fused) {
    Net made;
    const int x = made.add("Input");
    const int weight = made.add("Weight", {}, 1);
    const int scale = made.add("Weight", {}, 2);
    made.outputs = {made.add(
        "Relu", {is_fused ? made.add("Conv", {x, made.add("Mul", {weight, made.add("Sqrt", {scale})})})
                          : made.add("BatchNormalization", {made.add("Conv", {x, weight}), scale})})};
    return made;
  };
  const Compared compared(net(false).read(), net(true).read(1));
  EXPECT_THAT(compared.patterns(), ElementsAre("1× Conv + BatchNormalization → Conv"));
  EXPECT_EQ(compared.diff.also, "along with those: Mul + Sqrt added");
}

TEST(Rewrites, LikeFusionsAreOneLine) {
  std::string before = "HloModule m\nENTRY m {\n x0 = f32[2] parameter(0)\n";
  std::string after = before;
  std::string bodies;
  for (int i = 0; i < 3; ++i) {
    before += fmt::format(" e{0} = f32[2] exponential(x{0})\n x{1} = f32[2] negate(e{0})\n", i, i + 1);
    after += fmt::format(" x{1} = f32[2] fusion(x{0}), kind=kLoop, calls=fused.{0}\n", i, i + 1);
    bodies += fmt::format(
        "fused.{0} {{\n p{0} = f32[2] parameter(0)\n a{0} = f32[2] exponential(p{0})\n ROOT b{0} = f32[2] "
        "negate(a{0})\n}}\n",
        i);
  }
  after.insert(after.find("ENTRY"), bodies);
  EXPECT_THAT(compare_texts(before + "}", after + "}").patterns(),
              ElementsAre("3× exponential + negate moved into a fusion"));
}

}  // namespace
}  // namespace irscope::diff::test
