#include <fmt/core.h>

#include "base/text.h"
#include "codec/json.h"
#include "formats/input.h"
#include "formats/trace/items.h"
#include "formats/trace/timeline.h"
#include "formats/tvm/profile.h"

namespace irscope::formats::tvm {
namespace {

/// What the graph dump says of the nodes that a trace names.
class TracedGraph {
 public:
  explicit TracedGraph(const json::Value& root) : root_(root) {
    for (size_t i = 0; i < root["nodes"].size(); ++i) {
      if (!root["nodes"][i].is_cut()) nodes_.try_emplace(root["nodes"][i]["name"].as_string(), i);
    }
  }

  bool is_param(std::string_view name) const {
    const auto found = nodes_.find(name);
    return found != nodes_.end() && root_["nodes"][found->second]["op"].as_string() == "param";
  }

  /// Adds the node's type, aliases and tensors to the timing. Returns false if no node has its name.
  bool describe(ir::Timing& timing) const {
    const auto found = nodes_.find(timing.name);
    if (found == nodes_.end()) return false;
    const json::Value& node = root_["nodes"][found->second];
    timing.type = node["op"].as_string();
    timing.is_copy = timing.type == "__copy";
    for (std::string_view key : {"func_name", "hash"}) {
      const std::string_view alias = node["attrs"][key].as_string();
      if (!alias.empty() && alias != timing.name) timing.aliases.emplace_back(alias);
    }
    std::vector<TimedTensor> inputs;
    for (const json::Value& name : node["inputs"].items()) {
      // The dump does not say which of several outputs is meant.
      const std::vector<TimedTensor> choices = outputs_of(name.as_string());
      inputs.push_back(choices.size() == 1 ? choices[0] : TimedTensor());
    }
    set_tensors(timing, inputs, outputs_of(timing.name));
    return true;
  }

 private:
  std::vector<TimedTensor> outputs_of(std::string_view name) const {
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) return {};
    const json::Value& rows = root_["node_row_ptr"];
    const json::Value& shapes = root_["attrs"]["shape"][1];
    const size_t end = std::min<size_t>(rows[found->second + 1].as_uint(), shapes.size());
    std::vector<TimedTensor> outputs;
    for (size_t entry = rows[found->second].as_uint(); entry < end; ++entry) {
      std::vector<int64_t> dims;
      for (const json::Value& dim : shapes[entry].items()) dims.push_back(dim.as_int());
      outputs.push_back({std::string(root_["attrs"]["dltype"][1][entry].as_string()), dims});
    }
    return outputs;
  }

  const json::Value& root_;
  std::unordered_map<std::string_view, size_t> nodes_;
};

/// Nothing in the trace names TVM, so it is recognised by its first event, which is always the same.
bool is_debug_trace(const Source& source) {
  const std::string_view head = source.bytes().substr(0, 4096);
  trace::Items root(head);
  if (!root.next() || root.value() != "\"ns\"" || !root.enter()) return false;
  trace::Items events(root.rest());
  if (!events.next()) return false;
  const auto field = [&](std::string_view key) { return trace::member(events.value(), key); };
  return field("ph") == "\"B\"" && field("pid") == "1" && field("tid") == "1" && field("cat").empty() &&
         trace::precise_number(field("ts")) == PreciseTime();
}

void read_debug_trace(ProfileBuilder& builder) {
  constexpr std::string_view kGraph = "_tvmdbg_graph_dump.json";
  std::shared_ptr<const Source> beside = builder.source().sibling(kGraph);
  if (beside) beside = prepared(beside);
  const json::Document document = json::Document::salvage(beside ? beside->bytes() : "{}");
  if (const auto& error = document.error(); error && beside)
    builder.profile().warnings.push_back(fmt::format("{}: {}; types and shapes may be missing",
                                                     beside->location(error->offset()), error->what()));
  const TracedGraph graph(document.root());
  size_t unknown_nodes = 0;
  trace::Timeline timeline(builder);
  timeline.read([&](const trace::Span& span) {
    const std::string name = trace::unescaped(span.name);
    if (span.us == 0 && graph.is_param(name)) return;
    const auto [row, is_new] = builder.row({name});
    if (is_new) builder[row].name = name;
    if (is_new && !graph.describe(builder[row])) ++unknown_nodes;
    timeline.add_op(span, row);
  });
  timeline.finish();
  builder.note("Each time is a node's mean, measured by itself.");
  if (!beside) {
    builder.note(fmt::format("There are no types or shapes without {} beside the trace.", kGraph));
  } else if (unknown_nodes > 0) {
    builder.note(fmt::format("{} lacks {} of the trace, so it may be from another run.", kGraph,
                             counted(unknown_nodes, "node")));
  }
}

}  // namespace

const ProfileFormat kDebugTrace = {"tvm-debug-trace", true, is_debug_trace, read_debug_trace};

}  // namespace irscope::formats::tvm
