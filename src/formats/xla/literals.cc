#include "formats/xla/literals.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/xla/tokens.h"
#include "ir/elements.h"

namespace irscope::formats::xla {
namespace {

using CodingKind = ir::Coding::Kind;

std::optional<ir::Attr> element_of(std::string_view text, const ir::Coding& coding) {
  if (text == "true" || text == "false") return ir::Attr::boolean(text == "true");
  if (const std::optional<int64_t> whole = coding.kind < CodingKind::Ieee ? parse_int(text) : std::nullopt)
    return coding.kind == CodingKind::Bool ? ir::Attr::boolean(*whole != 0) : ir::Attr::integer(*whole);
  const std::optional<double> real = parse_double(text);
  return real ? std::optional(ir::Attr::real(*real)) : std::nullopt;
}

/// Calls `visit` with each element in order, and returns whether all were numbers.
template <class Visit>
bool for_each_element(std::string_view text, const ir::Coding& coding, Visit visit) {
  for (Scanner scanner(text); !scanner.at_end();) {
    if (scanner.accept("{") || scanner.accept("}") || scanner.accept(",")) continue;
    const std::string_view rest = text.substr(scanner.token_offset());
    const std::string_view word = rest.substr(0, rest.find_first_of(",} \n"));
    const std::optional<ir::Attr> element = element_of(word, coding);
    if (!element) return false;
    visit(*element);
    scanner.take(word.size());
  }
  return true;
}

/// The bits of the nearest float16 or bfloat16. This is a binary search, since the bit patterns rise with the
/// magnitude, up to infinity and then NaN.
uint64_t half_pattern(double value, const ir::Coding& coding) {
  const auto value_of = [&](uint16_t pattern) {
    return coding.element({reinterpret_cast<const char*>(&pattern), sizeof pattern}, 0).as_real();
  };
  if (std::isnan(value)) return 0x7fff;
  const double size = std::abs(value);
  uint16_t below = 0;
  for (uint16_t bit = 0x4000; bit > 0; bit /= 2) {
    if (value_of(below | bit) <= size) below |= bit;
  }
  if (value_of(below + 1) - size < size - value_of(below)) ++below;
  return below | (std::signbit(value) ? 0x8000 : 0);
}

uint64_t pattern_of(const ir::Attr& element, const ir::Coding& coding) {
  const double real = element.as_real();
  if (coding.kind == CodingKind::Unsigned && real >= 0x1p63)
    return real < 0x1p64 ? static_cast<uint64_t>(real) : UINT64_MAX;
  if (coding.kind != CodingKind::Ieee) return element.as_int();
  if (coding.bits == 64) return std::bit_cast<uint64_t>(real);
  return coding.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(real)) : half_pattern(real, coding);
}

ir::Payload load_literal(const ir::Tensor& tensor, const Source& /*source*/) {
  const ir::Coding& coding = *ir::Coding::of(tensor.type->dtype);
  std::string bytes;
  const bool is_whole = for_each_element(tensor.bytes, coding, [&](const ir::Attr& element) {
    const uint64_t pattern = pattern_of(element, coding);
    bytes.append(reinterpret_cast<const char*>(&pattern), coding.bits / 8);
  });
  if (!is_whole || !coding.fills(bytes.size(), ir::element_count(tensor.type).value_or(0)))
    throw ParseError(tensor.offset, fmt::format("the literal is no {}", ir::type_text(tensor.type)));
  return ir::Payload::of(std::move(bytes));
}

/// Decodes the elements of a small, complete literal, and otherwise returns none. The fingerprint style
/// prints a single element when all are equal.
std::vector<ir::Attr> few_elements(const ir::Type* type, std::string_view text, const ir::Coding& coding) {
  const auto count = static_cast<uint64_t>(ir::element_count(type).value_or(0));
  const bool is_fill = !text.starts_with('{');
  std::vector<ir::Attr> elements;
  if (count > kSmallTensor && !is_fill) return elements;
  const bool is_whole =
      for_each_element(text, coding, [&](const ir::Attr& element) { elements.push_back(element); });
  if (!is_whole || elements.size() != (is_fill ? 1 : count)) elements.clear();
  return elements;
}

}  // namespace

const ir::Tensor* read_literal(ir::Builder& builder, const ir::Type* type, std::string_view text) {
  if (text == "{...}" || text.empty()) return nullptr;
  const auto offset = static_cast<size_t>(text.data() - builder.source().bytes().data());
  ir::Tensor tensor = {.type = type, .bytes = text, .offset = offset};
  std::vector<ir::Attr> elements;
  if (const ir::Coding* coding = ir::Coding::of(type->dtype)) {
    tensor.elements = elements = few_elements(type, text, *coding);
    if (coding->bits >= (coding->kind < CodingKind::Ieee ? 8 : 16)) tensor.load = load_literal;
  }
  return builder.tensor(tensor);
}

}  // namespace irscope::formats::xla
