#pragma once

#include "workspace/workspace.h"

namespace irscope::workspace {

/// Of the files of the profile and of the two runs.
uint64_t stamp_of_measures(const Settings& settings);

/// Keeps a workspace in step with files that change and folders that grow. Safe to call from several threads.
class Watcher {
 public:
  /// Throws Error if the paths cannot be opened.
  Watcher(std::vector<std::string> paths, series::OpenOptions open, Settings settings);
  /// Of files held in memory, which never change.
  Watcher(const std::vector<std::shared_ptr<const Source>>& sources, Settings settings);

  const std::string& title() const { return title_; }
  std::shared_ptr<Workspace> current() const;

  /// Opens the paths again if anything in them has changed. If that fails, the old workspace stays, and this
  /// returns why.
  std::string refresh();

 private:
  uint64_t stamp_of_paths() const;

  std::vector<std::string> paths_;
  series::OpenOptions open_;
  Settings settings_;
  std::string title_;
  std::mutex refreshing_;
  uint64_t stamp_ = 0;
  std::string trouble_;
  mutable std::mutex swapping_;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace irscope::workspace
