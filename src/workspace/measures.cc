#include "workspace/measures.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/tensor_dumps.h"

namespace irscope::workspace {
namespace {

using measure::ComparedTensor;

void add_reported(const formats::ReportedMismatch& record, const ir::DumpedTensor& tensor,
                  const ir::DumpedTensor& actual, measure::Comparison& comparison) {
  const bool is_shape = record.kind == formats::ReportedMismatch::Kind::ShapeMismatch;
  ComparedTensor& compared = comparison.tensors.emplace_back(ComparedTensor{
      {&tensor, &actual}, is_shape ? ComparedTensor::Status::OtherShape : ComparedTensor::Status::Differs});
  compared.difference.error =
      record.kind == formats::ReportedMismatch::Kind::NotEqual ? record.error.value_or(INFINITY) : INFINITY;
  compared.difference.is_over_limit = true;
  if (record.kind != formats::ReportedMismatch::Kind::NotEqual || record.index.size() != tensor.dims.size())
    return;
  size_t index = 0;
  for (size_t axis = 0; axis < tensor.dims.size(); ++axis)
    index = index * tensor.dims[axis] + record.index[axis];
  compared.difference.first = {index, record.expected.value_or(NAN), record.actual.value_or(NAN)};
}

void read_report(const std::string& path, const ir::Module* module, ComparedRuns& runs) {
  const std::optional<std::vector<formats::ReportedMismatch>> records = formats::read_comparison_report(path);
  if (!records)
    throw Error(path +
                ": give two dumps to compare, or the saved output of MegEngine's compare_binary_iodump with "
                "a mismatch in it");
  for (const formats::ReportedMismatch& record : *records) {
    runs.dumps[0].tensors.push_back(record.tensor);
    ir::DumpedTensor& actual = runs.dumps[1].tensors.emplace_back(record.tensor);
    if (record.kind == formats::ReportedMismatch::Kind::ShapeMismatch) actual.dims = record.actual_dims;
  }
  const std::vector<ir::ValueId> values = module != nullptr ? measure::values_of(runs.dumps[0], *module)
                                                            : std::vector<ir::ValueId>(records->size());
  for (size_t i = 0; i < records->size(); ++i) {
    add_reported((*records)[i], runs.dumps[0].tensors[i], runs.dumps[1].tensors[i], runs.comparison);
    runs.comparison.tensors.back().value = values[i];
  }
  runs.comparison.notes.emplace_back(
      "a report has only the tensors that differ, and the error of one element of each");
}

}  // namespace

diff::Verdict ComparedRuns::verdict() const {
  using enum ComparedTensor::Status;
  bool has_unread = is_partial();
  for (const ComparedTensor& tensor : comparison.tensors) {
    // A tensor that seems to be missing may be the one that could not be read.
    const bool may_be_unread = tensor.status == Unreadable ||
                               (tensor.status == OnlyExpected && dumps[1].is_partial) ||
                               (tensor.status == OnlyActual && dumps[0].is_partial);
    if (tensor.is_root || (tensor.status != Agrees && !may_be_unread)) return diff::Verdict::Different;
    has_unread |= may_be_unread;
  }
  return has_unread ? diff::Verdict::CannotTell : diff::Verdict::Same;
}

std::unique_ptr<ComparedRuns> compare_runs(const std::vector<std::string>& paths,
                                           const measure::RunGraphs& graphs,
                                           const measure::Tolerance& tolerance, bool stops) {
  auto runs = std::make_unique<ComparedRuns>();
  if (paths.size() == 1) {
    read_report(paths[0], graphs.expected, *runs);
    measure::find_roots(runs->comparison, graphs.expected, {.max_err = 0});
    return runs;
  }
  parallel_for(2, [&](size_t side) { runs->dumps[side] = formats::read_tensor_dump(paths[side]); });
  runs->comparison = measure::pair_tensors(runs->dumps[0], runs->dumps[1], graphs);
  if (std::ranges::none_of(runs->comparison.tensors, &ComparedTensor::is_compared)) {
    throw Error(
        fmt::format("no tensor is in both {} (such as '{}') and {} (such as '{}'); if the runs had different "
                    "graphs, give --graph twice",
                    paths[0], runs->dumps[0].tensors[0].name, paths[1], runs->dumps[1].tensors[0].name));
  }
  measure::compare_tensors(runs->comparison, tolerance, stops);
  measure::find_roots(runs->comparison, graphs.expected, tolerance);
  measure::find_spans(runs->comparison, graphs.expected);
  return runs;
}

}  // namespace irscope::workspace
