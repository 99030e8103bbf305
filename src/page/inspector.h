#pragma once

// What the viewer's inspector shows, as JSON objects. web/src/answers.ts has their types.

#include "base/json_writer.h"
#include "diff/diff.h"
#include "ir/dataflow.h"

namespace irscope::page {

class Inspector {
 public:
  /// Both must outlive it. `types` are the inferred ones, by value; without them, it shows the file's.
  explicit Inspector(const ir::Module& module, std::span<const ir::Type* const> types = {});

  void write_graph(JsonWriter& json) const;
  void write_op(ir::OpId id, size_t most_lines, JsonWriter& json) const;
  void write_value(ir::ValueId id, JsonWriter& json) const;
  /// Reads the contents from the file. Throws Error if it cannot.
  void write_contents(ir::ValueId id, JsonWriter& json) const;

  /// What fills an op's operands, past tuples and region borders.
  std::vector<ir::Supply> supplies_of(ir::OpId id) const;

 private:
  void write_ref(ir::OpId id, JsonWriter& json) const;
  void write_link(ir::ValueId id, JsonWriter& json) const;
  void write_users(ir::ValueId id, JsonWriter& json) const;
  void write_attrs(const ir::Op* op, ir::Attrs attrs, JsonWriter& json) const;
  void write_source(const ir::Op& op, size_t most_lines, JsonWriter& json) const;

  const ir::Type* type_of(ir::ValueId id) const {
    return types_.empty() ? module_[id].type : types_[id.index];
  }

  const ir::Module& module_;
  std::span<const ir::Type* const> types_;
  Buckets<ir::Supply> supplies_;
  Buckets<ir::OpId> writers_;    // By op.
  Buckets<ir::OpId> users_;      // By value.
  std::vector<size_t> offsets_;  // Of all ops, rising.
};

/// The summary of a diff, with at most `most` changes of each pattern.
void write_patterns(const ir::Module& before, const ir::Module& after, const diff::Diff& diff, size_t most,
                    JsonWriter& json);
void write_change(const ir::Module& before, const ir::Module& after, const diff::Change& change,
                  JsonWriter& json);

}  // namespace irscope::page
