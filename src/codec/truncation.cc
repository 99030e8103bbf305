#include "codec/truncation.h"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "base/error.h"

namespace irscope {
namespace {

thread_local size_t first_serial = 0;

struct MappedFile {
  std::string path;
  size_t size = 0;
  uint64_t inode = 0;
  size_t serial = 0;
  const platform::Mapping* mapping = nullptr;  ///< Null once it is unmapped.
  bool was_cut = false;

  /// Both the fault and the size are checked: a cut within the last page that is read raises no signal, and a
  /// file that has grown back has its old size.
  bool is_cut() const {
    if (was_cut || (mapping != nullptr && mapping->has_faulted())) return true;
    const std::optional<platform::FileStatus> now = platform::status_of(path);
    return now && now->inode == inode && now->size < size;
  }
  void check() const {
    if (is_cut())
      throw Error(path + ": it was cut short while it was being read; open it again when it is whole");
  }
};

struct MappedFiles {
  std::mutex mutex;
  std::map<const char*, MappedFile> live;  ///< By first byte.
  MappedFile last_cut;                     ///< The latest truncated file that has been unmapped.
  size_t count = 0;

  MappedFile* around(const char* address) {
    const auto after = live.upper_bound(address);
    if (after == live.begin()) return nullptr;
    auto& [start, file] = *std::prev(after);
    return address < start + file.size ? &file : nullptr;
  }

  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex); }
};

MappedFiles& mapped_files() {
  static auto* const kAll = new MappedFiles;  // Sources may outlive other static objects.
  return *kAll;
}

}  // namespace

void check_truncation(std::string_view bytes) {
  const auto lock = mapped_files().lock();
  if (const MappedFile* file = bytes.empty() ? nullptr : mapped_files().around(&bytes.front())) file->check();
}

void check_truncation() {
  const auto lock = mapped_files().lock();
  if (mapped_files().last_cut.serial > first_serial) mapped_files().last_cut.check();
  for (const auto& [start, file] : mapped_files().live) {
    if (file.serial > first_serial) file.check();
  }
}

void start_reading() {
  const auto lock = mapped_files().lock();
  first_serial = mapped_files().count;
}

void note_mapping(const platform::Mapping& mapping, const std::string& path, uint64_t inode) {
  const auto lock = mapped_files().lock();
  const std::string_view bytes = mapping.bytes();
  mapped_files().live[bytes.data()] = {path, bytes.size(), inode, ++mapped_files().count, &mapping};
}

void forget_mapping(const platform::Mapping& mapping) {
  const auto lock = mapped_files().lock();
  MappedFile file = std::move(mapped_files().live.extract(mapping.bytes().data()).mapped());
  file.was_cut = file.is_cut();
  file.mapping = nullptr;
  if (file.was_cut && file.serial > mapped_files().last_cut.serial) mapped_files().last_cut = std::move(file);
}

}  // namespace irscope
