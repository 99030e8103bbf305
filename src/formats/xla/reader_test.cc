#include "formats/xla/reader.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "base/test_folder.h"
#include "formats/input.h"
#include "formats/registry.h"
#include "formats/xla/metadata.h"
#include "formats/xla/stages.h"
#include "ir/elements.h"
#include "ir/memory_plan.h"
#include "ir/print.h"
#include "ops/inference.h"

namespace irscope::formats::xla {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ir::Module read_text(std::string text, const ReadOptions& options = {}) {
  const auto source = Source::from_bytes("m.hlo", std::move(text));
  return read_hlo(source, split_hlo(*source)[0], options);
}

std::string entry(const std::string& body) { return "HloModule m\nENTRY e {\n" + body + "\n}\n"; }

std::string ir_of(std::string text) {
  const ir::Module module = read_text(std::move(text));
  EXPECT_THAT(module.warnings(), IsEmpty());
  return "\n" + ir::print(module);
}

const ir::Op& op_named(const ir::Module& module, std::string_view name) {
  const auto found = std::ranges::find_if(module.ops(), [&](const ir::Op& op) { return op.name == name; });
  if (found == module.ops().end()) throw Error("no such op");
  return *found;
}

std::string attr_of(const ir::Module& module, std::string_view op, std::string_view name) {
  const ir::Attr* attr = ir::find_attr(op_named(module, op).attrs, name);
  return attr != nullptr ? ir::attr_text(*attr) : "absent";
}

std::shared_ptr<const Source> fixture(const std::string& name) {
  return prepared(Source::open(IRSCOPE_ROOT "/fixtures/xla/" + name));
}

const std::string kLoop = R"(HloModule m
%turn (s: (s32[], f32[2])) -> (s32[], f32[2]) {
  %s = (s32[], f32[2]) parameter(0)
  %i = s32[] get-tuple-element((s32[], f32[2]) %s), index=0
  %kept = f32[2] get-tuple-element(%s), index=1
  %next = s32[] negate(s32[] %i)
  ROOT %t = (s32[], /*index=1*/f32[2]) tuple(%next, /*index=1*/%kept)
}
test {
  s = (s32[], f32[2]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  ROOT more = pred[] convert(i)
}
ENTRY e {
  x = f32[2] parameter(1)
  n = s32[] parameter(0)
  t = (s32[], f32[2]) tuple(n, x)
  w = (s32[], f32[2]) while(t), body=%turn, condition=test
  ROOT y = f32[2] get-tuple-element(w), index=1
}
)";

TEST(Hlo, CarriesEachTensorThroughALoopByItself) {
  EXPECT_EQ(ir_of(kLoop), R"(
^(%n: int32 scalar, %x: float32 2)
%2: int32 scalar <- %9, %3: float32 2 <- %8 = while(%n, %x) name=w
  condition:
    ^(%4: int32 scalar <- %n <-back %9, %5: float32 2 <- %x)
    %6: bool scalar = convert(%4) name=more
    yield %6
  body:
    ^(%7: int32 scalar <- %n <-back %9, %8: float32 2 <- %x)
    %9: int32 scalar = negate(%7) name=next
    yield %9, _
yield %3
)");
}

TEST(Hlo, GivesEachBranchItsOwnOperandAndStoresASharedOneOnce) {
  EXPECT_EQ(ir_of("f {\n a = f32[] parameter(0)\n ROOT b = f32[] abs(a)\n}\n"
                  "ENTRY e {\n p = pred[] parameter(0)\n x = f32[] parameter(1)\n y = f32[] parameter(2)\n"
                  " c = f32[] conditional(p, x, y), false_computation=f, true_computation=f\n}"),
            R"(
^(%p: bool scalar, %x: float32 scalar, %y: float32 scalar)
%3: float32 scalar <- %5 <- %7 = conditional(%p, %x, %y) name=c
  true:
    ^(%4: float32 scalar <- %x)
    %5: float32 scalar = $call(%4) @f
    yield %5
  false:
    ^(%6: float32 scalar <- %y)
    %7: float32 scalar = $call(%6) @f
    yield %7
yield %3
function @f
  ^(%8: float32 scalar)
  %9: float32 scalar = abs(%8) name=b
  yield %9
)");
}

TEST(Hlo, ReadsShapes) {
  EXPECT_EQ(
      ir_of(entry(
          "p = (bf16[8,128]{0,1:T(8,128)(2,1)S(1)}, (f8e4m3fn[<=4,?], token[]), (), c64[]) parameter(0)\n"
          "t = (f8e4m3fn[<=4,?], token[]) get-tuple-element(p), index=1\n"
          "k = token[] get-tuple-element(t), index=1")),
      "\n^(%p{0}: bfloat16 8×128 {0,1:T(8,128)(2,1)S(1)}, %p{1}: float8_e4m3fn ≤4×?, %p{2}: token, "
      "%p{3}: complex64 scalar)\nyield %p{2}\n");
}

TEST(Hlo, KeepsAttributesOfAnySpelling) {
  const ir::Module module = read_text(entry(R"(x = f32[2] parameter(0)
    c = f32[2] custom-call(x), custom_call_target="a\"b", literal=s32[2] {1, 2}, dims={0,-1},
      sharding={devices=[2,1]<=[2] last_tile_dim_replicate}, replica_groups=[2,2]<=[2,2]T(1,0),
      window={size=3x3 pad=1_1x0_0}, backend_config={"a":["},"]}, old="{\"b\":\061}", epsilon=1e-05)"));
  EXPECT_THAT(module.warnings(), IsEmpty());
  EXPECT_EQ(module.dialect().title_of(op_named(module, "c")), "a\"b");
  EXPECT_EQ(attr_of(module, "c", "literal"), "s32[2] {1, 2}");
  EXPECT_EQ(attr_of(module, "c", "dims"), "[0, -1]");
  EXPECT_EQ(attr_of(module, "c", "sharding"), "{devices=[2,1]<=[2] last_tile_dim_replicate}");
  EXPECT_EQ(attr_of(module, "c", "replica_groups"), "[2,2]<=[2,2]T(1,0)");
  EXPECT_EQ(attr_of(module, "c", "pad"), "1_1x0_0");
  EXPECT_EQ(attr_of(module, "c", "backend_config"), R"({"a":["},"]})");
  EXPECT_EQ(ir::find_attr(op_named(module, "c").attrs, "old")->as_str(), R"({"b":1})");
  EXPECT_EQ(attr_of(module, "c", "epsilon"), "1e-05");
}

TEST(Hlo, ReadsConstants) {
  const ir::Module module = read_text(entry(
      "a = f32[2,2] constant({ /*i0=0*/ { 1, -inf }, { 0.5, 1e+10 } })\n b = f32[20] constant({...})\n"
      "c = bf16[3] constant({0.1001, -2, inf})\n d = s32[3] constant({1, 2})\n e = pred[] constant(true)"));
  const auto data = [&](const char* name) { return module[op_named(module, name).results[0]].data; };
  EXPECT_EQ(data("a")->elements[1].as_real(), -INFINITY);
  EXPECT_EQ(data("a")->elements[3].as_real(), 1e10);
  EXPECT_EQ(data("b"), nullptr);
  EXPECT_EQ(data("c")->load(*data("c"), module.source()).bytes,
            std::string_view("\xcd\x3d\x00\xc0\x80\x7f", 6));
  EXPECT_THAT(data("d")->elements, IsEmpty());
  EXPECT_THROW(data("d")->load(*data("d"), module.source()), ParseError);
  EXPECT_EQ(data("e")->elements[0].as_int(), 1);
}

TEST(Hlo, LoadsALargeConstantAsAWeight) {
  const ir::Module module = read_last(fixture("assorted-verbose.hlo.gz"));
  const auto table = std::ranges::find(module.values(), ir::ValueRole::Weight, &ir::Value::role);
  ASSERT_NE(table, module.values().end());
  const ir::Payload payload = table->data->load(*table->data, module.source());
  EXPECT_EQ(ir::Coding::of("float32")->element(payload.bytes, 0).as_real(), -1);
  EXPECT_EQ(ir::Coding::of("float32")->element(payload.bytes, 95).as_real(), 2);
}

TEST(Hlo, WritesReducersAsFormulas) {
  const std::string parameters = " {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n";
  const ir::Module module = read_text("sum" + parameters + "ROOT c = f32[] add(a, b)\n}\nge" + parameters +
                                      "ROOT c = pred[] compare(b, a), direction=GE\n}\n"
                                      "ENTRY e {\n x = f32[2] parameter(0)\n s = f32[2] "
                                      "select-and-scatter(x, x, x), select=ge, scatter=sum\n}");
  EXPECT_EQ(module.ops().size(), 1U);
  EXPECT_EQ(attr_of(module, "s", "scatter"), "add");
  EXPECT_EQ(attr_of(module, "s", "select"), "compare[GE](p1, p0)");
}

TEST(Hlo, AReducerThatAPassLeftBehindHasNoOps) {
  const auto reducer = [](const std::string& name, const std::string& opcode) {
    return name + " {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT c = f32[] " + opcode +
           "(a, b)\n}\n";
  };
  const std::string entry = "ENTRY e {\n x = f32[2] parameter(0)\n s = f32[2] all-reduce(x), to_apply=sum\n}";
  EXPECT_EQ(read_text(reducer("sum", "add") + reducer("copy", "add") + entry).ops().size(), 1U);
  EXPECT_EQ(read_text(reducer("sum", "add") + reducer("other", "maximum") + entry).ops().size(), 2U);
}

TEST(Hlo, RunsTheBodyOfAnAsynchronousOpOnce) {
  EXPECT_EQ(ir_of(R"(f {
    a = f32[] parameter(0)
    ROOT b = f32[] abs(a)
  }, execution_thread="side"
  ENTRY e {
    x = f32[] parameter(0)
    s = ((f32[]), f32[], s32[]) async-start(x), calls=f
    c = s32[] get-tuple-element(s), index=2
    d = f32[] async-done(s), calls=f, control-predecessors={c, x}
  })"),
            R"(
^(%x: float32 scalar)
%1: float32 scalar, %2: float32 scalar <- %5, %3: int32 scalar = async-start(%x) name=s
  f:
    ^(%4: float32 scalar <- %x)
    %5: float32 scalar = abs(%4) name=b
    yield %5
%6: float32 scalar = async-done(%1, %2, %3) name=d after=s
yield %6
)");
}

TEST(Hlo, TakesScopesFromOpNames) {
  EXPECT_EQ(scope_of("jit(f)/jit(main)/net/while/body/cell/mul"), "net/cell");
  EXPECT_EQ(scope_of("jit(f)/cond/branch_1_fun/a/slice[start=1/2]"), "a");
  EXPECT_EQ(scope_of("model/dense/MatMul;model/other/Add"), "model/dense");
  EXPECT_EQ(scope_of(""), "");
}

TEST(Hlo, FindsSourcesAndGivesOnlyUniqueOrigins) {
  const ir::Module module = read_text(R"(HloModule m
FileNames
1 "lib/net.py"
FileLocations
1 {file_name_id=1 function_name_id=1 line=7 end_line=7 column=3 end_column=9}
StackFrames
2 {file_location_id=1 parent_frame_id=1}
f {
  a = f32[] parameter(0)
  ROOT inner = f32[] abs(a), metadata={op_name="cell/abs" stack_frame_id=2}
}
ENTRY e {
  x = f32[] parameter(0), metadata={op_name="params[\'w\']"}
  c = f32[] call(x), to_apply=f, metadata={op_name="jit(m)/layer"}
  one = f32[] negate(c), metadata={op_name="jit(m)/neg" source_file="old.py" source_line=4}
  two = f32[] negate(one), metadata={op_name="jit(m)/neg" source_file="old.py" source_line=4}
})");
  EXPECT_EQ(op_named(module, "inner").scope, "layer/cell");
  EXPECT_EQ(attr_of(module, "inner", "source"), "\"lib/net.py:7:3\"");
  EXPECT_THAT(op_named(module, "inner").origins, ElementsAre("abs of jit(m)/layer/cell/abs net.py:7:3"));
  EXPECT_EQ(attr_of(module, "one", "source"), "\"old.py:4\"");
  EXPECT_THAT(op_named(module, "one").origins, IsEmpty());
  EXPECT_EQ(module.values()[0].name, "params['w']");
  EXPECT_EQ(module.values()[0].role, ir::ValueRole::Weight);
}

TEST(Hlo, TakesTheInputsThatItIsTold) {
  const ir::Module module = read_text(kLoop, {{"x"}});
  EXPECT_EQ(module.values()[0].role, ir::ValueRole::Weight);
  EXPECT_EQ(module.values()[1].role, ir::ValueRole::Input);
  EXPECT_THROW(read_text(kLoop, {{"z"}}), Error);
}

TEST(Hlo, CountsTransposedConvolutionsAndLibraryCalls) {
  const ir::Module module = read_text(entry(R"(x = f32[1,4,4,2] parameter(0)
    w = f32[3,3,2,5] parameter(1)
    y = f32[1,2,2,5] parameter(2)
    m = f32[6,7] parameter(3)
    up = f32[1,9,9,5] convolution(x, w), window={size=3x3 pad=2_2x2_2 lhs_dilate=2x2}, dim_labels=b01f_01io->b01f
    a = (f32[1,2,2,5], u8[0]) custom-call(x, w), window={size=3x3}, dim_labels=b01f_01io->b01f,
      custom_call_target="__cudnn$convForward"
    b = (f32[1,4,4,2], u8[0]) custom-call(y, w), window={size=3x3}, dim_labels=b01f_01io->b01f,
      custom_call_target="__cudnn$convBackwardInput"
    c = (f32[3,3,2,5], u8[0]) custom-call(x, y), window={size=3x3}, dim_labels=b01f_01io->b01f,
      custom_call_target="__cudnn$convBackwardFilter"
    d = (f32[6,6], s8[64]) custom-call(m, m), custom_call_target="__cublas$gemm",
      backend_config={"dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["1"]}}
    e = f32[6,6] custom-call(m, m), custom_call_target="mine")"));
  const ops::Inference inference = ops::infer(module);
  std::vector<int64_t> macs(inference.costs.size());
  std::ranges::transform(inference.costs, macs.begin(),
                         [](const ops::Cost& cost) { return cost.macs.value_or(-1); });
  EXPECT_THAT(macs, ElementsAre(16 * 90, 4 * 90, 4 * 90, 4 * 90, 36 * 7, -1));
  EXPECT_EQ(inference.costs.back().gap, ops::Gap::UnknownOp);
}

TEST(Hlo, TakesAddressesFromTheBufferAssignment) {
  const TestFolder folder;
  const std::string path = folder.write(
      "m.txt",
      "HloModule m, is_scheduled=true\nENTRY e {\n x = f32[4] parameter(0)\n k = f32[] constant(1)\n"
      "a = (f32[4], f32[2]) custom-call(x, k)\n g = f32[2] get-tuple-element(a), index=1\n"
      "b = f32[1,2] bitcast(g)\n}\n");
  const std::string start =
      "BufferAssignment:\nallocation 0: size 16, parameter 0:\n value: <0 x @0> (size=16,offset=0): f32[4]\n"
      "allocation 1: size 4, constant:\n value: <1 k @0> (size=4,offset=0): f32[]\n"
      "allocation 2: 0x5a, size 72, preallocated-temp:\n";
  folder.write("m-buffer-assignment.txt", start + " value: <2 a{1} @0> (size=8,offset=64): f32[2]\n");
  const ir::Module module = read_last(Source::open(path));
  std::vector<std::string> ranges;
  for (const ir::Allocation& allocation : module.dialect().allocations(module))
    ranges.push_back(fmt::format("%{} {}+{}", allocation.value.index, allocation.address, allocation.bytes));
  EXPECT_THAT(ranges, ElementsAre("%0 0+16", "%3 80+8", "%4 80+8"));

  folder.write("m-buffer-assignment.txt", start + " value: <2 other @0> (size=8,offset=64): f32[2]\n");
  const ir::Module stale = read_last(Source::open(path));
  EXPECT_THAT(stale.warnings(),
              ElementsAre(HasSubstr("assignment.txt:7:9: the module has no such value as 'other'")));
  EXPECT_THAT(stale.dialect().allocations(stale), IsEmpty());
}

TEST(Hlo, DecodesTheNamesOfDumps) {
  const auto decoded = [](std::string_view file) -> std::string {
    const std::optional<DumpName> name = decode_hlo_name(file);
    if (!name || name->is_companion) return name ? "companion" : "none";
    return fmt::format("{}|{}|{}{}|{}", name->graph_id, name->number, name->label.is_before ? "before " : "",
                       name->label.name, name->label.phase);
  };
  EXPECT_EQ(decoded("module_0002.jit_f.0007.main.after_cse.before_dce.txt"), "0002.jit_f|0007|cse|main");
  EXPECT_EQ(decoded("module_0002.g.1234.0000.p.after_pipeline-start.before_a.txt"),
            "0002.g.1234|0000|before p|p");
  EXPECT_EQ(decoded("module_0002.f.0013.copies.after_adding.txt"), "0002.f|0013|adding|copies");
  EXPECT_EQ(decoded("17.module_0002.g.12.sm_8.0_gpu_after_optimizations.txt"),
            "0002.g.12||after_optimizations|");
  EXPECT_EQ(decoded("module_0002.f.before_optimizations.txt"), "0002.f||before_optimizations|");
  EXPECT_EQ(decoded("module_0002.g.12.sm_8.0_gpu_after_optimizations-buffer-assignment.txt"), "companion");
  EXPECT_EQ(decoded("module_0002.f.ir-no-opt.ll"), "companion");
  EXPECT_EQ(decoded("module_list.a.txt"), "none");
}

TEST(Hlo, SplitsALog) {
  const auto source =
      Source::from_bytes("log", "starting\n*** Begin module_0000.m.before_optimizations.txt ***\n" + kLoop +
                                    "*** End ***\n" + kLoop + "done\n");
  ASSERT_EQ(detect_format(*source).name, "hlo");
  const std::vector<Piece> pieces = split_hlo(*source);
  ASSERT_EQ(pieces.size(), 2U);
  EXPECT_EQ(pieces[0].label.name, "before_optimizations");
  for (const Piece& piece : pieces) EXPECT_THAT(read_hlo(source, piece, {}).warnings(), IsEmpty());
}

TEST(Hlo, TellsWhatItLoses) {
  const auto error_in = [](const std::string& body) {
    const ir::Module module = read_text(entry("x = (f32[]) parameter(0)\n" + body + "\nlast = f32[] iota()"));
    EXPECT_EQ(module.ops().back().name, "last");
    return module.is_partial() ? module.warnings()[0] : "nothing";
  };
  EXPECT_EQ(error_in("y = f32[a] abs(x)"), "m.hlo:4:9: expected a dimension, found 'a] abs(x)'");
  EXPECT_EQ(error_in("y = f32[] call(x), to_apply=f"), "m.hlo:4:1: there is no computation 'f'");
  EXPECT_THAT(error_in("y = f32[] get-tuple-element(x), index=1"), HasSubstr("no element of this index"));
  EXPECT_THAT(error_in("y = (f32[]) tuple(x, x)"), HasSubstr("do not fill its shape"));
  EXPECT_THAT(error_in("y = f32[] parameter(2)"), HasSubstr("do not count up"));
  EXPECT_THAT(error_in("y = f32[] while(x)"), HasSubstr("this while cannot have 0 computations"));
  EXPECT_THAT(error_in("y = " + std::string(5000, '(')), HasSubstr("nested more than"));
}

TEST(Hlo, StaysLinearWhereCallsMultiplyOrGoDeep) {
  for (const char* second : {"", "c = f32[] call(b), to_apply=f{0}\n"}) {
    std::string text = "f0 {\n a = f32[] parameter(0)\n}\n";
    for (int i = 0; i < 3000; ++i) {
      text += fmt::format("f{} {{\n a = f32[] parameter(0)\n b = f32[] call(a), to_apply=f{}\n{}}}\n", i + 1,
                          i, fmt::format(fmt::runtime(second), i));
    }
    EXPECT_EQ(read_text(text).ops().size(), *second == 0 ? 3000U : 6000U);
  }
  std::string wide = "t = (f32[]";
  for (int i = 0; i < 2000; ++i) wide += ", f32[]";
  wide += ") parameter(0)\n";
  for (int i = 0; i < 2000; ++i) wide += "u = f32[] custom-call(t)\n";
  EXPECT_THAT(read_text(entry(wide)).warnings()[0], HasSubstr("wide tuples"));
}

/// Nothing if it is refused.
std::optional<bool> is_read_as_partial(const std::string& text) {
  try {
    const ir::Module module = read_text(text);
    EXPECT_EQ(ops::infer(module).costs.size(), module.ops().size());
    return module.is_partial();
  } catch (const ParseError&) {
    return std::nullopt;
  }
}

TEST(Hlo, NoticesEveryCutAndSurvivesCorruption) {
  std::mt19937 random(1);
  for (const char* name :
       {"assorted-verbose.hlo.gz", "assorted-canonical.hlo.gz", "cnn.hlo", "sharded.hlo"}) {
    const std::string text(fixture(name)->bytes());
    for (int trial = 0; trial < 150; ++trial) {
      const size_t cut = random() % text.rfind('}');
      EXPECT_NE(is_read_as_partial(text.substr(0, cut)), false) << name << " cut at " << cut;
      std::string damaged = text;
      for (int i = 0; i < 4; ++i) damaged[random() % text.size()] = text[random() % text.size()];
      is_read_as_partial(damaged);
    }
  }
}

}  // namespace
}  // namespace irscope::formats::xla
