#include "workspace/listing.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/test_folder.h"
#include "diff/graph.h"
#include "formats/registry.h"
#include "workspace/aligned.h"

namespace irscope::workspace {
namespace {

using testing::ElementsAre;

ir::Module module_of(const std::string& text) {
  return formats::read_last(Source::from_bytes("m.txt", text));
}

/// Each row as its sign and the numbers of its two lines.
std::vector<std::string> rows_between(const std::string& before, const std::string& after) {
  const std::array modules = {module_of(before), module_of(after)};
  const auto listing = [&](size_t side) {
    return std::make_shared<const Listing>(list_dump(modules[side], {}));
  };
  const Aligned aligned =
      align({listing(0), listing(1)}, diff::compare(diff::Graph(modules[0]), diff::Graph(modules[1])));
  std::vector<std::string> rows;
  for (const AlignedRow& row : aligned.rows) {
    const auto number = [&](size_t side) {
      return row.lines[side] == kNone ? "_" : std::to_string(row.lines[side] + 1);
    };
    rows.push_back(".=~-+"[static_cast<size_t>(row.kind)] + number(0) + " " + number(1));
  }
  return rows;
}

TEST(Aligned, RenumberedValuesAreNoChange) {
  EXPECT_THAT(
      rows_between("fn (%x) {\n  %0 = exp(%x);\n  %1 = copy(%0);\n  %2 = sum(%1, axis=[0]);\n  %3 = "
                   "tanh(%2);\n  abs(%3)\n}",
                   "fn (%x) {\n  %7 = exp(%x);\n  %8 = sum(%7, axis=[1]);\n  %9 = tanh(%8);\n  abs(%9)\n}"),
      ElementsAre(".1 1", "=2 2", "-3 _", "~4 3", "=5 4", "=6 5", ".7 6"));
}

TEST(ModelSource, IsQuotedByTheDumpOrReadOnlyFromTheFolder) {
  const ir::Module module = module_of(R"(class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2]"):
        # File: /home/a/../secret/net.py:3 in forward, code: return x.relu()
        relu: "f32[2]" = torch.ops.aten.relu.default(x)
        return (relu,)
)");
  const TestFolder folder;
  const std::filesystem::path root = folder.root();
  std::filesystem::create_directories(root / "given");
  std::filesystem::create_directories(root / "secret");
  std::ofstream(root / "secret/net.py") << "outside\noutside\noutside\n";
  const auto lines = [&] {
    const Listing listing = list_model(module, ir::OpId(0), root / "given");
    EXPECT_EQ(listing.line_of_op[0], 2);
    return std::pair(std::string(listing.line(0)), std::string(listing.line(2)));
  };
  EXPECT_THAT(lines(), testing::Pair("", "return x.relu()"));
  std::filesystem::create_symlink(root / "secret/net.py", root / "given/net.py");
  EXPECT_THAT(lines(), testing::Pair("", "return x.relu()"));
  std::filesystem::remove(root / "given/net.py");
  std::ofstream(root / "given/net.py") << "class Net:\n  def forward(x):\n    return x.relu()\n";
  EXPECT_THAT(lines(), testing::Pair("class Net:", "    return x.relu()"));
}

}  // namespace
}  // namespace irscope::workspace
