#include <fmt/core.h>

#include "analysis/tables.h"
#include "ir/summary.h"
#include "questions/question.h"
#include "records/attributes.h"
#include "workspace/costs.h"

namespace irscope::questions {
namespace {

using analysis::Extent;

constexpr size_t kRowsInOverview = 10;
constexpr std::array<std::string_view, 3> kGroupedTables = {"compute", "parameters", "activations"};

struct Extents {
  std::string_view parameters;  ///< Each is "whole", "lower bound" or "unknown". An unknown total is null.
  std::string_view macs;
  std::string_view macs_formula;
  std::string_view other;
  std::string_view activations;
  IRSCOPE_RECORD(Extents, parameters, macs, macs_formula, other, activations)
};

struct InferredOutput {
  Str name;
  Str dtype;
  std::optional<std::vector<records::Dim>> dims;
  IRSCOPE_RECORD(InferredOutput, name, dtype, dims)
};

struct ShapeError : OpRef {
  std::string message;
  IRSCOPE_RECORD(ShapeError, id, name, type, message)
};

struct Stats {
  std::optional<int64_t> parameters;          ///< The stored elements of the weights.
  int64_t unused_parameters = 0;              ///< Those of them that no op uses.
  std::optional<int64_t> logical_parameters;  ///< Without the padding of a device's layout.
  std::optional<int64_t> parameter_bytes;
  std::optional<int64_t> macs;         ///< The multiply-adds of convolutions and matrix products.
  std::string macs_formula;            ///< The same in terms of the open dims, or empty.
  std::optional<int64_t> other;        ///< All other arithmetic.
  std::optional<int64_t> activations;  ///< The elements of all tensors that ops make.
  std::optional<int64_t> activation_bytes;
  bool complete = false;  ///< The parameters and the multiply-adds are both whole.
  Extents extents;
  Dict<size_t> uncounted;  ///< By type, how many ops may have multiply-adds that are left out.
  std::vector<InferredOutput> outputs;
  std::vector<ShapeError> misfits;  ///< The ops whose shapes do not fit each other.
  std::vector<std::string> notes;
  bool partial = false;
  Rows rows;  ///< Those of `--table`, which is "compute" by default.
  IRSCOPE_RECORD(Stats, parameters, unused_parameters, logical_parameters, parameter_bytes, macs,
                 macs_formula, other, activations, activation_bytes, complete, extents, uncounted, outputs,
                 misfits, notes, partial, rows)
};

InferredOutput inferred_output(Str name, const ir::Type* type) {
  return {name, type != nullptr ? type->dtype : Str(), records::dims_of(type)};
}

class StatsAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings);
      add_table(
          options, table,
          {"compute", "parameters", "activations", "collectives", "uncounted", "totals", "ops", "types"});
      options.push_back({"--by", &by, "What a row stands for", {"op", "type", "scope", "source"}});
      add_scope_depth(options, depth);
      add_top(options, top);
      add_shapes_and_profile(options, settings);
    }
    std::string table;
    std::string by = "op";
    size_t depth = 0;
    std::optional<size_t> top;
  };

  StatsAnswer(const Given& given, Context& context) : given_(given), shapes_(context.settings.shapes) {
    const Stage stage = context.open_stage(given);
    context.note_profile(stage, given.source);
    context.read(stage);
    costs_ = stage.workspace->costs(stage.index);
    totals_ = analysis::totals_of(module(), costs_->inference);
    context.warn_of_shape_errors(*costs_);
    for (const std::string& note : totals_.notes) context.note("assumption", note);
    if (totals_.uncounted > 0)
      context.note("uncounted", fmt::format("the multiply-adds lack {}; --table uncounted says why",
                                            counted(totals_.uncounted, "op")));
    context.suggest_shapes(*costs_);
  }

  Stats data() const {
    using analysis::if_known;
    using analysis::name_of;
    const ops::Inference& inference = costs_->inference;
    const std::string macs_formula = formula();
    std::map<std::string, size_t> uncounted;
    for (const ir::Op& op : module().ops()) {
      if (inference.costs[module().id(op).index].gap != ops::Gap::None) ++uncounted[op.type.string()];
    }
    return {.parameters = if_known(totals_.parameters, totals_.parameters_extent),
            .unused_parameters = totals_.unused_parameters,
            .logical_parameters = if_known(totals_.logical_parameters, totals_.parameters_extent),
            .parameter_bytes = if_known(totals_.parameter_bytes, totals_.parameters_extent),
            .macs = if_known(totals_.macs, totals_.macs_extent),
            .macs_formula = macs_formula,
            .other = if_known(totals_.other, totals_.other_extent),
            .activations = if_known(totals_.activations, totals_.activations_extent),
            .activation_bytes = if_known(totals_.activation_bytes, totals_.activations_extent),
            .complete = totals_.is_complete(),
            .extents = {name_of(totals_.parameters_extent), name_of(totals_.macs_extent),
                        name_of(macs_formula.empty() ? Extent::Unknown : totals_.formula_extent),
                        name_of(totals_.other_extent), name_of(totals_.activations_extent)},
            .uncounted = {{uncounted.begin(), uncounted.end()}},
            .outputs = list_of(ir::summarize(module()).outputs,
                               [&](const auto& output) {
                                 return inferred_output(output.first, inference.type(output.second));
                               }),
            .misfits = list_of(inference.shape_errors,
                               [&](const auto& error) {
                                 const auto& [op, message] = error;
                                 return ShapeError{ref_of(module(), op), message};
                               }),
            .notes = totals_.notes,
            .partial = module().is_partial(),
            .rows = {table()}};
  }

  table::Table table() const override {
    return table_named(given_.table.empty() ? "compute" : given_.table, given_.top);
  }

  void print(const Printer& printer) const override {
    if (!given_.table.empty()) {
      printer.table(table());
      return;
    }
    print_totals(printer.out);
    for (std::string_view name : {"compute", "parameters", "activations", "uncounted"}) {
      table::Table table = table_named(name, given_.top.value_or(kRowsInOverview));
      if (table.rows.empty()) continue;
      printer.out << "\n"
                  << (name == "uncounted" ? "Not counted"
                                          : fmt::format("Most {} (--table {} lists all)", name, name))
                  << "\n";
      printer.brief_table(std::move(table));
    }
  }

 private:
  const ir::Module& module() const { return costs_->module(); }
  std::string formula() const { return ops::macs_formula(module(), costs_->inference, {.shapes = shapes_}); }

  table::Table table_named(std::string_view name, std::optional<size_t> top) const {
    if (name == "uncounted") return analysis::uncounted_table(module(), costs_->inference);
    if (name == "collectives") return analysis::collective_table(module(), costs_->inference);
    if (name == "totals") return analysis::totals_table(module(), costs_->inference, shapes_);
    if (name == "ops") return analysis::op_table(module(), costs_->inference);
    if (name == "types") return analysis::type_table(module());
    using enum workspace::StatsQuery::By;
    static const ir::WordTable<workspace::StatsQuery::By> kGroupings = {
        {Op, "op"}, {Type, "type"}, {Scope, "scope"}, {Source, "source"}};
    const auto which =
        static_cast<workspace::StatsTable>(std::ranges::find(kGroupedTables, name) - kGroupedTables.begin());
    return workspace::stats_table(*costs_, totals_, {which, kGroupings[given_.by], given_.depth, top});
  }

  void print_totals(Output& out) const {
    const auto line = [&](std::string_view key, int64_t number, Extent extent, const std::string& more) {
      const std::string figure = (extent == Extent::Whole ? "" : "at least ") + with_commas(number);
      const bool is_known = extent != Extent::Unknown;
      out << trim(fmt::format("{:<17}{:>19}  {}", key, is_known ? figure : "unknown",
                              is_known ? printable(more) : ""))
          << "\n";
    };
    const auto bytes = [](int64_t number) { return bytes_text(static_cast<double>(number)); };
    const bool is_padded = totals_.logical_parameters != totals_.parameters;
    line("parameters", totals_.parameters, totals_.parameters_extent,
         fmt::format("{} in {}{}", bytes(totals_.parameter_bytes),
                     counted(totals_.parameter_tensors, "tensor"),
                     is_padded ? "; " + with_commas(totals_.logical_parameters) + " without padding" : ""));
    if (totals_.unused_parameters > 0)
      line("  of them unused", totals_.unused_parameters, Extent::Whole,
           "as the second name of a tied weight is");
    line("multiply-adds", totals_.macs, totals_.macs_extent,
         in_thousands(static_cast<double>(totals_.macs)) +
             (totals_.uncounted > 0 ? ", and " + counted(totals_.uncounted, "op") + " not counted" : ""));
    if (const std::string symbolic = formula(); !symbolic.empty())
      out << fmt::format("{:<17}{}{}\n", "  by the symbols",
                         totals_.formula_extent == Extent::Whole ? "" : "at least ", printable(symbolic));
    line("other arithmetic", totals_.other, totals_.other_extent,
         in_thousands(static_cast<double>(totals_.other)));
    line("activations", totals_.activations, totals_.activations_extent,
         bytes(totals_.activation_bytes) + " in all; `irscope memory` gives the peak");
  }

  const Given& given_;
  std::vector<ops::Binding> shapes_;
  std::shared_ptr<const workspace::Inferred> costs_;
  analysis::Totals totals_;
};

}  // namespace

Question stats_question() {
  const std::vector<std::string> grouping = {"by", "depth"};
  return question_for<StatsAnswer>(
      {"stats", "Count parameters, multiply-adds and activations",
       "model.onnx --shape input_ids=1x16 --by type",
       std::vector<Tab>{{"ops", "Ops", {{"table", "ops"}}, {}, true, -1},
                        {"types", "Op types", {{"table", "types"}}, {}, true, -1},
                        {"totals", "Totals", {{"table", "totals"}}, {}, false, -1},
                        {"weights", "Parameters", {{"table", "parameters"}}, grouping, false, -1},
                        {"compute", "Compute", {{"table", "compute"}}, grouping, true, -1},
                        {"collectives", "Collectives", {{"table", "collectives"}}, {}, false, -1},
                        {"uncounted", "Not counted", {{"table", "uncounted"}}, {}, false, -1},
                        {"activations", "Activations", {{"table", "activations"}}, grouping, true, -1}}});
}

}  // namespace irscope::questions
