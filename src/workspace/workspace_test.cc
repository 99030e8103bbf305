#include <gmock/gmock.h>

#include <latch>

#include "series/test_dumps.h"
#include "workspace/view.h"
#include "workspace/watcher.h"

namespace irscope::workspace {
namespace {

using series::test::dump;
using series::test::op;

void finish(Tracer& tracer) {
  tracer.start();
  while (!tracer.history(0, 0)) std::this_thread::yield();
}

TEST(Memo, OneAnswerDoesNotWaitForAnother) {
  Memo<int, int> memo(2);
  std::latch has_begun(1);
  std::latch may_end(1);
  const auto slow = std::async(std::launch::async, [&] {
    memo.get(1, [&] {
      has_begun.count_down();
      may_end.wait();
      return std::make_shared<const int>(10);
    });
  });
  has_begun.wait();
  EXPECT_EQ(*memo.get(2, [] { return std::make_shared<const int>(20); }), 20);
  may_end.count_down();
  slow.wait();
  EXPECT_EQ(*memo.get(1, [] { return std::make_shared<const int>(11); }), 10);
  memo.get(3, [] { return std::make_shared<const int>(30); });
  EXPECT_EQ(*memo.get(2, [] { return std::make_shared<const int>(21); }), 21);
}

TEST(Workspace, FollowsAnOpAlikeBeforeAndAfterAllStagesAreCompared) {
  const TestFolder folder;
  series::test::write_compilation(folder);
  Workspace workspace(series::Series::open({folder.root()}));
  const auto name = [&](size_t from, uint32_t id, size_t to) {
    return workspace.stage(to)->module[workspace.follow(from, ir::OpId(id), to)].name.string();
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(name(2, 3, 3), "convrelu");
    EXPECT_EQ(name(3, 4, 2), "conv");
    EXPECT_FALSE(workspace.follow(3, ir::OpId(2), 2));
    finish(workspace.tracer());
  }
}

TEST(Workspace, OtherSettingsShareTheStagesThatWereRead) {
  const TestFolder folder;
  series::test::write_compilation(folder);
  Workspace workspace(series::Series::open({folder.root()}));
  const std::shared_ptr<Workspace> strict = workspace.with({.diff = {.is_strict = true}});
  EXPECT_EQ(strict->stage(1), workspace.stage(1));
  EXPECT_NE(strict->compare(0, 1), workspace.compare(0, 1));
  EXPECT_EQ(workspace.with(strict->settings()), strict);
}

TEST(Watcher, KeepsWhatItKnowsOfStagesThatDidNotChange) {
  const TestFolder folder;
  series::test::write_compilation(folder);
  Watcher watcher({folder.root()}, {});
  finish(watcher.current()->workspace->tracer());
  folder.write("ge_proto_00005_Folded.txt", dump(""));
  folder.write("ge_proto_00007_Late.txt", dump(op("r", "Relu", {"x"})));
  EXPECT_EQ(watcher.refresh(), "");
  Tracer& tracer = watcher.current()->workspace->tracer();
  EXPECT_EQ(std::ranges::count_if(tracer.rows(), [](const auto& row) { return row.has_value(); }), 4);
  finish(tracer);
  EXPECT_EQ(tracer.rows()[4]->ops, 1U);
  EXPECT_EQ(tracer.rows()[6]->ops, 2U);
}

TEST(Watcher, NoticesTheFilesOfWeightsAndOfComparedRuns) {
  const TestFolder folder;
  const std::string model = folder.write("m.txt", dump(op("r", "Relu", {"x"})));
  Watcher watcher({model}, {.runs = {folder.write("a.npy", "1"), folder.write("b.npy", "2")}});
  const std::shared_ptr<const Watched> first = watcher.current();
  folder.write("weights", "1");
  ASSERT_NE(first->workspace->stage(0)->module.source().sibling("weights"), nullptr);
  watcher.refresh();
  EXPECT_EQ(watcher.current(), first);

  folder.write("b.npy", "22");
  watcher.refresh();
  EXPECT_NE(watcher.current()->workspace->settings().measures_stamp,
            first->workspace->settings().measures_stamp);
  EXPECT_EQ(watcher.current()->stage_stamps[0], first->stage_stamps[0]);

  folder.write("weights", "11");
  watcher.refresh();
  EXPECT_NE(watcher.current()->stage_stamps[0], first->stage_stamps[0]);
}

TEST(View, AClosedFrameShowsThatSomethingInItChanged) {
  const TestFolder folder;
  for (const std::string type : {"Exp", "Neg"})
    folder.write(type + ".txt", dump(op("a/1", "Relu", {"x"}) + op("a/2", type, {"a/1"}) +
                                     op("b/1", "Abs", {"a/2"}) + op("b/2", "Tanh", {"b/1"})));
  Workspace workspace(series::Series::open({folder.root()}));
  const Drawn drawn = draw_view(
      workspace, {.subject = {1, 0, Subject::Side::After, 1, {.expand = {scene::Expand::Mode::Depth}}},
                  .is_interactive = true});
  std::vector<std::string> titles(drawn.picture->shapes.size());
  std::ranges::transform(drawn.picture->shapes, titles.begin(),
                         [](const scene::Shape& shape) { return shape.texts[0].text; });
  EXPECT_THAT(titles, testing::ElementsAre("x", "~ a", "b"));
}

}  // namespace
}  // namespace irscope::workspace
