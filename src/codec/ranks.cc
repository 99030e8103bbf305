#include "codec/ranks.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"

namespace irscope {
namespace {

/// Each rank's text has a byte for every line of the others, so their number needs a bound.
constexpr size_t kMostRanks = 1024;

/// Takes the mark of torchrun, of PyTorch's own logging or of mpirun off the line, and gives its rank.
std::string_view take_rank(std::string_view& line) {
  static const RE2 kMark(R"(\[(?:rank|default|\d+,)(\d+)\](?:<std(?:out|err)>)?:(?:\[rank\d+\]:)?)",
                         RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  re2::StringPiece rank;
  if (!line.starts_with('[') || !RE2::Consume(&rest, kMark, &rank)) return {};
  line = {rest.data(), rest.size()};
  return {rank.data(), rank.size()};
}

bool has_marks(std::string_view text) {
  while (!text.empty()) {
    if (std::string_view line = text; !take_rank(line).empty()) return true;
    const void* next = ::memmem(text.data(), text.size(), "\n[", 2);
    if (next == nullptr) break;
    text.remove_prefix(static_cast<const char*>(next) + 1 - text.data());
  }
  return false;
}

}  // namespace

std::vector<RankText> texts_by_rank(const Source& source) {
  if (!source.is_text() || !has_marks(source.bytes())) return {};
  struct Text {
    std::string_view rank;
    std::string text;
    size_t lines = 0;
  };
  // A line without a mark goes on from the line before it, and those before any mark go to the first rank.
  std::vector<Text> texts(1);
  size_t current = 0;
  size_t number = 0;
  const std::vector<std::string_view> lines = lines_of(source.bytes());
  // A space after the mark is part of it, unless some line has none. Then it is indentation.
  const bool has_gap = std::ranges::none_of(lines, [](std::string_view line) {
    return !take_rank(line).empty() && !trim(line).empty() && line[0] != ' ';
  });
  for (std::string_view line : lines) {
    if (const std::string_view rank = take_rank(line); !rank.empty()) {
      if (texts[0].rank.empty()) texts[0].rank = rank;
      current = std::ranges::find(texts, rank, &Text::rank) - texts.begin();
      if (current == kMostRanks) return {};
      if (current == texts.size()) texts.push_back({rank});
      if (has_gap && line.starts_with(' ')) line.remove_prefix(1);
    }
    texts[current].text.append(number - texts[current].lines, '\n').append(line) += '\n';
    texts[current].lines = ++number;
  }
  std::vector<RankText> all;
  all.reserve(texts.size());
  for (Text& text : texts)
    all.push_back({"rank" + std::string(text.rank), source.with_bytes(std::move(text.text))});
  return all;
}

}  // namespace irscope
