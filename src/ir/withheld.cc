#include "ir/withheld.h"

#include <algorithm>
#include <cctype>

#include "base/limits.h"
#include "codec/excerpt.h"

namespace irscope::ir {
namespace {

constexpr size_t kMostHarmlessReals = 8;
constexpr size_t kMostKeptLines = 400;
constexpr std::string_view kEllipsis = "…";

struct TextRange {
  size_t begin = 0;
  size_t end = 0;
  auto operator<=>(const TextRange&) const = default;
};

bool is_real(const Attr& attr) { return attr.kind() == Attr::Kind::Float; }

size_t real_count(const Attr& attr) {
  size_t count = is_real(attr) ? 1 : 0;
  for (const Attr& item : attr.items()) count += real_count(item);
  return count;
}

/// Whether text that no reader has decoded spells out a blob, in hexadecimal or base 64, or many real
/// numbers.
bool spells_data(std::string_view text) {
  constexpr size_t kLongestWord = 256;
  const auto is_digit = [&](size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  size_t word = 0;
  size_t reals = 0;
  for (size_t at = 0; at < text.size() && word <= kLongestWord; ++at) {
    const bool is_in_word =
        std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '+' || text[at] == '/';
    word = is_in_word ? word + 1 : 0;
    reals += text[at] == '.' && is_digit(at - 1) && is_digit(at + 1) ? 1 : 0;
  }
  return word > kLongestWord || reals > kSmallTensor;
}

/// Finds where the weights are written.
class WeightFinder {
 public:
  explicit WeightFinder(std::string_view text) : text_(text) {}

  /// Each returns false if there are weights whose place in the text is unknown.
  bool find(const Tensor* tensor) {
    if (tensor == nullptr || !could_be_weights(*tensor) || note(tensor->bytes)) return true;
    return tensor->elements.empty() && (tensor->bytes.empty() || !tensor->location.empty());
  }
  bool find(Attrs attrs) {
    bool are_found = true;
    for (const Attr& attr : attrs) {
      are_found &= could_be_weights(attr) ? note(attr.as_bytes()) : find(attr.items());
      are_found &= find(attr.as_tensor());
    }
    return are_found;
  }
  bool find(const Module& module, const Op& op) {
    bool are_found = find(op.attrs);
    for (ValueId result : op.results) are_found &= find(module[result].data) && find(module[result].attrs);
    for (const Operand& operand : op.operands) {
      are_found &= find(operand.attrs);
      // A literal is written in its user, and a named weight elsewhere.
      const Value* value = operand.value ? &module[operand.value] : nullptr;
      if (value != nullptr && !value->op && !value->block)
        are_found &= find(value->data) || !value->name.empty();
    }
    return are_found;
  }

  std::vector<TextRange> ranges;

 private:
  bool note(std::string_view bytes) {
    const size_t begin =
        reinterpret_cast<uintptr_t>(bytes.data()) - reinterpret_cast<uintptr_t>(text_.data());
    if (bytes.empty() || begin >= text_.size()) return false;
    ranges.push_back({begin, begin + bytes.size()});
    return true;
  }

  std::string_view text_;
};

/// Copies ranges of a text in ascending order, and keeps their lines and columns.
class TextCopier {
 public:
  TextCopier(std::string_view text, std::vector<TextRange> hidden) : text_(text), hidden_(std::move(hidden)) {
    std::ranges::sort(hidden_);
  }

  void skip_to(size_t end) {
    const std::string_view gap = text_.substr(at_, std::max(end, at_) - at_);
    copy.append(std::ranges::count(gap, '\n'), '\n');
    copy.append(gap.size() - (gap.rfind('\n') + 1), ' ');  // npos + 1 is 0.
    at_ += gap.size();
  }

  void copy_to(size_t end) {
    while (at_ < end) {
      while (next_ < hidden_.size() && hidden_[next_].end <= at_) ++next_;
      const TextRange hidden = next_ < hidden_.size() ? hidden_[next_] : TextRange{end, end};
      if (hidden.begin > at_) {
        copy += text_.substr(at_, std::min(end, hidden.begin) - at_);
        at_ = std::min(end, hidden.begin);
      } else {
        copy += kEllipsis;
        copy.append(std::ranges::count(text_.substr(at_, hidden.end - at_), '\n'), '\n');
        at_ = hidden.end;
      }
    }
  }

  std::string copy;

 private:
  std::string_view text_;
  std::vector<TextRange> hidden_;
  size_t next_ = 0;
  size_t at_ = 0;
};

}  // namespace

bool could_be_weights(const Tensor& tensor) {
  if (tensor.elements.empty()) return !tensor.bytes.empty() || !tensor.location.empty();
  return tensor.elements.size() > kSmallTensor ||
         (tensor.elements.size() > kMostHarmlessReals && std::ranges::any_of(tensor.elements, is_real));
}

bool could_be_weights(const Attr& attr) {
  if (attr.kind() == Attr::Kind::List) return real_count(attr) > kMostHarmlessReals;
  return attr.kind() == Attr::Kind::Bytes || spells_data(attr.as_str());
}

KeptText text_without_weights(const Module& module) {
  const std::span<const Op> ops = module.ops();
  KeptText kept = {"\x01", std::vector<size_t>(ops.size())};
  std::ranges::transform(ops, kept.offsets.begin(), &Op::offset);
  if (!module.source().is_text()) return kept;

  const std::string_view text = module.source().bytes();
  std::vector<size_t> starts = kept.offsets;
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());
  const auto position_of = [&](const Op& op) {
    return std::ranges::lower_bound(starts, op.offset) - starts.begin();
  };
  std::vector<size_t> unlocated;
  WeightFinder finder(text);
  for (const Op& op : ops) {
    if (!finder.find(module, op)) unlocated.push_back(position_of(op));
  }
  for (const Value& value : module.values()) finder.find(value.data);
  for (const Region& region : module.regions()) finder.find(region.attrs);

  std::vector<TextRange> ranges;
  for (size_t i = 0; i < starts.size(); ++i) {
    const size_t next = i + 1 < starts.size() ? starts[i + 1] : SIZE_MAX;
    const Excerpt excerpt = excerpt_of(module.source(), starts[i], next, kMostKeptLines);
    ranges.push_back({excerpt.begin, excerpt.end});
  }
  // An op whose weights cannot be told from the rest of its text loses all of it.
  for (size_t position : unlocated) finder.ranges.push_back(ranges[position]);

  TextCopier copier(text, std::move(finder.ranges));
  std::vector<size_t> new_starts;
  for (size_t i = 0; i < starts.size(); ++i) {
    copier.skip_to(ranges[i].begin);
    copier.copy_to(std::min(starts[i], ranges[i].end));
    new_starts.push_back(copier.copy.size());
    copier.copy_to(std::min(ranges[i].end, i + 1 < starts.size() ? starts[i + 1] : SIZE_MAX));
  }
  for (const Op& op : ops) kept.offsets[module.id(op).index] = new_starts[position_of(op)];
  kept.text = std::move(copier.copy) + "\n";
  return kept;
}

}  // namespace irscope::ir
