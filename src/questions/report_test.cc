#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/test_folder.h"
#include "formats/framework.h"
#include "ir/print.h"
#include "ir/saved.h"
#include "ir/withheld.h"
#include "questions/test_ask.h"

namespace irscope::questions {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A compilation, and what a report holds of it.
struct Reported {
  Reported(const std::string& path, bool with_weights)
      : original(std::make_shared<workspace::Workspace>(series::Series::open({path}))) {
    const std::string file = folder.write("saved", original->series().save(with_weights, {}));
    loaded = std::make_shared<workspace::Workspace>(series::Series::open({file}, {.is_saved = true}));
  }

  TestFolder folder;
  std::shared_ptr<workspace::Workspace> original;
  std::shared_ptr<workspace::Workspace> loaded;
};

std::string json_about(const std::shared_ptr<workspace::Workspace>& workspace, std::string_view question) {
  Request request(question_named(question));
  request.inherit(workspace->settings());
  std::ranges::find_if(request.options, &Option::is_input)
      ->set(Input{{}, workspace, workspace->series().main_line().back()});
  Output out;
  try {
    request.answer([&](const Answer& answer) { answer.write_json(out); });
  } catch (const Error&) {
    return "an error";
  }
  return out.text();
}

std::vector<std::string> recorded_fixtures() {
  std::vector<std::string> paths = {test::fixture("megengine/memory/graph.json.gz"),
                                    IRSCOPE_ROOT "/examples/passes"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::fixture(""))) {
    if (!entry.path().filename().string().starts_with("record")) continue;
    const json::Document document(Source::open(entry.path())->bytes());
    for (const json::Value& record : document.root()["files"].items())
      paths.push_back(entry.path().parent_path() / record.key());
  }
  return paths;
}

/// The windows of a payload that are too varied to occur by chance.
std::vector<std::string_view> telling_windows(std::string_view bytes) {
  constexpr size_t kWindow = 32;
  std::vector<std::string_view> windows;
  for (size_t at = 0; at + kWindow <= bytes.size() && windows.size() < 3; at += kWindow) {
    const std::string_view window = bytes.substr(at, kWindow);
    if (std::set(window.begin(), window.end()).size() > 9) windows.push_back(window);
  }
  return windows;
}

TEST(Report, HoldsTheSameGraphsAndFiguresAndNoWeights) {
  size_t windows = 0;
  for (const std::string& path : recorded_fixtures()) {
    SCOPED_TRACE(path);
    const series::Series series = series::Series::open({path});
    const size_t last = series.main_line().back();
    if (series.stages().size() > 8 || series.chosen()) continue;
    const Reported reported(path, false);
    const ir::Module& module = reported.original->stage(last)->module;
    const ir::Module& copy = reported.loaded->stage(last)->module;
    ASSERT_EQ(copy.ops().size(), module.ops().size());
    for (const char* key : {"parameters", "macs"}) {
      const auto figure = [&](const auto& workspace) {
        return json::Document(json_about(workspace, "stats")).root()[key].as_int();
      };
      EXPECT_EQ(figure(reported.loaded), figure(reported.original)) << key;
    }
    const auto peak = [&](const auto& workspace) {
      return json::Document::salvage(json_about(workspace, "memory")).root()["peak_bytes"].as_int();
    };
    EXPECT_EQ(peak(reported.loaded), peak(reported.original));

    const std::string saved = ir::save_module(module, {.dialects = formats::all_dialects()});
    for (const ir::Value& value : module.values()) {
      if (value.data == nullptr || !ir::could_be_weights(*value.data)) continue;
      for (std::string_view window : telling_windows(value.data->bytes)) {
        EXPECT_FALSE(contains(saved, window)) << value.name.view();
        ++windows;
      }
    }
  }
  EXPECT_GT(windows, 100U);
}

TEST(Report, WithWeightsPrintsTheSameModule) {
  for (const char* name : {"onnx/dtypes.onnx", "onnx/loop.textproto", "ge/control_flow.txt", "xla/cnn.hlo",
                           "megengine/zoo_v2.mge"}) {
    const Reported reported(test::fixture(name), true);
    EXPECT_EQ(ir::print(reported.loaded->stage(0)->module), ir::print(reported.original->stage(0)->module))
        << name;
  }
}

std::string mlir_with(int first_weight, int count) {
  std::string numbers = fmt::format("{}.5", first_weight);
  for (int i = 1; i < count; ++i) numbers += fmt::format(", 77{}.25", i);
  return fmt::format(R"(func.func @main(%x: tensor<{0}xf32>) -> tensor<{0}xf32> {{
  %w = stablehlo.constant dense<[{1}]> : tensor<{0}xf32>
  %y = stablehlo.add %x, %w : tensor<{0}xf32>
  return %y : tensor<{0}xf32>
}}
{{-# dialect_resources: {{ builtin: {{ unused: "0x04000000DEADBEEFDEADBEEF" }} }} #-}}
)",
                     count, numbers);
}

TEST(Report, StillTellsAChangedWeightFromAnUnchangedOne) {
  for (int count : {16, 100}) {
    const TestFolder folder;
    folder.write("1_A.mlir", mlir_with(1, count));
    folder.write("2_B.mlir", "\n" + mlir_with(1, count));
    folder.write("3_C.mlir", mlir_with(2, count));
    const Reported reported(folder.root(), false);
    EXPECT_EQ(reported.loaded->compare(0, 1)->diff.verdict(), diff::Verdict::Same);
    EXPECT_EQ(reported.loaded->compare(1, 2)->diff.verdict(), diff::Verdict::Different);

    const ir::Module& module = reported.loaded->stage(1)->module;
    const std::string text(module.source().bytes());
    EXPECT_THAT(text, HasSubstr("  %y = stablehlo.add %x, %w"));
    EXPECT_THAT(text, Not(HasSubstr("771")));
    EXPECT_THAT(text, Not(HasSubstr("DEADBEEF")));
    EXPECT_EQ(module.source().location(module.ops()[1].offset), "2_B.mlir:4:3");
  }
}

TEST(Report, WithholdsWeightsThatNoReaderDecodes) {
  const TestFolder folder;
  const std::string blob = "0x" + std::string(300, 'C');
  const std::string path = folder.write("m.mlir", fmt::format(R"(func.func @main() -> tensor<2xf32> {{
  %a = "my.const"() {{value = #my<packed : "{}">}} : () -> tensor<2xf32>
  %b = "my.table"(%a) {{rows = [[771.5, 2.5, 3.5], [4.5, 5.5, 6.5], [7.5, 8.5, 9.5]]}} : (tensor<2xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}})",
                                                              blob));
  const Reported reported(path, false);
  const ir::Module& module = reported.loaded->stage(0)->module;
  EXPECT_THAT(ir::print(module) + std::string(module.source().bytes()),
              testing::AllOf(HasSubstr("my.table"), Not(HasSubstr("CCCCCCCC")), Not(HasSubstr("771.5"))));
}

TEST(Report, KeepsWhyAStageCannotBeReadButNotWhereItWas) {
  const TestFolder folder;
  folder.write("1_A.relay", "fn (%x) { exp(%x) }");
  folder.write("2_B.relay", "nothing");
  const Reported reported(folder.root(), false);
  EXPECT_THAT([&] { reported.loaded->stage(1); },
              testing::ThrowsMessage<Error>(testing::StartsWith("2_B.relay: unknown format")));
}

}  // namespace
}  // namespace irscope::questions
