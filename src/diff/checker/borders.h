#pragma once

// What goes into and comes out of the graph, its functions and the regions of kept ops.

#include "diff/checker/wiring.h"

namespace irscope::diff {

/// Whether an op of the block hands on what the block yields, so that comparing that op is enough.
bool has_yield_op(const ir::Module& module, ir::BlockId block);

/// Of a region of the later graph: "takes (float32 4, float32 4) and gives (add id:3)", with its attributes.
std::string signature_text(Context& context, ir::RegionId region);

/// Each of these gives its details to the comparer.
class Borders {
 public:
  Borders(Context& context, Wiring& wiring)
      : context_(context), comparer_(context.comparer), wiring_(wiring) {}

  /// The inputs, outputs and attributes of the main graph and of the functions.
  void compare_graphs();
  void compare_regions(Both<const ir::Op*> owners);

  void compare_types_and_places(Both<ir::ValueId> values);
  /// Of two arguments or results of kept ops: the slots that feed them.
  void compare_entries(Both<ir::ValueId> values);
  /// A wrapper's arguments and results may have been put in another order, and have the types of the values
  /// that they stand for. This compares their types only if that does not hold.
  void compare_with_sources(Both<ir::ValueId> values);
  /// Of results or arguments. If they are not as many, it says which old one each new one is.
  void compare_counts(std::string key, Both<std::span<const ir::ValueId>> values);

 private:
  void compare_inputs();
  void compare_input(Both<ir::ValueId> values);
  void compare_outputs();
  void compare_functions();
  void compare_region(ir::RegionId before, const std::string& name);
  void compare_arguments(Both<ir::BlockId> blocks, const std::string& name);
  void compare_yields(Both<ir::BlockId> blocks, const std::string& name);

  Context& context_;
  Comparer& comparer_;
  Wiring& wiring_;
};

}  // namespace irscope::diff
