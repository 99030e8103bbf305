#include "query/term.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "ir/summary.h"

namespace irscope::query {
namespace {

/// Returns whether any of the patterns between '|' fits the text, ignoring case.
bool fits_any(std::string_view patterns, std::string_view text) {
  const std::string low = lower(text);
  return std::ranges::any_of(split(patterns, '|'),
                             [&](std::string_view pattern) { return fits_glob(lower(pattern), low); });
}

std::string without(std::string_view text, std::string_view characters) {
  std::string out(text);
  std::erase_if(out, [&](char c) { return characters.find(c) != std::string_view::npos; });
  return out;
}

/// Adds the full names of abbreviated dtypes, so that "fp16|i64" also matches "float16" and "int64".
std::string with_dtypes_spelled_out(const std::string& patterns) {
  static constexpr auto kShort = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"fp", "float"}, {"f", "float"}, {"bf", "bfloat"}, {"i", "int"}, {"u", "uint"}});
  static constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"half", "float16"}, {"float", "float32"}, {"double", "float64"}});
  std::string all = patterns;
  for (std::string_view pattern : split(patterns, '|')) {
    const std::string word = lower(pattern.substr(lower(pattern).starts_with("dt_") ? 3 : 0));
    all += "|" + word;
    for (const auto& [brief, whole] : kShort) {
      if (word.starts_with(brief) && parse_int(word.substr(brief.size())))
        all += fmt::format("|{}{}", whole, word.substr(brief.size()));
    }
    for (const auto& [other, name] : kWords) {
      if (word == other) all += fmt::format("|{}", name);
    }
  }
  return all;
}

/// Splits each of "1x3x?", "1×3×?" and "[1, 3, ?]" into {"1", "3", "?"}.
std::vector<std::string> dims_of(std::string_view pattern) {
  std::string text = without(pattern, "[]() ");
  for (size_t at = text.find("×"); at != std::string::npos; at = text.find("×")) text.replace(at, 2, ",");
  const std::vector<std::string_view> dims = split(text, contains(text, ",") ? ',' : 'x');
  return text == "scalar" ? std::vector<std::string>() : std::vector<std::string>(dims.begin(), dims.end());
}

bool fits_shape(std::string_view pattern, const ir::Type& type) {
  return type.ranked &&
         std::ranges::equal(dims_of(pattern), type.dims, [](const std::string& wanted, const ir::Dim& dim) {
           return wanted == "*" || (dim.size >= 0 ? parse_int(wanted) == dim.size
                                                  : wanted == "?" || wanted == "-1" || dim.symbol == wanted);
         });
}

}  // namespace

Term::Term(std::string_view word, bool is_in_chain) : is_in_chain_(is_in_chain) {
  static constexpr auto kPrefixes =
      std::to_array<std::pair<std::string_view, Field>>({{"re:", Field::Regex},
                                                         {"regex:", Field::Regex},
                                                         {"name:", Field::Name},
                                                         {"type:", Field::Type},
                                                         {"scope:", Field::Scope},
                                                         {"attr:", Field::Attr},
                                                         {"dtype:", Field::Dtype},
                                                         {"shape:", Field::Shape},
                                                         {"layout:", Field::Layout},
                                                         {"stream:", Field::Stream},
                                                         {"source:", Field::Source},
                                                         {"id:", Field::Id}});
  is_negated_ = word.size() > 1 && word.starts_with('!');
  word.remove_prefix(is_negated_ ? 1 : 0);
  for (const auto& [prefix, field] : kPrefixes) {
    if (field_ != Field::Text || !word.starts_with(prefix)) continue;
    field_ = field;
    word.remove_prefix(prefix.size());
    if (word.empty()) throw Error(fmt::format("'{}' needs a value right after it", prefix));
  }
  if (field_ == Field::Text && word.size() > 2 && word.starts_with('/') && word.ends_with('/')) {
    field_ = Field::Regex;
    word = word.substr(1, word.size() - 2);
  }
  value_ = without(word, "\"");
  if (field_ == Field::Dtype) value_ = with_dtypes_spelled_out(value_);
  if (field_ == Field::Regex) compile();
  if ((field_ == Field::Stream || field_ == Field::Id) && !parse_int(value_))
    throw Error(fmt::format("'{}' is not a whole number", value_));
}

void Term::compile() {
  regex_ = std::make_shared<const re2::RE2>(value_, re2::RE2::Quiet);
  if (!regex_->ok()) throw Error(fmt::format("bad regular expression: {}", regex_->error()));
}

bool Term::names_wrapper(const ir::Module& module, const ir::Op& op) const {
  if (is_negated_ || value_.find_first_not_of('*') == std::string::npos) return false;
  if (field_ == Field::Type || field_ == Field::Id) return test(field_, module, {}, op);
  const Str name = ir::name_or_callee(module, module.id(op));
  if (field_ == Field::Text || field_ == Field::Name) return !name.empty() && fits_glob(value_, name);
  return field_ == Field::Regex && has_text(name);
}

void Term::narrow(const ir::Module& module, Types types, std::vector<bool>& passes) const {
  const auto is_of_type = [&](const ir::Op& op) { return test(Field::Type, module, types, op); };
  const bool names_type =
      field_ == Field::Text && is_in_chain_ && std::ranges::any_of(module.ops(), is_of_type);
  const auto fits_itself = [&](const ir::Op& op) {
    return test(names_type ? Field::Type : field_, module, types, op);
  };
  const bool names_operand =
      (field_ == Field::Text || field_ == Field::Regex) && std::ranges::none_of(module.ops(), fits_itself);
  const auto is_named = [&](const ir::Operand& operand) {
    return operand.value && has_text(module[operand.value].name);
  };
  for (size_t i = 0; i < passes.size(); ++i) {
    const ir::Op& op = module.ops()[i];
    if (ir::is_wrapper(op) && names_wrapper(module, op)) continue;
    passes[i] = passes[i] &&
                (names_operand ? std::ranges::any_of(op.operands, is_named) : fits_itself(op)) != is_negated_;
  }
}

bool Term::test(Field field, const ir::Module& module, Types types, const ir::Op& op) const {
  switch (field) {
    case Field::Text:
    case Field::Regex:
      return has_text(op.name) || has_text(op.type) || has_text(module.dialect().title_of(op)) ||
             (op.name.empty() && has_text(op.scope)) ||
             std::ranges::any_of(op.results, [&](ir::ValueId id) { return has_text(module[id].name); });
    case Field::Name:
      return fits_glob(value_, op.name);
    case Field::Type:
      return fits_any(value_, op.type) || fits_any(value_, module.dialect().title_of(op)) ||
             fits_any(value_, module.dialect().title(op.type)) ||
             (ir::is_wrapper(op) && fits_any(value_, "fusion") && module.dialect().launch_of(module, op));
    case Field::Source:
      return std::ranges::any_of(ir::source_lines(module, module.id(op)),
                                 [&](const std::string& line) { return is_line(line); });
    case Field::Scope: {
      std::string pattern = "*/";
      for (std::string_view step : split(value_, '/')) pattern += std::string(step) + "/";
      return fits_glob(pattern + "*", fmt::format("/{}/", op.scope.view()));
    }
    case Field::Attr:
      return has_attr(op);
    case Field::Dtype:
    case Field::Shape:
    case Field::Layout:
      return std::ranges::any_of(op.results, [&](ir::ValueId id) { return fits(types[id.index]); });
    case Field::Stream:
      return op.stream && *op.stream == parse_int(value_);
    case Field::Id:
      return module.id(op).index == parse_int(value_);
  }
  return false;
}

/// Text in lower case matches any case.
bool Term::has_text(std::string_view text) const {
  if (regex_) return !text.empty() && re2::RE2::PartialMatch({text.data(), text.size()}, *regex_);
  const std::string pattern = "*" + value_ + "*";
  return lower(value_) == value_ ? fits_glob(pattern, lower(text)) : fits_glob(pattern, text);
}

/// The value is the end of a path, and may go on with a line or a range: "model.py:40-50".
bool Term::is_line(std::string_view line) const {
  std::string_view file = value_;
  const std::string_view lines = file.substr(file.rfind(':') + 1);
  const std::optional<int64_t> first = parse_int(lines.substr(0, lines.find('-')));
  const std::optional<int64_t> last = parse_int(lines.substr(lines.find('-') + 1));
  if (contains(file, ":") && first && last) {
    const std::optional<int64_t> number = parse_int(line.substr(line.rfind(':') + 1));
    if (number < first || number > last) return false;
    file = file.substr(0, file.rfind(':'));
  }
  std::string path(line.substr(0, line.rfind(':')));
  if (fits_glob(file, path)) return true;
  std::ranges::replace(path, '\\', '/');
  return fits_glob("*/" + std::string(file), path);
}

bool Term::has_attr(const ir::Op& op) const {
  const size_t equals = value_.find('=');
  const std::string_view name = std::string_view(value_).substr(0, equals);
  const std::string wanted = equals == std::string::npos ? "*" : without(value_.substr(equals + 1), "[] ");
  return std::ranges::any_of(op.attrs, [&](const ir::Attr& attr) {
    if (!fits_glob(name, attr.name())) return false;
    const std::string text = without(ir::attr_text(attr, 4096), "[] \"");
    return fits_any(wanted, text) ||
           (attr.is_number() && parse_double(wanted) && parse_double(wanted) == parse_double(text));
  });
}

bool Term::fits(const ir::Type* type) const {
  if (type == nullptr) return false;
  if (std::ranges::any_of(type->elements, [&](const ir::Type* element) { return fits(element); }))
    return true;
  if (field_ == Field::Dtype) return !type->dtype.empty() && fits_any(value_, type->dtype);
  if (field_ == Field::Layout) return !type->layout.empty() && fits_any(value_, type->layout);
  return fits_shape(value_, *type) || fits(type->origin);
}

}  // namespace irscope::query
