#include "questions/diff_lines.h"

#include <fmt/core.h>

namespace irscope::questions {
namespace {

using workspace::AlignedRow;

bool is_change(const AlignedRow& row) { return row.kind > AlignedRow::Kind::Same; }

/// An unchanged row is shown as the later text has it.
void print_row(const workspace::Aligned& aligned, const AlignedRow& row, const Printer& printer) {
  for (const size_t side : {0, 1}) {
    if (row.lines[side] == kNone || (side == 0 && !is_change(row))) continue;
    const workspace::Listing& listing = *aligned.sides[side];
    std::string line(listing.line(row.lines[side]));
    std::ranges::replace(line, '\t', ' ');
    const char sign = is_change(row) ? "-+"[side] : ' ';
    const diff::Kind kind = side == 0 ? diff::Kind::Removed : diff::Kind::Added;
    line = fmt::format("{}{:>6}  {}", sign, listing.first_number + row.lines[side], line);
    printer.out << (is_change(row) ? printer.tinted(kind, line) : printable(line)) << "\n";
  }
  if (!row.note.empty()) printer.out << printer.tinted(diff::Kind::Changed, "?        " + row.note) << "\n";
}

}  // namespace

void print_changed_lines(const StagePair& pair, size_t context, const Printer& printer) {
  const auto listing = [&](size_t side) {
    return pair.stages[side].workspace->listing(pair.stages[side].index);
  };
  const workspace::Aligned aligned = workspace::align({listing(0), listing(1)}, pair.comparison->diff);
  const std::vector<AlignedRow>& rows = aligned.rows;
  for (const diff::Detail& detail : pair.comparison->diff.boundary)
    printer.out << printer.tinted(diff::Kind::Changed, "?        " + detail.text()) << "\n";
  size_t printed = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!is_change(rows[i])) continue;
    const size_t begin = std::max(printed, i - std::min(i, context));
    if (begin > printed || printed == 0) printer.out << "\n";
    const size_t end = i + 1 + std::min(context, rows.size() - i - 1);
    for (printed = begin; printed < end; ++printed) print_row(aligned, rows[printed], printer);
  }
}

}  // namespace irscope::questions
