#include "formats/ge/order.h"

#include "formats/ge/test_support.h"

namespace irscope::formats::ge {
namespace {

std::string turns(const ir::Module& module) {
  std::vector<std::string> parts;
  for (const ir::Op& op : module.ops()) parts.push_back(op.order ? std::to_string(*op.order) : "-");
  return join(parts, " ");
}

/// b uses a, and c waits for b.
std::string turns_of_chain(int a, int b, int c) {
  return turns(from_proto(op_def("a", "A", fmt::format("id: {}", a)) +
                          op_def("b", "B", fmt::format("id: {} input: 'a:0'", b)) +
                          op_def("c", "C", fmt::format("id: {} input: 'b:-1'", c))));
}

TEST(GeOrder, IsTheIdsOnlyIfTheyCouldBeAnOrder) {
  EXPECT_EQ(turns_of_chain(0, 1, 5), "0 1 5");
  EXPECT_EQ(turns_of_chain(0, 0, 0), "- - -");
  EXPECT_EQ(turns_of_chain(1, 0, 2), "- - -");
  EXPECT_EQ(turns_of_chain(0, 2, 1), "- - -");
  EXPECT_EQ(turns_of_chain(-1, 1, 2), "- - -");
  EXPECT_EQ(turns(from_proto(op_def("a", "A", "id: 1") + op_def("b", "B", "id: 1"))), "- -");
  EXPECT_EQ(turns(from_proto(op_def("a", "A"))), "-");
}

TEST(GeOrder, ALoopsBackEdgeIsNoFault) {
  EXPECT_EQ(turns(from_proto(op_def("m", "Merge", "input: 'n:0'") +
                             op_def("n", "NextIteration", "id: 1 input: 'm:0'"))),
            "0 1");
}

TEST(GeOrder, SubgraphsThatStartAgainAreCountedAfterTheirOwner) {
  const auto with_ids = [](const std::string& first, const std::string& second) {
    return turns(
        from_proto(graph_def("g", op_def("call", "PartitionedCall", "subgraph_name: 's'") +
                                      op_def("end", "A", "id: 9")) +
                   graph_def("s", op_def("p", "A", "id: " + first) + op_def("q", "A", "id: " + second))));
  };
  EXPECT_EQ(with_ids("4", "3"), "0 9 4 3");
  EXPECT_EQ(with_ids("1", "0"), "0 3 2 1");
}

TEST(GeOrder, ComesFromGeOnnxToo) {
  EXPECT_EQ(
      turns(from_onnx("graph { node { name: 'a' op_type: 'ge:A' attribute { name: 'id' i: 1 type: INT } }"
                      "        node { name: 'b' op_type: 'ge:B' attribute { name: 'id' type: INT } } }")),
      "1 0");
}

}  // namespace
}  // namespace irscope::formats::ge
