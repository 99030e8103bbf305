#include "ops/inference.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "formats/input.h"
#include "formats/onnx/test_model.h"
#include "ops/size.h"

namespace irscope::ops {
namespace {

using formats::onnx::test::Graph;
using formats::onnx::test::kFloat;
using formats::onnx::test::kInt64;
using formats::onnx::test::Model;
using formats::onnx::test::Tensor;
using formats::onnx::test::tensor_type;
using Op = formats::onnx::test::Node;

ir::Module relay(const std::string& text) {
  return formats::read_last(Source::from_bytes("m", "#[version = \"0.0.5\"]\n" + text));
}

std::string tensor(const char* dims) { return fmt::format("Tensor[({}), float32]", dims); }

struct Outcome {
  std::string shape;  // Of the first output.
  int64_t macs = 0;
  Inference inference;
};

Outcome outcome_of(const ir::Module& module, const Options& options = {}) {
  Outcome outcome = {.inference = infer(module, options)};
  outcome.shape = ir::shape_text(outcome.inference.type(module[module.main().blocks[0]].yields[0]));
  for (const Cost& cost : outcome.inference.costs) outcome.macs += cost.macs.value_or(0);
  return outcome;
}

Outcome outcome_of(const char* x, const char* w, const std::string& body) {
  return outcome_of(relay(fmt::format("def @main(%x: {}, %w: {}) {{ {} }}", tensor(x), tensor(w), body)));
}

TEST(Size, SimplifiesAndStaysHonest) {
  Algebra algebra;
  const Size n = algebra.symbol("n");
  const Size m = algebra.symbol("m");
  EXPECT_EQ(((n * 6 + 3) / 3).text(), "2*n+1");
  EXPECT_EQ((n * m * 8) / (n * 2), m * 4);
  EXPECT_EQ((n + 1) / 2 / 2, (n + 1) / 4);
  EXPECT_EQ(smaller(n, n + m), n);
  EXPECT_FALSE(smaller(n, 5).is_known());
  EXPECT_FALSE((n / m).is_known());
  EXPECT_FALSE((Size(INT64_MAX) + 1).is_known());
  EXPECT_EQ((algebra.nameless() + n).text(), "");
}

/// A formula that comes out as a number, or as another formula, is so for every value of its symbol.
TEST(Size, AgreesWithNumbers) {
  std::mt19937 random(1);
  const auto small = [&](int most) { return static_cast<int64_t>(random() % most) + 1; };
  for (int round = 0; round < 300; ++round) {
    Algebra algebra;
    const int64_t value = small(60);
    std::array<Size, 2> formulas = {algebra.symbol("n"), algebra.symbol("n")};
    std::array<Size, 2> numbers = {value, value};
    for (int step = 0; step < 6; ++step) {
      const size_t side = random() % 2;
      const int64_t times = small(3);
      const int64_t plus = small(7) - 4;
      const int64_t over = small(4);
      formulas[side] = (formulas[side] * times + plus) / over;
      numbers[side] = (numbers[side] * times + plus) / over;
      const Size apart = formulas[0] - formulas[1];
      EXPECT_TRUE(!apart.is_number() || apart == numbers[0] - numbers[1]) << apart.text();
      EXPECT_LE(formulas[side].least().value_or(INT64_MIN), numbers[side].number()) << formulas[side].text();
    }
  }
}

TEST(Inference, CountsEveryKindOfConvolutionAndProduct) {
  struct Case {
    const char *x, *w, *body, *shape;  // NOLINT(readability-isolate-declaration)
    int64_t macs;
  };
  for (
      const Case& test : std::vector<Case>{
          {"1, 4, 8, 8", "6, 2, 3, 3", "nn.conv2d(%x, %w, groups=2)", "1×6×6×6", 3888},
          {"1, 4, 8, 8", "4, 2, 3, 3", "nn.conv2d(%x, %w, groups=4)", "1×8×6×6", 2592},
          {"1, 8, 8, 4", "3, 3, 4, 6",
           R"(nn.conv2d(%x, %w, strides=[2, 2], padding=[1, 1], data_layout="NHWC", kernel_layout="HWIO"))",
           "1×4×4×6", 3456},
          {"1, 2, 8, 8, 4", "3, 2, 1, 1, 4, 2",
           R"(nn.contrib_conv2d_NCHWc(%x, %w, data_layout="NCHW4c", kernel_layout="OIHW4i2o", out_layout="NCHW2c"))",
           "1×3×8×8×2", 3072},
          {"1, 4, 8, 8", "4, 3, 2, 2", "nn.conv2d_transpose(%x, %w, strides=[2, 2])", "1×3×16×16", 3072},
          {"1, 4, 9, 9", "2, 4, 3, 3", "qnn.conv2d(%x, %w, 0, 0, 1f, 1f, dilation=[2, 2])", "1×2×5×5", 1800},
          {"5, 2, 3", "5, 4, 3", "nn.batch_matmul(%x, %w, transpose_b=True)", "5×2×4", 120},
          {"5, 2, 3", "5, 3, 4", "nn.batch_matmul(%x, %w)", "5×2×4", 120},
          {"5, 2, 3", "5, 4, 3", "nn.batch_matmul(%x, %w)", "5×2×4", 120},
          {"3, 2", "3, 4", "nn.matmul(%x, %w, transpose_a=True)", "2×4", 24},
          {"7, 2, 3", "3, 4", R"(%0 = (%x, %w); einsum(%0, equation="...ik,kj"))", "7×2×4", 168}}) {
    const Outcome outcome = outcome_of(test.x, test.w, test.body);
    EXPECT_EQ(outcome.shape, test.shape) << test.body;
    EXPECT_EQ(outcome.macs, test.macs) << test.body;
  }
}

TEST(Inference, AFusedEmbeddingGivesOneLengthOfMaskForEachRow) {
  const ir::Module module =
      Model(Graph()
                .input("ids", tensor_type(kInt64, {"2", "16"}))
                .input("table", tensor_type(kFloat, {"100", "8"}))
                .node(Op("EmbedLayerNormalization", {"ids", "", "table"}, {"y", "lengths"}))
                .output("lengths"))
          .read();
  EXPECT_EQ(outcome_of(module).shape, "2");
}

TEST(Inference, AttentionIsItsTwoProducts) {
  const Graph graph = Graph()
                          .input("q", tensor_type(kFloat, {2, 4, 5, 8}))
                          .input("k", tensor_type(kFloat, {2, 2, 7, 8}))
                          .node(Op("Attention", {"q", "k", "k"}, {"y"}))
                          .output("y");
  EXPECT_EQ(outcome_of(Model(graph, 23).read()).macs, 2 * 4 * 5 * 7 * (8 + 8));
}

/// Each layer is {window, stride, padding}; a negative window is a pooling.
std::string field_after(const std::vector<std::array<int, 3>>& layers) {
  std::string body = "%0 = nn.relu(%x);";
  for (size_t i = 0; i < layers.size(); ++i) {
    const auto [window, stride, padding] = layers[i];
    body += fmt::format(fmt::runtime(window < 0 ? "%{0} = nn.max_pool2d(%{1}, pool_size=[{2}, {2}], {3});"
                                                : "%{0} = nn.conv2d(%{1}, %w, kernel_size=[{2}, {2}], {3});"),
                        i + 1, i, std::abs(window),
                        fmt::format("strides=[{0}, {0}], padding=[{1}, {1}]", stride, padding));
  }
  const ReceptiveField field =
      outcome_of("1, 1, 227, 227", "1, 1, ?, ?", fmt::format("{} nn.relu(%{})", body, layers.size()))
          .inference.costs.back()
          .field;
  return field.size_text() + " by " + field.stride_text();
}

TEST(Inference, ReceptiveFieldsAreThePublishedOnes) {
  std::vector<std::array<int, 3>> vgg16;
  for (int convolutions : {2, 2, 3, 3, 3}) {
    vgg16.insert(vgg16.end(), convolutions, {3, 1, 1});
    vgg16.push_back({-2, 2, 0});
  }
  EXPECT_EQ(field_after(vgg16), "212×212 by 32×32");
  EXPECT_EQ(field_after(
                {{11, 4, 0}, {-3, 2, 0}, {5, 1, 2}, {-3, 2, 0}, {3, 1, 1}, {3, 1, 1}, {3, 1, 1}, {-3, 2, 0}}),
            "195×195 by 32×32");
  EXPECT_EQ(outcome_of("1, 1, 9, 9", "1, 1, 3, 3", "nn.conv2d(%x, %w, dilation=[2, 3])")
                .inference.costs[0]
                .field.size_text(),
            "5×7");
}

Graph flattening_graph() {
  return Graph()
      .input("x", tensor_type(kFloat, {"batch", "seq", 4}))
      .initializer(Tensor("zero", kInt64, {1}).raw<int64_t>({0}))
      .initializer(Tensor("rest", kInt64, {1}).raw<int64_t>({-1}))
      .node(Op("Shape", {"x"}, {"s"}))
      .node(Op("Gather", {"s", "zero"}, {"b"}))
      .node(Op("Concat", {"b", "rest"}, {"t"}).integer("axis", 0))
      .node(Op("Reshape", {"x", "t"}, {"y"}))
      .output("y");
}

TEST(Inference, FoldsShapesAndCarriesSymbols) {
  const ir::Module module = Model(flattening_graph()).read();
  EXPECT_EQ(outcome_of(module).shape, "batch×(4*seq)");
  EXPECT_EQ(outcome_of(module, {{Binding::parse("x=2x3x4")}}).shape, "2×12");
  EXPECT_THAT(outcome_of(module, {{Binding::parse("x=2x3x5")}}).inference.notes,
              testing::ElementsAre(testing::HasSubstr("set aside")));
  EXPECT_THROW(infer(module, {{Binding::parse("z=1")}}), Error);
  EXPECT_THROW(Binding::parse("x=1xa"), Error);
}

TEST(Inference, GuessesNothing) {
  const Outcome unknown = outcome_of("2, 3", "4, 3", "%0 = my.op(%x); nn.dense(%0, %w)");
  EXPECT_EQ(unknown.shape, "");
  EXPECT_EQ(unknown.inference.costs[0].gap, Gap::UnknownOp);
  EXPECT_EQ(unknown.inference.costs[1].gap, Gap::UnknownShape);
  const Outcome shape_error = outcome_of("2, 3", "4, 5", "nn.dense(%x, %w)");
  EXPECT_EQ(shape_error.inference.costs[0].gap, Gap::ShapeError);
  EXPECT_EQ(shape_error.inference.shape_errors[0].second, "the inner dims differ: 3 and 5");
  const Graph either = Graph()
                           .input("a", tensor_type(kFloat, {"n"}))
                           .input("b", tensor_type(kFloat, {"m"}))
                           .node(Op("Add", {"a", "b"}, {"y"}))
                           .output("y");
  EXPECT_EQ(outcome_of(Model(either).read()).shape, "?");
}

TEST(Inference, AFunctionCountsForEachCall) {
  const Outcome outcome =
      outcome_of(relay(fmt::format("def @f(%a, %b) {{ nn.dense(%a, %b) }}\ndef @main(%x: {}, %w: {}) {{ %0 = "
                                   "@f(%x, %w); %1 = concatenate((%0, %0)); @f(%1, %w) }}",
                                   tensor("2, 3"), tensor("3, 3"))));
  EXPECT_EQ(outcome.shape, "4×3");
  EXPECT_EQ(outcome.macs, 18 + 36);
}

TEST(Inference, ALoopCountsOnceAndKeepsOnlyWhatHoldsOnEveryTurn) {
  const Graph body = Graph()
                         .input("i")
                         .input("go")
                         .input("grows")
                         .input("stays")
                         .node(Op("Concat", {"grows", "grows"}, {"grown"}).integer("axis", 0))
                         .node(Op("MatMul", {"stays", "x"}, {"stayed"}))
                         .output("go")
                         .output("grown")
                         .output("stayed");
  const Graph graph = Graph()
                          .input("x", tensor_type(kFloat, {3, 3}))
                          .node(Op("Loop", {"", "", "x", "x"}, {"a", "b"}).graph("body", body))
                          .output("a")
                          .output("b");
  const ir::Module module = Model(graph).read();
  const Outcome outcome = outcome_of(module);
  EXPECT_EQ(outcome.shape, "?×3");
  EXPECT_EQ(ir::shape_text(outcome.inference.type(module[module.main().blocks[0]].yields[1])), "3×3");
  EXPECT_EQ(outcome.macs, 27);
  EXPECT_TRUE(outcome.inference.costs[2].is_in_loop);
}

/// What the frameworks themselves worked out follows from the inputs alone.
TEST(Inference, AgreesWithTheFrameworks) {
  for (const char* name :
       {"tvm/relay/inception_v3.txt.gz", "tvm/relay/dcgan.txt.gz", "tvm/relay/mobilenet.txt.gz",
        "tvm/relay/lstm.txt.gz", "tvm/relax-0.27/convnet.txt", "megengine/fused_v2.mge",
        "megengine/quantized_v2.mge", "megengine/zoo_v2.mge", "paddle/pir/conv.json",
        "paddle/legacy/conv.pdmodel", "ge/control_flow.txt"}) {
    const ir::Module module =
        formats::read_last(formats::prepared(Source::open(std::string(IRSCOPE_ROOT "/fixtures/") + name)));
    EXPECT_THAT(infer(module).shape_errors, testing::IsEmpty()) << name;
    const Inference blind = infer(module, {.trusts_file = false});
    size_t agreed = 0;
    for (size_t i = 0; i < blind.types.size(); ++i) {
      const ir::Type* declared = ir::logical(module.values()[i].type);
      if (module.values()[i].role != ir::ValueRole::Plain || !ir::element_count(declared) ||
          !ir::element_count(blind.types[i]))
        continue;
      EXPECT_EQ(ir::shape_text(blind.types[i]), ir::shape_text(declared)) << name << " value " << i;
      ++agreed;
    }
    EXPECT_GT(agreed, 0) << name;
  }
}

}  // namespace
}  // namespace irscope::ops
