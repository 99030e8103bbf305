#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "formats/tvm/relax_reader.h"
#include "formats/tvm/relax_split.h"
#include "ir/print.h"

namespace irscope::formats::tvm {
namespace {

ir::Module read_script(std::string text) {
  const auto source = Source::from_bytes("m.py", std::move(text));
  const std::vector<Piece> pieces = split_relax(*source);
  if (pieces.empty()) throw ParseError(0, "no module");
  return read_relax(source, pieces[0], {});
}

std::string script_ir(std::string text) {
  const ir::Module module = read_script(std::move(text));
  EXPECT_THAT(module.warnings(), testing::IsEmpty());
  return "\n" + ir::print(module);
}

const std::string kScript = R"py(# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func
    def k(a: T.handle):
        T.evaluate(0)

    @R.function
    def main(x: R.Tensor(("n", 4), dtype="float32"), c: R.Tensor((), dtype="bool")):
        n = T.int64()
        R.func_attr({"num_input": 1})
        cls = Module
        with R.dataflow():
            lv = R.call_tir(cls.k, (x,), out_sinfo=[R.Tensor((n * 2,), dtype="int8"), R.Tensor(ndim=2)])
            R.output(lv)
        if c:
            r = lv[0]
        else:
            r = R.pad(
                x, R.shape([n, 2]), width=[1, -1], eps=1e-05, map=lambda i, j: (j, i)
            )
        return (r, x)
)py";

TEST(Relax, ReadsKernelsBranchesAndSymbols) {
  EXPECT_EQ(script_ir(kScript), R"ir(
^(%x: float32 n×4, %c: bool scalar weight)
%2: (int8 n * 2, ?×?) = relax.call_tir(%x) name=k {func="k", tir="@T.prim_func\ndef k(a: T.handle):\n    T.evaluate(0)"}
%r <- %r <- %r = $if(%c)
  then:
    %r: int8 n * 2 = $get(%2) {index=0}
    yield %r
  else:
    %r = relax.pad(%x, %[n, 2]) {width=[1, -1], eps=1e-05, map=lambda i, j: (j, i)}
    yield %r
%7 = $tuple(%r, %x)
yield %7
)ir");
}

TEST(Relax, MakesReadersDependOnTheKernelThatFillsATensor) {
  const ir::Module module = read_script(R"py(@R.function
def main(x):
    a = R.builtin.alloc_tensor(R.shape([1]))
    b = R.builtin.alloc_tensor(R.shape([2]))
    R.call_packed("f", x, a, b)
    c = b
    R.call_packed("check", x)
    return R.add(c, a)
)py");
  const ir::Op& kernel = module.ops()[2];
  EXPECT_EQ(kernel.kind, ir::OpKind::Call);
  EXPECT_EQ(module.ops()[3].kind, ir::OpKind::Effect);
  ASSERT_EQ(kernel.results.size(), 2U);
  EXPECT_EQ(module.ops()[4].operands[0].value, kernel.results[1]);
  EXPECT_EQ(module.ops()[4].operands[1].value, kernel.results[0]);
}

TEST(Relax, KeepsTheEdgesOfArithmeticAndWarnsOfUnknownNames) {
  const ir::Module module = read_script("@R.function\ndef f[n](a, b):\n    return R.add(a * b, z, n)\n");
  EXPECT_EQ(ir::print(module),
            "^(%a, %b)\n%2 = $expr(%a, %b) {text=a * b}\n%5 = relax.add(%2, ?z, %n)\nyield %5\n");
  EXPECT_THAT(module.warnings(), testing::ElementsAre("m.py:3:25: z is not defined"));
}

TEST(Relax, StoresARecursiveMainOnce) {
  const ir::Module module = read_script(
      "@I.ir_module\nclass M:\n    @R.function\n    def main(x):\n        y = M.main(R.abs(x))\n        "
      "return y\n");
  ASSERT_EQ(module.functions().size(), 1U);
  EXPECT_EQ(std::ranges::count(module.ops(), ir::FunctionId(0), &ir::Op::callee), 2);
}

TEST(Relax, NamesTheModulesOfALogAndSetsTirAside) {
  const std::string tir =
      "@I.ir_module\nclass Module:\n    @T.prim_func\n    def k():\n        T.evaluate(0)\n";
  const auto log = Source::from_bytes(
      "log", "After Running Pass: transform.PassInfo(opt_level=2, name=\"A\", required=())\n" + tir +
                 "before B: " + kScript + "\n# Metadata omitted. Use show_meta=True.\n" + kScript);
  EXPECT_EQ(detect_relax(*log), Confidence::Maybe);
  const std::vector<Piece> pieces = split_relax(*log);
  ASSERT_EQ(pieces.size(), 3U);
  EXPECT_EQ(std::tuple(pieces[0].label.name, pieces[0].label.opt_level, pieces[0].label.is_aside),
            std::tuple("A", 2, true));
  EXPECT_EQ(std::tuple(pieces[1].label.name, pieces[1].label.is_before, pieces[1].label.is_aside),
            std::tuple("B", true, false));
  EXPECT_EQ(pieces[2].label.name, "");
  EXPECT_EQ(read_relax(log, pieces[0], {}).ops()[0].name, "k");
  EXPECT_EQ(detect_relax(*Source::from_bytes("log", tir + "def @main(%x) {\n  %x\n}")), Confidence::No);
}

TEST(Relax, RefusesEndlessNesting) {
  std::string steps;
  for (int i = 0; i < 5000; ++i) steps += "[0]";
  for (const std::string& tail : {std::string(5000, '('), steps}) {
    EXPECT_THAT(read_script("@R.function\ndef f(x):\n    return x" + tail).warnings(),
                testing::ElementsAre(testing::HasSubstr("nested more than 1000 deep")));
  }
}

TEST(Relax, AnInfinityIsANumberInEachSpelling) {
  const auto clipped = [](const std::string& bound) {
    return script_ir("@R.function\ndef main(x: R.Tensor((2,), dtype=\"float32\")):\n    y = R.clip(x, " +
                     bound + ", T.float64(1.5))\n    return y\n");
  };
  std::string expected = clipped("T.float64(-2.5)");
  expected.replace(expected.find("-2.5"), 4, "-inf");
  for (const char* bound : {"-inf", "T.float64(-inf)", R"(T.float64("-inf"))", R"(float("-inf"))",
                            R"(R.prim_value(T.float64("-inf")))"}) {
    EXPECT_EQ(clipped(bound), expected) << bound;
  }
}

TEST(Relax, SurvivesDamage) {
  std::mt19937 random(1);
  const auto is_whole = [](const std::string& text) {
    try {
      const ir::Module module = read_script(text);
      return !ir::print(module).empty() && !module.is_partial();
    } catch (const ParseError&) {
      return false;
    }
  };
  size_t whole = 0;
  for (size_t size = 1; size < kScript.rfind("return"); ++size) {
    EXPECT_FALSE(is_whole(kScript.substr(0, size))) << size;
    std::string corrupt = kScript;
    corrupt[size] = "()[]{}\"\n:=,.@#x "[random() % 16];
    whole += is_whole(corrupt) ? 1 : 0;
  }
  EXPECT_GT(whole, 0U);
}

}  // namespace
}  // namespace irscope::formats::tvm
