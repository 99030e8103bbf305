#include <gmock/gmock.h>

#include "base/test_folder.h"
#include "diff/test_net.h"
#include "formats/ge/test_support.h"
#include "formats/ge/test_wire.h"

namespace irscope::diff::test {
namespace {

namespace onnx = formats::onnx::test;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> relay_details(const std::string& before, const std::string& after,
                                       const Options& options = {}) {
  return compare_texts("fn (%x, %y) { " + before + " }", "fn (%x, %y) { " + after + " }", options).details();
}

/// Twenty ops in a row, each with `fields`.
Compared compare_ge(const std::string& before, const std::string& after, const Options& options = {}) {
  const auto graph = [](const std::string& fields) {
    std::string ops = formats::ge::op_def("n0", "Data", "output_desc {}");
    for (int i = 1; i <= 20; ++i)
      ops += formats::ge::op_def(fmt::format("n{}", i), "Relu",
                                 fmt::format("input: 'n{}:0' {} {}", i - 1, fields,
                                             contains(fields, "output_desc") ? "" : "output_desc {}"));
    return formats::ge::graph_def("g", ops);
  };
  return compare_texts(graph(before), graph(after), options);
}

ir::Module gemm(const onnx::Node& node, float weight = 2,
                const std::string& input = onnx::tensor_type(onnx::kFloat, {1, 2})) {
  return onnx::Model(onnx::Graph()
                         .input("x", input)
                         .initializer(onnx::Tensor("w", onnx::kFloat, {2}).raw<float>({1, weight}))
                         .node(node)
                         .output("y"))
      .read();
}

onnx::Node gemm_node() { return {"Gemm", {"x", "w"}, {"y"}}; }

TEST(Details, SayWhichAttributeChangedFromWhatToWhat) {
  EXPECT_THAT(relay_details("sum(%x, axis=[1])", "sum(%x, axis=[2], keepdims=True)"),
              ElementsAre("axis: [1] → [2]", "keepdims: none → true"));
  EXPECT_THAT(relay_details("sum(%x, axis=[1])", "sum(%x, axis=[2])", {.ignored_attrs = {"ax*"}}), IsEmpty());
}

TEST(Details, OperandOrderCountsUnlessTheOpIsCommutative) {
  const std::string ends = "%0 = exp(%x); %1 = tanh(%y); ";
  EXPECT_THAT(relay_details(ends + "add(%0, %1)", ends + "add(%1, %0)"), IsEmpty());
  EXPECT_THAT(relay_details(ends + "subtract(%0, %1)", ends + "subtract(%1, %0)"),
              ElementsAre("operand 0: exp id:0 → tanh id:1", "operand 1: tanh id:1 → exp id:0"));
}

TEST(Details, AChangedLiteralIsAChange) {
  EXPECT_THAT(relay_details("add(%x, 1f)", "add(%x, 2f)"), ElementsAre("operand 1 weight: 1 → 2"));
}

TEST(Details, ANewlyInferredTypeIsAChangeOnlyIfStrict) {
  const std::string typed = "exp(%x) /* ty=Tensor[(2, 3), float32] */";
  EXPECT_THAT(relay_details("exp(%x)", typed), IsEmpty());
  EXPECT_THAT(relay_details("exp(%x)", typed, {.is_strict = true}), ElementsAre("shape: none → float32 2×3"));
  EXPECT_THAT(relay_details(typed, "exp(%x) /* ty=Tensor[(2, 4), float16] */"),
              ElementsAre("dtype: float32 → float16", "shape: 2×3 → 2×4"));
}

TEST(Details, ASpelledOutDefaultOrANewNameIsAChangeOnlyIfStrict) {
  const onnx::Node spelled = gemm_node().name("b").real("alpha", 1);
  EXPECT_THAT(Compared(gemm(gemm_node().name("a")), gemm(spelled)).details(), IsEmpty());
  EXPECT_THAT(Compared(gemm(gemm_node().name("a")), gemm(spelled), {.is_strict = true}).details(),
              ElementsAre("name: a → b", "alpha: none → 1"));
  EXPECT_THAT(Compared(gemm(gemm_node()), gemm(gemm_node().real("alpha", 2))).details(),
              ElementsAre("alpha: none → 2"));
}

TEST(Details, LongTextShowsItsFirstUnlikeLine) {
  const auto with = [](const std::string& line) {
    return gemm(gemm_node().string("code", std::string(99, 'a') + "\n" + line + "\n" + std::string(99, 'z')));
  };
  EXPECT_THAT(Compared(with("  x = 1"), with("  x = 2")).details(),
              ElementsAre("code: line 2 has x = 1 → line 2 has x = 2"));
}

TEST(Details, AWeightIsReportedOnItsUser) {
  EXPECT_THAT(Compared(gemm(gemm_node(), 2), gemm(gemm_node(), 3)).details(),
              ElementsAre("operand 1 weight: [1, 2] → [1, 3]"));
}

TEST(Details, AWeightIsTheSameInTextAndInBinary) {
  namespace wire = formats::ge::wire;
  const std::string data(70, 'a');
  const auto text = [](const std::string& spelled) {
    const std::string desc = "dtype: DT_INT8 shape { dim: 70 }";
    return formats::ge::from_proto("op { name: 'w' type: 'Const' output_desc { " + desc +
                                   " } attr { key: 'value' value { t { desc { " + desc + " } data: '" +
                                   spelled + "' } } } }");
  };
  const auto binary = [&] {
    const std::string tensor = wire::bytes(1, wire::int8s(70)) + wire::bytes(2, data);
    return formats::ge::from_air(wire::op(
        "w", "Const", wire::bytes(34, wire::int8s(70)) + wire::attr(10, "value", wire::bytes(12, tensor))));
  };
  EXPECT_THAT(Compared(text(data), binary()).patterns(), IsEmpty());
  EXPECT_THAT(Compared(text("b" + data.substr(1)), binary()).patterns(),
              ElementsAre("1× Const: weight changed"));
}

TEST(Details, BindingAnInputsDimIsAChange) {
  EXPECT_THAT(
      Compared(gemm(gemm_node(), 2, onnx::tensor_type(onnx::kFloat, {"n", 2})), gemm(gemm_node())).details(),
      ElementsAre("input x shape: n×2 → 1×2"));
}

TEST(Details, InputsAndUnseenWeightsGoByTheirNames) {
  EXPECT_THAT(compare_texts("fn (%data, %mask) { subtract(%data, %mask) }",
                            "fn (%data, %mask) { subtract(%mask, %data) }")
                  .details(),
              ElementsAre("operand 0: input data → input mask", "operand 1: input mask → input data"));
  EXPECT_THAT(compare_texts("fn (%data, %mask) { subtract(%data, %mask) }",
                            "fn (%mask, %data) { subtract(%data, %mask) }")
                  .details(),
              ElementsAre("input mask position: 1 → 0", "input data position: 0 → 1"));
  EXPECT_THAT(compare_texts("fn (%x, %q, %k) { nn.dense(nn.dense(%x, %q), %k) }",
                            "fn (%x, %q, %k) { nn.dense(nn.dense(%x, %k), %q) }")
                  .details(),
              ElementsAre("operand 1: weight q → weight k", "operand 1: weight k → weight q"));
}

TEST(Details, ExternalWeightsAreCompared) {
  const TestFolder folder;
  const auto model = [&](const std::string& name, float last) {
    folder.write(name + "/w.bin", onnx::bytes_of<float>({1, last}));
    const onnx::Graph graph = onnx::Graph()
                                  .input("x")
                                  .initializer(onnx::Tensor("w", onnx::kFloat, {2}).external("w.bin"))
                                  .node(gemm_node())
                                  .output("y");
    return formats::read_last(Source::open(folder.write(name + "/m.onnx", onnx::Model(graph).bytes())));
  };
  EXPECT_THAT(Compared(model("a", 2), model("b", 3)).details(),
              ElementsAre("operand 1 weight: [1, 2] → [1, 3]"));
}

TEST(Details, ADtypeChangesEvenAsTheShapeBecomesKnown) {
  const std::string shapeless = onnx::field(1, onnx::int_field(1, onnx::kFloat));
  EXPECT_THAT(Compared(gemm(gemm_node(), 2, shapeless),
                       gemm(gemm_node(), 2, onnx::tensor_type(onnx::kFloat16, {1, 2})))
                  .details(),
              ElementsAre("input x dtype: float32 → float16"));
}

TEST(Details, AFaultyFusionDoesNotLookSound) {
  const auto model = [](bool is_fused, int stride, float weight) {
    onnx::Graph graph = onnx::Graph()
                            .input("x")
                            .initializer(onnx::Tensor("w", onnx::kFloat, {2}).raw<float>({1, weight}))
                            .output("y");
    graph.node(onnx::Node(is_fused ? "FusedConv" : "Conv", {"x", "w"}, {is_fused ? "y" : "c"})
                   .domain(is_fused ? "com.microsoft" : "")
                   .integers("strides", {stride}));
    return onnx::Model(is_fused ? graph : graph.node(onnx::Node("Relu", {"c"}, {"y"}))).read();
  };
  EXPECT_THAT(Compared(model(false, 1, 2), model(true, 1, 2)).details(), IsEmpty());
  const Compared faulty(model(false, 1, 2), model(true, 2, 3));
  EXPECT_THAT(faulty.details(), ElementsAre("strides: [1] → [2]", "operand 1 weight: [1, 2] → [1, 3]"));
  EXPECT_THAT(faulty.patterns(), ElementsAre("1× Conv + Relu → FusedConv", "1× FusedConv: strides changed"));
}

TEST(Details, AFunctionThatGoesToAnotherCompilerSaysSo) {
  const auto calling = [](const std::string& compiler) {
    return "%0 = fn (%p, Compiler=\"" + compiler + "\") { exp(%p) }; %0(%x)";
  };
  EXPECT_THAT(relay_details(calling("dnnl"), calling("tensorrt")),
              ElementsAre(testing::ContainsRegex("Compiler=.dnnl. → .*Compiler=.tensorrt")));
}

TEST(Details, StreamsChangeButForTheLateRewriteToZero) {
  EXPECT_THAT(compare_ge("", "stream_id: 2").patterns(), ElementsAre("20× stream 0 → 2"));
  EXPECT_THAT(compare_ge("stream_id: -1", "").patterns(), IsEmpty());
  EXPECT_THAT(compare_ge("stream_id: -1", "", {.is_strict = true}).patterns(),
              ElementsAre("20× stream -1 → 0"));
}

TEST(Details, ASweepIsOneLineAndBookkeepingNone) {
  EXPECT_THAT(compare_ge("", "input_i: 512 output_i: 1024").patterns(),
              ElementsAre("20× annotated: input_i, output_i"));
  EXPECT_THAT(compare_ge("id: 1", "id: 2").patterns(), IsEmpty());
  EXPECT_THAT(compare_ge("id: 1", "id: 2", {.is_strict = true}).patterns(), ElementsAre("20× annotated: id"));
}

TEST(Details, LayoutsAndControlEdges) {
  const auto laid_out = [](std::string_view layout) {
    return fmt::format("output_desc {{ dtype: DT_FLOAT shape {{ dim: [1, 2, 2, 2] }} layout: '{}' }}",
                       layout);
  };
  EXPECT_THAT(compare_ge(laid_out("NCHW"), laid_out("NHWC")).patterns(),
              ElementsAre("20× layout NCHW → NHWC"));
  EXPECT_THAT(compare_ge("", "input: 'n0:-1'").patterns(), ElementsAre("20× control edges changed"));
}

}  // namespace
}  // namespace irscope::diff::test
