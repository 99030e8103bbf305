#include "page/html.h"

#include <set>

#include "page/assets.h"
#include "page/display_list.h"
#include "page/inspector.h"

namespace irscope::page {
namespace {

constexpr size_t kOfflineSourceLines = 30;
constexpr size_t kOfflineChanges = 500;
constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>irscope</title><link rel="icon" href="data:,">)";

/// The ops and values that the picture or its list of changes shows of one graph, and the values that those
/// ops link to.
void write_side(const scene::Picture& picture, const Contents& contents, bool is_earlier, JsonWriter& json) {
  const ir::Module& module = is_earlier ? *contents.before : *contents.module;
  const ops::Inference inference = ops::infer(module, {.shapes = contents.shapes});
  const Inspector inspector(module, inference.types);
  std::set<ir::OpId> ops;
  std::set<ir::ValueId> values;
  for (const scene::Shape& shape : picture.shapes) {
    if (shape.is_earlier != is_earlier) continue;
    ops.emplace(shape.op);
    values.emplace(shape.value);
  }
  for (const scene::Line& line : picture.lines) {
    if (line.is_earlier == is_earlier) values.emplace(line.value);
  }
  for (const diff::Change& change :
       contents.diff != nullptr ? std::span(contents.diff->changes) : std::span<const diff::Change>()) {
    if (change.kind != diff::Kind::Same)
      ops.insert((is_earlier ? change.before : change.after).begin(),
                 (is_earlier ? change.before : change.after).end());
  }
  ops.erase(ir::OpId());
  inspector.write_graph(json.begin_object().key("graph"));
  json.key("ops").begin_object();
  for (ir::OpId op : ops) {
    inspector.write_op(op, kOfflineSourceLines, json.key(std::to_string(op.index)));
    for (const ir::Supply& supply : inspector.supplies_of(op)) values.insert(supply.value);
    values.insert(module[op].results.begin(), module[op].results.end());
  }
  values.erase(ir::ValueId());
  json.end_object().key("values").begin_object();
  for (ir::ValueId value : values) inspector.write_value(value, json.key(std::to_string(value.index)));
  json.end_object().end_object();
}

void write_data(const scene::Picture& picture, const Contents& contents, bool is_dark, Output& out) {
  JsonWriter json(out);
  write_display_list(picture, {},
                     json.begin_object().field("title", picture.title).field("dark", is_dark).key("picture"));
  if (contents.diff != nullptr)
    write_patterns(*contents.before, *contents.module, *contents.diff, kOfflineChanges, json.key("changes"));
  json.key("stages").begin_array();
  if (contents.before != nullptr) write_side(picture, contents, true, json);
  write_side(picture, contents, false, json);
  json.end_array().end_object();
}

}  // namespace

std::string served_page() {
  return std::string(kHead) +
         R"(<link rel="stylesheet" href="app.css"><script defer src="app.js"></script></head><body></body></html>)";
}

void write_offline_page(const scene::Picture& picture, const Contents& contents, bool is_dark, Output& out) {
  Output data;
  write_data(picture, contents, is_dark, data);
  out << kHead
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; )"
      << R"(style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">)"
      << "\n<style>" << viewer_style() << "</style></head><body>\n"
      << R"(<script type="application/json" id="data">)";
  // '<' occurs only in strings, and without it nothing can end the element.
  std::string_view rest = data.text();
  for (size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out << rest.substr(0, at) << "\\u003c";
    rest.remove_prefix(at + 1);
  }
  out << rest << "</script>\n<script>" << viewer_script() << "</script></body></html>\n";
}

}  // namespace irscope::page
