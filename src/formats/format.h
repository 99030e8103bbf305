#pragma once

// A Format is the reader of one of a framework's graph formats. See framework.h.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

namespace irscope::formats {

struct ReadOptions {
  /// The names of the real inputs, for a format that does not tell them from weights. If this is empty, the
  /// reader guesses.
  std::vector<std::string> inputs;
  /// For each section of the piece, whether to skip that function. If this is not empty, no function that is
  /// read counts as the main graph.
  std::vector<bool> left_out;

  bool operator==(const ReadOptions&) const = default;
};

/// What is known about a stage without reading its graph.
struct StageLabel {
  std::string name;         ///< The pass's real name; empty if the file does not say.
  std::string phase;        ///< The compiler's phase, if the name is a known one.
  std::string description;  ///< What the pass does, if the name is a known one.
  std::optional<int> opt_level;
  bool is_before = false;  ///< Printed before the named pass ran, not after.
  bool is_aside = false;   ///< A fragment or a helper module, not the model: kept out of the main line.
  /// Identifies the compilation, in a log that has several. An id that ends in "_backward" is never the
  /// default.
  std::string graph_id;
  bool has_logical_streams = false;  ///< As in `ir::Facts`.
};

/// The byte range of one graph in a source.
struct Piece {
  size_t begin = 0;
  size_t end = 0;
  StageLabel label;
  std::shared_ptr<const void> index;  ///< What `split` found out for `read`, in the format's own form.
};

/// A byte range of the text that a graph is read from.
struct Section {
  size_t begin = 0;
  size_t end = 0;
  uint64_t function = 0;  ///< The hash of its name if it is a function that can be skipped, or else 0.
};

/// What a framework's naming convention says about a dump file.
struct DumpName {
  StageLabel label;
  std::string number;    ///< The sequence number as written, with leading zeros; may be empty.
  std::string graph_id;  ///< Empty if the name does not say.
  /// Twins are files that hold the same stage in different formats. They have different ranks, and the one
  /// with the lowest rank is read.
  int twin_rank = 0;
  int extension_order = 0;    ///< Orders the files that differ only in their extension.
  bool is_companion = false;  ///< Written beside the dumps, and no graph itself.
};

/// Tests whether an entry point is a candidate for the main model. Sizes change from pass to pass and the
/// choice must not, so callers choose by name or order among those that are near the largest.
inline bool is_about_as_large(size_t size, size_t largest) { return size * 10 >= largest * 7; }

enum class Confidence : uint8_t {
  No,
  Maybe,  ///< Has traces of the format, as a log with a graph somewhere in it does.
  Yes,    ///< Starts as the format does.
};

struct Format {
  std::string_view name;   ///< For `--format` and `info`: "onnx", "pir-json".
  std::string_view title;  ///< For people: "ONNX", "Paddle PIR JSON".

  /// Judges by content alone, and never throws. A format that can occur deep in a log searches the whole
  /// text, unless an earlier format in the registry has already answered `Yes`.
  Confidence (*detect)(const Source& source) = nullptr;

  /// Finds the graphs in the source, in order, without building them. If this is null, the whole source is
  /// one graph.
  std::vector<Piece> (*split)(const Source& source) = nullptr;

  /// Reads one piece. On damage it keeps what came before and calls Builder::add_error; it throws ParseError
  /// only when there is nothing to keep. It is safe to call from several threads.
  ir::Module (*read)(std::shared_ptr<const Source> source, const Piece& piece,
                     const ReadOptions& options) = nullptr;

  /// Decodes a file name (without its folder), if it is one that this format's producer gives. May be null.
  std::optional<DumpName> (*decode_name)(std::string_view file_name) = nullptr;

  /// Lists all the text that `read` looks at, so that two pieces with equal sections are the same graph. It
  /// is null, or returns no sections, if the graph may depend on more, such as a file beside it.
  std::vector<Section> (*sections_of)(const Source& source, const Piece& piece) = nullptr;

  /// Whether `detect` and `read` use `Source::lazy_bytes`, and so leave the weights unread in a browser.
  bool reads_lazily = false;
};

/// The `sections_of` for a format whose graph depends on the whole piece and on nothing else.
inline std::vector<Section> whole_piece(const Source& /*source*/, const Piece& piece) {
  return {{piece.begin, piece.end}};
}

}  // namespace irscope::formats
