// Follows ops from a line of the model down to a compiler's last forms.

#include <gmock/gmock.h>

#include "base/test_folder.h"
#include "formats/input.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> texts_in(const json::Value& list, const char* key = nullptr) {
  return list_of(list.items(), [&](const json::Value& item) {
    return std::string((key != nullptr ? item[key] : item).as_string());
  });
}

TEST(FusionIr, TellsWhichNodesWereFused) {
  const std::string log = test::fixture("torch/kernels/fusion.log.gz");
  EXPECT_THAT(texts_in(test::json_of("passes", {{"path", log}}).root()["stages"], "name"),
              ElementsAre("before fusion", "fusion"));
  EXPECT_THAT(test::text_of("diff", {{"before", log}, {"stage", "1"}}), HasSubstr("moved into a fusion"));
  const json::Document kernels = test::json_of("kernels", {{"path", log}});
  EXPECT_THAT(texts_in(kernels.root()["rows"], "name"), ElementsAre("extern_kernels.mm", "op1_op2_op3_op4"));
  EXPECT_THAT(texts_in(kernels.root()["rows"][1]["ops"], "name"), ElementsAre("op1", "op2", "op3", "op4"));
  EXPECT_EQ(test::json_of("check", {{"path", log}}).root()["faults"].as_int(), 0);
}

TEST(FusionIr, TextThatIsCutShortIsPartial) {
  const std::shared_ptr<const Source> log =
      formats::prepared(Source::open(test::fixture("torch/kernels/fusion.log.gz")));
  const TestFolder folder;
  for (const char* end : {"op5: ", "op3.outputs"}) {
    const std::string path =
        folder.write("cut.txt", std::string(log->bytes().substr(0, log->bytes().find(end))));
    EXPECT_TRUE(test::json_of("info", {{"path", path}}).root()["partial"].as_bool()) << end;
  }
}

TEST(SourceLines, TheUsersCallIsPreferredToALibrarysLine) {
  const TestFolder folder;
  const std::string mlir = folder.write("m.mlir", R"(func.func @main(%x: f32) -> f32 {
  %0 = math.exp %x : f32 loc(callsite("site-packages/nn/a.py":1:1 at callsite("net.py":20:3 at "main.py":7:1)))
  %1 = math.sin %0 : f32 loc("net.py":21:3)
  return %1 : f32
})");
  const std::string fx = folder.write("m.py", R"(class GraphModule(torch.nn.Module):
    def forward(self, x):
        # callers: |net.py:20|main.py:7| # File: site-packages/nn/a.py:1 in forward, code: a | b
        exp = torch.exp(x);  x = None

        # File: net.py:21 in forward, code: sin(y)
        sin = torch.sin(exp);  exp = None
        return (sin,)
)");
  for (const std::string& path : {mlir, fx}) {
    EXPECT_THAT(texts_in(test::json_of("show", {{"path", path}, {"op", "type:*exp"}}).root()["sources"]),
                ElementsAre("site-packages/nn/a.py:1", "net.py:20", "main.py:7"));
    EXPECT_THAT(test::text_of("find", {{"path", path}, {"query", "type:*exp"}}), HasSubstr("net.py:20"));
  }
}

TEST(History, FollowsARelayKernelIntoItsTir) {
  const TestFolder folder;
  folder.write("0_LowerTE.txt", R"(def @main(%x: Tensor[(4), float32]) {
  %0 = (%x,);
  call_lowered(@tvmgen_default_fused_exp, %0, metadata={"all_prim_fn_vars"=['tvmgen_default_fused_exp']})
})");
  folder.write("1_Flatten.txt", R"(# from tvm.script import ir as I
# from tvm.script import tir as T

@I.ir_module
class Module:
    @T.prim_func
    def tvmgen_default_fused_exp(a: T.Buffer((4,), "float32"), b: T.Buffer((4,), "float32")):
        for i in range(4):
            b[i] = T.exp(a[i])
)");
  const json::Document history = test::json_of(
      "history", {{"path", folder.root()}, {"stage", "0"}, {"asides", "1"}, {"op", "type:call_lowered"}});
  const json::Value& events = history.root()["events"];
  EXPECT_THAT(texts_in(events[events.size() - 1]["after"], "name"), ElementsAre("tvmgen_default_fused_exp"));
}

}  // namespace
}  // namespace irscope::questions
