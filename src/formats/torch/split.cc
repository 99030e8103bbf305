#include "formats/torch/split.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "formats/torch/classes.h"
#include "formats/torch/listing.h"
#include "formats/torch/reader.h"
#include "formats/torch/stages.h"
#include "formats/torch/wrapper.h"
#include "ir/dialect.h"

namespace irscope::formats::torch {
namespace {

/// Tells FX's code from a model that a person wrote.
bool is_generated(std::string_view code) {
  constexpr auto kMarks =
      std::to_array<std::string_view>({"  # File: ", "# No stacktrace found", "class GraphModule(",
                                       "class <lambda>(", "class Repro(", "fx_pytree."});
  const auto frees_a_name = [](std::string_view line) {
    return line.ends_with(" = None") && contains(line, ";  ");
  };
  return std::ranges::any_of(kMarks, [&](std::string_view mark) { return contains(code, mark); }) ||
         std::ranges::any_of(lines_of(code), frees_a_name);
}

/// A backward graph takes gradients. So does the joint one, but as `tangents`, all in one.
bool is_backward(std::string_view code) {
  const std::string_view rest = code.substr(std::min(code.find("def forward("), code.size()));
  return contains(rest.substr(0, rest.find("):\n")), " tangents_");
}

class GraphFinder {
 public:
  explicit GraphFinder(std::string_view text) : text_(text) {}

  std::vector<Piece> find(size_t most) {
    for (Line line = line_from(text_, 0); !line.text.empty() && pieces_.size() < most;)
      line = line_from(text_, visit(line));
    return std::move(pieces_);
  }

 private:
  /// Handles the line, or the definition that it starts, and returns the offset after that.
  size_t visit(const Line& line) {
    if (starts_output_code(line.text)) return add_output_code(line);
    if (starts_listing(text_, line)) {
      add(line, "");
    } else if (starts_forward(line) || !class_started_by(line).empty()) {
      size_t end = definition_end(text_, line);
      const bool is_script = has_constructor(text_, line);
      while (is_script && has_constructor(text_, line_from(text_, end)))
        end = definition_end(text_, line_from(text_, end));
      const std::string_view code = text_.substr(line.begin, end - line.begin);
      if (is_generated(code)) add(line, code);
      title_ = {};
      lead_.reset();
      return end;
    } else {
      note(line);
    }
    return line.end();
  }

  /// Remembers what the lines just before a graph say of it.
  void note(const Line& line) {
    constexpr std::string_view kRule = "=====";
    if (line.text.ends_with("TRACED GRAPH")) frame_ = frame_in_header(line.text);
    if (line.text.ends_with("Output code:") && !frame_in_header(line.text).empty())
      frame_ = frame_in_header(line.text);
    if (line.text.ends_with("\"}") && contains(line.text, "\"has_payload\"")) {
      frame_ = frame_in_trace_record(line.text);
      trace_label_ = label_of_trace_record(line.text);
    }
    const bool is_title = line.text.starts_with(kRule) && line.text.ends_with(kRule) &&
                          line.text.find_first_not_of("= ") != std::string_view::npos;
    const size_t first = line.text.find_first_not_of("= ");
    const bool is_export = line.text.ends_with(kExportHeading);
    const bool opens_layers = line.indent == 0 && line.text.ends_with('(');
    const bool continues =
        lead_ && (line.indent > 0 || line.text == ")" || line.text.starts_with("torch.fx."));
    if (is_export || opens_layers) {
      lead_ = line.begin - line.indent;
    } else if (!continues) {
      lead_.reset();
      title_ = is_title ? line.text.substr(first, line.text.find_last_not_of("= ") + 1 - first) : "";
    }
  }

  /// Whether the stage starts a new compilation, for a log that has no ids. Each of Dynamo's graphs does. In
  /// a trace, so does a graph that a backend hands to Inductor, or a stage whose name repeats. Elsewhere, so
  /// does a joint graph that follows no earlier phase.
  bool starts_frame(const StageLabel& label) const {
    if (label.phase == "dynamo") return true;
    if (trace_label_) return label.phase == kBackendPhase || names_in_frame_.contains(label.name);
    return label.phase == "joint" && !ir::is_among(last_phase_, "dynamo pre_grad joint");
  }

  void add(const Line& heading, std::string_view code) {
    Piece piece = {lead_.value_or(heading.begin - heading.indent), text_.size(),
                   trace_label_.value_or(label_of_title(title_))};
    StageLabel& label = piece.label;
    const bool is_of_backward = !label.phase.empty() && label.phase != "joint" &&
                                (title_.starts_with("Backward graph") || is_backward(code));
    if (!is_of_backward && starts_frame(label)) {
      unnamed_frames_ += pieces_.empty() ? 0 : 1;
      names_in_frame_.clear();
    }
    if (!is_of_backward) names_in_frame_.insert(label.name);
    label.graph_id = frame_.empty() ? std::to_string(unnamed_frames_) : frame_;
    if (is_of_backward) label.graph_id += "_backward";
    last_phase_ = label.phase;
    if (!pieces_.empty()) pieces_.back().end = piece.begin;
    pieces_.push_back(std::move(piece));
    title_ = {};
    lead_.reset();
  }

  /// Returns the offset after the lines that start it.
  size_t add_output_code(const Line& first) {
    StageLabel label = label_of_kernels();
    if (trace_label_) label.name = trace_label_->name;
    const bool is_of_backward = contains(first.text, "_backward");
    const auto id_of = [&] {
      return (frame_.empty() ? std::to_string(unnamed_frames_) : frame_) +
             (is_of_backward ? "_backward" : "");
    };
    const auto last_of = [&](const std::string& id) {
      const auto found = std::ranges::find_if(pieces_.rbegin(), pieces_.rend(), [&](const Piece& piece) {
        return piece.label.graph_id == id && !piece.label.is_aside;
      });
      return found != pieces_.rend() ? &*found : nullptr;
    };
    const Piece* last = last_of(id_of());
    // A recording has the graph and the code in one file, where the graph has no title.
    if (pieces_.size() == 1 && pieces_[0].label.phase.empty()) last = pieces_.data();
    if (last != nullptr && last->label.phase == kKernelPhase && frame_.empty()) ++unnamed_frames_;
    const size_t begin = first.begin - first.indent;
    if (!pieces_.empty()) pieces_.back().end = begin;
    const bool has_graph = last != nullptr && (last->label.phase == "post_grad" || last->label.phase.empty());
    label.graph_id = has_graph ? last->label.graph_id : id_of();
    const auto graph = has_graph ? std::make_shared<const Section>(Section{last->begin, last->end}) : nullptr;
    pieces_.push_back({begin, text_.size(), std::move(label), graph});
    last_phase_ = kKernelPhase;
    const Line next = line_from(text_, first.end());
    return starts_output_code(next.text) && !next.text.starts_with('#') ? next.end() : first.end();
  }

  std::string_view text_;
  std::vector<Piece> pieces_;
  std::string_view title_;
  std::optional<StageLabel> trace_label_;  // From the last record of a TORCH_TRACE log.
  std::string frame_;
  std::string last_phase_;
  std::set<std::string> names_in_frame_;
  size_t unnamed_frames_ = 0;
  std::optional<size_t> lead_;  // Where the heading of an export, or a tree of layers, starts.
};

}  // namespace

Confidence detect_fx(const Source& source) {
  const std::string_view text = source.bytes();
  const auto lacks = [&](std::string_view sign) {
    return find_in_long(text, sign) == std::string_view::npos;
  };
  if (!source.is_text() || (lacks("def forward(") && lacks("graph():") && lacks("async_compile")))
    return Confidence::No;
  const std::vector<Piece> pieces = GraphFinder(text).find(1);
  if (pieces.empty()) return Confidence::No;
  return pieces[0].begin <= line_from(text, 0).begin ? Confidence::Yes : Confidence::Maybe;
}

std::vector<Piece> split_fx(const Source& source) { return GraphFinder(source.bytes()).find(SIZE_MAX); }

}  // namespace irscope::formats::torch
