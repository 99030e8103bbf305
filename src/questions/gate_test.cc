#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/test_folder.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class GateTest : public testing::Test {
 protected:
  static std::string example(const std::string& stage) {
    return IRSCOPE_ROOT "/examples/passes/" + stage + ".relay";
  }

  /// A product and then some more lines, which make the result of %0.
  std::string graph(const std::string& name, const std::string& rest, const std::string& batch = "4") const {
    return folder_.write(
        name, fmt::format("def @main(%x: Tensor[({}, 8), float32], %weight: Tensor[(8, 8), float32]) {{\n"
                          "  %0 = nn.dense(%x, %weight);\n  {}\n}}\n",
                          batch, rest));
  }

  /// Each is "outcome rule: message".
  static std::vector<std::string> findings(const Arguments& arguments) {
    return list_of(test::json_of("gate", arguments).root()["findings"].items(), [](const json::Value& found) {
      return fmt::format("{} {}: {}", found["outcome"].as_string(), found["rule"].as_string(),
                         found["message"].as_string());
    });
  }

  /// A profile of ONNX Runtime's in which one op takes these times, in a run each.
  std::string profile(const std::string& name, const std::vector<int>& times) const {
    std::vector<std::string> events;
    events.reserve(times.size());
    for (int time : times)
      events.push_back(
          fmt::format(R"({{"cat":"Node","pid":1,"tid":1,"dur":{},"ts":{},"ph":"X","name":"a_kernel_time",)"
                      R"("args":{{"op_name":"Relu","provider":"CPUExecutionProvider"}}}})",
                      time, 1000 * events.size()));
    return folder_.write(name, "[" + join(events, ",\n") + "]");
  }

  TestFolder folder_;
};

TEST_F(GateTest, PassesWhatIsTheSameOrBetter) {
  for (const char* baseline : {"0_Imported", "5_FuseOps"})
    EXPECT_THAT(findings({{"path", example("5_FuseOps")}, {"baseline", example(baseline)}}), IsEmpty());
}

TEST_F(GateTest, ArithmeticOnWeightsIsMoreKernelsButNoLostFusion) {
  const std::string head = "def @main(%x: Tensor[(4, 8), float32]) {\n  ";
  const std::string before = folder_.write(
      "before.relay",
      head + "%0 = nn.dense(%x, meta[relay.Constant][0]);\n  multiply(%0, meta[relay.Constant][1])\n}\n");
  const std::string after =
      folder_.write("after.relay", head +
                                       "%0 = sqrt(meta[relay.Constant][1]);\n  %1 = multiply(%0, "
                                       "meta[relay.Constant][0]);\n  nn.dense(%x, %1)\n}\n");
  EXPECT_THAT(findings({{"path", after}, {"baseline", before}}),
              testing::AllOf(testing::Contains(HasSubstr("fails kernels")),
                             testing::Not(testing::Contains(HasSubstr("fusions")))));
}

TEST_F(GateTest, NamesALostFusionAgainstADumpAndAgainstASavedBaseline) {
  const std::string fused =
      graph("fused.relay",
            "%2 = fn (%p: Tensor[(4, 8), float32], Primitive=1) { %1 = exp(%p); tanh(%1) };\n  %2(%0)");
  const std::string apart = graph("apart.relay", "%1 = exp(%0);\n  tanh(%1)");
  EXPECT_THAT(findings({{"path", apart}, {"baseline", fused}}),
              ElementsAre("fails fusions: 1× exp + tanh lost, and now exp, tanh",
                          "fails kernels: more: 1 exp, 1 tanh; less: 1 exp + tanh"));
  EXPECT_THAT(test::text_of("gate", {{"path", apart}, {"baseline", fused}}),
              testing::ContainsRegex("fails +fusions +1 lost"));
  test::text_of("gate", {{"path", fused}, {"save", folder_.path("base.json")}});
  EXPECT_THAT(findings({{"path", apart}, {"baseline", folder_.path("base.json")}, {"allow", "kernels=1"}}),
              ElementsAre("fails fusions: 1× exp + tanh lost"));
  EXPECT_THAT(findings({{"path", fused}, {"baseline", folder_.path("base.json")}}), IsEmpty());
}

TEST_F(GateTest, OpensABaselineOfVersionOneAndRefusesALaterOne) {
  EXPECT_THAT(
      findings({{"path", example("5_FuseOps")}, {"baseline", test::fixture("cases/baseline-1.json")}}),
      IsEmpty());
  EXPECT_THAT(
      findings({{"path", example("0_Imported")}, {"baseline", test::fixture("cases/baseline-1.json")}}),
      testing::Contains(HasSubstr("fails kernels")));
  const std::string later = folder_.write("later.json", R"({"format": "irscope-baseline", "version": 2})");
  EXPECT_THAT([&] { findings({{"path", example("5_FuseOps")}, {"baseline", later}}); },
              ThrowsMessage<Error>(HasSubstr("upgrade")));
}

TEST_F(GateTest, NamesThePassThatAddedACast) {
  for (const char* name : {"old/0_Start.relay", "old/1_Narrow.relay", "old/2_End.relay", "new/0_Start.relay"})
    graph(name, "exp(%0)");
  for (const char* name : {"new/1_Narrow.relay", "new/2_End.relay"})
    graph(name, "%1 = cast(%0, dtype=\"float16\");\n  exp(%1)");
  const json::Document answer = test::json_of(
      "gate", {{"path", folder_.path("new")}, {"baseline", folder_.path("old")}, {"allow", "kernels=off"}});
  ASSERT_EQ(answer.root()["findings"].size(), 1);
  const json::Value& finding = answer.root()["findings"][0];
  EXPECT_EQ(finding["rule"].as_string(), "casts");
  EXPECT_EQ(finding["stage"].as_string(), "Narrow");
  EXPECT_EQ(finding["ops"][0]["type"].as_string(), "cast");
}

TEST_F(GateTest, ComparesOpenShapesAtOneSizeButHoldsThemToNoLimit) {
  const std::string once = graph("once.relay", "exp(%0)", "?");
  EXPECT_THAT(findings({{"path", graph("twice.relay", "nn.dense(%0, %weight)", "?")}, {"baseline", once}}),
              ElementsAre(HasSubstr("fails work")));
  EXPECT_THAT(findings({{"path", once}, {"expect", "macs <= 1G"}}),
              ElementsAre("unknown macs <= 1G: an input has open dims; give --shape NAME=1x16"));
  EXPECT_THAT(findings({{"path", once}, {"expect", "macs == 128"}, {"shape", "x=2x8"}}), IsEmpty());
}

TEST_F(GateTest, WorkThatIsNotCountedDoesNotPass) {
  const std::string unknown = graph("unknown.relay", "nn.sparse_dense(%0, %weight)");
  EXPECT_THAT(findings({{"path", unknown}, {"expect", "macs <= 1G"}}),
              ElementsAre(HasSubstr("unknown macs <= 1G: it lacks 1 nn.sparse_dense")));
  EXPECT_THAT(findings({{"path", unknown}, {"expect", "macs <= 10"}}),
              ElementsAre(HasSubstr("fails macs <= 10: it is at least 256")));
  EXPECT_THAT(findings({{"path", unknown}, {"baseline", unknown}}), IsEmpty());
}

TEST_F(GateTest, TimeFailsOnlyBeyondItsNoise) {
  const auto judged = [&](const std::vector<int>& times) {
    return findings({{"path", example("5_FuseOps")},
                     {"baseline", example("5_FuseOps")},
                     {"baseline-profile", profile("old.json", {100, 101, 99, 100})},
                     {"profile", profile("new.json", times)}});
  };
  EXPECT_THAT(judged({130, 131, 129, 130}), ElementsAre("fails time_us: more: 30.0 µs Relu"));
  EXPECT_THAT(judged({220, 101, 99, 100}), IsEmpty());
  EXPECT_THAT(findings({{"path", example("5_FuseOps")},
                        {"baseline", example("5_FuseOps")},
                        {"profile", folder_.path("new.json")}}),
              ElementsAre(HasSubstr("unknown time_us: only the new dump has it")));
}

TEST_F(GateTest, ReadsRulesFromTomlAndWritesJunit) {
  const std::string rules = folder_.write(
      "rules.toml",
      "\xEF\xBB\xBF# Ours.\r\nexpect = [\r\n  'nn.conv2d > * >= 2',\r\n"
      "  \"type:nn.conv2d == 3\",\r\n]\r\n[limits]\r\npeak_bytes = \"1 KiB\"\r\nops = 1_000\r\n");
  EXPECT_THAT(
      findings({{"path", example("0_Imported")}, {"rules", rules}, {"junit", folder_.path("j.xml")}}),
      ElementsAre("fails type:nn.conv2d == 3: it has 2 matches", HasSubstr("fails peak_bytes <= 1 KiB")));
  EXPECT_THAT(folder_.read("j.xml"), testing::AllOf(HasSubstr(R"(tests="4" failures="2" errors="0")"),
                                                    HasSubstr(R"(name="peak_bytes &lt;= 1 KiB"><failure)")));
  const std::string wrong = folder_.write("wrong.toml", "\n[limits]\npeak = 1\n");
  EXPECT_THAT([&] { findings({{"path", example("0_Imported")}, {"rules", wrong}}); },
              ThrowsMessage<Error>(HasSubstr("wrong.toml:2:2: there is no total 'peak'")));
  for (const char* text : {"[[=]]\n", "[[é]]\n"}) {
    const std::string keyless = folder_.write("keyless.toml", text);
    EXPECT_THAT([&] { findings({{"path", example("0_Imported")}, {"rules", keyless}}); },
                ThrowsMessage<Error>(HasSubstr("keyless.toml:1:3: ")));
  }
}

TEST_F(GateTest, AMistypedTotalIsNoQueryThatMatchesNothing) {
  EXPECT_THAT([&] { findings({{"path", example("0_Imported")}, {"expect", "peak <= 5"}}); },
              ThrowsMessage<Error>(HasSubstr("'peak' is no total")));
  EXPECT_THAT(findings({{"path", example("0_Imported")}, {"expect", "type:cast == 0"}}), IsEmpty());
}

}  // namespace
}  // namespace irscope::questions
