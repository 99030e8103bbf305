#include "codec/companions.h"

#include <filesystem>
#include <map>
#include <mutex>

#include "base/hash.h"
#include "platform/file.h"

namespace irscope {
namespace {

struct Companions {
  std::mutex mutex;
  /// The stamp that each companion had when it was first looked for, by owner and then by path.
  std::map<std::string, std::map<std::string, uint64_t>> first_stamps;
};

Companions& companions() {
  static auto* const kAll = new Companions;  // A thread may still be reading while the process ends.
  return *kAll;
}

}  // namespace

uint64_t stamp_of_file(const std::string& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  if (error == std::errc::not_a_directory)
    return stamp_of_file(path.substr(0, path.rfind('/')));  // It is in an archive.
  const std::optional<platform::FileStatus> status = platform::status_of(path);
  if (!status || status->kind != platform::FileStatus::Kind::Regular) return 0;
  return mix(mix(hash_bytes(path), status->size),
             mix(status->inode, static_cast<uint64_t>(written.time_since_epoch().count())));
}

void note_companion(const std::string& owner, const std::string& path) {
  const std::lock_guard lock(companions().mutex);
  if (const auto [entry, is_new] = companions().first_stamps[owner].try_emplace(path); is_new)
    entry->second = stamp_of_file(path);
}

std::vector<std::string> companions_of(const std::string& owner) {
  const std::lock_guard lock(companions().mutex);
  std::vector<std::string> paths;
  for (const auto& [path, stamp] : companions().first_stamps[owner]) {
    if (stamp_of_file(path) != 0) paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> all_companions() {
  const std::lock_guard lock(companions().mutex);
  std::vector<std::string> paths;
  for (const auto& [owner, stamps] : companions().first_stamps) {
    for (const auto& [path, stamp] : stamps) paths.push_back(path);
  }
  return paths;
}

uint64_t stamp_of_companions(const std::string& owner) {
  const std::lock_guard lock(companions().mutex);
  const auto found = companions().first_stamps.find(owner);
  if (found == companions().first_stamps.end()) return 0;
  uint64_t changes = 0;
  for (const auto& [path, first_stamp] : found->second) changes += stamp_of_file(path) - first_stamp;
  return changes;
}

}  // namespace irscope
