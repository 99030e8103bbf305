#include "diff/code.h"

#include <gmock/gmock.h>

#include "formats/tvm/tir.h"

namespace irscope::diff {
namespace {

constexpr std::string_view kCode = R"(def f(A: T.Buffer((4,)), B: T.Buffer((4,)), C: T.Buffer((4,))):
    T.func_attr({"op_pattern": 0})
    for i in range(4):
        C[i] = A[i] - B[i]
    for i in range(4):
        C[i] = C[i] * T.float32(2)
)";

std::string edited(std::string_view old_text, std::string_view new_text) {
  std::string code(kCode);
  return code.replace(code.find(old_text), old_text.size(), new_text);
}

std::vector<size_t> changed_lines(const std::string& after) {
  std::vector<size_t> numbers;
  for (const CodeLine& line : compare_code(kCode, after, formats::tvm::kTirSyntax).added)
    numbers.push_back(line.number);
  return numbers;
}

TEST(Code, RenamingIsNoChange) {
  EXPECT_THAT(changed_lines(R"(def g(B: T.Buffer((4,)), A: T.Buffer((4,)), out: T.Buffer((4,))):
    for j in range(4):
        out[j] = B[j] - A[j]
    for k in range(4):
        out[k] = out[k] * T.float32(2)
)"),
              testing::IsEmpty());
}

TEST(Code, AnotherVariableInTheSamePlaceIsAChange) {
  EXPECT_THAT(changed_lines(edited("A[i] - B[i]", "B[i] - A[i]")), testing::ElementsAre(4));
  EXPECT_THAT(changed_lines(edited("C[i] * T", "A[i] * T")), testing::ElementsAre(6));
  EXPECT_THAT(changed_lines(edited("        C[i] = C[i] *", "    C[i] = C[i] *")), testing::ElementsAre(6));
}

TEST(Code, AnAttributeIsOnlyAnAnnotation) {
  const std::string after = edited("\"op_pattern\": 0", "\"op_pattern\": 4");
  const CodeChange change = compare_code(kCode, after, formats::tvm::kTirSyntax);
  EXPECT_THAT(change.added, testing::IsEmpty());
  EXPECT_NE(change.annotations[0], change.annotations[1]);
}

TEST(Code, ArithmeticChangesWithAnOperatorAConstantOrABound) {
  const auto differs = [](const std::string& after) {
    return formats::tvm::kTirSyntax.does_other_arithmetic(kCode, after);
  };
  EXPECT_TRUE(differs(edited(" - ", " + ")));
  EXPECT_TRUE(differs(edited("float32(2)", "float32(3)")));
  EXPECT_TRUE(differs(edited("range(4)", "range(3)")));
  EXPECT_FALSE(differs(edited(
      "for i in range(4):\n        C[i] = A[i] - B[i]",
      "for i in T.parallel(2):\n        C[i * 2:i * 2 + 2] = A[i * 2:i * 2 + 2] - B[i * 2:i * 2 + 2]")));
}

}  // namespace
}  // namespace irscope::diff
