// Real dumps of XLA, through everything that follows the reader.

#include <gmock/gmock.h>

#include <set>

#include "analysis/check.h"
#include "analysis/liveness.h"
#include "analysis/memory.h"
#include "analysis/stats.h"
#include "base/test_folder.h"
#include "codec/json.h"
#include "series/history.h"

namespace irscope::workspace {
namespace {

const std::string kXlaFolder = IRSCOPE_ROOT "/fixtures/xla/";

int64_t xla_says(std::string_view file, std::string_view what) {
  const auto source = Source::open(kXlaFolder + "record.json");
  return json::Document(source->bytes()).root()["files"][file][what].as_int();
}

series::Series train_step() { return series::Series::open({kXlaFolder + "train_step.tar.xz"}); }

int64_t macs_of(const ir::Module& module) { return analysis::totals_of(module, ops::infer(module)).macs; }

TEST(Xla, MultiplyAddsAreHalfItsFlopsButForPadding) {
  const auto flops = [](const std::string& file) {
    return 2 * macs_of(series::Series::open({kXlaFolder + file}).read(0));
  };
  EXPECT_EQ(flops("product.hlo"), xla_says("product.hlo", "flops"));
  EXPECT_EQ(flops("cnn.hlo"), xla_says("cnn.hlo", "product_flops"));
  // Of the 16 × 3 taps along each axis, two fall on padding. The batch is 2, and the channels go from 3 to 8.
  constexpr int kOnPadding = (48 * 48 - 46 * 46) * 2 * 3 * 8;
  EXPECT_EQ(flops("padded_cnn.hlo"), xla_says("padded_cnn.hlo", "product_flops") + int64_t{2} * kOnPadding);
}

TEST(Xla, EveryStageIsWholeAndDoesTheSameProducts) {
  const series::Series series = train_step();
  const int64_t macs = macs_of(series.read(0));
  for (size_t stage : series.main_line()) {
    SCOPED_TRACE(series.describe(stage));
    const ir::Module module = series.read(stage);
    EXPECT_THAT(module.warnings(), testing::IsEmpty());
    EXPECT_EQ(macs_of(module), macs);
    // Passes leave dead ops for `dce`.
    const bool is_an_end = stage == 0 || stage == series.main_line().back();
    for (const analysis::Finding& it : analysis::check(module))
      EXPECT_TRUE(it.rule == "dead" && !is_an_end) << it.message;
  }
}

TEST(Xla, PlansAsManyBytesAsXlaDoes) {
  const series::Series series = train_step();
  const ir::Module module = series.read(series.main_line().back());
  const analysis::MemoryUse use(analysis::plan_by_liveness(module, ops::infer(module)));
  EXPECT_FALSE(use.plan.is_estimate);
  EXPECT_EQ(use.planned_bytes + use.plan.weight_bytes.value_or(0), xla_says("train_step.tar.xz", "bytes"));
  EXPECT_EQ(std::ranges::count_if(module.ops(), [](const ir::Op& op) { return op.type == "$fusion"; }),
            xla_says("train_step.tar.xz", "fusions"));
}

/// The ops of the last stage that have this type and come from that op of the first.
std::vector<ir::OpId> heirs_of(const series::Series& series, const ir::Op& op) {
  std::vector<ir::OpId> heirs;
  for (const series::Event& event : series::trace_history(series, op.name.string(), 0).events) {
    for (const series::OpRef& it : event.after) {
      if (event.stage == series.main_line().back() && op.type == it.type) heirs.emplace_back(it.id);
    }
  }
  return heirs;
}

TEST(Xla, HistoryFollowsEachProductToTheEndAndTanhIntoItsFusion) {
  const series::Series series = train_step();
  const ir::Module first = series.read(0);
  const ir::Module last = series.read(series.main_line().back());
  const auto source_of = [](const ir::Op& op) { return ir::attr_text(*ir::find_attr(op.attrs, "source")); };
  std::set<ir::OpId> ends;
  for (const ir::Op& op : first.ops()) {
    if (op.type != "dot" && op.type != "tanh") continue;
    const std::vector<ir::OpId> heirs = heirs_of(series, op);
    ASSERT_EQ(heirs.size(), 1U) << op.name.view();
    EXPECT_EQ(source_of(last[heirs[0]]), source_of(op));
    EXPECT_TRUE(op.type == "dot" || last[last.owner(heirs[0])].name == "add_tanh_fusion");
    ends.insert(heirs[0]);
  }
  EXPECT_EQ(ends.size(), 9U);
}

TEST(Xla, AFusionBesideAnOpDoesNotMoveIt) {
  const series::Series series = train_step();
  for (const series::Event& event : series::trace_history(series, "dot_general.2", 0).events) {
    for (const diff::Detail& detail : event.details)
      EXPECT_THAT(detail.after, testing::Not(testing::StartsWith("another")));
  }
}

TEST(Xla, AProductIsRewrittenWithItsTransposeDespiteADeadReshape) {
  const TestFolder folder;
  const std::string start =
      "HloModule m\nENTRY e {\n x = f32[2,3] parameter(0)\n y = f32[3,4] parameter(1)\n";
  const std::string end = "ROOT n = f32[4,2] negate(t)\n}\n";
  const std::string before =
      "d = f32[2,4] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n"
      "r = f32[2,4] reshape(d)\n t = f32[4,2] transpose(d), dimensions={1,0}\n";
  const std::string after = "t = f32[4,2] dot(y, x), lhs_contracting_dims={0}, rhs_contracting_dims={1}\n";
  const series::Series series =
      series::Series::open({folder.write("a", start + before + end), folder.write("b", start + after + end)});
  const ir::Module first = series.read(0);
  EXPECT_EQ(heirs_of(series, first.ops()[0]).size(), 1U);
}

TEST(Xla, AFolderOpensAtItsLargestModuleThatIsNoHelper) {
  const TestFolder folder;
  const auto write = [&](const std::string& module, size_t padding) {
    for (const char* stage : {".after_optimizations.txt", ".before_optimizations.txt"})
      folder.write(module + stage,
                   "HloModule m\nENTRY e {\n x = f32[] iota()\n}" + std::string(padding, '\n'));
  };
  write("module_0000.jit__normal", 9);
  write("module_0002.jit_add", 1);
  write("module_0004.jit_step", 5);
  write("module_0006.jit_mean", 1);
  const auto first_file = [&](const std::string& id) {
    return series::Series::open({folder.root()}, {.graph_id = id}).stages()[0].path;
  };
  EXPECT_EQ(first_file(""), folder.path("module_0004.jit_step.before_optimizations.txt"));
  EXPECT_THAT(first_file("jit__normal"), testing::HasSubstr("module_0000"));
  EXPECT_THAT(first_file("6"), testing::HasSubstr("jit_mean"));
}

}  // namespace
}  // namespace irscope::workspace
