#include "codec/excerpt.h"

#include <gmock/gmock.h>

namespace irscope {
namespace {

using testing::ElementsAre;

Excerpt excerpt(const std::string& text, const std::string& start, const std::string& next,
                size_t most = 10) {
  return excerpt_of(*Source::from_bytes("a/b.txt", text), text.find(start), text.find(next), most);
}

TEST(Excerpt, RunsToTheEndOfTheOpsBlock) {
  const std::string text = "graph {\r\n  op {\r\n    a: 1\r\n  }\r\n  attr {\r\n  }\r\n}\r\n";
  EXPECT_THAT(excerpt(text, "op", "none").lines, ElementsAre("op {", "  a: 1", "}"));
  EXPECT_EQ(excerpt(text, "op", "none").location, "b.txt:2:3");
  EXPECT_TRUE(excerpt(text, "op", "none", 2).is_cut);
}

TEST(Excerpt, HasWhatIsBeforeTheOpOnItsLine) {
  const Excerpt it = excerpt("fn {\n  %0 = exp(%x);\n  tanh(%0)\n}", "exp", "tanh");
  EXPECT_THAT(it.lines, ElementsAre("%0 = exp(%x);"));
  EXPECT_EQ(it.first_line, 2U);
}

TEST(Excerpt, IsOnlyTheOpInAFileOfOneLine) {
  const std::string filler(5000, 'x');
  EXPECT_THAT(excerpt(filler + "{A},{B}" + filler, "{A", "{B").lines, ElementsAre("{A},"));
  EXPECT_THAT(excerpt("{A},{B}" + filler, "{A", "{B").lines, ElementsAre("{A},"));
}

}  // namespace
}  // namespace irscope
