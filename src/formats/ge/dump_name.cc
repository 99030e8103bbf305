#include "formats/ge/dump_name.h"

#include "formats/ge/stages.h"

namespace irscope::formats::ge {
namespace {

/// Removes `<prefix><digits>_` from the start of `text` and gives the digits; or gives nothing.
std::string take_number(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return {};
  const size_t end = text.find_first_not_of("0123456789", prefix.size());
  if (end == prefix.size() || end == std::string_view::npos || text[end] != '_') return {};
  std::string digits(text.substr(prefix.size(), end - prefix.size()));
  text.remove_prefix(end + 1);
  return digits;
}

std::optional<DumpName> decode_dump_name(std::string_view text, std::string_view prefix,
                                         std::string_view ending, int twin_rank) {
  static constexpr std::string_view kSingleOp = "aclop_";
  if (!text.ends_with(ending)) return std::nullopt;
  text.remove_suffix(ending.size());
  DumpName name{.number = take_number(text, prefix), .twin_rank = twin_rank};
  if (name.number.empty()) return std::nullopt;
  if (text.starts_with(kSingleOp)) text.remove_prefix(kSingleOp.size());
  name.graph_id = take_number(text, "graph_");
  name.label = describe_stage(text);
  return name;
}

}  // namespace

std::optional<DumpName> decode_proto_name(std::string_view file_name) {
  return decode_dump_name(file_name, "ge_proto_", ".txt", 0);
}

std::optional<DumpName> decode_onnx_name(std::string_view file_name) {
  return decode_dump_name(file_name, "ge_onnx_", ".pbtxt", 1);
}

std::optional<DumpName> decode_readable_name(std::string_view file_name) {
  return decode_dump_name(file_name, "ge_readable_", ".txt", 2);
}

}  // namespace irscope::formats::ge
