#include "formats/megengine/numbering.h"
#include "formats/megengine/op_types.h"
#include "formats/megengine/testing.h"

namespace irscope::formats::megengine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each op with its attributes, and the op and the result that each operand comes from.
std::vector<std::string> wiring(const ir::Module& module) {
  std::vector<std::string> lines;
  for (const ir::Op& op : module.ops()) {
    std::string line = op.type.string() + " gives " + std::to_string(op.results.size());
    for (const ir::Operand& operand : op.operands) {
      line += " " + std::to_string(module[operand.value].op.index) + ":" +
              std::to_string(module[operand.value].index);
    }
    for (const ir::Attr& attr : op.attrs) {
      if (module.dialect().role(op, attr) == ir::AttrRole::Bookkeeping) continue;
      line += " " + attr.name().string() + "=" + ir::attr_text(attr);
    }
    lines.push_back(line);
  }
  return lines;
}

TEST(MgeTypes, AreFoundByEitherHash) {
  EXPECT_EQ(type_of_id(0xd6c488c11172ec08), "Elemwise");
  EXPECT_EQ(type_of_id(0xebb39bdd9278b6da), "Elemwise");
  EXPECT_EQ(type_of_id(0x0589235f97273d9f), "Convolution");
  EXPECT_EQ(type_of_id(1), "");
}

// Version 2 writes out the types and the results that version 1 leaves to the reader.
TEST(MgeModel, BothVersionsGiveOneGraph) {
  for (const std::string name : {"named", "fused", "zoo", "quantized", "shared"}) {
    EXPECT_EQ(wiring(read_bytes(fixture(name + "_v1.mge"))), wiring(read_bytes(fixture(name + "_v2.mge"))))
        << name;
  }
}

TEST(MgeModel, ParametersHaveTheValuesOfTheScript) {
  const ir::Module zoo = read_bytes(fixture("zoo_v1.mge"));
  const auto param = [&](std::string_view type, std::string_view name) {
    return text_of(first_op(zoo, type).attrs, name);
  };
  EXPECT_EQ(param("Split", "axis"), "1");
  EXPECT_EQ(param("TopK", "mode"), "VALUE_IDX_SORTED");
  EXPECT_EQ(param("Padding", "back_offset_dim2"), "2");
  EXPECT_EQ(param("Padding", "padding_val"), "0.5");
  EXPECT_EQ(param("LayerNorm", "eps"), "0.25");
  EXPECT_EQ(param("GroupNorm", "group"), "2");
  EXPECT_EQ(param("GeneralNorm", "eps"), "0.125");
  EXPECT_EQ(param("Resize", "imode"), "NEAREST");
  EXPECT_EQ(param("Dimshuffle", "pattern"), "[0, 2, 3, 1]");
  EXPECT_EQ(param("AxisAddRemove", "desc"), "[add(1)]");
  EXPECT_EQ(param("Subtensor", "index"), "[1[:end]]");
  EXPECT_EQ(param("Softmax", "axis"), "2");
  EXPECT_EQ(param("Elemwise", "mode"), "GELU");
  EXPECT_EQ(param("Reduce", "mode"), "MAX");
}

TEST(MgeModel, BoundsOfASliceAreNamed) {
  const ir::Module zoo = read_bytes(fixture("zoo_v2.mge"));
  std::vector<std::string> bounds;
  for (const ir::Op& op : zoo.ops()) {
    if (op.type != "Subtensor") continue;
    for (const ir::Operand& bound : op.operands.subspan(1))
      bounds.push_back(bound.port.string() + "=" + ir::elements_text(*zoo[bound.value].data));
  }
  EXPECT_THAT(bounds, ElementsAre("end=3", "idx=0", "begin=1", "end=3"));
}

TEST(MgeModel, NamesGiveScopesAndModesGiveTitles) {
  const ir::Module net = read_bytes(fixture("named_v2.mge"));
  EXPECT_EQ(first_op(net, "Convolution").scope, "net/stem");
  const ir::Op& relu = first_op(net, "Elemwise");
  EXPECT_EQ(relu.name, "net.RELU[0]");
  EXPECT_EQ(relu.kind, ir::OpKind::Activation);
  EXPECT_EQ(net.dialect().title_of(relu), "RELU");
  EXPECT_EQ(text_of(net.attrs(), "container"), "\"mgv2\"");
}

TEST(MgeModel, QuantisedWeightsAreTheirIntegers) {
  const ir::Module module = read_bytes(fixture("quantized_v1.mge"));
  const ir::Op& conv = first_op(module, "ConvBiasForward");
  const ir::Value& filter = module[conv.operands[1].value];
  EXPECT_EQ(ir::type_text(filter.type), "int8 4×4×1×1");
  EXPECT_EQ(text_of(filter.attrs, "quantization"), "QuantizedS8(scale=0.25)");
  EXPECT_EQ(filter.data->elements[0].as_int(), -8);
  EXPECT_EQ(text_of(conv.attrs, "output_dtype"), "QuantizedS8(scale=2)");
}

TEST(MgeModel, AHolderGivesAWeightForEachTensor) {
  const ir::Module module = read_bytes(fixture("shared_v1.mge"));
  std::vector<double> firsts;
  for (ir::ValueId id : first_op(module, "MultipleDeviceTensorHolder").results) {
    EXPECT_EQ(module[id].role, ir::ValueRole::Weight);
    firsts.push_back(module[id].data->elements[0].as_real());
  }
  EXPECT_THAT(firsts, testing::UnorderedElementsAre(3, 4));
}

TEST(MgeModel, TestCasesAreAsides) {
  for (const char* name : {"testcase_v1.mge", "testcase_v2.mge"}) {
    const std::string bytes = fixture(name);
    const std::vector<Piece> pieces = pieces_of(format_named("mge"), *Source::from_bytes("f", bytes));
    ASSERT_EQ(pieces.size(), 2U);
    EXPECT_FALSE(pieces[0].label.is_aside);
    EXPECT_TRUE(pieces[1].label.is_aside);
    EXPECT_THAT(read_bytes(bytes.substr(0, pieces[0].end)).warnings(),
                ElementsAre(HasSubstr("should have 1 test case after the model, but has 0")));
  }
}

TEST(MgeModel, AnUnknownTypeKeepsItsIdAndItsPlace) {
  std::string bytes = fixture("fused_v1.mge");
  bytes[bytes.find("\xda\xb6\x78\x92\xdd\x9b\xb3\xeb")] = 0;
  const ir::Module module = read_bytes(bytes);
  EXPECT_EQ(first_op(module, "Unknown_ebb39bdd9278b600").operands.size(), 2U);
  EXPECT_THAT(module.warnings(), ElementsAre(HasSubstr("has the id ebb39bdd9278b600")));
  EXPECT_FALSE(module.is_partial());
}

TEST(MgeModel, ACutIsNamedAsTheCause) {
  EXPECT_THAT(
      refusal(fixture("fused_v1.mge").substr(0, 100)),
      HasSubstr("byte 100: cannot read it as MegEngine model: the file is cut short before the graph"));
}

TEST(MgeModel, ASizeThatStartsAsAPickleDoesIsNoPickle) {
  std::string bytes = fixture("shared_v2.mge");
  bytes.replace(0, 3, "\x80\x04\x01");
  bytes.resize(4 + 0x010480);
  EXPECT_EQ(read_bytes(bytes).ops().size(), 4U);
}

TEST(MgeModel, SurvivesDamage) {
  for (const char* name : {"zoo_v1.mge", "quantized_v2.mge", "shared_v1.mge"})
    expect_damage_is_survived(fixture(name));
}

TEST(MgeNumbering, FindsACountThatTheTypeDoesNotGive) {
  // A BatchNorm from before it had a reserve has three results.
  std::vector<OpRecord> ops = {{.type = "Host2DeviceCopy"},
                               {.type = "BatchNorm", .inputs = {0, 0, 0}},
                               {.type = "Elemwise", .inputs = {3}}};
  EXPECT_TRUE(number_outputs(ops, {4}));
  EXPECT_THAT(ops[1].outputs, ElementsAre(1, 2, 3));
}

TEST(MgeNumbering, DoesNotChooseBetweenTwoAnswers) {
  std::vector<OpRecord> ops = {{.type = "A"}, {.type = "B"}, {.type = "Elemwise", .inputs = {0, 2}}};
  EXPECT_FALSE(number_outputs(ops, {3}));
}

}  // namespace
}  // namespace irscope::formats::megengine
