#pragma once

// One compilation, open for many questions. Each result is computed once, and only the last few stages stay
// in memory. All of it is safe to call from several threads.

#include "measure/elements.h"
#include "ops/inference.h"
#include "scene/outline.h"
#include "table/table.h"
#include "workspace/aligned.h"
#include "workspace/memo.h"
#include "workspace/tracer.h"

namespace irscope::workspace {

struct OpenStage {
  explicit OpenStage(ir::Module read) : module(std::move(read)) {}

  /// It is made on first use, since only a diff needs it.
  const diff::Graph& graph() const;

  ir::Module module;

 private:
  mutable std::once_flag has_graph_;
  mutable std::optional<diff::Graph> graph_;
};

/// A stage with the shapes and costs of its ops.
struct Inferred {
  const ir::Module& module() const { return stage->module; }

  std::shared_ptr<const OpenStage> stage;
  ops::Inference inference;
};

struct TimedStage;

struct Comparison {
  std::array<std::shared_ptr<const OpenStage>, 2> sides;
  diff::Diff diff;
  /// If the sides are parts of one stage, this is that stage, and `originals` has the ids of their ops in it.
  std::shared_ptr<const OpenStage> whole;
  std::array<std::vector<ir::OpId>, 2> originals;
};

/// An outline before any frame is opened by hand, with the stages that it points into.
struct Outlined {
  /// The base and the stage. One that is not shown is null.
  std::array<std::shared_ptr<const OpenStage>, 2> sides;
  scene::Outline outline;
};

/// All that decides what a picture shows.
struct Subject {
  enum class Side : uint8_t { Merged, Before, After };

  size_t stage = 0;
  std::optional<size_t> base;  ///< Another stage to compare it with.
  Side side = Side::Merged;
  size_t context = 1;  ///< How many edges of unchanged graph a merged diff shows around a change.
  scene::Options options;

  bool operator==(const Subject&) const = default;
};

/// What the user said that holds for every question.
struct Settings {
  series::OpenOptions open;
  diff::Options diff;
  std::vector<ops::Binding> shapes;
  std::vector<std::string>
      profiles;                   ///< The paths of none, of one, or of an earlier one and the current one.
  std::vector<std::string> runs;  ///< The paths of the expected and the actual dump, or of none.
  std::string losses;             ///< The path of a report of `precision`, or empty.
  std::string source_folder;      ///< Where the model's source may be read from, if anywhere.
  measure::Tolerance tolerance;
  uint64_t measures_stamp =
      0;  ///< The state of the files of the profiles and the runs, on which caches depend.

  bool operator==(const Settings&) const = default;
};

class Workspace {
 public:
  explicit Workspace(series::Series series, Settings settings = {});

  /// The same compilation under other settings. The two share the stages that either has read.
  std::shared_ptr<Workspace> with(const Settings& settings);

  const series::Series& series() const { return series_; }
  const Settings& settings() const { return settings_; }
  Tracer& tracer() { return tracer_; }

  /// Each of these throws Error if a stage cannot be read.
  std::shared_ptr<const OpenStage> stage(size_t index);
  /// The base may be a stage of another workspace. Such a comparison is not cached.
  std::shared_ptr<const Comparison> compare(size_t base, size_t index, Workspace* base_workspace = nullptr);
  /// In the stage that ran, the shapes that the profile recorded fill the gaps.
  std::shared_ptr<const Inferred> shapes(size_t index);
  /// The same, with the strides and pads that the stage has dropped taken from an earlier one.
  std::shared_ptr<const Inferred> costs(size_t index);
  /// The text of a stage.
  std::shared_ptr<const Listing> listing(size_t index);
  /// The current profile of the settings, joined to the stage that ran.
  std::shared_ptr<const TimedStage> timed();
  /// Whether the framework of the first stage that is shown has streams. Never throws.
  bool has_streams();

  /// The op that best stands for `op` in another stage, or none if it has no part in that stage.
  ir::OpId follow(size_t from, ir::OpId op, size_t to);

  /// The viewer asks for the same outline or table many times, as the user opens frames or scrolls.
  Memo<Subject, Outlined> outlines{6};
  Memo<std::string, table::Table> tables{12};
  Memo<std::pair<size_t, size_t>, Aligned> alignments{2};  ///< By base and stage.

 private:
  std::shared_ptr<const TimedStage> timed_if_readable();
  std::optional<size_t> stage_with_windows(size_t before);

  series::Series series_;
  Settings settings_;
  std::shared_ptr<Memo<size_t, OpenStage>> stages_ = std::make_shared<Memo<size_t, OpenStage>>(7);
  Memo<Settings, Workspace> variants_{2};
  Memo<std::pair<size_t, size_t>, Comparison> comparisons_{3};
  Memo<size_t, Inferred> shapes_{5};
  Memo<size_t, Inferred> costs_{4};
  Memo<size_t, Listing> listings_{3};
  Memo<size_t, bool> has_windows_{1000};
  Memo<int, bool> has_streams_{1};
  Memo<int, TimedStage> timed_{1};
  Tracer tracer_;
};

}  // namespace irscope::workspace
