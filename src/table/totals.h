#pragma once

// Turning a table of ops into shares, groups and top lists.

#include "table/table.h"

namespace irscope::table {

/// The sum of a column's numbers.
double sum_of(const Table& table, std::string_view column);

/// Puts "share" and "running share" after the column: each row's part of `total`, and that of all rows so
/// far.
void add_shares(Table& table, std::string_view column, double total);

/// By row: its "running share" when the rows are shown in that order. Empty if the table has no such column.
std::vector<Cell> running_shares(const Table& table, std::span<const uint32_t> order);

/// Sorts by the column, the largest first, and keeps that many rows; all if `count` is 0.
void keep_largest(Table& table, std::string_view column, size_t count);

/// A row for each of the keys, which go by row, with the count of its rows and the sums of these columns.
Table grouped(const Table& table, std::string_view title, const std::vector<std::string>& keys,
              std::string_view counted_as, const std::vector<std::string>& sums);

/// An upright bar for each row that has a number in the column, in the table's order, coloured by another
/// column.
Plot bars_of(const Table& table, std::string_view column, Unit unit, std::string_view coloured_by);

}  // namespace irscope::table
