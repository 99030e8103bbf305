#include "workspace/watcher.h"

#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "base/record.h"
#include "base/text.h"
#include "codec/companions.h"

namespace irscope::workspace {
namespace {

namespace fs = std::filesystem;

/// A stamp of a file, or of all files below a folder.
uint64_t stamp_of_tree(const std::string& path) {
  uint64_t stamp = stamp_of_file(path);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::end(entry); entry.increment(error))
    stamp += stamp_of_file(entry->path());
  return stamp;
}

/// A stage of a log keeps its stamp while the log grows.
uint64_t stamp_of(const series::Stage& stage) {
  const size_t size = stage.piece.end - stage.piece.begin;
  if (!stage.source || 2 * size > stage.source->size())
    return mix(mix(stamp_of_file(stage.path), hash_bytes(stage.path)), stage.piece.begin);
  return mix(mix(hash_bytes(stage.path), stage.piece.begin),
             hash_bytes(stage.source->bytes().substr(stage.piece.begin, size)));
}

std::shared_ptr<Watched> watch(series::Series series, Settings settings) {
  auto watched = std::make_shared<Watched>();
  settings.measures_stamp = stamp_of_measures(settings);
  for (const series::Stage& stage : series.stages()) {
    const auto [entry, is_new] = watched->companion_stamps.try_emplace(stage.path);
    if (is_new) entry->second = stamp_of_companions(stage.path);
    watched->stage_stamps.push_back(stamp_of(stage) + entry->second);
  }
  watched->workspace = std::make_shared<Workspace>(std::move(series), settings);
  return watched;
}

/// A dropped folder goes by its own name.
std::string title_of_drop(const std::vector<std::shared_ptr<const Source>>& sources) {
  std::vector<std::string> tops = list_of(
      sources, [](const auto& source) { return source->path().substr(0, source->path().find('/', 1)); });
  tops.erase(std::ranges::unique(tops).begin(), tops.end());
  return title_of(tops);
}

/// The stages at the start that have not changed are not compared again.
void inherit_comparisons(const Watched& earlier, const Watched& later) {
  const auto is_same = [&](size_t now, size_t then) {
    return now == then && later.stage_stamps[now] == earlier.stage_stamps[then];
  };
  const std::vector<size_t> line = later.workspace->series().main_line();
  const std::vector<size_t> earlier_line = earlier.workspace->series().main_line();
  later.workspace->tracer().inherit(earlier.workspace->tracer(),
                                    std::ranges::mismatch(line, earlier_line, is_same).in1 - line.begin());
}

}  // namespace

std::string title_of(const std::vector<std::string>& paths) {
  std::error_code ignored;
  const fs::path path = fs::absolute(series::path_and_stage(paths[0]).first, ignored).lexically_normal();
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename().string();
  return paths.size() > 1 ? name + " and " + counted(paths.size() - 1, "more file") : name;
}

uint64_t stamp_of_measures(const Settings& settings) {
  uint64_t stamp = 0;
  for (const std::string& path : settings.profiles)
    stamp = mix(stamp, stamp_of_tree(path) + stamp_of_companions(path));
  for (const std::string& path : settings.runs) stamp = mix(stamp, stamp_of_tree(path));
  if (!settings.losses.empty()) stamp = mix(stamp, stamp_of_tree(settings.losses));
  return stamp;
}

Watcher::Watcher(std::vector<std::string> paths, const Settings& settings)
    : paths_(std::move(paths)),
      settings_(settings),
      title_(title_of(paths_)),
      stamp_(stamp_of_paths()),
      current_(watch(series::Series::open(paths_, settings.open), settings)) {}

Watcher::Watcher(const std::vector<std::shared_ptr<const Source>>& sources, const Settings& settings)
    : title_(title_of_drop(sources)), current_(watch(series::Series::of(sources), settings)) {}

std::shared_ptr<const Watched> Watcher::current() const {
  const std::lock_guard lock(swapping_);
  return current_;
}

uint64_t Watcher::stamp_of_paths() const {
  uint64_t stamp = stamp_of_measures(settings_);
  for (const std::string& text : paths_) stamp += stamp_of_tree(series::path_and_stage(text).first);
  return stamp;
}

std::string Watcher::refresh() {
  const std::lock_guard lock(refreshing_);
  const std::shared_ptr<const Watched> earlier = current();
  const uint64_t stamp = stamp_of_paths();
  const auto is_unchanged = [](const auto& entry) {
    return stamp_of_companions(entry.first) == entry.second;
  };
  if (std::exchange(stamp_, stamp) == stamp && std::ranges::all_of(earlier->companion_stamps, is_unchanged))
    return error_;
  try {
    std::shared_ptr<const Watched> later = watch(series::Series::open(paths_, settings_.open), settings_);
    inherit_comparisons(*earlier, *later);
    const std::lock_guard swap(swapping_);
    current_.swap(later);
    error_.clear();
  } catch (const Error& error) {
    error_ = error.what();
  }
  return error_;
}

}  // namespace irscope::workspace
