#include "routes/text.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace irscope::routes {
namespace {

using workspace::AlignedRow;
using workspace::Listing;

constexpr size_t kMostLines = 1000;
constexpr size_t kLongestLine = 4000;

TextLine line_of(const Listing& listing, uint32_t index) {
  if (index == kNone) return {};
  const std::string_view whole = listing.line(index);
  std::string text;
  for (char c : whole.substr(0, kLongestLine))
    text += c == '\t' ? std::string_view("    ") : std::string_view(&c, 1);
  const uint32_t op = listing.op_of_line[index];
  return {listing.first_number + index, printable(text) + (whole.size() > kLongestLine ? "…" : ""),
          op != kNone ? int64_t{op} : -1};
}

uint32_t first_line_of(const Listing& listing, ir::OpId op) {
  return op && op.index < listing.line_of_op.size() ? listing.line_of_op[op.index] : kNone;
}

template <class RowAt>
void add_rows(const Parameters& parameters, TextPage& page, RowAt row_at) {
  const size_t first = parameters.number("first").value_or(0);
  const size_t end = std::min(page.total, first + parameters.number("count", kMostLines + 1).value_or(0));
  for (size_t i = first; i < end; ++i) page.rows.push_back(row_at(i));
}

TextPage page_of(const Parameters& parameters, const Listing& listing, ir::OpId op) {
  const uint32_t found = first_line_of(listing, op);
  TextPage page = {printable(listing.title), listing.size(), found != kNone ? int64_t{found} : -1};
  add_rows(parameters, page, [&](size_t i) { return TextRow{"", {line_of(listing, i)}}; });
  return page;
}

TextPage page_of_diff(const Parameters& parameters, ir::OpId op, size_t side) {
  workspace::Workspace& workspace = parameters.workspace();
  const auto [base, stage] = std::pair(parameters.base(), parameters.stage());
  const auto aligned = workspace.alignments.get({base, stage}, [&] {
    return std::make_shared<const workspace::Aligned>(workspace::align(
        {workspace.listing(base), workspace.listing(stage)}, workspace.compare(base, stage)->diff));
  });
  const std::vector<AlignedRow>& rows = aligned->rows;
  const uint32_t line = first_line_of(*aligned->sides[side], op);
  const auto found = std::ranges::find_if(rows, [&](const AlignedRow& row) {
    return line != kNone ? row.lines[side] == line : row.kind > AlignedRow::Kind::Same;
  });
  TextPage page = {printable(aligned->sides[0]->title + " → " + aligned->sides[1]->title), rows.size(),
                   found != rows.end() ? found - rows.begin() : -1};
  add_rows(parameters, page, [&](size_t i) {
    constexpr std::array kKinds = {"", "same", "changed", "removed", "added"};
    return TextRow{
        kKinds[static_cast<size_t>(rows[i].kind)],
        {line_of(*aligned->sides[0], rows[i].lines[0]), line_of(*aligned->sides[1], rows[i].lines[1])},
        printable(rows[i].note)};
  });
  return page;
}

}  // namespace

TextPage answer_text(const Parameters& parameters) {
  workspace::Workspace& workspace = parameters.workspace();
  const size_t op_stage = parameters.number("op") ? parameters.stage("op_stage") : parameters.stage();
  const ir::OpId op = parameters.number("op") ? parameters.op(op_stage) : ir::OpId();
  const size_t of = parameters.choice("of", "dump kernel model");
  if (of == 0) {
    const bool is_of_stage = op_stage == parameters.stage();
    if (!parameters.number("base"))
      return page_of(parameters, *workspace.listing(parameters.stage()), is_of_stage ? op : ir::OpId());
    return page_of_diff(parameters, is_of_stage || op_stage == parameters.base() ? op : ir::OpId(),
                        is_of_stage ? 1 : 0);
  }
  if (!op) throw Error("Select an op.");
  const auto stage = workspace.stage(op_stage);
  return page_of(parameters,
                 of == 1 ? workspace::list_kernel(stage->module, op)
                         : workspace::list_model(stage->module, op, workspace.settings().source_folder),
                 op);
}

}  // namespace irscope::routes
