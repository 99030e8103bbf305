#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "diff/graph.h"
#include "scene/test_picture.h"
#include "scene/view.h"

namespace irscope::scene::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct Flaw {
  size_t layer = SIZE_MAX;
  std::string from;
  std::string to;
};

/// A stack of residual layers in HLO, whose weights are arguments. In one layer, a text may be replaced.
std::string stack_of(size_t count, const Flaw& flaw = {}) {
  std::string text = "HloModule m\nENTRY e {\n  x0 = f32[4,8] parameter(0)\n";
  for (size_t i = 0; i < count; ++i) {
    std::string layer = fmt::format(R"hlo(  w{0} = f32[8,8] parameter({1})
  d{0} = f32[4,8] dot(x{0}, w{0}), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}, metadata={{op_name="layer{0}/dot"}}
  t{0} = f32[4,8] tanh(d{0}), metadata={{op_name="layer{0}/tanh"}}
  n{0} = f32[4,8] negate(t{0}), metadata={{op_name="layer{0}/neg"}}
  s{0} = f32[4,8] subtract(n{0}, t{0}), metadata={{op_name="layer{0}/sub"}}
  x{1} = f32[4,8] add(s{0}, x{0}), metadata={{op_name="layer{0}/add"}}
)hlo",
                                    i, i + 1);
    if (i == flaw.layer) layer.replace(layer.find(flaw.from), flaw.from.size(), flaw.to);
    text += layer;
  }
  return text + fmt::format("  ROOT y = f32[4,8] abs(x{})\n}}", count);
}

std::vector<std::string> layers_in(const std::string& text) {
  std::vector<std::string> shapes = shapes_of(draw_graph(read_text(text), {.expand = {Expand::Mode::Depth}}));
  std::erase_if(shapes, [](const std::string& shape) { return !shape.starts_with("layer"); });
  return shapes;
}

TEST(Likes, AreDrawnOnceBetweenWhatComesBeforeAndAfter) {
  const Picture picture = draw_graph(read_text(stack_of(24)), {});
  EXPECT_THAT(edges_of(picture), testing::IsSupersetOf({"x0 -> layer0  ×24/dot", "x0 -> layer0  ×24/add",
                                                        "layer0  ×24/add -> abs"}));
  EXPECT_EQ(picture.shapes.size(), 9);
  EXPECT_THAT(shapes_of(picture), Contains(AllOf(StartsWith("layer0  ×24/dot"), HasSubstr("|w0 8×8"))));
}

TEST(Likes, OneThatDiffersIsDrawnApartWithWhatDiffers) {
  const auto expect = [](const Flaw& flaw, const std::string& difference) {
    EXPECT_THAT(layers_in(stack_of(24, flaw)),
                ElementsAre(StartsWith("layer0  ×7|"),
                            AllOf(StartsWith("layer7|"), testing::EndsWith("|unlike layer0:|" + difference)),
                            StartsWith("layer8  ×16|")));
  };
  expect({7, "negate", "sqrt"}, "−1 negate, +1 sqrt");
  expect({7, "f32[8,8]", "bf16[8,8]"}, "dot takes bfloat16, not float32");
  expect({7, "f32[8,8]", "f32[8,9]"}, "dot takes 8×9, not 8×8");
  expect({7, "rhs_contracting_dims={0}", "rhs_contracting_dims={1}"}, "dot has other attributes");
  expect({7, "subtract(n7, t7)", "subtract(t7, n7)"}, "its ops are wired differently");
}

TEST(Likes, EveryOpCanBeRevealedAndThePictureKeepsItsLayout) {
  const ir::Module module = read_text(stack_of(24));
  const Picture first = draw_graph(module, {});
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const ir::OpId op(random() % module.ops().size());
    Outline outline = outline_graph(module, {});
    name_frames(outline);
    const uint32_t part = part_showing(outline, module, op);
    Revealed revealed;
    reveal(outline, part, revealed);
    fold_likes(outline);
    const Picture picture = compose(outline, {});
    EXPECT_EQ(picture.shapes[shape_showing(outline, picture, part)].part, part);
    EXPECT_EQ(picture.shapes.size(), first.shapes.size());
    EXPECT_EQ(picture.lines.size(), first.lines.size());
    EXPECT_EQ(picture.size.h, first.size.h);
  }
}

TEST(Likes, AreNotDrawnOnceAcrossAnOpBetweenThem) {
  std::string text = stack_of(24, {8, "dot(x8,", "dot(between,"});
  text.insert(text.find("  w8 ="), "  between = f32[4,8] sine(x8), metadata={op_name=\"other/sin\"}\n");
  EXPECT_THAT(layers_in(text), ElementsAre(StartsWith("layer0  ×8|"), StartsWith("layer8  ×16|")));
}

TEST(Ends, ManyOutputsAreGatheredAndTheirSourcesSaySo) {
  std::string text = stack_of(14);
  std::string outputs = "x14";
  std::string types = "f32[4,8]";
  for (int i = 0; i < 14; ++i) {
    outputs += fmt::format(", t{}", i);
    types += ", f32[4,8]";
  }
  text.replace(text.find("ROOT y"), std::string::npos, "ROOT y = (" + types + ") tuple(" + outputs + ")\n}");
  const std::vector<std::string> shapes = shapes_of(draw_graph(read_text(text), {}));
  EXPECT_THAT(shapes, testing::IsSupersetOf({"14 saved tensors", "layer0  ×14/tanh|t0|→ output 1"}));
  EXPECT_THAT(shapes_of(draw_graph(read_text(text), {.group = false})), Not(Contains("14 saved tensors")));
}

TEST(Phases, OfATrainingStepAreFrames) {
  std::string text = stack_of(8);
  text.resize(text.find("  ROOT y"));
  for (int i = 8; i < 18; ++i)
    text += fmt::format("  x{} = f32[4,8] cosine(x{}), metadata={{op_name=\"{}/cos\"}}\n", i + 1, i,
                        i < 13 ? "transpose(jvp(f))" : "update");
  const std::vector<std::string> shapes =
      shapes_of(draw_graph(read_text(text + "}"), {.expand = {Expand::Mode::Depth}}));
  EXPECT_THAT(shapes, testing::IsSupersetOf({"backward|cosine|5 ops", "optimiser|cosine|5 ops"}));
  EXPECT_THAT(shapes, Contains(StartsWith("forward|dot")));
}

TEST(Patterns, OfALargeDiffAreDrawnOnceAndAnOddChangeIsKept) {
  std::string changed = stack_of(40, {30, "subtract", "multiply"});
  for (size_t at = changed.find("negate"); at != std::string::npos; at = changed.find("negate"))
    changed.replace(at, 6, "cosine");
  for (size_t at = changed.find(" tanh("); at != std::string::npos; at = changed.find(" tanh("))
    changed.replace(at, 6, " sqrt(");
  const ir::Module before = read_text(stack_of(40));
  const ir::Module after = read_text(changed);
  const Picture picture =
      draw_diff(before, after, diff::compare(diff::Graph(before), diff::Graph(after)), 1, {});
  EXPECT_LT(picture.shapes.size(), 30);
  EXPECT_THAT(shapes_of(picture),
              testing::IsSupersetOf({HasSubstr("multiply"), HasSubstr("more of the same changes")}));
  EXPECT_THAT(shapes_of(picture), Contains(testing::ContainsRegex("×(39|40)")));
}

TEST(Quantised, APairIsAMarkOnTheEdge) {
  std::string text = "fn (%v0: Tensor[(2), float32]) {\n";
  std::string last = "%v0";
  for (int i = 0; i < 48; i += 3) {
    text += fmt::format(
        "%{0} = exp({3});\n%{1} = qnn.quantize(%{0}, 0.25f, 0);\n%{2} = qnn.dequantize(%{1}, 0.25f, 0);\n", i,
        i + 1, i + 2, last);
    last = fmt::format("%{}", i + 2);
  }
  const Picture picture = draw_graph(read_text(text + "abs(" + last + ") }"), {});
  EXPECT_THAT(shapes_of(picture), Not(Contains(HasSubstr("quantize"))));
  EXPECT_EQ(std::ranges::count_if(picture.labels,
                                  [](const Label& label) { return label.text.ends_with("scale 0.25"); }),
            16);
}

TEST(Scopes, ComeFromTheNamesOfWeightsWhereOpsHaveNone) {
  std::string text = "module {\nfunc.func @main(%x0: tensor<8xf32>) -> tensor<8xf32> {\n";
  std::string globals;
  for (int i = 0; i < 60; ++i) {
    const std::string name = fmt::format("@net.blocks.{}.{}.weight", i / 2, i % 2 == 0 ? "up" : "down");
    globals +=
        fmt::format("util.global private {} = #stream.parameter.named<\"m\"::\"w\"> : tensor<8xf32>\n", name);
    text += fmt::format(
        "%w{0} = util.global.load {2} : tensor<8xf32>\n%m{0} = stablehlo.multiply %x{0}, %w{0} : "
        "tensor<8xf32>\n"
        "%x{1} = stablehlo.tanh %m{0} : tensor<8xf32>\n",
        i, i + 1, name);
  }
  const ir::Module module = read_text(text + "return %x60 : tensor<8xf32>\n}\n" + globals + "}");
  EXPECT_THAT(shapes_of(draw_graph(module, {})),
              testing::IsSupersetOf({StartsWith("60 unconnected ops"), StartsWith("net/blocks.0  ×29")}));
}

}  // namespace
}  // namespace irscope::scene::test
