#pragma once

// The ops and values of one stage, as Python walks them.

#include "ir/dataflow.h"
#include "workspace/workspace.h"

namespace irscope::python {

/// Safe to call from several threads.
class Graph {
 public:
  explicit Graph(std::shared_ptr<const workspace::Inferred> shapes);

  /// Each writes one JSON object, and throws Error if there is no such id.
  void write_summary(Output& out) const;
  void write_op(size_t id, Output& out) const;
  void write_value(size_t id, Output& out) const;
  /// Writes the dtype and the dims of a weight or a constant, and its elements if the file spells them out.
  /// Otherwise it returns their bytes. Throws Error if the file does not hold them.
  std::string write_contents(size_t id, Output& out) const;

  /// All the text in which the offsets of the ops count.
  std::string_view text() const { return module().source().bytes(); }

 private:
  const ir::Module& module() const { return shapes_->module(); }
  const ir::Value& value_at(size_t id) const;

  std::shared_ptr<const workspace::Inferred> shapes_;
  Buckets<ir::Supply> supplies_;  // By op.
  Buckets<ir::OpId> users_;       // By value.
};

}  // namespace irscope::python
