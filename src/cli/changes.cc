#include "cli/changes.h"

#include <fmt/core.h>

#include "base/text.h"

namespace irscope::cli {
namespace {

constexpr size_t kMaxOpsNamed = 12;

}  // namespace

Ops refs_of(const ir::Module& module, const std::vector<ir::OpId>& ops) {
  Ops refs;
  for (ir::OpId op : ops) refs.push_back({op.index, module[op].name.string(), module[op].type.string()});
  return refs;
}

std::string ops_text(const Ops& ops) {
  std::vector<std::string> texts;
  for (const series::OpRef& op : std::span(ops).first(std::min(ops.size(), kMaxOpsNamed))) {
    texts.push_back(op.name.empty() ? fmt::format("{} id:{}", op.type, op.id)
                                    : fmt::format("{} ({})", op.name, op.type));
  }
  if (ops.size() > texts.size()) texts.push_back(fmt::format("{} more", ops.size() - texts.size()));
  return join(texts, " + ");
}

std::string sides_text(const Ops& before, const Ops& after) {
  std::string old_text = ops_text(before);
  const std::string new_text = ops_text(after);
  if (old_text == new_text) return old_text;
  return before.empty() || after.empty() ? old_text + new_text : old_text + " → " + new_text;
}

void write_op(const series::OpRef& op, JsonWriter& json) {
  json.begin_object().field("id", op.id).field("name", op.name).field("type", op.type).end_object();
}

void write_details(const std::vector<diff::Detail>& details, JsonWriter& json) {
  json.begin_array();
  for (const diff::Detail& detail : details) {
    json.begin_object()
        .field("aspect", diff::name_of(detail.aspect))
        .field("where", detail.where)
        .field("key", detail.key);
    json.field("before", detail.before).field("after", detail.after).end_object();
  }
  json.end_array();
}

void write_change_fields(diff::Kind kind, const Ops& before, const Ops& after, diff::Reason reason,
                         const std::vector<diff::Detail>& details, JsonWriter& json) {
  json.field("kind", diff::name_of(kind));
  for (const Ops* side : {&before, &after}) {
    json.key(side == &before ? "before" : "after").begin_array();
    for (const series::OpRef& op : *side) write_op(op, json);
    json.end_array();
  }
  json.field("matched_by", diff::name_of(reason));
  write_details(details, json.key("details"));
}

void write_stage_fields(const series::Series& series, size_t stage, JsonWriter& json, std::string_view key) {
  json.field(key, stage)
      .field("number", series.stages()[stage].number)
      .field("name", series.stages()[stage].name());
}

std::string tinted(const Console& console, diff::Kind kind, std::string_view text) {
  if (!console.has_colour || kind == diff::Kind::Same) return printable(text);
  const int code = kind == diff::Kind::Added     ? 32
                   : kind == diff::Kind::Removed ? 31
                   : kind == diff::Kind::Changed ? 36
                                                 : 35;
  return fmt::format("\x1b[{}m{}\x1b[0m", code, printable(text));
}

}  // namespace irscope::cli
