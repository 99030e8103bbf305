#include "formats/ge/om_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "codec/fixed.h"
#include "platform/mapping.h"

namespace irscope::formats::ge {
namespace {

/// The offsets of the header's fields.
namespace om_header {
constexpr size_t kOwnSize = 4;
constexpr size_t kVersion = 8;
constexpr size_t kNarrowLength = 76;
constexpr size_t kIsEncrypted = 80;
constexpr size_t kKind = 82;
constexpr size_t kName = 84;
constexpr size_t kModelCount = 156;
constexpr size_t kWideLength = 184;
constexpr size_t kEnd = 256;
}  // namespace om_header

constexpr uint32_t kFirstOmVersion = 0x10000000;
constexpr uint32_t kSecondOmVersion = 0x20000000;
constexpr auto kOmKinds =
    std::to_array<std::string_view>({"ir", "standard", "tiny", "flow", "lite", "bundle"});

class OmScanner {
 public:
  OmScanner(std::string_view bytes, size_t base) : bytes_(bytes), base_(base) {}

  OmFile run() {
    platform::page_in(bytes_.substr(0, om_header::kEnd));
    check_header();
    // The first version has no count of models, and has the platform's version at that offset.
    const bool has_count = number(om_header::kVersion, 4) != kFirstOmVersion;
    file_.kind = kOmKinds[number(om_header::kKind, 1)];
    file_.name = text(om_header::kName, 32);
    file_.platform_version = text(om_header::kModelCount + (has_count ? 4 : 0), 20);
    const bool has_one_table = !has_count || file_.is_bundle() || file_.kind == "flow";
    const uint64_t count = has_one_table ? 1 : std::max<uint64_t>(number(om_header::kModelCount, 4), 1);
    word_ = has_wide_tables() ? 8 : 4;
    try {
      while (file_.tables.size() < count) read_table();
      file_.rest = bytes_.substr(at_);
    } catch (const ParseError& error) {
      file_.error = error;
    }
    return std::move(file_);
  }

 private:
  /// Little-endian. What lies past the end reads as 0.
  uint64_t number(size_t at, size_t size) const {
    return at < bytes_.size() ? fixed_at<uint64_t>(platform::page_in(bytes_.substr(at, size)), 0) : 0;
  }

  std::string_view text(size_t at, size_t size) const {
    const std::string_view field = bytes_.substr(at, size);
    return field.substr(0, field.find('\0'));
  }

  [[noreturn]] void fail(size_t at, const std::string& cause) const { throw ParseError(base_ + at, cause); }

  void check_header() const {
    if (!bytes_.starts_with(kOmMagic)) fail(0, "it does not start with IMOD, as an offline model does");
    if (bytes_.size() < om_header::kEnd) fail(bytes_.size(), "the file is cut short, inside its header");
    if (const uint64_t size = number(om_header::kOwnSize, 4); size != om_header::kEnd) {
      fail(om_header::kOwnSize, fmt::format("its header has {} bytes, and only one of 256 is known", size));
    }
    if (number(om_header::kIsEncrypted, 1) != 0) {
      fail(om_header::kIsEncrypted, "the model is encrypted; compile it again without encryption");
    }
    const uint64_t version = number(om_header::kVersion, 4);
    if (version != kFirstOmVersion && version != kSecondOmVersion) {
      fail(om_header::kVersion, fmt::format("its version, {:#x}, is unknown; {}", version, kTryJson));
    }
    if (const uint64_t kind = number(om_header::kKind, 1); kind >= kOmKinds.size()) {
      fail(om_header::kKind, fmt::format("its kind of model, {}, is unknown; {}", kind, kTryJson));
    }
  }

  /// The version number does not say whether tables have 64-bit words. They were widened together with the
  /// header's length field.
  bool has_wide_tables() const {
    if (number(om_header::kNarrowLength, 4) == 0) return true;
    const uint64_t first_offset = number(om_header::kEnd + 16, 8);
    return number(om_header::kWideLength, 8) != 0 && (first_offset == 0 || file_.is_bundle());
  }

  /// Reads a count, and then a type, an offset and a size for each partition, all one word wide. Offsets
  /// count from the table's end, but in a bundle from its start.
  void read_table() {
    const size_t start = at_;
    const uint64_t count = number(start, 4);
    const uint64_t table_size = word_ * (1 + 3 * count);
    if (table_size > bytes_.size() - start) {
      fail(start, "the file is cut short inside a table of partitions, or the table is corrupt");
    }
    if (count == 0) fail(start, "a table of partitions is empty");
    at_ += table_size;
    const size_t origin = number(start + 2 * word_, word_) == table_size && file_.is_bundle() ? start : at_;
    OmTable& table = file_.tables.emplace_back();
    for (size_t entry = start + word_; table.size() < count; entry += 3 * word_) {
      const uint64_t offset = number(entry + word_, word_);
      if (offset < at_ - origin) fail(entry, "a table of partitions is corrupt: two of them overlap");
      at_ = origin + std::min<uint64_t>(offset, bytes_.size() - origin);
      const uint64_t size = number(entry + 2 * word_, word_);
      const OmPartition& partition =
          table.emplace_back(OmPartition{static_cast<uint32_t>(number(entry, 4)), size,
                                         bytes_.substr(at_, std::min<uint64_t>(size, bytes_.size()))});
      if (partition.type != OmPartition::Weights) platform::page_in(partition.bytes);
      at_ += partition.bytes.size();
      if (partition.bytes.size() < size) {
        fail(at_, fmt::format("the file is cut short: the partition '{}' has {} of its {} bytes",
                              partition.name(), partition.bytes.size(), size));
      }
    }
  }

  static constexpr std::string_view kTryJson = "try the JSON that `atc --mode=1` makes of it";

  std::string_view bytes_;
  size_t base_;
  size_t word_ = 4;
  size_t at_ = om_header::kEnd;
  OmFile file_;
};

}  // namespace

std::string_view OmPartition::name() const {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"model", "weights", "tasks", "tbe_kernels", "aicpu_kernels", "libraries", "flow_model",
       "flow_submodel", "io_info", "static_tasks", "dynamic_tasks", "task_parameters", "tiling"});
  static constexpr size_t kLaterStart = 20;
  static constexpr auto kLaterNames =
      std::to_array<std::string_view>({"pre_model", "pre_model_sqe", "pre_kernel_args", "pre_model_extension",
                                       "bundled_model", "bundle_variables", "custom_ops"});
  if (type < kNames.size()) return kNames[type];
  return type >= kLaterStart && type - kLaterStart < kLaterNames.size() ? kLaterNames[type - kLaterStart]
                                                                        : "";
}

OmFile read_om_file(std::string_view bytes, size_t base) { return OmScanner(bytes, base).run(); }

}  // namespace irscope::formats::ge
