#include "formats/torch/breaks.h"

#include <re2/re2.h>

#include "base/text.h"
#include "codec/json.h"

namespace irscope::formats::torch {
namespace {

/// Returns the line without the header that `TORCH_LOGS` puts before it.
std::string_view message_of(std::string_view line) {
  const size_t name = line.find("[__");
  return trim(name != std::string_view::npos
                  ? line.substr(std::min(line.find(']', name), line.size() - 1) + 1)
                  : line);
}

bool is_trace_record(std::string_view line) {
  return contains(line, "\"frame_id\"") || contains(line, "{\"str\": ");
}

class BreakReader {
 public:
  BreakReader(std::string_view text, GraphBreaks& breaks) : rest_(text), breaks_(breaks) {}

  void run() {
    static const RE2 kBreak(R"(Graph break.* in user code at (.+:\d+))", RE2::Latin1);
    static const RE2 kRecompiling(R"(Recompiling function .* in (.+:\d+))", RE2::Latin1);
    while (!rest_.empty()) {
      const std::string_view line = take_line(rest_);
      const re2::StringPiece piece(line.data(), line.size());
      std::string source;
      if (contains(line, "Graph break") && RE2::PartialMatch(piece, kBreak, &source)) {
        read_break(source);
      } else if (contains(line, "Recompiling function") && RE2::PartialMatch(piece, kRecompiling, &source)) {
        read_recompilation(source);
      } else if (contains(line, "{\"")) {
        read_record(line.substr(line.find("{\"")));
      }
    }
  }

 private:
  /// The first line of a reason often only says which bytecode was being traced.
  void read_break(const std::string& source) {
    constexpr std::string_view kLabel = "Graph Break Reason: ";
    constexpr int kMostLines = 8;
    std::string reason;
    std::string_view ahead = rest_;
    for (int i = 0; i < kMostLines && !ahead.empty(); ++i) {
      std::string_view line = message_of(take_line(ahead));
      if (line.starts_with(kLabel)) line.remove_prefix(kLabel.size());
      if (line.starts_with("Explanation: ")) reason += ": " + std::string(line.substr(13));
      if (line.starts_with("Explanation: ") || line.starts_with("User code traceback")) break;
      if (reason.empty() && !line.starts_with("Encountered graph break")) reason = line;
    }
    breaks_.all.push_back({false, source, reason});
  }

  void read_recompilation(const std::string& source) {
    std::vector<std::string> reasons;
    take_line(rest_);
    for (std::string_view ahead = rest_; !ahead.empty();) {
      const std::string_view line = message_of(take_line(ahead));
      if (!line.starts_with("- ")) break;
      reasons.emplace_back(line.substr(2));
    }
    breaks_.all.push_back({true, source, join(reasons, "; ")});
  }

  /// A trace gives the reasons first, and the function's line in the record that starts the compilation.
  void read_record(std::string_view line) {
    if (line.starts_with(R"({"artifact": {"name": "recompile_reasons")")) {
      std::vector<std::string> reasons;
      for (std::string_view ahead = rest_; !ahead.empty() && reasons.size() < 64;) {
        const std::string_view reason = trim(take_line(ahead));
        if (is_trace_record(reason)) break;
        if (reason.size() > 1) reasons.emplace_back(reason);
      }
      breaks_.all.push_back({true, "", join(reasons, "; ")});
      unplaced_ = breaks_.all.size() - 1;
    } else if (line.starts_with(R"({"str": )")) {
      const json::Document record = json::Document::salvage(line);
      files_[record.root()["str"][1].as_int()] = record.root()["str"][0].as_string();
    } else if (line.starts_with(R"({"dynamo_start": )")) {
      breaks_.has_all_breaks = breaks_.has_all_recompilations = true;
      const json::Document record = json::Document::salvage(line);
      const json::Value& stack = record.root()["dynamo_start"]["stack"];
      const json::Value& frame = stack[stack.size() - 1];
      if (unplaced_ && frame)
        breaks_.all[*unplaced_].source =
            files_[frame["filename"].as_int()] + ":" + std::to_string(frame["line"].as_int());
      unplaced_.reset();
    }
  }

  std::string_view rest_;
  GraphBreaks& breaks_;
  std::map<int64_t, std::string> files_;
  std::optional<size_t> unplaced_;
};

}  // namespace

void read_breaks(const Source& source, GraphBreaks& breaks) {
  if (source.is_text()) BreakReader(source.bytes(), breaks).run();
}

}  // namespace irscope::formats::torch
