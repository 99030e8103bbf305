#include "diff/vocabulary.h"

#include <algorithm>

#include "base/text.h"

namespace irscope::diff {

std::string word_of(std::string_view name) {
  std::string word = lower(name);
  std::erase_if(word, [](char c) { return c == '_' || c == '-'; });
  return word;
}

std::string word_of(const ir::Module& module, const ir::Op& op) {
  const ir::Dialect& dialect = module.dialect();
  const std::string_view title = dialect.title_of(op);
  return word_of(title == dialect.title(op.type) ? dialect.bare_name(op.type) : title);
}

Operation operation_of(std::string_view word) {
  using enum Operation;
  static const ir::WordTable<Operation> kOperations = {
      {Add, "add biasadd"},
      {Subtract, "sub subtract"},
      {Multiply, "mul multiply scale"},
      {Divide, "div divide truedivide reciprocal"},
      {Negate, "neg negate negative"},
      {Power, "pow power square"},
      {Root, "sqrt rsqrt"},
      {Exp, "exp exponential"},
      {Erf, "erf erfc"},
      {Tanh, "tanh"},
      {Sigmoid, "sigmoid logistic"},
      {Softmax, "softmax"},
      {Activation,
       "relu relu6 leakyrelu prelu elu gelu geluerf gelutanh fastgelu quickgelu silu swish hardswish "
       "hardsigmoid hardtanh mish clip clamp"}};
  return kOperations[word];
}

Operation operation_of(const ir::Module& module, const ir::Op& op) {
  return operation_of(module.dialect().common_word(word_of(module, op)));
}

bool spells(const ir::Op& op, std::string_view word) {
  return std::ranges::any_of(op.attrs, [&](const ir::Attr& attr) {
    const std::string_view value = attr.as_str().view();
    return !value.empty() && value.size() <= 2 * word.size() && word_of(value) == word;
  });
}

bool spells_activation(const ir::Module& module, const ir::Op& op) {
  constexpr size_t kLongestName = 16;
  const std::string word = word_of(module, op);
  return word.ends_with("relu") || word.ends_with("gelu") ||
         std::ranges::any_of(op.attrs, [](const ir::Attr& attr) {
           const std::string_view value = attr.as_str().view();
           return value.size() <= kLongestName && operation_of(word_of(value)) >= Operation::Tanh;
         });
}

bool passes_through(const ir::Module& module, const ir::Op& op) {
  return op.kind == ir::OpKind::Identity || word_of(module, op) == "dropout";
}

bool is_compute(ir::OpKind kind) {
  return kind == ir::OpKind::Unknown || kind == ir::OpKind::Call || kind == ir::OpKind::Loop ||
         kind == ir::OpKind::Branch || (kind >= ir::OpKind::Convolution && kind <= ir::OpKind::Random);
}

}  // namespace irscope::diff
