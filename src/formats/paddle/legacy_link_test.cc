#include "base/limits.h"
#include "formats/paddle/legacy_testing.h"

namespace irscope::formats::paddle {
namespace {

std::string linked(const std::string& program) { return listing(read_as("pdmodel", program)); }

TEST(LegacyLink, EachWriteIsANewValue) {
  const ir::Module module =
      read_as("pdmodel", top_block(plain_vars("x") + op_desc("Out=x", "relu", "X=x") +
                                   op_desc("Out=x", "exp", "X=x") + op_desc("Out=fetch", "fetch", "X=x")));
  EXPECT_EQ(module[module.ops()[0].operands[0].value].role, ir::ValueRole::Input);
  EXPECT_EQ(module.ops()[1].operands[0].value, module.ops()[0].results[0]);
  EXPECT_EQ(module.ops()[2].operands[0].value, module.ops()[1].results[0]);
  EXPECT_EQ(module.ops()[2].name.view(), "x");
  EXPECT_TRUE(module.ops()[2].results.empty());
}

TEST(LegacyLink, ALoopCarriesWhatItWritesEvenIfItDoesNotListIt) {
  const ir::Module module = read_as(
      "pdmodel",
      top_block(plain_vars("c x") + dense_var("w", {2}, true) +
                op_desc("Out=c", "while", "X=w Condition=c", sub_block(1)) + op_desc("Out=x", "exp", "X=x")) +
          block_desc(1, 0,
                     plain_vars("t") + op_desc("Out=t", "mul", "X=x Y=w") +
                         op_desc("Out=x", "assign", "X=t") + op_desc("Out=c", "any", "X=t")));
  EXPECT_EQ(listing(module), R"(
^(%c, %x)
%c <- %c, %x <- %x = while(%c, %w, %x)
  body:
    ^(%x <- %x <-back %x, %w: float32 2 <- %w, %c <- %c <-back %c)
    %t = mul(%x, %w)
    %x = assign(%t)
    %c = any(%t)
    yield %c, %x
%x = exp(%x)
)");
  const ir::Op& loop = module.ops()[0];
  const ir::ValueId next = module.ops()[2].results[0];
  const std::span<const ir::Flow> carried = module.flows_into(module.ops()[1].operands[0].value);
  ASSERT_EQ(carried.size(), 2U);
  EXPECT_EQ(carried[0].from, loop.operands[carried[0].slot].value);
  EXPECT_EQ(carried[1].from, next);
  EXPECT_EQ(module.flows_into(loop.results[1])[0].from, next);
  EXPECT_EQ(module.ops()[4].operands[0].value, loop.results[1]);
}

TEST(LegacyLink, ASkippedBlockLeavesTheEarlierValue) {
  const ir::Module module = read_as(
      "pdmodel", top_block(plain_vars("c x y z") + op_desc("Out=y", "exp", "X=x") +
                           op_desc("Out=z,y", "conditional_block", "Cond=c Input=", sub_block(1))) +
                     block_desc(1, 0, op_desc("Out=y", "abs", "X=x") + op_desc("Out=z", "sin", "X=y")));
  const ir::Op& branch = module.ops()[1];
  ASSERT_EQ(branch.regions.size(), 2U);
  EXPECT_EQ(module[branch.regions[1]].name.view(), "else");
  const std::span<const ir::Flow> y = module.flows_into(branch.results[0]);
  ASSERT_EQ(y.size(), 2U);
  EXPECT_EQ(y[0].from, module.ops()[2].results[0]);
  EXPECT_EQ(y[1].from, module.ops()[0].results[0]);
  EXPECT_EQ(module.flows_into(branch.results[1]).size(), 1U);
  EXPECT_EQ(module.ops()[2].operands[0].value, module.ops()[0].operands[0].value);  // A capture.
}

TEST(LegacyLink, AVariableThatChangesItsTypeInALoopHasNoneAtTheStartOfATurn) {
  const std::string int64_scalar = op_attr("dtype", 0, wire::number(3, 3)) + op_attr("shape", 11, "");
  const ir::Module module =
      read_as("pdmodel", top_block(plain_vars("c") + dense_var("x", {2}) +
                                   op_desc("Out=x", "fill_constant", "", int64_scalar) +
                                   op_desc("Out=x", "while", "Condition=c X=x", sub_block(1))) +
                             block_desc(1, 0, op_desc("Out=x", "custom", "X=x")));
  EXPECT_EQ(module[module.ops()[2].operands[0].value].type, nullptr);
  EXPECT_EQ(ir::type_text(module[module.ops()[1].results[0]].type), "float32 2");
}

TEST(LegacyLink, ABlocksOwnVariableHidesTheOuterOne) {
  const ir::Module module =
      read_as("pdmodel", top_block(plain_vars("c t") + op_desc("Out=t", "exp", "X=c") +
                                   op_desc("", "conditional_block", "Cond=c", sub_block(1)) +
                                   op_desc("Out=c", "abs", "X=t")) +
                             block_desc(1, 0, plain_vars("t") + op_desc("Out=t", "sin", "X=c")));
  EXPECT_EQ(module.ops()[3].operands[0].value, module.ops()[0].results[0]);
}

TEST(LegacyLink, WritesToAnArrayFormAChain) {
  const std::string write = op_desc("Out=a", "write_to_array", "I=i X=x");
  const ir::Module module =
      read_as("pdmodel", top_block(plain_vars("i x") + plain_vars("a", 13) + write + write));
  EXPECT_THAT(module.warnings(), testing::IsEmpty());
  EXPECT_EQ(module.ops()[1].operands[2].value, module.ops()[0].results[0]);
}

TEST(LegacyLink, StatisticsChangeOnlyInTraining) {
  const auto second_mean = [](int64_t is_test) {
    const std::string norm = op_desc("MeanOut=m Y=x", "batch_norm", "Mean=m X=x",
                                     op_attr("is_test", 6, wire::number(10, is_test)));
    const ir::Module module =
        read_as("pdmodel", top_block(plain_vars("x") + dense_var("m", {2}, true) + norm + norm));
    return module[module.ops()[1].operands[1].value].role;
  };
  EXPECT_EQ(second_mean(1), ir::ValueRole::Weight);
  EXPECT_EQ(second_mean(0), ir::ValueRole::Plain);
}

TEST(LegacyLink, AGradientBlockGetsSavedVariablesThroughTheScope) {
  EXPECT_EQ(
      linked(top_block(plain_vars("x y g s") +
                       op_desc("Out=y Scope=s", "pylayer", "Input=x", sub_block(1) + sub_block(2)) +
                       op_desc("Input@GRAD=g", "pylayer_grad", "Scope=s", sub_block(1) + sub_block(2))) +
             block_desc(1, 0,
                        plain_vars("t") + op_desc("Out=t", "exp", "X=x") + op_desc("Out=y", "abs", "X=t")) +
             block_desc(2, 0, op_desc("Out=g", "sin", "X=t Y=@EMPTY@") + wire::number(5, 1))),
      R"(
^(%x)
%y <- %y, %s = pylayer(%x)
  body:
    ^(%x <- %x)
    %t = exp(%x)
    %y = abs(%t)
    yield %y
%g <- %g = pylayer_grad(%s)
  body:
    ^(%t <- %s)
    %g = sin(%t, _)
    yield %g
)");
}

TEST(LegacyLink, ARecurrentOpCarriesItsStates) {
  const std::string attrs = sub_block(1) + op_attr("ex_states", 5, wire::bytes(8, "old")) +
                            op_attr("states", 5, wire::bytes(8, "new"));
  EXPECT_THAT(linked(top_block(plain_vars("x h y") +
                               op_desc("outputs=y", "recurrent", "inputs=x initial_states=h", attrs)) +
                     block_desc(1, 0,
                                plain_vars("x y old new") + op_desc("Out=new", "mul", "X=x Y=old") +
                                    op_desc("Out=y", "assign", "X=new"))),
              testing::HasSubstr("^(%x <- %x, %old <- %h <-back %new)"));
}

TEST(LegacyLink, ABlockThatNothingRunsIsAFunction) {
  EXPECT_EQ(linked(top_block(plain_vars("x")) + block_desc(1, 0, "") +
                   block_desc(2, 0, op_desc("Out=y", "exp", "X=x"))),
            "\nfunction @block 2\n  ^(%x)\n  %y = exp(%x)\n");
}

TEST(LegacyLink, ReportsBrokenLinks) {
  const std::string feed = plain_vars("x y") + op_desc("Out=x", "feed", "X=feed");
  EXPECT_THAT(linked(top_block(feed + op_desc("Out=x", "exp", "X=y"))),
              testing::HasSubstr("variable 'y' is read, but nothing writes it before"));
  EXPECT_THAT(linked(top_block(feed + op_desc("", "while", "Condition=x", sub_block(0)))),
              testing::HasSubstr("this op runs block 0, which is already shown elsewhere"));
  EXPECT_TRUE(
      is_reported_as_damaged("pdmodel", top_block(feed + op_desc("", "while", "Condition=x", sub_block(7)))));
}

TEST(LegacyLink, KeepsEveryOpOfBlocksThatNestTooDeeply) {
  constexpr int64_t kCount = kMaxNesting + 5;
  std::string program;
  for (int64_t i = 0; i < kCount; ++i) {
    program += block_desc(i, i - 1, op_desc("", "conditional_block", "Cond=c", sub_block(i + 1)));
  }
  const ir::Module module = read_as("pdmodel", program + block_desc(kCount, kCount - 1, ""));
  EXPECT_THAT(module.warnings()[0], testing::HasSubstr("regions nest more than 1000 deep"));
  EXPECT_EQ(std::ssize(module.ops()), kCount);
}

}  // namespace
}  // namespace irscope::formats::paddle
