#include "formats/torch/provenance.h"

#include "base/text.h"
#include "formats/input.h"
#include "formats/torch/reader.h"
#include "formats/torch/stages.h"

namespace irscope::formats::torch {
namespace {

/// A trace has the mapping on the line after its record. One that comes from another frame ends the search.
std::string_view mapping_in_trace(std::string_view text, const Piece& piece) {
  const size_t record = find_in_long(text, R"("inductor_provenance_tracking_node_mappings")", piece.begin);
  if (record == std::string_view::npos) return "";
  text.remove_prefix(record);
  const std::string_view graph = piece.label.graph_id;
  const bool is_own = graph.substr(graph.rfind('/') + 1) == frame_in_trace_record(take_line(text));
  return is_own || record < piece.end ? take_line(text) : "";
}

}  // namespace

std::optional<json::Document> provenance_of(const Source& source, const Piece& piece) {
  constexpr std::string_view kRecorded = "# provenance: ";
  const std::string_view text = source.bytes();
  const std::string_view name = std::string_view(source.path()).substr(source.path().rfind('/') + 1);
  std::string_view found;
  if (name.starts_with("output_code.py")) {
    const std::shared_ptr<const Source> beside =
        source.sibling("inductor_provenance_tracking_node_mappings.json");
    if (beside) return json::Document::salvage(prepared(beside)->bytes());
  } else if (piece.label.phase == kKernelPhase || name.starts_with("fx-")) {
    const size_t at = find_in_long(text.substr(0, piece.end), kRecorded, piece.begin);
    if (at != std::string_view::npos) found = text.substr(at + kRecorded.size());
  }
  // Only a trace gives its stages such names.
  const bool is_traced = piece.label.name.ends_with("_graph") || piece.label.name == "inductor_output_code";
  if (found.empty() && is_traced) found = mapping_in_trace(text, piece);
  return found.empty() ? std::nullopt : std::optional(json::Document::salvage(take_line(found)));
}

void add_origins(ir::Builder& builder, const std::optional<json::Document>& provenance) {
  const ir::Module& module = builder.module();
  const auto is_aten = [](const ir::Op& op) { return op.type.view().starts_with("aten."); };
  const auto is_dynamos = [&](ir::ValueId id) {
    return module[id].name.view().starts_with("L_") || module[id].name.view().starts_with("G_");
  };
  if (std::ranges::any_of(module[ir::Builder::main_block()].arguments, is_dynamos) ||
      std::ranges::none_of(module.ops(), is_aten)) {
    builder.facts().origins = ir::Origins::Captured;
    return;
  }
  if (!provenance) return;
  TextMap<const json::Value*> origins_by_name;
  for (const json::Value& entry : provenance->root()["postToPre"].items())
    origins_by_name[entry.key()] = &entry;
  for (ir::OpId op : builder[ir::Builder::main_block()].ops) {
    const auto found = origins_by_name.find(builder[op].name.view());
    if (found == origins_by_name.end()) continue;
    std::vector<Str> origins;
    for (const json::Value& name : found->second->items()) origins.push_back(builder.str(name.as_string()));
    builder[op].origins = builder.store<Str>(origins);
    builder.facts().origins = ir::Origins::Traced;
  }
}

}  // namespace irscope::formats::torch
