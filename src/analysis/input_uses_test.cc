#include "analysis/input_uses.h"

#include <gmock/gmock.h>

#include "formats/onnx/test_model.h"
#include "ir/summary.h"

namespace irscope::analysis {
namespace {

using namespace formats::onnx::test;

TEST(InputUses, FollowIndicesToTheSmallestTableAndMasksToTheirCast) {
  const ir::Module module = Model(Graph()
                                      .input("ids", tensor_type(kInt64, {2, 3}))
                                      .input("positions", tensor_type(kInt64, {3}))
                                      .input("flags", tensor_type(kInt64, {3}))
                                      .input("large", tensor_type(kFloat, {100, 4}))
                                      .input("small", tensor_type(kFloat, {4, 30}))
                                      .node(Node("Transpose", {"ids"}, {"turned"}))
                                      .node(Node("Gather", {"large", "ids"}, {"a"}))
                                      .node(Node("Gather", {"small", "turned"}, {"b"}).integer("axis", 1))
                                      .node(Node("Constant", {}, {"two"}).integer("value_int", 2))
                                      .node(Node("Add", {"positions", "two"}, {"shifted"}))
                                      .node(Node("Gather", {"large", "shifted"}, {"c"}))
                                      .node(Node("Cast", {"flags"}, {"d"}).integer("to", kFloat)))
                                .read();
  const std::vector<InputUse> uses =
      input_uses(module, ops::infer(module, {.keeps_elements = true}), ir::summarize(module).inputs);
  EXPECT_EQ(uses[0].index_count, 30);
  EXPECT_EQ(uses[1].index_count, 98);
  EXPECT_FALSE(uses[1].is_converted);
  EXPECT_EQ(uses[2].index_count, std::nullopt);
  EXPECT_TRUE(uses[2].is_converted);
}

}  // namespace
}  // namespace irscope::analysis
