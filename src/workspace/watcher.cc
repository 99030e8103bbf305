#include "workspace/watcher.h"

#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "codec/companions.h"

namespace irscope::workspace {
namespace {

namespace fs = std::filesystem;

std::string title_of(const std::string& first, size_t count) {
  std::error_code ignored;
  const fs::path path = fs::absolute(first, ignored).lexically_normal();
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename().string();
  return count > 1 ? name + " and " + counted(count - 1, "more file") : name;
}

/// Of a file, or of all files below a folder.
uint64_t stamp_of_tree(const std::string& path) {
  uint64_t stamp = stamp_of_file(path);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::end(entry); entry.increment(error))
    stamp += stamp_of_file(entry->path());
  return stamp;
}

}  // namespace

uint64_t stamp_of_measures(const Settings& settings) {
  uint64_t stamp =
      settings.profile.empty() ? 0 : stamp_of_tree(settings.profile) + stamp_of_companions(settings.profile);
  for (const std::string& path : settings.runs) stamp = mix(stamp, stamp_of_tree(path));
  return stamp;
}

Watcher::Watcher(std::vector<std::string> paths, series::OpenOptions open, Settings settings)
    : paths_(std::move(paths)),
      open_(std::move(open)),
      settings_(std::move(settings)),
      title_(title_of(series::path_and_stage(paths_[0]).first, paths_.size())),
      stamp_(stamp_of_paths()),
      workspace_(std::make_shared<Workspace>(series::Series::open(paths_, open_), settings_)) {}

Watcher::Watcher(const std::vector<std::shared_ptr<const Source>>& sources, Settings settings)
    : title_(title_of(sources[0]->path(), sources.size())),
      workspace_(std::make_shared<Workspace>(series::Series::of(sources), std::move(settings))) {}

std::shared_ptr<Workspace> Watcher::current() const {
  const std::lock_guard lock(swapping_);
  return workspace_;
}

uint64_t Watcher::stamp_of_paths() const {
  uint64_t stamp = stamp_of_measures(settings_);
  for (const std::string& text : paths_) stamp += stamp_of_tree(series::path_and_stage(text).first);
  return stamp;
}

std::string Watcher::refresh() {
  const std::lock_guard lock(refreshing_);
  const uint64_t stamp = stamp_of_paths();
  if (std::exchange(stamp_, stamp) == stamp && !current()->has_changed_companions()) return trouble_;
  try {
    auto fresh = std::make_shared<Workspace>(series::Series::open(paths_, open_), settings_, current().get());
    const std::lock_guard swap(swapping_);
    workspace_.swap(fresh);
    trouble_.clear();
  } catch (const Error& error) {
    trouble_ = error.what();
  }
  return trouble_;
}

}  // namespace irscope::workspace
