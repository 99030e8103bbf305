#include "page/html.h"

#include <set>

#include "codec/gzip.h"
#include "page/assets.h"

namespace irscope::page {
namespace {

constexpr size_t kOfflineSourceLines = 30;
/// An op and its values are about 1.5 KB of JSON, which the page parses as it opens.
constexpr size_t kMostOfflineOps = 50000;
constexpr size_t kLargestPlainData = size_t{1} << 20;
constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>irscope</title><link rel="icon" href="data:,">)";

std::string base64_of(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= static_cast<uint8_t>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

/// The ops and values that the pictures or the list of changes show of one graph, and the values that those
/// ops link to. With `is_whole`, it is all of them.
EmbeddedStage embed_side(std::span<const workspace::Drawn> pictures, diff::Side side, bool is_whole) {
  const workspace::Drawn& drawn = pictures[0];
  const bool is_earlier = side == 0;
  const ir::Module& module = drawn.sides[side]->module();
  const records::Inspector inspector(module, drawn.sides[side]->inference.types);
  std::set<ir::OpId> ops;
  std::set<ir::ValueId> values;
  for (size_t i = 0; is_whole && i < module.ops().size(); ++i) ops.emplace(i);
  for (size_t i = 0; is_whole && i < module.values().size(); ++i) values.emplace(i);
  for (const workspace::Drawn& variant : pictures) {
    for (const scene::Shape& shape : variant.picture->shapes) {
      if (shape.is_earlier != is_earlier) continue;
      ops.emplace(shape.op);
      values.emplace(shape.value);
    }
    for (const scene::Line& line : variant.picture->lines) {
      if (line.is_earlier == is_earlier) values.emplace(line.value);
    }
  }
  for (size_t i = 0; drawn.comparison && i < drawn.comparison->diff.changes.size(); ++i) {
    const diff::Change& change = drawn.comparison->diff.changes[i];
    if (change.kind != diff::Kind::Same)
      std::ranges::copy(is_earlier ? change.before : change.after, std::inserter(ops, ops.end()));
  }
  ops.erase(ir::OpId());
  EmbeddedStage stage = {inspector.graph()};
  for (ir::OpId op : ops) {
    stage.ops.entries.emplace_back(std::to_string(op.index), inspector.op(op, kOfflineSourceLines));
    for (const ir::Supply& supply : inspector.supplies_of(op)) values.insert(supply.value);
    values.insert(module[op].results.begin(), module[op].results.end());
  }
  values.erase(ir::ValueId());
  for (ir::ValueId value : values)
    stage.values.entries.emplace_back(std::to_string(value.index), inspector.value(value));
  return stage;
}

Embedded embed(const workspace::Drawn& drawn, bool is_dark) {
  const bool is_small = drawn.sides[1]->module().ops().size() <= kMostOfflineOps;
  std::vector<workspace::Drawn> pictures = {drawn.with_frames(std::nullopt),
                                            drawn.with_frames(scene::Expand{scene::Expand::Mode::Depth})};
  Embedded data = {drawn.picture->title, is_dark, display_list(pictures[0].picture, {})};
  data.closed = display_list(pictures[1].picture, {});
  if (is_small || (drawn.is_part && drawn.part_count <= kMostOfflineOps)) {
    pictures.push_back(drawn.with_frames(scene::Expand{scene::Expand::Mode::All}));
    data.opened = display_list(pictures.back().picture, {});
  }
  // The page of a part of a model must not give away the rest.
  const bool is_whole = is_small && !drawn.is_part;
  if (drawn.comparison) {
    data.changes =
        records::inspect_changes(drawn.sides[0]->module(), drawn.sides[1]->module(), drawn.comparison->diff);
    data.stages.push_back(embed_side(pictures, 0, is_whole));
  }
  data.stages.push_back(embed_side(pictures, 1, is_whole));
  return data;
}

}  // namespace

std::string served_page() {
  return std::string(kHead) +
         R"(<link rel="stylesheet" href="app.css"><script defer src="app.js"></script></head><body></body></html>)";
}

void write_offline_page(const workspace::Drawn& drawn, bool is_dark, Output& out) {
  Output data;
  write_json(embed(drawn, is_dark), data);
  out << kHead
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; )"
      << R"(style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">)"
      << "\n<style>" << viewer_style() << "</style></head><body>\n";
  // A large page holds its data as one packed string.
  const bool is_large = data.text().size() > kLargestPlainData;
  write_json_element("data", is_large ? '"' + packed_for_page(data.text()) + '"' : data.text(), out);
  out << "<script>" << viewer_script() << "</script></body></html>\n";
}

std::string packed_for_page(std::string_view bytes) { return base64_of(gzipped(bytes)); }

void write_json_element(std::string_view id, std::string_view json, Output& out) {
  out << R"(<script type="application/json" id=")" << id << R"(">)";
  // '<' occurs only in strings, and without it nothing can end the element.
  for (size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    out << json.substr(0, at) << "\\u003c";
    json.remove_prefix(at + 1);
  }
  out << json << "</script>\n";
}

}  // namespace irscope::page
