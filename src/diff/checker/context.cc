#include "diff/checker/context.h"

namespace irscope::diff {

Context::Context(const Mapping& mapping, const Options& options, Diff& diff)
    : mapping(mapping),
      options(options),
      diff(diff),
      counterparts(mapping),
      comparer(mapping.graph(0), mapping.graph(1), options),
      describers{Describer(module(0)), Describer(module(1))},
      changes_by_op{std::vector(module(0).ops().size(), kNone), std::vector(module(1).ops().size(), kNone)},
      new_op_indices(changes_by_op[1]) {
  for (uint32_t index = 0; index < diff.changes.size(); ++index) {
    for (ir::OpId op : diff.changes[index].before) changes_by_op[0][op.index] = index;
    for (ir::OpId op : diff.changes[index].after) changes_by_op[1][op.index] = index;
  }
}

NewOp& Context::new_op(uint32_t change, ir::OpId op) {
  std::vector<NewOp>& made_of = diff.changes[change].made_of;
  if (new_op_indices[op.index] == kNone) {
    new_op_indices[op.index] = made_of.size();
    made_of.push_back({op, std::string(module(1).dialect().title_of(module(1)[op]))});
  }
  return made_of[new_op_indices[op.index]];
}

}  // namespace irscope::diff
