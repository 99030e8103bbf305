#pragma once

#include "workspace/workspace.h"

namespace irscope::workspace {

/// What the viewer calls the compilation in these paths. It names no folder around them.
std::string title_of(const std::vector<std::string>& paths);

/// It changes when the file of a profile or of one of the two runs does.
uint64_t stamp_of_measures(const Settings& settings);

/// A workspace, with hashes of the state that its files were in when it was opened.
struct Watched {
  std::shared_ptr<Workspace> workspace;
  std::vector<uint64_t>
      stage_stamps;  ///< Each changes when the stage's file does, or the file of its weights.
  std::map<std::string, uint64_t> companion_stamps;  ///< By the path of a stage.
};

/// Keeps a workspace in step with files that change and folders that grow. Safe to call from several threads.
class Watcher {
 public:
  /// Throws Error if the paths cannot be opened.
  Watcher(std::vector<std::string> paths, const Settings& settings);
  /// Watches files that are held in memory, and so never change.
  Watcher(const std::vector<std::shared_ptr<const Source>>& sources, const Settings& settings);

  const std::vector<std::string>& paths() const { return paths_; }
  const std::string& title() const { return title_; }
  std::shared_ptr<const Watched> current() const;

  /// Opens the paths again if anything in them has changed. If that fails, the old workspace stays, and this
  /// returns why.
  std::string refresh();

  /// It changes when any file in the paths does, or a profile or a run.
  uint64_t stamp_of_paths() const;

 private:
  std::vector<std::string> paths_;
  Settings settings_;
  std::string title_;
  std::mutex refreshing_;
  uint64_t stamp_ = 0;
  std::string error_;
  mutable std::mutex swapping_;
  std::shared_ptr<const Watched> current_;
};

}  // namespace irscope::workspace
