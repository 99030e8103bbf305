#include "formats/tvm/metadata.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/text.h"
#include "codec/json.h"
#include "ir/elements.h"

namespace irscope::formats::tvm {
namespace {

/// What NDArray::Save writes first. The dims, the count of bytes and the bytes follow.
struct RecordHeader {
  uint64_t magic;
  uint64_t reserved;
  int32_t device_type;
  int32_t device_id;
  uint32_t rank;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
};

constexpr uint64_t kRecordMagic = 0xDD5E40F096B4A13F;
constexpr size_t kHighestRank = 32;
/// Enough of a record for its header and, if the tensor is small, its elements.
constexpr size_t kRecordStart = sizeof(RecordHeader) + 8 * (kHighestRank + 1 + kSmallTensor);

/// Stops after `limit` bytes, or at a character outside the alphabet.
std::string decode_base64(std::string_view text, size_t limit) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t pending = 0;
  int bits = 0;
  for (char c : text) {
    const size_t digit = kAlphabet.find(c);
    if (digit == std::string_view::npos || bytes.size() == limit) break;
    pending = (pending << 6) | static_cast<uint32_t>(digit);
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(pending >> bits);
    }
  }
  return bytes;
}

std::string record_dtype(const RecordHeader& header) {
  constexpr auto kFamilies = std::to_array<std::string_view>({"int", "uint", "float", "handle", "bfloat"});
  if (header.code == 1 && header.bits == 1) return "bool";
  const std::string family = header.code < kFamilies.size() ? std::string(kFamilies[header.code])
                                                            : fmt::format("custom[{}]", header.code);
  return family + std::to_string(header.bits) + (header.lanes > 1 ? fmt::format("x{}", header.lanes) : "");
}

ir::Payload load_record(const ir::Tensor& tensor, const Source& /*source*/) {
  ir::Payload payload = ir::Payload::of(decode_base64(tensor.bytes, SIZE_MAX));
  payload.bytes.remove_prefix(
      std::min(payload.bytes.size(), sizeof(RecordHeader) + 8 * (tensor.type->dims.size() + 1)));
  return payload;
}

/// False if `record` is not a tensor.
bool fill_constant(ir::Builder& builder, ir::Value& value, std::string_view record) {
  const std::string start = decode_base64(record, kRecordStart);
  RecordHeader header{};
  if (start.size() < sizeof header) return false;
  std::memcpy(&header, start.data(), sizeof header);
  const size_t payload = sizeof header + 8 * (size_t{header.rank} + 1);
  if (header.magic != kRecordMagic || payload > start.size()) return false;
  std::vector<ir::Dim> dims(header.rank);
  for (size_t i = 0; i < dims.size(); ++i) {
    std::memcpy(&dims[i].size, start.data() + sizeof header + 8 * i, 8);
    if (dims[i].size < 0) return false;
  }
  // The graph's comment has the name of a custom dtype, where the record has only its number.
  if (value.type == nullptr) value.type = builder.tensor_type(record_dtype(header), dims);
  const std::vector<ir::Attr> elements =
      ir::decode_small(value.type, std::string_view(start).substr(payload));
  value.data = builder.tensor({.type = value.type,
                               .elements = elements,
                               .bytes = elements.empty() ? record : "",
                               .load = load_record});
  if (!elements.empty()) {
    value.role = ir::ValueRole::Constant;
    value.name = {};
  }
  return true;
}

/// The strings of the JSON array in `text`, which have no escapes.
std::vector<std::string_view> tensor_records(std::string_view text) {
  std::vector<std::string_view> records;
  for (size_t open = text.find_first_of("\"]"); open != std::string_view::npos && text[open] == '"';) {
    const size_t close = text.find('"', open + 1);
    if (close == std::string_view::npos) break;
    records.push_back(text.substr(open + 1, close - open - 1));
    open = text.find_first_of("\"]", close + 1);
  }
  return records;
}

/// The node that `id` points at.
const json::Value& node_at(const json::Value& root, const json::Value& id) {
  return root["nodes"][id.is_int() ? id.as_uint() : SIZE_MAX];
}

/// The ids of the nodes of `meta[relay.Constant]`.
std::span<const json::Value> constant_ids(const json::Value& root) {
  const json::Value& tables = node_at(root, root["root"]);
  for (size_t i = 0; i < tables["keys"].size(); ++i) {
    if (tables["keys"][i].as_string() == "relay.Constant")
      return node_at(root, tables["data"][i])["data"].items();
  }
  return {};
}

}  // namespace

void read_metadata(ir::Builder& builder, size_t begin, size_t end,
                   const std::map<size_t, ir::ValueId>& constants) {
  constexpr std::string_view kRecordsKey = "\"b64ndarrays\"";
  const std::string_view text = builder.source().bytes().substr(begin, end - begin);
  // The records are nearly all of the text, and come after the nodes. The JSON parser is spared them.
  const size_t open = std::min(text.find('{'), text.size());
  const size_t key = std::min(text.find(kRecordsKey, open), text.size());
  const bool has_nodes_first = contains(text.substr(0, key), "\"nodes\"");
  const json::Document document =
      json::Document::salvage(text.substr(open, has_nodes_first ? key - open : text.size()), begin + open);
  const std::vector<std::string_view> records =
      tensor_records(text.substr(std::min(key + kRecordsKey.size(), text.size())));

  const std::span<const json::Value> ids = constant_ids(document.root());
  std::vector<size_t> lost;
  for (const auto& [index, value] : constants) {
    const std::optional<int64_t> record =
        index < ids.size() ? parse_int(node_at(document.root(), ids[index])["attrs"]["data"].as_string())
                           : std::nullopt;
    const bool is_there = record && static_cast<size_t>(*record) < records.size();
    if (!is_there || !fill_constant(builder, builder[value], records[*record])) lost.push_back(index);
  }
  if (lost.empty()) return;
  builder.warn(begin, fmt::format("the metadata is cut short or damaged: it lacks {}, starting with "
                                  "meta[relay.Constant][{}]",
                                  counted(lost.size(), "constant"), lost[0]));
}

}  // namespace irscope::formats::tvm
