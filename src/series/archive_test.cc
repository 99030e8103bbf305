#include "formats/onnx/test_model.h"
#include "series/test_dumps.h"

namespace irscope::series::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void run_in(const TestFolder& folder, const std::string& command) {
  ASSERT_EQ(std::system(("cd " + folder.root() + " && " + command).c_str()), 0) << command;
}

std::vector<std::string> listings(const std::string& path) {
  const Series series = Series::open({path});
  std::vector<std::string> all;
  for (size_t stage : series.main_line())
    all.push_back(series.describe(stage) + ir::print(series.read(stage)));
  return all;
}

TEST(Archive, OpensAsTheFolderThatItWasMadeOf) {
  const TestFolder folder;
  write_compilation(folder);
  const std::vector<std::string> plain = listings(folder.root());
  run_in(folder,
         "mkdir '转储 1' && mv *.txt '转储 1' && echo junk > '转储 1/._ge_proto_9_X.txt' && tar cf a.tar "
         "转储* && tar czf b.bin 转储* && python3 -m zipfile -c c.zip 转储* && gzip 转储*/*.txt");
  for (const char* name : {"a.tar", "b.bin", "c.zip", "转储 1"})
    EXPECT_EQ(listings(folder.path(name)), plain) << name;
  EXPECT_EQ(Series::open({folder.path("c.zip@Build")}).read(5).source().path(),
            folder.path("c.zip/转储 1/ge_proto_00006_Build.txt"));
}

TEST(Archive, AModelFindsItsWeightsInTheSameArchive) {
  namespace onnx = formats::onnx::test;
  const TestFolder folder;
  folder.write("m/w.bin", "12345678");
  folder.write("m/m.onnx",
               onnx::Model(onnx::Graph()
                               .initializer(onnx::Tensor("w", onnx::kFloat, {2}).external("w.bin"))
                               .node(onnx::Node("Relu", {"w"}, {"y"})))
                   .bytes());
  run_in(folder, "tar czf both.tgz m && tar czf alone.tgz m/m.onnx && rm -r m");
  EXPECT_THAT(Series::open({folder.path("both.tgz")}).read(0).warnings(), testing::IsEmpty());
  EXPECT_THAT(Series::open({folder.path("alone.tgz")}).read(0).warnings(),
              ElementsAre(HasSubstr("is absent")));
}

TEST(Archive, OneThatIsCutShortGivesAPartialGraph) {
  const TestFolder folder;
  std::string ops;
  for (int i = 0; i < 4000; ++i) ops += op(fmt::format("r{}", i * 7919), "Relu", {"x"});
  folder.write("m.txt", dump(ops));
  run_in(folder, "gzip m.txt");
  const std::string whole = folder.read("m.txt.gz");
  const ir::Module module = Series::open({folder.write("cut.gz", whole.substr(0, whole.size() / 2))}).read(0);
  EXPECT_TRUE(module.is_partial());
  EXPECT_GT(module.ops().size(), 1000U);
  EXPECT_THAT(module.warnings()[0], HasSubstr("unpacking stopped here"));
  EXPECT_THAT([&] { Series::open({folder.write("stub.gz", whole.substr(0, 20))}); },
              ThrowsMessage<Error>(HasSubstr("cannot unpack it")));
}

TEST(Archive, ArraysBesideAModelDoNotMakeItANumPyArchive) {
  const TestFolder folder;
  folder.write("a.npy", "\x93NUMPY");
  folder.write("m.txt", dump(""));
  run_in(folder, "python3 -m zipfile -c both.zip a.npy m.txt && python3 -m zipfile -c only.npz a.npy");
  EXPECT_EQ(Series::open({folder.path("both.zip")}).read(0).ops().size(), 1U);
  EXPECT_THAT([&] { Series::open({folder.path("only.npz")}); },
              ThrowsMessage<Error>(HasSubstr("a NumPy archive")));
}

TEST(Archive, ACheckpointIsNamedAndNeverUnpickled) {
  const TestFolder folder;
  folder.write("archive/data.pkl", "\x80\x02.");
  run_in(folder, "python3 -m zipfile -c model.pt archive");
  EXPECT_THAT([&] { Series::open({folder.path("model.pt")}); },
              ThrowsMessage<Error>(HasSubstr("a PyTorch checkpoint")));
}

}  // namespace
}  // namespace irscope::series::test
