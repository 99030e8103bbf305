#include "codec/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "codec/companions.h"
#include "codec/truncation.h"

namespace irscope {
namespace {

constexpr size_t kLineIndexBlock = 4096;

}  // namespace

std::shared_ptr<const Source> Source::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  try {
    if (path == "-") return from_bytes(name, platform::File::standard_input().read_to_end());
    return of_file(platform::File::open_to_read(path), path);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large) throw Error(name + ": " + kOutOfMemory);
    throw Error(fmt::format("{}: cannot read it: {}", name, error.code().message()));
  }
}

std::shared_ptr<const Source> Source::of_file(const platform::File& file, const std::string& path) {
  const platform::FileStatus status = file.status();
  // Two mappings of a large file would not fit in a browser's addresses. There, files cannot change.
  static std::map<uint64_t, std::weak_ptr<const Source>> mapped_by_inode;
  if constexpr (!platform::kCanMapFiles) {
    if (std::shared_ptr<const Source> known = mapped_by_inode[status.inode].lock();
        known && known->path_ == path)
      return known;
  }
  const bool can_be_mapped = status.kind == platform::FileStatus::Kind::Regular && status.size > 0;
  std::unique_ptr<platform::Mapping> mapping =
      can_be_mapped ? platform::Mapping::of(file, status.size) : nullptr;
  if (!mapping) return from_bytes(path, file.read_to_end());  // A pipe, say.
  std::shared_ptr<Source> source(new Source);
  source->path_ = path;
  source->bytes_ = mapping->bytes();
  source->is_on_disk_ = true;
  note_mapping(*mapping, path, status.inode);
  source->mapping_ = std::move(mapping);
  if constexpr (!platform::kCanMapFiles) mapped_by_inode[status.inode] = source;
  return source;
}

std::shared_ptr<const Source> Source::in_archive(const std::shared_ptr<const Archive>& archive,
                                                 std::string_view name) {
  const auto found = archive->members.find(name);
  if (found == archive->members.end()) return nullptr;
  std::shared_ptr<Source> source(new Source);
  source->path_ = archive->path + "/" + found->first;
  source->bytes_ = archive->bytes->lazy_bytes().substr(found->second.offset, found->second.size);
  source->damage_ = found->second.damage;
  source->archive_ = archive;
  return source;
}

std::shared_ptr<const Source> Source::with_bytes(std::string bytes, const std::string& damage) const {
  return with_bytes(from_bytes("", std::move(bytes)), damage);
}

std::shared_ptr<const Source> Source::with_bytes(std::shared_ptr<const Source> bytes,
                                                 const std::string& damage) const {
  std::shared_ptr<Source> source(new Source);
  source->path_ = path_;
  source->bytes_ = bytes->lazy_bytes();
  source->kept_ = std::move(bytes);
  source->damage_ = damage_.empty() ? damage : damage_;
  source->archive_ = archive_;
  source->is_on_disk_ = is_on_disk_;
  return source;
}

std::shared_ptr<const Source> Source::from_bytes(std::string path, std::string bytes) {
  std::shared_ptr<Source> source(new Source);
  source->path_ = std::move(path);
  source->owned_ = std::move(bytes);
  source->bytes_ = source->owned_;
  return source;
}

Source::~Source() {
  if (mapping_) forget_mapping(*mapping_);
}

std::string Source::folder() const {
  return path_.substr(0, path_.rfind('/') + 1)
      .substr(archive_ ? archive_->path.size() + 1 : 0);  // npos + 1 is 0.
}

std::shared_ptr<const Source> Source::sibling(std::string_view name, size_t levels_up) const {
  if (name.starts_with('/') || name.find('\0') != std::string_view::npos ||
      std::ranges::count(split(name, '/'), "..") > 0)
    return nullptr;
  std::filesystem::path start = folder();
  for (size_t level = 0; level < levels_up; ++level) start = (start / "../").lexically_normal();
  const std::string path =
      levels_up == 0 ? folder().append(name) : (start / name).lexically_normal().string();
  if (archive_) return in_archive(archive_, path);
  if (is_on_disk_) note_companion(path_, path);
  std::error_code ignored;
  return is_on_disk_ && std::filesystem::is_regular_file(path, ignored) ? open(path == "-" ? "./-" : path)
                                                                        : nullptr;
}

std::vector<std::string> Source::sibling_names() const {
  std::vector<std::string> names;
  const std::string here = folder();
  if (archive_) {
    for (const auto& [name, member] : archive_->members) {
      if (name.starts_with(here) && name.find('/', here.size()) == std::string::npos)
        names.push_back(name.substr(here.size()));
    }
  }
  if (!is_on_disk_) return names;
  std::error_code error;
  for (std::filesystem::directory_iterator it(here + ".", error); !error && it != end(it);
       it.increment(error)) {
    std::error_code ignored;
    if (it->is_regular_file(ignored)) names.push_back(it->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool Source::is_text() const {
  const std::string_view start = head(1024);
  const bool has_few_zeros =
      std::ranges::count(start, '\0') * 100 <= std::ssize(start);  // A log can have a stray one.
  return has_few_zeros &&
         std::ranges::none_of(start, [](unsigned char c) { return (c > 0 && c < 7) || (c > 13 && c < 27); });
}

std::string Source::location(size_t offset) const {
  if (!is_text()) return fmt::format("{}: byte {}", path_, offset);
  offset = std::min(offset, bytes().size());
  std::call_once(indexed_, [&] {
    size_t lines = 0;
    for (size_t at = 0; at <= bytes_.size(); at += kLineIndexBlock) {
      lines_before_.push_back(lines);
      for (std::string_view rest = bytes_.substr(at, kLineIndexBlock); !rest.empty(); take_line(rest))
        lines += contains(rest, "\n") ? 1 : 0;
    }
  });
  const size_t rest = offset % kLineIndexBlock;
  const size_t line =
      lines_before_[offset / kLineIndexBlock] + std::ranges::count(bytes_.substr(offset - rest, rest), '\n');
  const size_t line_start = bytes_.substr(0, offset).rfind('\n') + 1;  // npos + 1 is 0.
  return fmt::format("{}:{}:{}", path_, line + 1, offset - line_start + 1);
}

}  // namespace irscope
