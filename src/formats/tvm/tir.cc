#include "formats/tvm/tir.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "codec/python_syntax.h"

namespace irscope::formats::tvm {
namespace {

using ops::Size;
using Symbols = std::map<std::string_view, Size>;
constexpr size_t kNotFound = std::string_view::npos;

/// Returns the offset of the first `wanted` from `at` on that is outside brackets and quotes. It stops at a
/// bracket that closes an earlier one.
size_t find_outside(std::string_view text, std::string_view wanted, size_t at = 0) {
  for (int64_t depth = 0; at < text.size() && depth >= 0; ++at) {
    if (depth == 0 && text.substr(at).starts_with(wanted)) return at;
    if (text[at] == '"') at = std::min(text.find('"', at + 1), text.size() - 1);
    if (text[at] == '(' || text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ')' || text[at] == ']' || text[at] == '}') --depth;
  }
  return kNotFound;
}

/// Returns the items in the first round brackets of the text.
std::vector<std::string_view> items_in(std::string_view text) {
  std::vector<std::string_view> items;
  if (!contains(text, "(")) return items;
  text.remove_prefix(text.find('(') + 1);
  text = text.substr(0, find_outside(text, ")"));
  while (!trim(text).empty()) {
    const size_t comma = std::min(find_outside(text, ","), text.size());
    items.push_back(trim(text.substr(0, comma)));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return items;
}

/// Evaluates an extent, which is a number or simple arithmetic on the dims of the function's buffers.
Size extent_of(std::string_view text, const Symbols& symbols, int depth = 0) {
  constexpr int kDeepest = 16;
  text = trim(text);
  if (const std::optional<int64_t> number = parse_int(text)) return *number;
  if (const auto found = symbols.find(text); found != symbols.end()) return found->second;
  if (depth == kDeepest) return {};
  for (const auto& signs : {std::array{" + ", " - "}, std::array{" * ", " // "}}) {
    std::pair<size_t, std::string_view> last = {0, ""};
    for (std::string_view sign : signs) {
      for (size_t at = find_outside(text, sign); at != kNotFound; at = find_outside(text, sign, at + 1))
        last = std::max(last, {at, sign});
    }
    if (last.second.empty()) continue;
    const Size left = extent_of(text.substr(0, last.first), symbols, depth + 1);
    const Size right = extent_of(text.substr(last.first + last.second.size()), symbols, depth + 1);
    if (last.second == " // ") return right.number() > 0 ? left / right : Size();
    if (last.second == " * ") return left * right;
    return last.second == " + " ? left + right : left - right;
  }
  const std::vector<std::string_view> items = items_in(text);
  const bool only_wraps =
      ir::is_among(text.substr(0, text.find('(')), "T.int64 T.int32 T.Cast") || text.starts_with('(');
  return only_wraps && !items.empty() ? extent_of(items.back(), symbols, depth + 1) : Size();
}

/// Returns how often the lines under this one run for each time that it is reached.
Size turns_of(std::string_view line, const Symbols& symbols) {
  if (line.starts_with("while ")) return {};
  if (const size_t thread = line.find("T.launch_thread("); thread != kNotFound) {
    const std::vector<std::string_view> items = items_in(line.substr(thread));
    return items.size() == 2 ? extent_of(items[1], symbols) : Size();
  }
  if (!line.starts_with("for ")) return 1;
  std::vector<std::string_view> items = items_in(line);
  std::erase_if(items, [](std::string_view item) { return find_outside(item, "=") != kNotFound; });
  if (contains(line, " in T.grid(")) {
    Size turns = 1;
    for (std::string_view item : items) turns = turns * extent_of(item, symbols);
    return turns;
  }
  if (items.empty() || items.size() > 2) return {};
  return extent_of(items.back(), symbols) - (items.size() == 2 ? extent_of(items[0], symbols) : 0);
}

/// Returns the number of elements that a store writes at once.
Size lanes_of(std::string_view target) {
  if (const size_t ramp = target.find("T.Ramp("); ramp != kNotFound)
    return items_in(target.substr(ramp)).size() == 3 ? extent_of(items_in(target.substr(ramp))[2], {})
                                                     : Size();
  const std::string_view index = target.substr(target.find('[') + 1, target.size() - target.find('[') - 2);
  const size_t colon = find_outside(index, ":");
  if (colon == kNotFound) return 1;
  // A slice is printed as `start:start + lanes * stride`, with the stride after another colon.
  const size_t second = find_outside(index, ":", colon + 1);
  const std::string_view start =
      index.substr(0, colon).substr(std::min(index.substr(0, colon).rfind(',') + 1, colon));
  const std::string_view end = index.substr(colon + 1, second - colon - 1);
  const auto constant_of = [](std::string_view sum) {
    const Size number = extent_of(sum.substr(sum.rfind('+') + 1), {});
    return number.is_number() ? number : 0;
  };
  const Size stride = second != kNotFound ? extent_of(index.substr(second + 1), {}) : 1;
  const Size span = constant_of(end) - constant_of(start);
  return span.number() > 0 && stride.number() > 0 ? span / stride : Size();
}

/// Gives the names that lowering turns a function into one form: "exp" for `T.exp`, `llvm.exp` and `expf`.
std::string_view plain_function(std::string_view name) {
  name.remove_prefix(name.starts_with("llvm.") ? 5 : name.find_first_not_of('_') % (name.size() + 1));
  name = name.substr(0, name.find('.'));
  return name.ends_with('f') && name != "erf" ? name.substr(0, name.size() - 1) : name;
}

/// What one statement computes, apart from indices and conditions.
struct Arithmetic {
  std::map<std::string_view, int64_t> operations;
  std::map<std::string_view, int64_t> loads;
  std::set<std::string> constants;
  bool converts = false;

  /// Returns the offset from which to go on.
  size_t add_call(std::string_view name, std::string_view text, size_t open) {
    const std::string_view function = name.substr(name.starts_with("T.") ? 2 : 0);
    const std::string_view first = text.substr(open + 1, find_outside(text, ",", open + 1) - open - 1);
    if (function.starts_with("float") || function.starts_with("bfloat")) {
      if (const std::optional<double> number =
              parse_double(text.substr(open + 1, text.find(')', open) - open - 1)))
        constants.insert(fmt::format("{}", static_cast<float>(std::clamp(*number, -3.4e38, 3.4e38))));
    } else if (function == "if_then_else" || function == "Select") {
      return std::min(open + 1 + first.size(), text.size());
    } else if (function == "Cast") {
      converts = true;
    } else if (function.starts_with("call_")) {
      const std::vector<std::string_view> items = items_in(text.substr(open));
      const auto is_name = [](std::string_view item) {
        return item.size() > 2 && item.starts_with('"') && !contains(item, "float") && !contains(item, "int");
      };
      if (const auto named = std::ranges::find_if(items, is_name); named != items.end())
        add_function(plain_function(named->substr(1, named->size() - 2)));
    } else if (!function.starts_with("int") && !function.starts_with("uint") &&
               !ir::is_among(function, "Broadcast Ramp Shuffle bool reinterpret likely Let")) {
      add_function(function);
    }
    return open + 1;
  }

  void add_function(std::string_view name) {
    if (name == "fmuladd" || name == "fma") {
      ++operations["*"];
      name = "+";
    }
    ++operations[name];
  }

  explicit Arithmetic(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
      const size_t end = python_syntax::kDottedNameChars.skip(text, at);
      const std::string_view next = text.substr(end, 1);
      if (end > at && next == "[") {
        const size_t close = std::min(find_outside(text, "]", end + 1), text.size());
        ++loads[text.substr(at, close + 1 - at)];
        at = close;
      } else if (end > at && next == "(") {
        at = add_call(text.substr(at, end - at), text, end);
      } else {
        const std::string_view sign = text.substr(at, 3);
        if (sign == " + " || sign == " - " || sign == " * " || sign == " / ") ++operations[sign.substr(1, 1)];
        at = text[at] == '"' ? std::min(text.find('"', at + 1), text.size()) + 1 : std::max(end, at + 1);
      }
    }
  }
};

/// The work of a whole function.
struct TirWork {
  Size macs = 0;
  std::map<std::string_view, Size> operations;  // Without those of the multiply-adds.
  std::set<std::string> constants;
  size_t stores = 0;
  bool has_products = false;
  bool reduces = false;
  bool converts = false;

  TirWork(std::string_view code, const Symbols& symbols) {
    std::vector<std::pair<size_t, Size>> loops = {
        {0, 1}};  // The least indentation inside each, and its turns in all.
    while (!code.empty()) {
      const std::string_view whole = take_line(code);
      const std::string_view line = trim(whole);
      if (line.empty() || line.starts_with('#')) continue;
      const size_t indent = line.data() - whole.data();
      while (indent < loops.back().first) loops.pop_back();
      const size_t name_end = kIdentifierChars.skip(line);
      const size_t equals = line.substr(name_end).starts_with('[') ? find_outside(line, " = ") : kNotFound;
      if (equals != kNotFound) {
        add_store(line.substr(0, equals), line.substr(equals + 3), loops.back().second);
      } else if (const Size turns = turns_of(line, symbols); !(turns == 1)) {
        loops.emplace_back(indent + (line.ends_with(':') ? 1 : 0), loops.back().second * turns);
      }
    }
  }

  /// A product adds to its target the product of two other tensors. A sum of squares reads one tensor twice.
  void add_store(std::string_view target, std::string_view value, Size turns) {
    Arithmetic own(value);
    const Size count = turns * lanes_of(target);
    const bool accumulates = own.loads.erase(target) > 0;
    if (accumulates && own.operations.contains("*") && own.operations.contains("+") &&
        own.loads.size() >= 2 &&
        std::ranges::all_of(own.loads, [](const auto& load) { return load.second == 1; })) {
      macs = macs + count;
      has_products = true;
      --own.operations["*"];
      --own.operations["+"];
    }
    for (const auto& [name, number] : own.operations) {
      Size& total = operations.try_emplace(name, 0).first->second;
      if (number > 0) total = total + count * number;
    }
    std::erase_if(operations, [](const auto& entry) { return entry.second == 0; });
    constants.merge(own.constants);
    ++stores;
    reduces |= accumulates;
    converts |= own.converts;
  }
};

/// Finds the dims of the function's buffers that are symbols, and takes their sizes from the op.
Symbols symbols_of(std::string_view code, const ops::Node& node) {
  std::vector<ops::AbstractValue> tensors = node.operands();
  for (size_t i = 0; i < node.result_count(); ++i) {
    const ops::AbstractValue result = node.written_result(i);
    if (result.parts.empty()) tensors.push_back(result);
    tensors.insert(tensors.end(), result.parts.begin(), result.parts.end());
  }
  Symbols symbols;
  const std::vector<std::string_view> parameters =
      items_in(code.substr(std::min(code.find("def "), code.size())));
  for (size_t i = 0; i < std::min(parameters.size(), tensors.size()); ++i) {
    const std::string_view name = parameters[i].substr(0, parameters[i].find(':'));
    const size_t matched = code.find(fmt::format("T.match_buffer({},", name));
    const std::vector<std::string_view> items =
        items_in(matched != kNotFound ? code.substr(matched) : parameters[i]);
    const size_t shape = matched != kNotFound ? 1 : 0;
    const std::vector<std::string_view> dims =
        shape < items.size() ? items_in(items[shape]) : std::vector<std::string_view>();
    for (size_t k = 0; dims.size() == tensors[i].rank() && k < dims.size(); ++k) {
      const std::string_view dim = dims[k].starts_with('"') ? dims[k].substr(1, dims[k].size() - 2) : dims[k];
      if (tensors[i].dims[k].is_known()) symbols.try_emplace(dim, tensors[i].dims[k]);
    }
  }
  return symbols;
}

bool is_tir_variable(std::string_view word) {
  return !ir::is_among(
      word, "for in if else elif while with as and or not assert return True False None T I metadata");
}

bool is_tir_annotation(std::string_view line) {
  return line.starts_with('@') || line.starts_with("T.func_attr(") || line.starts_with('#');
}

bool has_target_functions(std::string_view code) {
  return contains(code, "T.call_llvm_") || contains(code, "T.call_pure_extern(");
}

/// A count that depends on a symbol is not compared.
bool does_other_arithmetic(std::string_view before, std::string_view after) {
  const TirWork a(before, {});
  const TirWork b(after, {});
  // A bounds check that is proved away takes its constant along, and a buffer of vectors hides its lanes.
  const bool loses_check = contains(before, "T.if_then_else(") && !contains(after, "T.if_then_else(");
  if (loses_check || contains(after, "32x") || contains(after, "16x"))
    return !std::ranges::includes(a.constants, b.constants);
  if (a.macs.if_number() != b.macs.if_number()) return true;
  // A function that the target lacks is spelled out, with more operations and constants.
  if (has_target_functions(after) && !has_target_functions(before))
    return !std::ranges::includes(b.constants, a.constants);
  return a.constants != b.constants ||
         !std::ranges::equal(a.operations, b.operations, [](const auto& x, const auto& y) {
           return x.first == y.first && x.second.if_number() == y.second.if_number();
         });
}

}  // namespace

ir::OpKind kind_of_tir(std::string_view code) {
  using enum ir::OpKind;
  const TirWork work(code, {});
  if (work.stores == 0 || contains(code, "mma") || contains(code, "T.call_extern(") ||
      contains(code, "\"tvm.contrib."))
    return Call;
  if (work.has_products)
    return contains(code.substr(0, code.find('(', code.find("def "))), "conv") ? Convolution : MatMul;
  if (work.reduces) return Reduce;
  const auto is_function = [](const auto& entry) { return entry.first.size() > 1; };
  if (std::ranges::any_of(work.operations, is_function)) return Activation;
  if (!work.operations.empty()) return Elementwise;
  return work.converts ? Convert : Reshape;
}

void tir_rule(ops::Node& node) {
  const std::string_view code = node.text("tir");
  const TirWork work(code, symbols_of(code, node));
  Size other = 0;
  for (const auto& [name, count] : work.operations) other = other + count;
  if (work.has_products) node.work.macs = work.macs;
  if (!(other == 0)) node.work.other = other;
}

const ir::CodeSyntax kTirSyntax = {is_tir_variable, is_tir_annotation, true, does_other_arithmetic};

}  // namespace irscope::formats::tvm
