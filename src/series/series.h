#pragma once

#include <functional>
#include <optional>

#include "series/stage.h"

namespace irscope::series {

struct OpenOptions {
  std::string format;    ///< If empty, the format is detected from the content.
  std::string graph_id;  ///< A Line::key, or just the id or the folder. If empty, the model is chosen.
  /// The id may be meant for another path, so a path with a single graph ignores it.
  bool is_one_of_several = false;
  bool with_asides = false;
  /// If this is set, each stage is only this function and what it calls.
  std::string function;
  formats::ReadOptions read;
  /// The path holds what `Series::save` gave. Only a report's own page sets this.
  bool is_saved = false;

  bool operator==(const OpenOptions&) const = default;
};

/// Splits `PATH@STAGE`, unless a file has that whole name.
std::pair<std::string, std::string> path_and_stage(const std::string& text);

/// The stages of one compilation, in order. Opening finds them; each is read on demand, and none is kept.
class Series {
 public:
  /// Each path is a file, a log, a folder, an archive or `-`, and may end in `@STAGE` to stand for that stage
  /// alone; their stages follow one another. Throws Error if there is none.
  static Series open(const std::vector<std::string>& paths, const OpenOptions& options = {});

  /// Does the same for files that are held in memory, which count as one folder.
  static Series of(const std::vector<std::shared_ptr<const Source>>& sources);

  const std::vector<Stage>& stages() const { return stages_; }
  /// Returns the indices of the stages that are the model itself, not fragments or helper modules. It is
  /// never empty.
  std::vector<size_t> main_line() const;
  /// Says what a user should know about the choice of stages, such as skipped files and other graphs.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Lists the key and the length of each line in the folder, if it has several.
  const std::vector<std::pair<std::string, size_t>>& lines() const { return lines_; }
  /// Opens each of those lines but its own, unless its own was asked for by id.
  std::vector<Series> others() const;
  /// The key of its own line. It is empty if the path has one line.
  const std::string& key() const { return key_; }
  bool is_backward() const { return is_backward_; }
  /// Returns the stage that a lone `PATH@STAGE` asked for. The series still has all of PATH's stages.
  std::optional<size_t> chosen() const { return chosen_; }

  /// Finds a stage by its index (`22`), by the number in its file's name (`00023`), by its name or a unique
  /// part of that, or as `last`. Throws an Error that lists the candidates.
  size_t find(std::string_view stage) const;

  /// Returns text such as "stage 22 (00023 mergedComputeGraph)".
  std::string describe(size_t index) const;

  /// Reads a stage, and throws Error if none of it can be read. It is safe to call from several threads.
  /// `left_out` comes from `text_difference`.
  ir::Module read(size_t index, const std::vector<bool>& left_out = {}) const;

  /// How two stages differ, as far as their texts tell without being parsed.
  struct TextDifference {
    bool is_same = false;
    /// If they differ only in functions that are a small part of them, this marks the other functions, for
    /// `read`.
    std::vector<bool> left_out;
  };
  TextDifference text_difference(size_t first, size_t second) const;

  /// Reads every stage, and returns them all as bytes that name no folder. See ir/saved.h.
  std::string save(bool with_weights, const std::function<void(size_t done, size_t total)>& progress) const;

 private:
  Series() = default;
  void load_saved(const std::shared_ptr<const Source>& source);
  void open_one(const std::string& path, const OpenOptions& options);
  void set_asides(const std::string& path, const OpenOptions& options);
  std::vector<Stage> stages_of(const std::shared_ptr<const Source>& file, const formats::Format* format,
                               const std::string& graph_id);
  std::vector<Stage> choose_line(const std::string& root, std::vector<Line> lines, const std::string& wanted);

  std::vector<Stage> stages_;
  std::vector<std::string> notes_;
  std::vector<std::pair<std::string, size_t>> lines_;
  std::shared_ptr<const std::vector<Line>> other_lines_;
  std::string key_;
  bool is_backward_ = false;
  std::optional<size_t> chosen_;
  formats::ReadOptions read_options_;
  std::string function_;
  bool is_one_of_several_ = false;
};

}  // namespace irscope::series
