#include "codec/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "codec/spool.h"
#include "platform/text.h"

namespace irscope {
namespace {

/// Enough of a file to tell an archive or a compressed file by.
constexpr size_t kMagicSize = 1024;

bool has_tar_header(std::string_view bytes) {
  using namespace std::string_view_literals;
  // The magic ends with a zero byte in POSIX's header and in GNU's, which no text has.
  return bytes.size() > 512 &&
         (bytes.substr(257).starts_with("ustar\0"sv) || bytes.substr(257).starts_with("ustar  \0"sv));
}

class Unpacker {
 public:
  enum class Contents : uint8_t {
    Members,
    OneFile,    ///< A compressed stream, read as a single member.
    ZipMember,  ///< Starts at a member's local header, and ignores the zip's central directory.
  };

  /// `name` is for the Error that is thrown past kMaxUnpacked.
  Unpacker(std::string_view bytes, Contents contents, std::string name) : name_(std::move(name)) {
    for (auto* support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                          archive_read_support_filter_xz, archive_read_support_filter_zstd})
      support(handle_);
    for (auto* support : {archive_read_support_format_zip, archive_read_support_format_7zip,
                          archive_read_support_format_tar}) {
      if (contents == Contents::Members) support(handle_);
    }
    if (contents == Contents::OneFile) archive_read_support_format_raw(handle_);
    if (contents == Contents::ZipMember) archive_read_support_format_zip_streamable(handle_);
    check(archive_read_open_memory(handle_, bytes.data(), bytes.size()));
  }
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker() { archive_read_free(handle_); }

  /// Moves to the next member. Returns null at the end, or after damage.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = damage_.empty() ? archive_read_next_header(handle_, &entry) : ARCHIVE_EOF;
    if (status == ARCHIVE_EOF || (status != ARCHIVE_WARN && !check(status))) return nullptr;
    need_room(std::max<la_int64_t>(archive_entry_size(entry), 0));
    return entry;
  }

  /// Returns the next chunk of the current member. It is empty at the member's end, or after damage.
  std::string_view read() {
    const la_ssize_t count = archive_read_data(handle_, buffer_.data(), buffer_.size());
    const size_t size = check(count) ? count : 0;
    need_room(size);
    room_ -= size;
    return {buffer_.data(), size};
  }

  const std::string& damage() const { return damage_; }

 private:
  bool check(la_ssize_t status) {
    const char* why = status < 0 ? archive_error_string(handle_) : nullptr;
    if (status < 0 && damage_.empty())
      damage_ = fmt::format("it is cut short, damaged or encrypted ({})",
                            printable(trim(why != nullptr ? why : "it ends early")));
    return status >= 0;
  }

  void need_room(uint64_t bytes) const {
    if (bytes > room_) throw Error(fmt::format("{} unpacks to {}", name_, kMaxUnpacked.excess("byte")));
  }

  std::string name_;
  uint64_t room_ = kMaxUnpacked.value();
  // libarchive converts names to the thread's locale, and drops those that the locale cannot spell.
  platform::Utf8Locale locale_;
  archive* handle_ = archive_read_new();
  std::string damage_;
  std::string buffer_ = std::string(size_t{1} << 16, '\0');
};

/// Normalises a path by dropping "." and "..". Returns "" for a file that is hidden or in a hidden folder.
std::string member_name(const char* path) {
  std::string text = path != nullptr ? path : "unnamed";
  std::ranges::replace(text, '\\', '/');
  std::vector<std::string> steps;
  for (std::string_view step : split(text, '/')) {
    if (step == "." || step == "..") continue;
    if (step.starts_with('.') || step == "__MACOSX") return {};
    steps.emplace_back(step);
  }
  return join(steps, "/");
}

}  // namespace

bool is_compressed(std::string_view bytes) {
  const bool is_bzip2 =
      bytes.starts_with("BZh") && bytes.substr(std::min<size_t>(4, bytes.size())).starts_with("1AY&SY");
  // A parallel zstd starts with a frame that decoders skip.
  const bool has_skipped_frame =
      bytes.size() > 8 && (bytes[0] & 0xF0) == 0x50 && bytes.substr(1).starts_with("\x2A\x4D\x18");
  return has_skipped_frame || bytes.starts_with("\x1F\x8B") ||
         bytes.starts_with(
             "\375"
             "7zXZ") ||
         bytes.starts_with("\x28\xB5\x2F\xFD") || is_bzip2;
}

bool is_archive(const Source& source) {
  const std::string_view bytes = source.head(kMagicSize);
  if (!is_compressed(bytes))
    return bytes.starts_with("PK\x03\x04") || bytes.starts_with("7z\xBC\xAF") || has_tar_header(bytes);
  Unpacker unpacker(source.bytes(), Unpacker::Contents::OneFile, source.path() + ": it");
  return unpacker.next() != nullptr && has_tar_header(unpacker.read());
}

std::shared_ptr<const Source::Archive> unpack_archive(const Source& source) {
  auto unpacked = std::make_shared<Source::Archive>();
  Unpacker unpacker(source.bytes(), Unpacker::Contents::Members, source.path() + ": it");
  Spool spool;
  while (archive_entry* entry = unpacker.next()) {
    const std::string name = member_name(archive_entry_pathname(entry));
    const char* link = archive_entry_hardlink(entry);
    if (const auto link_target = unpacked->members.find(link != nullptr ? member_name(link) : "");
        link_target != unpacked->members.end() && !name.empty())
      unpacked->members[name] = link_target->second;
    if (name.empty() || link != nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
    const size_t offset = spool.size();
    for (std::string_view bytes = unpacker.read(); !bytes.empty(); bytes = unpacker.read())
      spool.append(bytes);
    unpacked->members[name] = {offset, spool.size() - offset, unpacker.damage()};
  }
  if (spool.size() == 0)
    throw Error(fmt::format("{}: cannot unpack it: {}", source.path(),
                            unpacker.damage().empty() ? "it holds no file" : unpacker.damage()));
  unpacked->path = source.path();
  unpacked->bytes = spool.mapped();
  unpacked->damage = unpacker.damage();
  return unpacked;
}

std::shared_ptr<const Source> decompressed(std::shared_ptr<const Source> source) {
  if (!is_compressed(source->head(kMagicSize))) return source;
  Unpacker unpacker(source->bytes(), Unpacker::Contents::OneFile, source->path() + ": it");
  SpillingBuffer all(size_t{64} << 20);
  if (unpacker.next() != nullptr) {
    for (std::string_view bytes = unpacker.read(); !bytes.empty(); bytes = unpacker.read()) all.append(bytes);
  }
  if (all.size() == 0 && !unpacker.damage().empty())
    throw Error(fmt::format("{}: cannot unpack it: {}", source->path(), unpacker.damage()));
  return source->with_bytes(all.finish(), unpacker.damage());
}

std::shared_ptr<const Source> unpack_one(std::string_view bytes, std::string& damage, size_t enough) {
  Unpacker unpacker(bytes, is_compressed(bytes) ? Unpacker::Contents::OneFile : Unpacker::Contents::ZipMember,
                    "a compressed tensor");
  SpillingBuffer buffer;
  const bool has_member = unpacker.next() != nullptr;
  while (has_member && buffer.size() < enough) {
    const std::string_view more = unpacker.read();
    if (more.empty()) break;
    buffer.append(more);
  }
  damage = unpacker.damage();
  return buffer.finish();
}

std::string_view without_compression_suffix(std::string_view name) {
  for (std::string_view suffix : {".gz", ".bz2", ".xz", ".zst"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

}  // namespace irscope
