#include <gmock/gmock.h>

#include "cli/test_run.h"

namespace irscope::cli::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string passes(const std::string& rest = "") { return example("passes" + rest); }

TEST(Diff, LeadsWithTheSummaryAndExitsLikeDiff) {
  const Outcome changed = irscope({"diff", passes(), "--stage", "Eliminate"});
  EXPECT_EQ(changed.status, 1);
  EXPECT_THAT(changed.out,
              StartsWith("stage 1 (1 RemoveUnusedFunctions) → stage 2 (2 EliminateCommonSubexpr): 10 → 9 "
                         "ops\n\n  1× nn.relu removed as a duplicate\n"));
  const Outcome same = irscope({"diff", passes("@0"), passes("/1_RemoveUnusedFunctions.relay")});
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out, HasSubstr("No changes in structure; 7 weights not compared."));
  const Outcome first = irscope({"diff", passes("@0")});
  EXPECT_EQ(first.status, 2);
  EXPECT_THAT(first.err, HasSubstr("there is no stage before stage 0"));
}

TEST(Diff, ListsUnchangedOpsOnlyWithAll) {
  const std::string json = irscope({"diff", passes("@2"), "--json"}).out;
  EXPECT_THAT(json,
              AllOf(HasSubstr(R"({"kind": "removed", "before": [{"id": )"), Not(HasSubstr(R"("same")"))));
  EXPECT_THAT(irscope({"diff", passes("@2"), "--json", "--all"}).out, HasSubstr(R"("kind": "same")"));
}

TEST(Diff, APartialGraphIsNeverCalledUnchanged) {
  const TestFolder folder;
  const std::string cut = folder.write("cut.relay", "def @main(%x) {\n  %0 = exp(%x);\n  %1 = tanh(%0");
  const Outcome outcome = irscope({"diff", cut, cut});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the graph is partial"));
}

TEST(Diff, DrawsOneMergedPicture) {
  const TestFolder folder;
  EXPECT_EQ(irscope({"diff", passes("@3"), "-o", folder.path("d.svg")}).status, 1);
  EXPECT_THAT(folder.read("d.svg"),
              AllOf(HasSubstr(">− nn.batch_norm<"), HasSubstr(">+ sqrt<"), HasSubstr(">unchanged<")));
}

TEST(Passes, FoldsStagesThatChangedNothing) {
  EXPECT_THAT(irscope({"passes", passes()}).out,
              AllOf(HasSubstr("… 1 stage "), HasSubstr("no changes in structure; 7 weights not compared"),
                    Not(HasSubstr("RemoveUnused"))));
  EXPECT_THAT(irscope({"passes", passes(), "--all"}).out, HasSubstr("RemoveUnused"));
  EXPECT_THAT(irscope({"passes", passes(), "--json"}).out,
              HasSubstr(R"("ops": 10, "changed": 7, "added": 0, "removed": 7)"));
}

TEST(Passes, SaysWhereAQueryStartsAndStopsMatching) {
  EXPECT_THAT(irscope({"passes", passes(), "--where", "type:sqrt"}).out,
              AllOf(StartsWith("'type:sqrt' starts matching at stage 3"), HasSubstr("FoldConstant")));
  EXPECT_THAT(irscope({"passes", passes(), "--where", "batch_norm"}).out,
              StartsWith("'batch_norm' stops matching at stage 3"));
  EXPECT_THAT(irscope({"passes", passes(), "--where", "lstm"}).out, StartsWith("'lstm' matches in no stage"));
}

TEST(Passes, ReadsALogWithItsOptLevels) {
  const TestFolder folder;
  const auto stage = [](const std::string& pass, const std::string& body) {
    return "After Running Pass: The meta data of the pass - pass name: " + pass +
           ", opt_level: 3, required passes: []\n\ndef @main(%x) {\n  " + body + "\n}\n\nother output\n";
  };
  const std::string log =
      folder.write("build.log", stage("First", "exp(%x)") + stage("Second", "abs(exp(%x))"));
  EXPECT_THAT(irscope({"passes", log, "--csv"}).out, HasSubstr("1,,Second,3,,2,1,0,0,1,,1× abs added"));
}

TEST(History, TakesTheOpAfterThePaths) {
  const Outcome outcome = irscope({"history", passes("/2_EliminateCommonSubexpr.relay"),
                                   passes("/3_SimplifyInference.relay"), "type:sqrt", "--json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              HasSubstr(R"("kind": "split", "before": [{"id": 1, "name": "", "type": "nn.batch_norm"}])"));
}

TEST(Check, GivesALineForEachFindingAndExitsWithOneOnAFault) {
  const TestFolder folder;
  EXPECT_EQ(irscope({"check", passes("@0")}).out, "No faults.\n");
  const std::string model =
      folder.write("m.relay", "def @main(%x) {\n  let %unused = exp(%x);\n  abs(%x)\n}");
  const Outcome outcome = irscope({"check", model});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, model + ":2:17: fault: exp id:0 leads to no output [dead]\n1 fault.\n");
  EXPECT_THAT(irscope({"check", model, "--json"}).out,
              HasSubstr(R"("ops": [{"id": 0, "name": "", "type": "exp"}])"));
}

TEST(Find, ListsEachOpOfEachChainWithItsPlace) {
  const Outcome outcome = irscope({"find", passes("@0"), "mean > * > nn.softmax", "--csv"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(",mean,"), HasSubstr(",nn.dense,"),
                                 HasSubstr(",nn.softmax,,,float32 1×10,13:3")));
  EXPECT_THAT(outcome.err, HasSubstr("1 match"));
}

}  // namespace
}  // namespace irscope::cli::test
