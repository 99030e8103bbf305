#include "analysis/sources.h"

#include "analysis/kernels.h"
#include "base/text.h"
#include "ir/summary.h"

namespace irscope::analysis {
namespace {

bool is_installed(std::string_view line) {
  return contains(line, "site-packages") || contains(line, "dist-packages") ||
         contains(line, "/lib/python") || line.starts_with('<');
}

/// Frameworks keep their layers and their tracers in folders of these names. A library of models does not.
bool is_in_framework(std::string_view line) {
  return is_installed(line) &&
         std::ranges::any_of(std::array{"/nn/", "/_src/", "/jit/", "/tensor/", "/base/"},
                             [&](const char* part) { return contains(line, part); });
}

std::string_view file_of(std::string_view line) { return line.substr(0, line.rfind(':')); }

/// Returns the last `steps` components of a path.
std::string_view path_end(std::string_view path, size_t steps) {
  size_t at = path.size();
  for (; steps > 0 && at != std::string_view::npos && at > 0; --steps) at = path.find_last_of("/\\", at - 1);
  return at == std::string_view::npos || steps > 0 ? path : path.substr(at + 1);
}

}  // namespace

SourceLines::SourceLines(const ir::Module& module) : module_(module) {
  std::vector<std::pair<uint32_t, std::string>> in_libraries;  // The second choice of each op that has two.
  std::map<std::string, size_t> counts;
  size_t total = 0;
  for (const ir::Op& op : module.ops()) {
    const std::vector<std::string> frames = module.dialect().source_lines(op);
    if (frames.empty()) continue;
    const auto own = std::ranges::find_if_not(frames, is_installed);
    auto other = std::ranges::find_if_not(frames, is_in_framework);
    if (other == frames.end()) other = frames.begin();
    lines_.resize(module.ops().size());
    ++counts[lines_[module.id(op).index] = own != frames.end() ? *own : *other];
    ++total;
    if (own != frames.end() && own != other) in_libraries.emplace_back(module.id(op).index, *other);
  }
  for (auto& [op, line] : in_libraries) {
    if (counts[lines_[op]] * 2 > total) lines_[op] = std::move(line);
  }
  for (const std::string& line : lines_) {
    if (!line.empty() && !brief_paths_.contains(file_of(line))) brief_paths_.emplace(file_of(line), "");
  }
  constexpr size_t kMostSteps = 8;
  for (size_t steps = 1; steps <= kMostSteps; ++steps) {
    std::map<std::string_view, size_t> namesakes;
    for (const auto& [path, brief] : brief_paths_) ++namesakes[path_end(path, steps)];
    for (auto& [path, brief] : brief_paths_) {
      if (brief.empty() && namesakes[path_end(path, steps)] == 1) brief = path_end(path, steps);
    }
  }
}

const std::string& SourceLines::of(ir::OpId op) const {
  static const std::string kNoLine;
  if (empty()) return kNoLine;
  if (!lines_[op.index].empty() || !ir::is_wrapper(module_[op])) return lines_[op.index];
  // A kernel is known by its product, or else by the op that gives its result.
  ir::OpId chosen = op;
  for (ir::OpId inner : ir::ops_within(module_, op)) {
    if (lines_[inner.index].empty()) continue;
    chosen = inner;
    if (module_[inner].kind == ir::OpKind::MatMul || module_[inner].kind == ir::OpKind::Convolution) break;
  }
  return lines_[chosen.index];
}

std::string SourceLines::brief(std::string_view line) const {
  const auto found = brief_paths_.find(file_of(line));
  if (found == brief_paths_.end() || found->second.empty()) return std::string(line);
  return found->second + std::string(line.substr(file_of(line).size()));
}

const std::string& SourceLines::of_neighbour(ir::OpId op) const {
  constexpr int kMostSteps = 4;
  for (const bool is_forwards : {true, false}) {
    ir::OpId next = op;
    for (int step = 0; step < kMostSteps && next; ++step) {
      const ir::Op& here = module_[next];
      if (is_forwards) {
        next = here.results.empty() || module_.uses(here.results[0]).empty()
                   ? ir::OpId()
                   : module_.uses(here.results[0])[0].op;
      } else {
        next = here.operands.empty() || !here.operands[0].value ? ir::OpId()
                                                                : module_[here.operands[0].value].op;
      }
      if (next && !of(next).empty()) return of(next);
    }
  }
  return of(op);
}

LineShares SourceLines::shares_of(std::span<const ir::OpId> ops, const ops::Inference& inference) const {
  if (empty()) return {};
  std::map<std::string_view, double> weights;
  for (ir::OpId op : ops) {
    bool has_line = false;
    for (ir::OpId inner : ir::ops_within(module_, op)) {
      if (lines_[inner.index].empty() || module_[inner].kind == ir::OpKind::Constant) continue;
      weights[lines_[inner.index]] += operations_of(inference.costs[inner.index]) + 1;
      has_line = true;
    }
    if (!has_line && !of_neighbour(op).empty())
      weights[of_neighbour(op)] += work_of(module_, inference, op).value_or(0) + 1;
  }
  double whole = 0;
  for (const auto& [line, weight] : weights) whole += weight;
  LineShares shares;
  for (const auto& [line, weight] : weights) shares.emplace_back(line, weight / whole);
  std::ranges::stable_sort(shares, std::greater<>(), &LineShares::value_type::second);
  return shares;
}

void add_source_column(table::Table& table, const ir::Module& module) {
  const SourceLines lines(module);
  if (lines.empty() || table.ops.size() != table.rows.size()) return;
  table.columns.emplace_back("source");
  for (size_t row = 0; row < table.rows.size(); ++row)
    table.rows[row].emplace_back(table.ops[row].empty() ? ""
                                                        : lines.brief(lines.of(ir::OpId(table.ops[row][0]))));
}

}  // namespace irscope::analysis
