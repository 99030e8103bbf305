#pragma once

#include <map>

#include "workspace/watcher.h"

namespace irscope::server {

/// Files that were dropped on the page. They stay in memory, and only the last few drops do. Safe to share
/// between threads.
class Drops {
 public:
  explicit Drops(workspace::Settings settings) : settings_{.diff = std::move(settings.diff)} {}

  /// Opens the files as one series, in natural order, and returns its number, from 1. Throws Error if one is
  /// no graph.
  size_t add(std::vector<std::shared_ptr<const Source>> files);
  /// Null if it is forgotten.
  std::shared_ptr<workspace::Watcher> find(size_t number) const;

 private:
  workspace::Settings settings_;
  mutable std::mutex mutex_;
  size_t count_ = 0;
  std::map<size_t, std::shared_ptr<workspace::Watcher>> drops_;
};

}  // namespace irscope::server
