#include "workspace/listing.h"

#include <algorithm>

#include "base/error.h"
#include "base/record.h"
#include "base/text.h"
#include "ir/print.h"

namespace irscope::workspace {
namespace {

/// A text with more ops than this to a line, on average, is not meant to be read.
constexpr size_t kMostOpsPerLine = 8;

size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

/// An op has its first line, and those after it that are indented further or close its brackets.
void link_lines(Listing& listing, const ir::Module& module, std::span<const size_t> offsets) {
  listing.line_of_op.resize(offsets.size());
  for (uint32_t op = 0; op < offsets.size(); ++op) {
    const uint32_t line = listing.line_of_op[op] = listing.line_at(offsets[op]);
    if (line == kNone) continue;
    // Of several ops on a line, the last is the one that the others feed.
    uint32_t& owner = listing.op_of_line[line];
    if (owner == kNone || !module.ops()[op].is_syntax || module.ops()[owner].is_syntax) owner = op;
  }
  uint32_t owner = kNone;
  size_t indent = 0;
  for (size_t line = 0; line < listing.size(); ++line) {
    const std::string_view text = listing.line(line);
    const size_t own_indent = indent_of(text);
    if (listing.op_of_line[line] != kNone) {
      owner = listing.op_of_line[line];
      indent = own_indent;
      continue;
    }
    const bool closes =
        own_indent == indent && own_indent < text.size() && contains("})]", text.substr(own_indent, 1));
    if (own_indent > indent || closes) listing.op_of_line[line] = owner;
    if (own_indent <= indent) owner = kNone;
  }
}

}  // namespace

Listing::Listing(std::string name, std::shared_ptr<const Source> source, size_t begin, size_t end)
    : title(std::move(name)), source_(std::move(source)), bytes_(source_->bytes().substr(0, end)) {
  first_number += std::ranges::count(bytes_.substr(0, begin), '\n');
  for (size_t at = begin; at < bytes_.size(); at = std::min(bytes_.find('\n', at), bytes_.size()) + 1)
    starts_.push_back(at);
  starts_.push_back(bytes_.size());
  op_of_line.assign(size(), kNone);
}

std::string_view Listing::line(size_t index) const {
  std::string_view text = bytes_.substr(starts_[index], starts_[index + 1] - starts_[index]);
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

uint32_t Listing::line_at(size_t offset) const {
  if (offset < starts_.front() || offset >= starts_.back()) return kNone;
  return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
}

Listing list_dump(const ir::Module& module, const series::Stage& stage) {
  const Source& source = module.source();
  const std::string name = source.path().substr(source.path().rfind('/') + 1);
  std::vector<size_t> offsets = list_of(module.ops(), &ir::Op::offset);
  if (source.is_text()) {
    const auto [begin, end] = std::pair(stage.piece.begin, stage.piece.end);
    const auto is_inside = [&](size_t offset) { return offset >= begin && offset < end; };
    const bool is_piece = end <= source.size() &&
                          2 * static_cast<size_t>(std::ranges::count_if(offsets, is_inside)) > offsets.size();
    Listing listing(name, module.shared_source(), is_piece ? begin : 0, is_piece ? end : SIZE_MAX);
    if (listing.size() * kMostOpsPerLine >= offsets.size()) {
      link_lines(listing, module, offsets);
      return listing;
    }
  }
  Listing listing(name + ", as irscope read it", Source::from_bytes(name, ir::print(module, &offsets)));
  link_lines(listing, module, offsets);
  return listing;
}

Listing list_kernel(const ir::Module& module, ir::OpId op) {
  for (; op; op = module.owner(op)) {
    const std::optional<ir::Launch> launch = module.dialect().launch_of(module, module[op]);
    if (launch && !launch->code.empty())
      return {std::string(launch->kernel), Source::from_bytes("", std::string(launch->code))};
  }
  throw Error("The dump has no code for this op.");
}

}  // namespace irscope::workspace
