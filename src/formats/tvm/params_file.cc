#include "formats/tvm/params_file.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "codec/fixed.h"
#include "platform/mapping.h"

namespace irscope::formats::tvm {
namespace {

std::optional<uint64_t> take_count(std::string_view& bytes) {
  if (bytes.size() < sizeof(uint64_t)) return std::nullopt;
  const auto count = fixed_at<uint64_t>(platform::page_in(bytes.substr(0, sizeof(uint64_t))), 0);
  bytes.remove_prefix(sizeof count);
  return count;
}

/// Takes the list of names off `bytes`. Returns nothing if the list is cut short or damaged.
std::optional<std::vector<std::string_view>> take_saved_names(std::string_view& bytes) {
  const uint64_t count = take_count(bytes).value_or(UINT64_MAX);
  std::vector<std::string_view> names;
  while (names.size() < count) {
    const uint64_t size = take_count(bytes).value_or(UINT64_MAX);
    if (size > bytes.size()) return std::nullopt;
    names.push_back(platform::page_in(bytes.substr(0, size)));
    bytes.remove_prefix(size);
  }
  if (take_count(bytes) != count) return std::nullopt;
  return names;
}

/// Removes the last `mark` and the number after it from `key`, if it ends so.
std::optional<double> take_key_number(std::string_view& key, std::string_view mark) {
  const size_t at = key.rfind(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::optional<double> number = parse_double(key.substr(at + mark.size()));
  if (!number || !std::isfinite(*number) || *number < 0 || *number > UINT32_MAX) return std::nullopt;
  key = key.substr(0, at);
  return number;
}

}  // namespace

bool is_params_file(std::string_view bytes) { return bytes.starts_with("\xB7\x9C\x04\x05\x4F\x8D\xE5\xF7"); }

SavedTensors read_params_file(std::string_view bytes) {
  std::string_view rest = bytes;
  take_count(rest);  // The magic number.
  take_count(rest);  // Reserved.
  const std::optional<std::vector<std::string_view>> names = take_saved_names(rest);
  if (!names)
    return {.error = ParseError(bytes.size() - rest.size(), "its list of names is cut short or damaged")};
  SavedTensors saved;
  for (std::string_view name : *names) {
    const std::optional<Record> record = read_record(rest);
    if (!record || record->payload_size > rest.size() - record->header_size) {
      saved.error =
          ParseError(bytes.size() - rest.size(),
                     fmt::format("it is cut short or damaged at {}, which loses {} of {}", name,
                                 names->size() - saved.tensors.size(), counted(names->size(), "tensor")));
      break;
    }
    saved.tensors.push_back({name, *record, rest.substr(record->header_size, record->payload_size)});
    rest.remove_prefix(record->header_size + record->payload_size);
  }
  return saved;
}

std::optional<DebugKey> parse_debug_key(std::string_view key) {
  std::optional<double> position = 0;
  std::optional<double> output = take_key_number(key, "____output-num:");
  if (output) {
    position = take_key_number(key, "____topo-index:");
  } else if (output = take_key_number(key, "____"); !output) {
    position = take_key_number(key, "__");
    output = take_key_number(key, "_");
  }
  if (!position || !output) return std::nullopt;
  return DebugKey{key, static_cast<uint32_t>(*output), *position};
}

}  // namespace irscope::formats::tvm
