#include "codec/proto_text.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "base/error.h"

namespace irscope::proto {
namespace {

using testing::HasSubstr;

constexpr auto kTextFields =
    std::to_array<Name>({{1, "i"}, {2, "f"}, {3, "s"}, {4, "m"}, {5, "e"}, {6, "raw"}, {7, "g"}});
constexpr auto kTextColours = std::to_array<Name>({{0, "RED"}, {4, "BLUE"}});

void walk_text(TextReader& in, std::string& out) {
  while (const int field = in.next(kTextFields)) {
    if (field == 1) out += fmt::format("{} ", in.integer());
    if (field == 2) out += fmt::format("{} ", in.float64());
    if (field == 3) out += fmt::format("'{}' ", in.string());
    if (field == 5) out += fmt::format("e{} ", in.enumerator(kTextColours));
    if (field == 6) out += fmt::format("|{}| ", in.raw());
    if (field == 7) out += fmt::format("{} ", in.float32());
    if (field == 4) {
      in.enter();
      out += "( ";
      walk_text(in, out);
      out += ") ";
    }
  }
}

/// The values in order, then the error. The copy has no slack, so a sanitizer sees a read past the end.
std::string text_values(std::string_view text) {
  const std::vector<char> copy(text.begin(), text.end());
  std::string out;
  try {
    TextReader in({copy.data(), copy.size()});
    walk_text(in, out);
  } catch (const ParseError& error) {
    out += fmt::format("!{}: {}", error.offset(), error.what());
  }
  return out;
}

TEST(ProtoText, ReadsWhatAPrinterWrites) {
  EXPECT_EQ(text_values("m {\n  i: -12\n  m {\n          s: \"a long enough string\"\n  }\n  e: BLUE\n}\n"),
            "( -12 ( 'a long enough string' ) e4 ) ");
  EXPECT_EQ(text_values(""), "");
}

TEST(ProtoText, TakesEveryPunctuation) {
  EXPECT_EQ(text_values("m<i:1>m:{i:2,i :3;},m\n:\n<>"), "( 1 ) ( 2 3 ) ( ) ");
  EXPECT_EQ(text_values("\xEF\xBB\xBF# top\r\nm {\r\n\ti: # why\r\n 1 # }\r\n}\r\n# end"), "( 1 ) ");
}

TEST(ProtoText, ReadsAListAsRepeatedFields) {
  EXPECT_EQ(text_values("i: [1, 2] i: [] s: ['a', 'b' 'c'] m [{i: [3]}, <>], i: 4"),
            "1 2 'a' 'bc' ( 3 ) ( ) 4 ");
}

TEST(ProtoText, ReadsIntegers) {
  EXPECT_EQ(text_values("i: 0 i: 0x1F i: 017 i: - 5 i: true i: False i: t"), "0 31 15 -5 1 0 1 ");
  EXPECT_EQ(text_values("i: -9223372036854775808 i: 18446744073709551615"), "-9223372036854775808 -1 ");
  EXPECT_EQ(text_values("i: 18446744073709551616"),
            "!3: expected a 64-bit integer, found '18446744073709551616'");
  EXPECT_EQ(text_values("i: 1.5"), "!3: expected a 64-bit integer, found '1.5'");
}

TEST(ProtoText, ReadsReals) {
  EXPECT_EQ(text_values("f: 1 f: -.5 f: 1e-05 f: 2.5f f: 1E+3 f: 0x10"), "1 -0.5 1e-05 2.5 1000 16 ");
  EXPECT_EQ(text_values("f: inf f: -Infinity f: nan f: 1e999 f: 1e-999 g: 1e39 g: 0.1"),
            "inf -inf nan inf 0 inf 0.1 ");
  EXPECT_EQ(text_values("f: fast"), "!3: expected a number, found 'fast'");
}

TEST(ProtoText, ReadsEnumerators) { EXPECT_EQ(text_values("e: RED e: 7 e: MAUVE"), "e0 e7 e-1 "); }

TEST(ProtoText, DecodesStrings) {
  EXPECT_EQ(text_values(R"(s: "" s: 'a"b' s: "a" 'b' # c
                           "c" s: "\\" s: "\"#")"),
            R"('' 'a"b' 'abc' '\' '"#' )");
  EXPECT_EQ(text_values(R"(s: "\a\b\f\n\r\t\v\?\'\1011\x41g\7")"), "'\a\b\f\n\r\t\v?'A1Ag\7' ");
  EXPECT_EQ(text_values(R"(s: "\345\215\267\u00e9\u5377\U0001F600\ud83d\ude00")"), "'卷é卷😀😀' ");
}

TEST(ProtoText, GivesRawValuesAsWritten) {
  EXPECT_EQ(text_values(R"(raw: "\001" '\''  raw { i: 1 }  raw: -1e-3)"),
            R"(|"\001" '\''| |{ i: 1 }| |-1e-3| )");
  TextReader in(R"(raw: "a\142" 'c' i: 1)");
  in.next(kTextFields);
  EXPECT_EQ(in.decode(in.raw()), "abc");
  EXPECT_EQ(in.next(kTextFields), 1);
  EXPECT_EQ(in.offset(), 17U);
}

TEST(ProtoText, SkipsUnknownFieldsAndExtensions) {
  EXPECT_EQ(
      text_values(
          R"(x { y: "}" z < i: [1, 2] > } i: 1 x: [{}, {}] [a.b]: -inf [t.com/a.B] { i: 9 } 12: 0x1 i: 2)"),
      "1 2 ");
}

TEST(ProtoText, SaysWhatIsWrongAndWhere) {
  EXPECT_EQ(text_values("m { i: 1 >"), "( 1 !9: expected a field name, found '>'");
  EXPECT_EQ(text_values("i 1"), "!2: expected ':' or '{', found '1'");
  EXPECT_EQ(text_values("m: 1"), "!3: expected '{', found '1'");
  EXPECT_EQ(text_values("s: 1"), "!3: expected a string, found '1'");
  EXPECT_EQ(text_values("i: [1 2]"), "1 !6: expected ',' or ']', found '2]'");
  EXPECT_EQ(text_values(R"(s: "\q")"), R"(!4: unknown escape '\q')");
  EXPECT_EQ(text_values("s: \"a\ns: \"b\""), "!3: this string is not closed on its line");
}

TEST(ProtoText, GivesOnlyWholeFieldsOfACutMessage) {
  EXPECT_EQ(text_values("m { i: 1 i: 23"), "( 1 !14: the file ends too early; it may be truncated");
  EXPECT_EQ(text_values("m { s: \"ab"), "( !7: the file ends inside this string; it may be truncated");
}

TEST(ProtoText, LimitsNesting) {
  std::string text;
  for (size_t i = 0; i <= kMaxNesting; ++i) text += "x {";
  EXPECT_THAT(text_values(text), HasSubstr("messages nest more than 1000 deep"));
}

TEST(ProtoText, NoticesEveryCutAndSurvivesAnyByte) {
  const std::string text =
      R"(m { i: [1, -0x2] s: "a\"\u00e9" 'b' x < f: 1e-3 > [e.x]: A f: -inf raw { e: RED } })";
  for (size_t size = 1; size < text.size(); ++size) {
    EXPECT_THAT(text_values(text.substr(0, size)), HasSubstr("!")) << size;
  }
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = text;
    for (int i = 0; i < 3; ++i)
      damaged[random() % text.size()] =
          round % 2 == 0 ? text[random() % text.size()] : static_cast<char>(random());
    EXPECT_NO_THROW(text_values(damaged));
  }
}

}  // namespace
}  // namespace irscope::proto
