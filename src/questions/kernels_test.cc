#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "base/test_folder.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

using test::fixture;
using test::json_of;
using test::text_of;
using testing::HasSubstr;
using testing::Not;

const std::string kDebugFolder = fixture("torch/kernels/debug.tar.xz");
const std::string kTorchProfile = fixture("torch/kernels/profile.json.gz");
const std::string kRelaxBuild = fixture("tvm/kernels/build.log.xz");

json::Document said_by(const std::string& folder) {
  return json::Document(Source::open(fixture(folder + "/said.json"))->bytes());
}

std::set<std::string> names_in(const json::Value& list) {
  std::set<std::string> names;
  for (const json::Value& item : list.items())
    names.emplace((item.is_string() ? item : item["name"]).as_string());
  return names;
}

/// PyTorch's mapping has an entry for each launch, under its name and a number that rises.
std::vector<const json::Value*> in_launch_order(const json::Value& mapping) {
  std::vector<const json::Value*> entries;
  for (const json::Value& entry : mapping.items()) entries.push_back(&entry);
  std::ranges::sort(entries, {}, [](const json::Value* entry) {
    return parse_int(entry->key().substr(entry->key().rfind(':') + 1));
  });
  return entries;
}

TEST(Kernels, EachLaunchHasTheOpsOfPyTorchsMapping) {
  const json::Document said = said_by("torch/kernels");
  const json::Document found = json_of("kernels", {{"path", kDebugFolder}, {"by", "launch"}});
  const std::vector<const json::Value*> entries = in_launch_order(said.root()["forward"]);
  ASSERT_EQ(found.root()["rows"].size(), entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const json::Value& row = found.root()["rows"][i];
    EXPECT_THAT(entries[i]->key(), testing::StartsWith(std::string(row["name"].as_string()) + ":"));
    std::set<std::string> mapped = names_in(*entries[i]);
    std::set<std::string> held = names_in(row["ops"]);
    // An element of a tuple is syntax, and the mapping leaves out the views between a kernel's ops.
    std::erase_if(mapped, [](const std::string& name) { return name.starts_with("getitem"); });
    std::erase_if(held, [&](const std::string& name) {
      return !mapped.contains(name) && (name.starts_with("expand") || name.starts_with("view"));
    });
    EXPECT_EQ(held, mapped) << entries[i]->key();
    EXPECT_THAT(row["sources"][0].as_string(), testing::StartsWith("transformer.py:"));
  }
}

TEST(Kernels, WithoutAMappingTheOpsFollowFromTheBuffers) {
  const json::Document said = said_by("torch/kernels");
  const json::Document found =
      json_of("kernels", {{"path", kDebugFolder}, {"graph-id", "model__0_backward_3.1"}, {"by", "launch"}});
  const std::vector<const json::Value*> entries = in_launch_order(said.root()["backward"]);
  ASSERT_EQ(found.root()["rows"].size(), entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const json::Value& row = found.root()["rows"][i];
    EXPECT_GT(row["ops"].size(), 0) << entries[i]->key();
    for (const json::Value& op : row["ops"].items()) {
      if (contains(op["type"].as_string(), "reshape") || contains(op["type"].as_string(), "permute"))
        continue;
      EXPECT_THAT(names_in(*entries[i]), testing::Contains(op["name"].as_string())) << entries[i]->key();
    }
  }
}

TEST(Kernels, GroupingOpsIntoKernelsKeepsTheProductsAndTheGraphSound) {
  for (const char* graph : {"model__0_forward_1.0", "model__0_backward_3.1"}) {
    const auto macs = [&](const char* stage) {
      return json_of("stats", {{"path", kDebugFolder}, {"graph-id", graph}, {"stage", stage}})
          .root()["macs"]
          .as_int();
    };
    EXPECT_GT(macs("2"), 0);
    EXPECT_EQ(macs("2"), macs("1"));
    EXPECT_THAT(text_of("check", {{"path", kDebugFolder}, {"graph-id", graph}}), HasSubstr("No faults"));
  }
}

TEST(Kernels, ALineLeadsToItsKernelAndItsCode) {
  const json::Document found = json_of(
      "kernels", {{"path", kDebugFolder}, {"only", "source:transformer.py:21 type:erf"}, {"code", "true"}});
  ASSERT_EQ(found.root()["rows"].size(), 1);
  EXPECT_EQ(found.root()["rows"][0]["launches"].as_int(), 2);
  EXPECT_THAT(found.root()["rows"][0]["code"].as_string(), HasSubstr("erf"));
}

TEST(Kernels, ATraceOfTypesIsJoinedInOrderToBothGraphs) {
  const json::Document found = json_of("profile", {{"path", kTorchProfile}, {"graph", kDebugFolder}});
  double all = 0;
  double addmm = 0;
  size_t addmm_rows = 0;
  for (const json::Value& row : found.root()["rows"].items()) {
    all += row["time_us"].as_real();
    const std::string_view type = row["type"].as_string();
    if (!type.ends_with("mm") && !contains(type, "cpp_fused")) continue;
    EXPECT_EQ(row["ops"].size(), 1) << row["name"].as_string();
    EXPECT_EQ(row["calls"].as_int(), 2);
    EXPECT_THAT(row["source"].as_string(), testing::StartsWith("transformer.py:"));
    addmm += type == "aten::addmm" ? row["time_us"].as_real() : 0;
    addmm_rows += type == "aten::addmm" ? 1 : 0;
  }
  EXPECT_EQ(addmm_rows, 9);
  EXPECT_NEAR(addmm, said_by("torch/kernels").root()["addmm_us"].as_real(), 1);
  EXPECT_NEAR(all, json_of("profile", {{"path", kTorchProfile}}).root()["total_us"].as_real(), 1e-3);
}

TEST(Kernels, TimeThatNoOpTookKeepsItsReasonInEachGrouping) {
  const auto backward_us = [](Arguments arguments) {
    arguments.insert(arguments.end(),
                     {{"path", kTorchProfile}, {"graph", kDebugFolder}, {"print-only", "origins"}});
    const json::Document found = json_of("profile", arguments);
    for (const json::Value& row : found.root()["origins"].items()) {
      if (row["name"].as_string() == "(in another graph)") return row["time_us"].as_real();
    }
    return 0.0;
  };
  const double ungrouped = backward_us({});
  EXPECT_NEAR(ungrouped, 3850, 10);
  for (const char* key : {"type", "scope", "source"})
    EXPECT_NEAR(backward_us({{"aggregate-by", key}}), ungrouped, 1e-3) << key;
}

TEST(Kernels, TheTimeToBeWonIsWhatThePeaksLeave) {
  const json::Document found = json_of("kernels", {{"path", kDebugFolder},
                                                   {"profile", kTorchProfile},
                                                   {"peak-flops", "1e12"},
                                                   {"peak-bandwidth", "1e15"}});
  double last = INFINITY;
  for (const json::Value& row : found.root()["rows"].items()) {
    const double runs = row["calls"].as_real() / row["launches"].as_real();
    const double at_peak = runs * std::max(row["computation"].as_real() / 1e6, row["bytes"].as_real() / 1e9);
    EXPECT_NEAR(row["winnable_us"].as_real(), row["time_us"].as_real() - at_peak, 1e-3);
    EXPECT_LE(row["winnable_us"].as_real(), std::exchange(last, row["winnable_us"].as_real()));
  }
}

TEST(Kernels, AnExportedArchiveIsTheProgramThatItPrints) {
  const Arguments both = {{"before", fixture("torch/kernels/model.txt.gz")},
                          {"after", fixture("torch/kernels/model.pt2")}};
  EXPECT_EQ(json_of("diff", both).root()["verdict"].as_string(), "same structure") << text_of("diff", both);
  const json::Document gelu =
      json_of("find", {{"path", fixture("torch/kernels/model.pt2")}, {"query", "type:gelu"}});
  EXPECT_EQ(gelu.root()["ops"][1]["scope"].as_string(), "layers/1");
  EXPECT_EQ(gelu.root()["ops"][1]["sources"][0].as_string(), "transformer.py:21");
}

TEST(Kernels, TheLoopsOfTirKeepTheirCountThroughLowering) {
  for (const char* stage : {"0", "LowerInitBlock", "FlattenBuffer", "last"}) {
    const json::Document stats = json_of("stats", {{"path", kRelaxBuild}, {"stage", stage}});
    EXPECT_EQ(stats.root()["macs"].as_int(), 2 * 8 * 8) << stage;
    EXPECT_THAT(text_of("stats", {{"path", kRelaxBuild}, {"stage", stage}}), Not(HasSubstr("at least")))
        << stage;
  }
}

TEST(Kernels, OnlyThePlantedPassChangesArithmetic) {
  const json::Document passes = json_of("passes", {{"path", kRelaxBuild}});
  std::vector<std::string_view> blamed;
  for (const json::Value& stage : passes.root()["stages"].items()) {
    for (const json::Value& pattern : stage["patterns"].items()) {
      if (contains(pattern.as_string(), "other arithmetic")) blamed.push_back(stage["name"].as_string());
    }
  }
  EXPECT_GT(passes.root()["stages"].size(), 90);
  EXPECT_THAT(blamed, testing::ElementsAre("Planted"));
  EXPECT_THAT(text_of("diff", {{"before", kRelaxBuild}, {"stage", "Planted"}}),
              testing::ContainsRegex(R"(\+ [0-9]+: .*0\.25)"));
}

TEST(Kernels, HistoryLeadsFromAProductToItsLoweredKernel) {
  const json::Document history = json_of("history", {{"path", kRelaxBuild}, {"op", "type:relax.matmul"}});
  const json::Value& last = history.root()["events"][history.root()["events"].size() - 1];
  EXPECT_GT(last["stage"].as_int(), 90);
  EXPECT_EQ(last["after"][0]["name"].as_string(), "fused_matmul_add_gelu");
  const json::Document found = json_of("kernels", {{"path", kRelaxBuild}, {"only", "type:relax.matmul"}});
  ASSERT_EQ(found.root()["rows"].size(), 1);
  EXPECT_EQ(found.root()["rows"][0]["made_from"].size(), 3);
}

TEST(Kernels, AModuleSavedAsJsonIsTheModuleThatItPrints) {
  for (const std::string name :
       {"relax-0.19", "relax-0.27", "relay", "relay-fused", "tir-0.19", "tir-0.27"}) {
    const std::string stem = fixture("tvm/kernels/" + name);
    // Relay's text has only a reference in place of that number, and irscope spells TIR more plainly than
    // TVM.
    const Arguments both = {{"before", stem + ".txt.gz"},
                            {"after", stem + ".json.gz"},
                            {"ignore-attr", "indices_or_sections,tir"}};
    EXPECT_EQ(json_of("diff", both).root()["verdict"].as_string(), "same") << text_of("diff", both);
    for (const char* total : {"macs", "other"}) {
      EXPECT_EQ(json_of("stats", {{"path", stem + ".json.gz"}}).root()[total].as_int(),
                json_of("stats", {{"path", stem + ".txt.gz"}}).root()[total].as_int())
          << name;
    }
  }
}

TEST(Kernels, AnXPlaneHasTheTimesThatJaxReads) {
  const json::Document said = said_by("xla/xplane");
  const Arguments arguments = {{"path", fixture("xla/xplane")}, {"graph", fixture("xla/xplane/step.hlo")}};
  const json::Document found = json_of("profile", arguments);
  ASSERT_EQ(found.root()["rows"].size(), said.root()["time_us"].size());
  for (const json::Value& row : found.root()["rows"].items()) {
    EXPECT_NEAR(row["time_us"].as_real(), said.root()["time_us"][row["name"].as_string()].as_real(), 1e-2);
    EXPECT_EQ(row["ops"][0]["name"].as_string(), row["name"].as_string());
  }
}

TEST(Kernels, AFusionIsFoundByItsNameAndKeepsItsCallers) {
  const std::string graph = fixture("xla/xplane/step.hlo");
  const auto found = [&](const char* query) { return json_of("find", {{"path", graph}, {"query", query}}); };
  EXPECT_EQ(found("type:fusion").root()["ops"].size(), 4);
  EXPECT_EQ(found("ynn_fusion.1").root()["ops"].size(), 1);
  EXPECT_THAT(text_of("find", {{"path", graph}, {"query", "*"}}), Not(HasSubstr("$fusion")));
  EXPECT_THAT(names_in(found("type:tanh").root()["ops"][0]["sources"]),
              testing::ElementsAre("make_xplane.py:18", "make_xplane.py:22", "make_xplane.py:29",
                                   "make_xplane.py:49"));
  EXPECT_EQ(found("source:make_xplane.py:17-19").root()["ops"].size(), 2);
  EXPECT_EQ(found("source:xplane.py").root()["ops"].size(), 0);
}

TEST(Kernels, AFusionIsFollowedToTheEndAndBackToItsOps) {
  const std::string dumps = fixture("xla/train_step.tar.xz");
  const json::Document fusions = json_of("find", {{"path", dumps}, {"query", "type:fusion"}});
  const std::string name(fusions.root()["ops"][0]["name"].as_string());
  const json::Document history = json_of("history", {{"path", dumps}, {"op", name}});
  const json::Value& events = history.root()["events"];
  EXPECT_EQ(events[0]["stage"].as_int(), 0);
  EXPECT_EQ(events[events.size() - 1]["stage"].as_int(), fusions.root()["stage"].as_int());
  EXPECT_THAT(names_in(events[events.size() - 1]["after"]), testing::Contains(name));
}

TEST(Kernels, PaddlesOpsAreToldApartByTheirOrder) {
  const TestFolder folder;
  const std::string graph = folder.write("net.txt", R"({
    (%0) = "pd_op.data" () {name:"x"} : () -> tensor<2x4xf32>
    (%1) = "pd_op.relu" (%0) {struct_name:"/first/"} : (tensor<2x4xf32>) -> tensor<2x4xf32>
    (%2) = "pd_op.tanh" (%1) {} : (tensor<2x4xf32>) -> tensor<2x4xf32>
    (%3) = "pd_op.relu" (%2) {struct_name:"/last/"} : (tensor<2x4xf32>) -> tensor<2x4xf32>
})");
  const auto rows_for = [&](const std::vector<std::string>& types) {
    std::vector<std::string> events;
    events.reserve(types.size());
    for (const std::string& type : types) {
      events.push_back(
          fmt::format(R"({{"name": "pd_op.{}", "ph": "X", "cat": "Operator", "ts": {}, "dur": {}}})", type,
                      100 * events.size(), 10 * (events.size() + 1)));
    }
    const std::string trace =
        folder.write("trace.json", R"({"span_index": 0, "traceEvents": [)" + join(events, ",") + "]}");
    const json::Document found = json_of("profile", {{"path", trace}, {"graph", graph}});
    std::map<int64_t, double> times;
    for (const json::Value& row : found.root()["rows"].items())
      times[row["ops"].size() > 0 ? row["ops"][0]["id"].as_int() : -1] += row["time_us"].as_real();
    return times;
  };
  using testing::Pair;
  // The trace starts in the middle of a run.
  EXPECT_THAT(rows_for({"relu", "relu", "tanh", "relu", "relu", "tanh", "relu"}),
              testing::ElementsAre(Pair(-1, 10), Pair(1, 20 + 50), Pair(2, 30 + 60), Pair(3, 40 + 70)));
  EXPECT_THAT(rows_for({"tanh", "relu", "relu"}), testing::ElementsAre(Pair(-1, 60)));
}

TEST(Kernels, ATensorRtEngineIsTiedToItsModel) {
  const TestFolder folder;
  const std::string engine = folder.write("1_engine.json", R"json({"Layers": [
    {"Name": "w + conv + PWN(act)", "LayerType": "CaskConvolution", "ParameterType": "Convolution",
     "Inputs": [{"Name": "x", "Dimensions": [1, 4, 8, 8], "Format/Datatype": "Row major linear FP32"}],
     "Outputs": [{"Name": "t", "Dimensions": [1, 6, 8, 8], "Format/Datatype": "Channel major FP16 format"}],
     "Kernel": [3, 3], "Groups": 2, "OutMaps": 6, "Weights": {"Type": "Half", "Count": 108}},
    {"Name": "__myl_Exp", "LayerType": "kgen", "Metadata": "[ONNX Layer: last]",
     "Inputs": [{"Name": "t", "Dimensions": [1, 6, 8, 8], "Format/Datatype": "Half"}],
     "Outputs": [{"Name": "y", "Dimensions": [1, 6, 8, 8], "Format/Datatype": "Float"}]}],
    "Bindings": ["x", "y"]})json");
  const std::string model =
      folder.write("0_model.textproto", R"(ir_version: 8 opset_import { version: 17 } graph {
    node { name: "conv" op_type: "Conv" input: "x" input: "w" output: "a" }
    node { name: "act" op_type: "Relu" input: "a" output: "b" }
    node { name: "last" op_type: "Exp" input: "b" output: "y" }
    input { name: "x" } input { name: "w" } output { name: "y" } })");
  const std::string profile = folder.write("profile.json", R"json([{"count": 10},
    {"name": "w + conv + PWN(act)", "timeMs": 2.5, "averageMs": 0.25}, {"name": "__myl_Exp", "timeMs": 1, "averageMs": 0.1}])json");
  EXPECT_EQ(json_of("stats", {{"path", engine}}).root()["macs"].as_int(), 6 * 8 * 8 * 2 * 3 * 3);
  const json::Document found = json_of("kernels", {{"path", model}, {"path", engine}, {"profile", profile}});
  std::map<std::string, const json::Value*> rows;
  for (const json::Value& row : found.root()["rows"].items())
    rows[std::string(row["kind"].as_string())] = &row;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(names_in((*rows["library"])["made_from"]), testing::ElementsAre("act", "conv"));
  EXPECT_EQ((*rows["library"])["time_us"].as_real(), 2500);
  EXPECT_THAT(names_in((*rows["generated"])["made_from"]), testing::ElementsAre("last"));
  const json::Document alone = json_of("profile", {{"path", profile}, {"graph", model}});
  EXPECT_THAT(names_in(alone.root()["rows"][0]["ops"]), testing::ElementsAre("act", "conv"));
}

TEST(Breaks, ALogGivesTheirLinesAndReasons) {
  const TestFolder folder;
  const std::string header = "V0101 00:00:00.000000 7 torch/_dynamo/a.py:1] [0/1] ";
  const std::string one = header + "[__graph_breaks] Graph break in user code at net.py:21\n" + header +
                          "[__graph_breaks] Graph Break Reason: Encountered graph break at CALL:\n" + header +
                          "[__graph_breaks] \n" + header + "[__graph_breaks] No trace of print\n" + header +
                          "[__graph_breaks]   Explanation: It has an effect\n";
  const std::string log =
      folder.write("log.txt", one + header + "[__recompiles] Recompiling function f in net.py:19\n" + header +
                                  "[__recompiles]     triggered by these guards:\n" + header +
                                  "[__recompiles]     - 0/0: x has another dtype\n" + one);
  EXPECT_EQ(text_of("breaks", {{"path", log}}),
            "2 graph breaks; 1 recompilation\n\n2× graph break at net.py:21\n  No trace of print: It has an "
            "effect\n"
            "\n1× recompilation at net.py:19\n  0/0: x has another dtype\n");
  EXPECT_TRUE(
      json_of("breaks", {{"path", folder.write("other.txt", "nothing\n")}}).root()["graph_breaks"].is_null());
}

}  // namespace
}  // namespace irscope::questions
