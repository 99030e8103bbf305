#pragma once

#include "questions/context.h"
#include "records/changes.h"

namespace irscope::questions {

using records::OpRef;
using records::ref_of;
using records::refs_of;

/// Where text for people goes.
struct Printer {
  /// Leaves out the empty columns.
  void table(table::Table rows) const;
  /// The same for an overview, with long texts cut short.
  void brief_table(table::Table rows) const;
  /// Gives `text` made printable, and in the colour of that kind of change if there is colour.
  std::string tinted(diff::Kind kind, std::string_view text) const;

  Output& out;
  bool has_colour = false;
};

/// What a question found. A subclass does its work in a constructor that takes its `Given` options and a
/// Context, and has a method `data` that gives the record of its figures. Records and rows may point into a
/// stage, which the answer must then hold.
class Answer {
 public:
  virtual ~Answer() = default;

  /// The main table, for CSV, Markdown and the viewer. Its rows may point at ops.
  virtual table::Table table() const { return {}; }
  /// A sentence that goes above the table in Markdown. It has no text from a file, and may be empty.
  virtual std::string headline() const { return {}; }
  /// By default this prints the figures and then the table.
  virtual void print(const Printer& printer) const;
  /// `Different` stands for a fault too.
  virtual diff::Verdict verdict() const { return diff::Verdict::Same; }
  /// `question_for` supplies these three, from `data`.
  /// The whole numbers among its fields, each as "key: 1,024".
  virtual std::vector<std::string> figures() const = 0;
  virtual void write_json(Output& out) const = 0;
  /// Writes each key and then its JSON, with a NUL after each, for a reader that parses only what it needs.
  virtual void write_each_key(Output& out) const = 0;
};

/// A table as a field of a record: a list with an object for each row.
struct Rows {
  static constexpr std::string_view kTypeName = "list[Row]";
  void write(JsonWriter& json) const;

  table::Table table;
  const ir::Module* module = nullptr;         ///< With `lists_ops`, the graph that the rows point into.
  bool lists_ops = false;                     ///< Whether each row has those under the key "ops".
  std::vector<std::vector<OpRef>> other_ops;  ///< By row, more ops for that key, which are of other graphs.
};

/// An op that may be known only from a dump or a plan, with no graph.
struct NamedOp {
  std::optional<int64_t> id;  ///< Null if neither a graph nor the file numbers it.
  std::string name;
  std::string type;
  IRSCOPE_RECORD(NamedOp, id, name, type)
};

NamedOp named_op(const ir::Module& module, ir::OpId op);

/// The types of an op's results, cut short if long. `inferred` goes by value; without it, they are as
/// declared.
std::string results_text(const ir::Module& module, const ir::Op& op,
                         std::span<const ir::Type* const> inferred = {});

/// Gives "conv1 (Conv2D) + relu1 (LeakyRelu)". An op with no name is "add id:3".
std::string ops_text(const std::vector<OpRef>& ops);

/// The ops of a change on one line. That is both sides, or one if the other is empty or reads the same.
std::string sides_text(const std::vector<OpRef>& before, const std::vector<OpRef>& after);

}  // namespace irscope::questions
