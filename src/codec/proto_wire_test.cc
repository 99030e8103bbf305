#include "codec/proto_wire.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/error.h"
#include "base/limits.h"
#include "codec/source.h"

namespace irscope::proto {
namespace {

using namespace std::string_view_literals;

constexpr auto kWireFields = std::to_array<Name>({{1, "number"}, {2, "text"}, {3, "message"}, {4, "list"}});

/// Writes out a message whose fields have the types that kWireFields names.
void walk_wire(WireReader& in, std::string& out) {
  while (const int field = in.next(kWireFields)) {
    if (field == 1) out += std::to_string(in.integer()) + " ";
    if (field == 2) out += std::string(in.string()) + " ";
    if (field == 3) {
      in.enter();
      out += "{ ";
      walk_wire(in, out);
      out += "} ";
    }
    if (field == 4) {
      std::vector<int64_t> items;
      in.integers(items);
      for (const int64_t item : items) out += std::to_string(item) + ", ";
    }
  }
}

std::string walked_wire(std::string_view document) {
  WireReader in(document);
  std::string out;
  try {
    walk_wire(in, out);
  } catch (const ParseError& error) {
    out += "at " + std::to_string(error.offset()) + ": " + error.what();
  }
  return out;
}

TEST(WireReader, ReadsNestedMessages) {
  EXPECT_EQ(walked_wire(""), "");
  EXPECT_EQ(walked_wire("\x08\xAC\x02\x1A\x06\x12\x02hi\x1A\x00\x08\x01"sv), "300 { hi { } } 1 ");
  EXPECT_EQ(walked_wire("\x08\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"), "-2 ");
}

TEST(WireReader, ReadsListsPackedOrNot) {
  EXPECT_EQ(walked_wire("\x22\x03\x01\x80\x01\x20\x07"), "1, 128, 7, ");
  WireReader in("\x25\0\0\0\x3F\x22\x08\0\0\x80\x3F\0\0\0\x40\x21\0\0\0\0\0\0\x08\x40"sv);
  std::vector<double> items;
  in.next(kWireFields);
  EXPECT_EQ(in.float32(), 0.5F);
  in.floats32(items);
  in.next(kWireFields);
  in.floats32(items);
  in.next(kWireFields);
  EXPECT_EQ(in.float64(), 3);
  in.floats64(items);
  EXPECT_THAT(items, testing::ElementsAre(0.5, 1, 2, 3));
}

TEST(WireReader, SkipsUnlistedFieldsOfEveryWireType) {
  EXPECT_EQ(walked_wire("\x28\x01\x29ghijklmn\x2A\x01x\x2Dwxyz\x2B\x08\x09\x33\x34\x2C\x08\x05"), "5 ");
}

TEST(WireReader, GivesTheWholeFieldsOfACutMessage) {
  EXPECT_EQ(walked_wire("\x1A\x09\x08\x01\x12\x05hi"),
            "{ 1 at 4: the file is cut short, by at least 3 bytes");
  EXPECT_EQ(walked_wire("\x1A\x03\x08\x01"), "{ 1 at 4: the file is cut short, by at least 1 byte");
  EXPECT_EQ(walked_wire("\x2A\x05hi"), "at 0: the file is cut short, by at least 3 bytes");
  EXPECT_EQ(walked_wire("\x08\x80"), "at 0: the file is cut short");
  EXPECT_EQ(walked_wire("\x2B\x08\x01"), "at 3: the file is cut short");
}

TEST(WireReader, NamesCorruption) {
  using testing::HasSubstr;
  EXPECT_EQ(walked_wire("\x08\x01\0\0"sv), "1 at 2: corrupt protobuf: 0x0 is not the tag of a field");
  EXPECT_THAT(walked_wire("\x0F"), HasSubstr("0xf is not the tag"));
  EXPECT_THAT(walked_wire("\x10\x01"),
              HasSubstr("field 2 is an integer, where a string or a message belongs"));
  EXPECT_THAT(walked_wire("\x1A\x02\x12\x02hi"), HasSubstr("a field runs past the end of its message"));
  EXPECT_THAT(walked_wire("\x12\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"), HasSubstr("runs past the end"));
  EXPECT_THAT(walked_wire("\x22\x01\x80\x01"), HasSubstr("a number runs past the end"));
  EXPECT_THAT(walked_wire("\x08" + std::string(11, '\x80')), HasSubstr("longer than ten bytes"));
  EXPECT_THAT(walked_wire("\x2C"), HasSubstr("a group ends that never began"));
}

TEST(WireReader, LimitsNesting) {
  std::string document;
  for (size_t depth = 0; depth <= kMaxNesting; ++depth) {
    const size_t size = document.size();
    document.insert(0, {'\x1A', static_cast<char>(size | 0x80), static_cast<char>(size >> 7)});
  }
  EXPECT_THAT(walked_wire(document.substr(3)), testing::EndsWith("} "));
  EXPECT_THAT(walked_wire(document), testing::EndsWith("messages nest more than 1000 deep"));
}

TEST(WireReader, TakesLengthsOverTwoAndFourGigabytes) {
  constexpr size_t kThree = size_t{3} << 30;
  constexpr size_t kFive = size_t{5} << 30;
  const std::string path = testing::TempDir() + "irscope-wire-" + std::to_string(::getpid());
  std::FILE* file = std::fopen(path.c_str(), "wb");
  ASSERT_NE(file, nullptr);
  ASSERT_EQ(::pwrite(::fileno(file), "\x12\x80\x80\x80\x80\x0C", 6, 0), 6);
  ASSERT_EQ(::pwrite(::fileno(file), "\x12\x80\x80\x80\x80\x14", 6, 6 + kThree), 6);
  ASSERT_EQ(::pwrite(::fileno(file), "\x08\x07", 2, 12 + kThree + kFive), 2);
  std::fclose(file);
  const std::shared_ptr<const Source> source = Source::open(path);
  std::remove(path.c_str());

  WireReader in(source->bytes());
  ASSERT_EQ(in.next(kWireFields), 2);
  EXPECT_EQ(in.raw().size(), kThree);
  ASSERT_EQ(in.next(kWireFields), 2);
  EXPECT_EQ(in.raw().size(), kFive);
  ASSERT_EQ(in.next(kWireFields), 1);
  EXPECT_EQ(in.offset(), 12 + kThree + kFive);
  EXPECT_EQ(in.integer(), 7);
  EXPECT_EQ(in.next(kWireFields), 0);
}

}  // namespace
}  // namespace irscope::proto
