#include "formats/arrays/test_dump.h"

namespace irscope::formats {
namespace {

std::string npy_file(const std::string& header, const std::string& elements) {
  return std::string("\x93NUMPY\1\0", 8) + bytes_of({static_cast<uint16_t>(header.size())}) + header +
         elements;
}

TEST(Npy, ReadsEveryVersionByteOrderAndLayoutFromAFolderOrItsZip) {
  for (const char* name : {"npy", "folder.zip"}) {
    const ir::TensorDump dump = read_tensor_dump(fixture(name));
    EXPECT_EQ(dump.format, "npy");
    EXPECT_THAT(dump.warnings, IsEmpty());
    ASSERT_THAT(outline(dump), ElementsAre("big float64[2, 3]", "complex complex64[2]", "empty float32[2, 0]",
                                           "fortran int16[2, 3, 4]", "scalar bool[]", "v2 float16[3]",
                                           "v3 float16[3]", "block//a:0 uint8[2]"));
    EXPECT_EQ(dump.tensors[1].load().bytes, bytes_of({1.F, 2.F, 3.F, 4.F}));
    for (const ir::DumpedTensor& tensor : dump.tensors) {
      if (tensor.name != "complex") expect_counting(tensor);
    }
  }
}

TEST(Npy, RefusesWhatIsNotNumbersAndGoesOn) {
  const ir::TensorDump dump = read_tensor_dump(fixture("refused"));
  EXPECT_THAT(outline(dump), ElementsAre("good float32[2]"));
  EXPECT_TRUE(dump.is_partial);
  EXPECT_THAT(dump.warnings,
              ElementsAre(HasSubstr("such as bfloat16"), HasSubstr("object.npy: byte 8: it holds pickled"),
                          HasSubstr("structured"), HasSubstr("'U1'")));
}

TEST(Npy, RefusesAShapeThatOverflows) {
  const TestFolder folder;
  const std::string path = folder.write(
      "a.npy", npy_file("{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", ""));
  EXPECT_THAT([&] { read_tensor_dump(path); }, ThrowsMessage<Error>(HasSubstr("no tensor has the shape")));
}

TEST(Npy, TurnsAnArrayThatIsTooLargeForTheHeap) {
  const TestFolder folder;
  constexpr size_t kCount = 1'100'000;
  const std::string elements = "12345678" + std::string(8 * (kCount - 2), '.') + "abcdefgh";
  folder.write("a.npy", npy_file("{'descr': '>i8', 'fortran_order': False, 'shape': (1100000L,)}", elements));
  const ir::Payload payload = read_tensor_dump(folder.root()).tensors[0].load();
  EXPECT_TRUE(payload.bytes == "87654321" + std::string(8 * (kCount - 2), '.') + "hgfedcba");
}

TEST(Npy, ReadsACompressedFile) {
  const ir::TensorDump dump = read_tensor_dump(fixture("one.npy.gz"));
  ASSERT_THAT(outline(dump), ElementsAre("one float64[2, 3]"));
  expect_counting(dump.tensors[0]);
}

TEST(Npz, KeepsKeysAndTheirOrder) {
  for (const char* name : {"stored.npz", "deflated.npz", "zip64.npz"}) {
    const ir::TensorDump dump = read_tensor_dump(fixture(name));
    EXPECT_EQ(dump.format, "npz");
    EXPECT_THAT(dump.warnings, IsEmpty());
    EXPECT_THAT(outline(dump), ElementsAre("z float32[2, 3]", "/a/b%20 int64[4]", "m float32[3, 2]"));
    std::ranges::for_each(dump.tensors, expect_counting);
  }
}

TEST(Npz, MapsAStoredMemberInPlace) {
  EXPECT_EQ(read_tensor_dump(fixture("stored.npz")).tensors[0].load().owner->path(), fixture("stored.npz"));
}

TEST(Npz, GivesTheMembersBeforeACut) {
  for (const char* name : {"stored.npz", "deflated.npz"}) {
    const TestFolder folder;
    const std::string bytes = fixture_bytes(name);
    const ir::TensorDump dump =
        read_tensor_dump(folder.write("cut", bytes.substr(0, bytes.find("m.npy") + 40)));
    EXPECT_THAT(outline(dump), ElementsAre("z float32[2, 3]", "/a/b%20 int64[4]"));
    EXPECT_TRUE(dump.is_partial);
    EXPECT_THAT(dump.warnings,
                ElementsAre(HasSubstr("list of members"), HasSubstr("cut/m.npy: it is cut short")));
    std::ranges::for_each(dump.tensors, expect_counting);
  }
}

TEST(Safetensors, ReadsNarrowFloats) {
  const ir::TensorDump dump = read_tensor_dump(fixture("mixed.safetensors"));
  EXPECT_THAT(dump.warnings, IsEmpty());
  EXPECT_EQ(dump.tensors.size(), 5U);
  for (const ir::DumpedTensor& tensor : dump.tensors) {
    EXPECT_EQ(tensor.dtype, tensor.name);
    expect_counting(tensor);
  }
}

TEST(Safetensors, LosesOnlyTheTensorThatIsCut) {
  const TestFolder folder;
  const std::string bytes = fixture_bytes("mixed.safetensors");
  const ir::TensorDump dump = read_tensor_dump(folder.write("a", bytes.substr(0, bytes.size() - 1)));
  EXPECT_EQ(dump.tensors.size(), 4U);
  EXPECT_TRUE(dump.is_partial);
  EXPECT_THAT(dump.warnings, ElementsAre(HasSubstr("it has 3 of 4 bytes")));
}

}  // namespace
}  // namespace irscope::formats
