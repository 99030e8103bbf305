#include <gmock/gmock.h>

#include "cli/test_run.h"
#include "formats/onnx/test_model.h"

namespace irscope::cli::test {
namespace {

using formats::onnx::test::Graph;
using formats::onnx::test::Model;
using formats::onnx::test::Node;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string awkward_model(const TestFolder& folder) {
  const std::string name = "a::b <c> &amp; \"d\\N\"\n卷积\x1b";
  return folder.write(
      "m.onnx", Model(Graph().input(name).node(Node("Relu", {name}, {"y"}).name(name)).output("y")).bytes());
}

std::string picture_of(const TestFolder& folder, const std::string& model, const std::string& output) {
  const Outcome outcome = irscope({"draw", model, "-o", folder.path(output)});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return folder.read(output);
}

TEST(Draw, NamesStayTextInSvgAndJson) {
  const TestFolder folder;
  const std::string model = awkward_model(folder);
  EXPECT_THAT(picture_of(folder, model, "m.svg"),
              AllOf(HasSubstr(R"(>a::b &lt;c&gt; &amp;amp; "d\N"\n卷积\x1b</text>)"),
                    HasSubstr("\"d\\N\"\n卷积"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(picture_of(folder, model, "m.json"),
              HasSubstr(R"("name": "a::b <c> &amp; \"d\\N\"\n卷积\u001b", "type": "Relu")"));
  EXPECT_THAT(irscope({"info", model}).out, AllOf(HasSubstr("\\n卷积\\x1b"), Not(HasSubstr("\x1b"))));
}

TEST(Draw, TakesTheFlagsOfMegEnginesDrawGraph) {
  const TestFolder folder;
  const auto chain = [&](const std::string& name, bool is_whole) {
    Graph graph = Graph().input("x").node(Node("Exp", {"x"}, {"a"}).integer("priority", 7));
    if (is_whole)
      graph.node(Node("Neg", {"a"}, {"b"})).node(Node("Abs", {"b"}, {"c"})).node(Node("Sin", {"c"}, {"d"}));
    return folder.write(name, Model(graph).bytes());
  };
  const auto drawn = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"draw", "-i", chain("m.onnx", true), "-o", folder.path("g.json")});
    EXPECT_EQ(irscope(flags).status, 0);
    std::string types;
    for (const std::string type : {"Exp", "Neg", "Abs", "Sin"})
      types += folder.read("g.json").find(R"("type": ")" + type) != std::string::npos ? type : "";
    return types;
  };
  EXPECT_EQ(drawn({"--dest-nodes", "c", "--depth", "0"}), "ExpNegAbs");
  EXPECT_EQ(drawn({"-d", "c", "--depth", "1"}), "NegAbs");
  EXPECT_EQ(drawn({"--end-vars-from", chain("start.onnx", false)}), "NegAbsSin");
  EXPECT_EQ(drawn({"--opr-attr", "priority"}), "ExpNegAbsSin");
  EXPECT_THAT(folder.read("g.json"), AllOf(HasSubstr("priority: 7"), HasSubstr("priority: N/A")));
}

TEST(Info, ListsOpsInTheOrderOfTheirIds) {
  const TestFolder folder;
  const std::string dump =
      "graph { op { name: 'x' type: 'Data' output_desc {} } op { name: 'late' type: 'Neg' input: 'x:0' id: 2 "
      "} op { name: 'soon' type: 'Exp' input: 'x:0' id: 1 } }";
  EXPECT_THAT(irscope({"info", "--ops", "--csv", folder.write("m.txt", dump)}).out,
              AllOf(HasSubstr("1,2,Exp,soon,%0"), HasSubstr("2,1,Neg,late,%0")));
}

TEST(Draw, NamesStayTextThroughGraphviz) {
  const TestFolder folder;
  picture_of(folder, awkward_model(folder), "m.dot");
  ASSERT_EQ(std::system(("dot -Tsvg -O '" + folder.path("m.dot") + "'").c_str()), 0);
  EXPECT_THAT(folder.read("m.dot.svg"),
              HasSubstr(R"(>a::b &lt;c&gt; &amp;amp; &quot;d\N&quot;\n卷积\x1b</text>)"));
}

TEST(Draw, WritesPngAndPdfWithChinese) {
  const TestFolder folder;
  const std::string model = awkward_model(folder);
  for (const auto& [name, magic] : {std::pair("m.png", "\x89PNG"), std::pair("m.PDF", "%PDF-")}) {
    EXPECT_EQ(irscope({"draw", model, "-o", folder.path(name), "--theme", "dark"}).err, "");
    EXPECT_THAT(folder.read(name), StartsWith(magic));
  }
}

TEST(Draw, SaysWhenAPngIsScaledDown) {
  const TestFolder folder;
  std::string text = "fn (%x) {\n  %0 = exp(%x);\n";
  for (int i = 1; i < 900; ++i)
    text += "  %" + std::to_string(i) + " = exp(%" + std::to_string(i - 1) + ");\n";
  const std::string model = folder.write("m.txt", text + "  exp(%899)\n}\n");
  EXPECT_THAT(irscope({"draw", model, "--expand", "all", "-o", folder.path("m.png")}).err,
              HasSubstr("too large for a PNG, so it is scaled to"));
}

TEST(Draw, GivesTheSameBytesEachTime) {
  const TestFolder folder;
  EXPECT_EQ(picture_of(folder, example("decoder.relay"), "a.svg"),
            picture_of(folder, example("decoder.relay"), "b.svg"));
}

TEST(Draw, ATruncatedFileIsDrawnAndMarked) {
  const TestFolder folder;
  const std::string cut = folder.write("cut.txt", "fn (%x) {\n  %0 = exp(%x);\n  %1 = add(%0, ");
  const Outcome outcome = irscope({"draw", cut, "-o", folder.path("cut.svg")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cut.txt:3:"), HasSubstr("partial")));
  EXPECT_THAT(folder.read("cut.svg"), AllOf(HasSubstr(">exp<"), HasSubstr(">Partial: cut.txt:3:")));
  EXPECT_THAT(irscope({"info", cut, "--json"}).out, HasSubstr("\"partial\": true"));
}

TEST(Draw, BadInputGetsItsCause) {
  const TestFolder folder;
  const auto trouble = [&](const std::string& bytes) {
    const Outcome outcome = irscope({"draw", folder.write("m.onnx", bytes), "-o", folder.path("m.svg")});
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(trouble(""), HasSubstr("m.onnx: the file is empty"));
  EXPECT_THAT(trouble("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"),
              HasSubstr("git lfs pull"));
  EXPECT_THAT(trouble("\x89PNG\r\n"), HasSubstr("a PNG image"));
  EXPECT_THAT(trouble("{\"a\": 1}"), HasSubstr("unknown format: JSON"));
  EXPECT_THAT(irscope({"info", folder.path("absent")}).err, HasSubstr("No such file"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("m.svg")));
}

TEST(Draw, RefusesABadRequest) {
  const TestFolder folder;
  const std::string input = folder.write("g.json", "fn (%x) { exp(%x) }");
  EXPECT_THAT(irscope({"draw", input, "-o", input}).err, HasSubstr("this is the input"));
  EXPECT_THAT(irscope({"draw", input, "-o", folder.path("g.bmp")}).err, HasSubstr("use .svg"));
  EXPECT_THAT(irscope({"draw", input, "-o", folder.path("g.svg"), "--around", "conv"}).err,
              HasSubstr("no op matches 'conv'"));
  EXPECT_THAT(irscope({"draw", input}).err, HasSubstr("--output is required"));
  EXPECT_EQ(irscope({"drew"}).status, 2);
  EXPECT_THAT(irscope({"draw", "--help"}).out, HasSubstr("--around"));
}

TEST(Info, SummarisesForPeople) {
  EXPECT_THAT(irscope({"info", example("decoder.relay")}).out,
              AllOf(HasSubstr("graph   10 ops, 16 operands, 3 weights"),
                    HasSubstr("image  float32 1×3×64×64"), HasSubstr("  2  add\n")));
}

}  // namespace
}  // namespace irscope::cli::test
