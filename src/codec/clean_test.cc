#include "codec/clean.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace irscope {
namespace {

const std::string kText = "def @main(%x) {\n  %0 = exp(%x);\n\n  %1 = abs(%0);\n  [卷积](%1)\n}\n";

std::string clean(const std::string& bytes) {
  return std::string(cleaned(Source::from_bytes("f", bytes))->bytes());
}

/// '#' in the prefix is the line's number, from 8.
std::string with_each_line(const std::string& prefix, const std::string& end = "\n") {
  std::string text;
  int number = 8;
  for (std::string_view line : lines_of(kText)) {
    for (char c : prefix) text += c == '#' ? std::to_string(number) : std::string(1, c);
    text.append(line) += end;
    ++number;
  }
  return text;
}

TEST(Clean, LeavesABareDumpAlone) {
  for (const std::string& text :
       {kText, std::string("{\"a\":\n[1,\n[2],\n[3]]}"), std::string("(%0) = a\n(%1) = b\n(%2) = c\n"),
        std::string("op {}\nop {}\nop {}\n"), std::string("\1\r\n")}) {
    const auto source = Source::from_bytes("f", text);
    EXPECT_EQ(cleaned(source), source) << text;
  }
}

TEST(Clean, MendsNewlinesMarksAndColours) {
  EXPECT_EQ(clean("\xEF\xBB\xBF" + with_each_line("", "\r\n")), kText);
  EXPECT_EQ(clean(with_each_line("", "\r\r\n")), kText);
  EXPECT_EQ(clean(with_each_line("", "\r")), kText);
  EXPECT_EQ(clean(with_each_line("\x1B[1;32m", "\x1B[0m\x1B[K\n")), kText);
}

TEST(Clean, AStrayZeroDoesNotMakeALogBinary) {
  const std::string filler(200, '=');
  EXPECT_EQ(clean(filler + '\0' + kText), filler + ' ' + kText);
}

TEST(Clean, DecodesUtf16ByItsMark) {
  const std::u16string wide = u"graph {\r\n 卷 😀\r\n}";
  const std::string little(reinterpret_cast<const char*>(wide.data()), 2 * wide.size());
  std::string big = little;
  for (size_t i = 0; i < big.size(); i += 2) std::swap(big[i], big[i + 1]);
  for (const std::string& bytes : {"\xFF\xFE" + little, "\xFE\xFF" + big})
    EXPECT_EQ(clean(bytes), "graph {\n 卷 😀\n}");
  const std::string half_a_pair = "\xFF\xFE" + little.substr(0, 26) + little;
  EXPECT_EQ(cleaned(Source::from_bytes("f", half_a_pair))->damage(), "byte 26 is not valid UTF-16");
}

TEST(Clean, TakesPrefixesOffAndKeepsIndentation) {
  for (const char* prefix : {"2026-01-02T03:04:05.0000#Z ", "I0102 03:04:05.000# 77 pass.cc:#] ",
                             "[03:04:05] /src/ir/transform.cc:#: ", "2026-01-02 03:04:05,00# - INFO - ",
                             "[rank0]: ", "[1,0]<stdout>:", "INFO:root:", "(Worker pid=12) ", "worker-1  | ",
                             "    ", "2026-01-02 03:04:05,00# - compile - INFO - ",
                             "[INFO] GE(12,atc):2026-01-02-03:04:05.1.# [x.cc:#]12 Dump: ", "> ", "    #\t",
                             "[2026-01-02 03:04:05] [    INFO] "})
    EXPECT_EQ(clean(with_each_line(prefix)), kText) << prefix;
}

TEST(Clean, TakesTaggedHeadersOffHoweverFewLinesHaveThem) {
  std::string others;
  for (int i = 0; i < 100; ++i) others += "step done\n";
  for (const char* prefix : {"V0102 03:04:05.000# 77 a/b.py:#] [0/0_1] [__graph_code] ",
                             "w-1 | [rank0]:I0102 03:04:05.000# 77 a/b.py:#] [__aot_graphs] "})
    EXPECT_EQ(clean(others + with_each_line(prefix)), others + kText) << prefix;
}

TEST(Clean, TakesAPrefixOffOneLineOfJson) { EXPECT_EQ(clean("job: {\"a\": 1}"), "{\"a\": 1}\n"); }

TEST(Clean, ATracebacksUnderlineIsNoFence) {
  const std::string log = "Traceback:\n    f(x)\n    ~~~^^^\n~~~~~~\n" + kText;
  EXPECT_EQ(clean(log), log);
}

TEST(Clean, KeepsOnlyWhatIsFencedAndEveryLinesNumber) {
  EXPECT_EQ(clean("It crashes on:\n```relay\n" + kText + "```\nAny idea?\n"), "\n\n" + kText + "\n\n");
  EXPECT_EQ(clean("Hi.\nBefore:\n```\na\n```\nAfter:\n\n```\nb\n```\n"),
            "\nBefore:\n\na\n\nAfter:\n\n\nb\n\n");
}

}  // namespace
}  // namespace irscope
