#include <gmock/gmock.h>

#include <set>

#include "base/error.h"
#include "base/test_folder.h"
#include "questions/tabs.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

TEST(Questions, HaveOptionsWithDistinctNamesAndHelp) {
  for (const Question& question : all_questions()) {
    std::set<std::string> names;
    const Request request(question);
    for (const Option& option : request.options) {
      EXPECT_TRUE(names.insert(option.name()).second) << question.name << " " << option.flags;
      EXPECT_FALSE(option.help.empty()) << question.name << " " << option.flags;
    }
  }
}

TEST(Options, RefuseValuesThatDoNotFit) {
  const auto error = [](std::string_view question, const Arguments& arguments) -> std::string {
    try {
      return test::text_of(question, arguments);
    } catch (const Error& thrown) {
      return thrown.what();
    }
  };
  EXPECT_EQ(error("stats", {{"top", "1.5"}}), "--top: '1.5' is no whole number from 0 up");
  EXPECT_EQ(error("draw", {{"scale", "17"}}), "--scale: '17' is no number from 0.01 up to 16");
  EXPECT_EQ(error("compare", {{"atol", "nan"}}), "--atol: 'nan' is no number from 0 up");
  EXPECT_EQ(error("stats", {{"by", "size"}}), "--by: 'size' is not one of op, type, scope, source");
  EXPECT_EQ(error("stats", {{"by", "op"}, {"by", "type"}}), "--by takes at most 1 value");
  EXPECT_EQ(error("stats", {}), "PATH is required");
  EXPECT_EQ(error("draw", {{"path", "m"}, {"output", "m.svg"}, {"radius", "1"}}),
            "--radius requires --around");
}

TEST(Tabs, AQuestionThatDeclaresNoneGetsOneWithItsFigures) {
  const auto workspace =
      std::make_shared<workspace::Workspace>(series::Series::open({IRSCOPE_ROOT "/examples/broken.relay"}));
  const std::vector<const QuestionTab*> tabs = tabs_for(*workspace);
  const auto check = std::ranges::find(tabs, "Check", &Tab::title);
  ASSERT_NE(check, tabs.end());
  const json::Document answer = test::json_of("check", {{"path", IRSCOPE_ROOT "/examples/broken.relay"}});
  EXPECT_GT(answer.root()["faults"].as_int(), 0);
  EXPECT_THAT(table_of(**check, {workspace, 0})->notes,
              testing::ElementsAre("faults: " + std::to_string(answer.root()["faults"].as_int())));
}

TEST(Tabs, EachGivesATableOfEveryStage) {
  const std::string profile = test::fixture("megengine/profile.json.gz");
  std::set<std::string_view> seen;
  for (const auto& [path, profiles] :
       {std::pair(test::fixture("ge/dumps"), std::vector<std::string>()), {profile, {profile, profile}}}) {
    const auto workspace =
        std::make_shared<workspace::Workspace>(series::Series::open({path}), Settings{.profiles = profiles});
    for (const QuestionTab* tab : tabs_for(*workspace)) {
      for (size_t stage : workspace->series().main_line()) {
        const auto table = table_of(*tab, {workspace, stage}, {}, ir::OpId(1));
        EXPECT_EQ(table->ops.size(), table->rows.size()) << tab->name;
        if (!table->rows.empty()) seen.insert(tab->name);
      }
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf(
                        {"ops", "totals", "mapping", "events", "passes", "profile", "slowdown", "show"}));
}

TEST(Recording, ItsRunnableFormsAreNoStagesAndALaterVersionIsRefused) {
  const TestFolder folder;
  for (const char* name : {"a/0_First.relay", "a/irscope-runnable/1_Other.relay"})
    folder.write(name, "fn (%x) { exp(%x) }");
  folder.write("irscope-recording.json", R"({"format": "irscope-recording", "version": 1})");
  EXPECT_EQ(test::json_of("info", {{"path", folder.root()}}).root()["graphs"].size(), 0);
  folder.write("irscope-recording.json", R"({"format": "irscope-recording", "version": 2})");
  EXPECT_THAT([&] { test::text_of("info", {{"path", folder.root()}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("upgrade irscope")));
}

TEST(Stats, AWeightThatIsLoadedThroughItsAddressIsUsed) {
  const TestFolder folder;
  const std::string path = folder.write("m.mlir", R"(module {
  util.global private @"a.w" = dense<1.0> : tensor<4xf32>
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = util.global.address @"a.w" : !util.ptr<tensor<4xf32>>
    %1 = util.global.load.indirect %0 : !util.ptr<tensor<4xf32>> -> tensor<4xf32>
    %2 = stablehlo.add %x, %1 : tensor<4xf32>
    return %2 : tensor<4xf32>
  }
})");
  const json::Document stats = test::json_of("stats", {{"path", path}});
  EXPECT_EQ(stats.root()["parameters"].as_int(), 4);
  EXPECT_EQ(stats.root()["unused_parameters"].as_int(), 0);
}

}  // namespace
}  // namespace irscope::questions
