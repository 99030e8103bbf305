#include "table/table.h"

#include <gtest/gtest.h>

namespace irscope::table {
namespace {

std::string written(void (*write)(const Table&, Output&)) {
  Output out;
  write({{"name", "ops"}, {{"卷积", 1200}, {"=a|b,\"c\"\x1b", Cell()}}}, out);
  return out.text();
}

TEST(Table, TextIsAlignedByTerminalWidth) {
  EXPECT_EQ(written(write_text),
            "name            ops\n"
            "卷积          1,200\n"
            "=a|b,\"c\"\\x1b\n");
}

TEST(Table, CsvLetsNoNameBecomeAFormula) {
  EXPECT_EQ(written(write_csv), "name,ops\n卷积,1200\n\"'=a|b,\"\"c\"\"\\x1b\",\n");
}

TEST(Table, MarkdownEscapesItsSyntax) {
  EXPECT_EQ(written(write_markdown),
            "| name | ops |\n|---|--:|\n| 卷积 | 1,200 |\n| =a\\|b,\"c\"\\\\x1b |  |\n");
}

}  // namespace
}  // namespace irscope::table
