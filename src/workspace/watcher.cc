#include "workspace/watcher.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace irscope::workspace {
namespace {

namespace fs = std::filesystem;

std::string title_of(const std::string& first, size_t count) {
  std::error_code ignored;
  const fs::path path = fs::absolute(first, ignored).lexically_normal();
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename().string();
  return count > 1 ? name + " and " + counted(count - 1, "more file") : name;
}

}  // namespace

uint64_t stamp_of_file(const std::string& path) {
  struct stat status = {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && errno == ENOTDIR)
    return stamp_of_file(path.substr(0, path.rfind('/')));  // It is in an archive.
  if (!exists || !S_ISREG(status.st_mode)) return 0;
  std::error_code ignored;
  return mix(mix(hash_bytes(path), status.st_size),
             mix(status.st_ino, fs::last_write_time(path, ignored).time_since_epoch().count()));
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
  uint64_t stamp = 0;
  for (const std::string& text : paths_) {
    const std::string path = series::path_and_stage(text).first;
    stamp += stamp_of_file(path);
    std::error_code error;
    for (fs::recursive_directory_iterator it(path, fs::directory_options::skip_permission_denied, error);
         !error && it != fs::end(it); it.increment(error))
      stamp += stamp_of_file(it->path());
  }
  return stamp;
}

std::string Watcher::refresh() {
  const std::lock_guard lock(refreshing_);
  if (const uint64_t stamp = stamp_of_paths(); std::exchange(stamp_, stamp) == stamp) return trouble_;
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
