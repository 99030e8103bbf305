#include "formats/ge/dump_name.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace irscope::formats::ge {
namespace {

std::string name_parts(const std::optional<DumpName>& name) {
  if (!name) return "none";
  return fmt::format("{}|{}|{}|{}|{}", name->number, name->graph_id, name->label.name, name->label.phase,
                     name->twin_rank);
}

StageLabel label_of_stage(const std::string& stage) {
  return decode_proto_name("ge_proto_1_graph_0_" + stage + ".txt")->label;
}

TEST(GeDumpName, DecodesEverySpelling) {
  EXPECT_EQ(name_parts(decode_proto_name("ge_proto_00030_AfterAssignedLogicalStreams.txt")),
            "00030||AfterAssignedLogicalStreams|build|0");
  EXPECT_EQ(name_parts(decode_onnx_name("ge_onnx_00000007_aclop_graph_12_PreRunBegin.pbtxt")),
            "00000007|12|PreRunBegin|entry|1");
  EXPECT_EQ(name_parts(decode_proto_name("ge_proto_3_graph_of_mine.txt")), "3||graph_of_mine||0");
}

TEST(GeDumpName, RefusesOtherFiles) {
  for (const char* name : {"ge_proto_Build.txt", "ge_proto_1_Build.pbtxt", "ge_proto_1.txt", "notes.txt"}) {
    EXPECT_EQ(name_parts(decode_proto_name(name)), "none") << name;
  }
}

TEST(GeDumpName, SetsFragmentsAside) {
  for (const char* stage : {"Build_sub_graph_2", "partition0_rank1_inputNodeGraph_AtomicEnginePartitioning",
                            "AIcoreEngine_OptimizeSubGraphAfter", "piece_lxfusion_input"}) {
    EXPECT_TRUE(label_of_stage(stage).is_aside) << stage;
    EXPECT_NE(label_of_stage(stage).description, "") << stage;
  }
  for (const char* stage :
       {"OptimizeMergeSubGraphAfter", "PreRunAfterOptimizeSubgraph", "AfterDynamicShapePartition",
        "OptimizeWholeGraphaicpu_tf_optimizer", "RunCustomPass_AfterAssignLogicStreamMine",
        "AfterAssignLogicalStreams", "ExecuteGraphAfterSplit"}) {
    EXPECT_FALSE(label_of_stage(stage).is_aside) << stage;
    EXPECT_NE(label_of_stage(stage).description, "") << stage;
  }
}

}  // namespace
}  // namespace irscope::formats::ge
