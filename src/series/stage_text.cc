#include "series/stage_text.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "codec/lazy_bytes.h"
#include "formats/input.h"
#include "formats/registry.h"

namespace irscope::series {
namespace {

std::shared_ptr<const Source> file_of(const Stage& stage) {
  return stage.member ? stage.member : Source::open(stage.path);
}

std::vector<formats::Section> sections_in(const OpenPiece& open) {
  return open.format->sections_of != nullptr ? open.format->sections_of(*open.source, open.piece)
                                             : std::vector<formats::Section>();
}

std::string_view text_of(const OpenPiece& open, const formats::Section& section) {
  return trim(open.source->bytes().substr(section.begin, section.end - section.begin));
}

}  // namespace

OpenPiece open_piece(const Stage& stage) {
  const std::shared_ptr<const Source> source =
      stage.source ? stage.source : formats::prepared(file_of(stage));
  const formats::Format& format = stage.format != nullptr ? *stage.format : formats::detect_format(*source);
  const bool is_split = stage.piece.end > 0 && stage.piece.end <= source->size();
  return {source, &format, is_split ? stage.piece : formats::pieces_of(format, *source).back()};
}

Series::TextDifference compare_sections(const Stage& a, const Stage& b) {
  if (a.format == nullptr || a.format != b.format) return {};
  const OpenPiece before = open_piece(a);
  const OpenPiece after = open_piece(b);
  const std::vector<formats::Section> old_sections = sections_in(before);
  const std::vector<formats::Section> new_sections = sections_in(after);
  if (old_sections.empty() || old_sections.size() != new_sections.size()) return {};
  std::vector<bool> left_out;
  size_t bytes = 0;
  size_t bytes_left_out = 0;
  bool is_same = true;
  for (size_t i = 0; i < old_sections.size(); ++i) {
    const std::string_view old_text = text_of(before, old_sections[i]);
    const std::string_view new_text = text_of(after, new_sections[i]);
    const bool is_equal =
        old_text.size() == new_text.size() && (old_text.data() == new_text.data() || old_text == new_text);
    const bool is_function =
        old_sections[i].function != 0 && old_sections[i].function == new_sections[i].function;
    if (!is_equal && !is_function) return {};
    is_same &= is_equal;
    left_out.push_back(is_equal && is_function);
    bytes += new_text.size();
    bytes_left_out += left_out.back() ? new_text.size() : 0;
  }
  // The earlier stage has to be read again in the same way, so leaving out less than this gains little.
  const bool is_worthwhile = !is_same && bytes_left_out * 3 >= bytes * 2;
  return {is_same, is_worthwhile ? std::move(left_out) : std::vector<bool>()};
}

bool are_equal_files(const Stage& a, const Stage& b) {
  if (a.source || b.source) return false;
  try {
    std::error_code error;
    if (!a.member && !b.member &&
        std::filesystem::file_size(a.path, error) != std::filesystem::file_size(b.path, error))
      return false;
    return are_equal_lazy_bytes(file_of(a)->lazy_bytes(), file_of(b)->lazy_bytes()) &&
           !sections_in(open_piece(b)).empty();
  } catch (const Error&) {
    return false;  // Reading the stage gives the message.
  }
}

}  // namespace irscope::series
