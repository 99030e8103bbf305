#include "series/history.h"

#include "series/test_dumps.h"

namespace irscope::series::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

History history_of(const std::string& name, std::optional<size_t> stage = {}) {
  const TestFolder folder;
  write_compilation(folder);
  return trace_history(Series::open({folder.root()}), name, stage);
}

/// "3 fused conv relu > convrelu".
std::vector<std::string> lines_of(const History& history) {
  std::vector<std::string> lines;
  for (const Event& event : history.events) {
    std::string line = fmt::format("{} {}", event.stage, diff::name_of(event.kind));
    for (const OpRef& op : event.before) line += " " + op.name;
    line += " >";
    for (const OpRef& op : event.after) line += " " + op.name;
    lines.push_back(line);
  }
  return lines;
}

TEST(History, FollowsAnOpForwardsThroughFusionAndRenaming) {
  EXPECT_THAT(lines_of(history_of("relu")),
              ElementsAre("0 same > relu", "2 changed relu > relu", "3 fused conv relu > convrelu",
                          "5 same convrelu > kernel"));
}

TEST(History, FollowsAnOpIntoEveryFusionThatCopiesIt) {
  const auto fusion = [](const std::string& name) {
    return fmt::format(
        "{0} {{\n p{0} = f32[2] parameter(0)\n e{0} = f32[2] exponential(p{0})\n ROOT r{0} = f32[2] "
        "{0}(e{0})\n}}\n",
        name);
  };
  const TestFolder folder;
  folder.write(
      "0.hlo",
      "HloModule m\nENTRY m {\n x = f32[2] parameter(0)\n e = f32[2] exponential(x)\n a = f32[2] sine(e)\n"
      " b = f32[2] cosine(e)\n ROOT d = f32[2] divide(a, b)\n}\n");
  folder.write("1.hlo",
               "HloModule m\n" + fusion("sine") + fusion("cosine") +
                   "ENTRY m {\n x = f32[2] parameter(0)\n f = f32[2] fusion(x), kind=kLoop, calls=sine\n"
                   " g = f32[2] fusion(x), kind=kLoop, calls=cosine\n ROOT d = f32[2] divide(f, g)\n}\n");
  std::vector<std::string> copies;
  for (const Event& event : trace_history(Series::open({folder.root()}), "e", {}).events) {
    if (event.stage == 1) copies.push_back(event.after[0].name);
  }
  EXPECT_THAT(copies, testing::UnorderedElementsAre("esine", "ecosine"));
}

TEST(History, FollowsAnOpBackToAllThatItWasMadeFrom) {
  const History history = history_of("w16");
  EXPECT_EQ(history.stage, 4U);
  EXPECT_THAT(lines_of(history),
              ElementsAre("0 same > w", "3 added > cast_w", "4 fused w cast_w > w16", "5 same w16 > w16"));
}

TEST(History, NamesTheStageThatCausedAConversion) {
  const Event added = history_of("cast_x").events[0];
  EXPECT_EQ(added.stage, 3U);
  ASSERT_TRUE(added.cause);
  EXPECT_EQ(added.cause->stage, 2U);
  EXPECT_EQ(added.cause->text, "x (Data) gives float32 ND, but conv (Conv2D) wants float16 ND");
}

TEST(History, NeedsExactlyOneOp) {
  EXPECT_EQ(history_of("type:Cast", 4).op.name, "cast_x");
  EXPECT_THAT([] { history_of("type:Cast"); },
              testing::ThrowsMessage<Error>(HasSubstr("picks 2 ops in stage 3")));
  EXPECT_THAT([] { history_of("nothing"); },
              testing::ThrowsMessage<Error>(HasSubstr("no op matches 'nothing' in any stage")));
}

}  // namespace
}  // namespace irscope::series::test
