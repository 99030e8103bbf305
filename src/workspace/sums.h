#pragma once

// Adds a table's figures up over what one box of a picture stands for: a closed frame, or like layers.

#include <map>

#include "scene/outline.h"
#include "table/table.h"

namespace irscope::workspace {

/// Returns for each part the part whose box it is in. That is the part itself unless it is folded into a row.
std::vector<uint32_t> homes_of(const scene::Outline& outline, const Buckets<>& children);

/// Whether the column's figures can be added up, as times and counts can and errors and rates cannot.
bool is_additive(const table::Table& table, size_t column);

/// Formats a number as the column's cells are.
std::string figure_text(const table::Table& table, size_t column, double number);

struct Sum {
  double total = 0;
  /// The total of each instance, if the part is drawn for like layers.
  std::map<uint32_t, double> by_instance;
};

/// Returns the sum for each part that is seen and stands for more than itself. A row's figure is shared
/// equally among its ops.
std::map<uint32_t, Sum> sums_of(const scene::Outline& outline, const ir::Module& module,
                                const table::Table& table, size_t column);

/// The ids of the module's ops that are in a frame, or in the rows of its boxes.
std::vector<std::vector<uint32_t>> ops_in_frames(const scene::Outline& outline, const ir::Module& module,
                                                 std::span<const uint32_t> frames);

}  // namespace irscope::workspace
