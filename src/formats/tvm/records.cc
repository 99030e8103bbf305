#include "formats/tvm/records.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/limits.h"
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

/// Stops after `limit` bytes, or at a character outside the alphabet. JSON may escape a slash.
std::string decode_base64(std::string_view text, size_t limit) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t pending = 0;
  int bits = 0;
  for (char c : text) {
    if (c == '\\') continue;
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
  constexpr auto kFamilies =
      std::to_array<std::string_view>({"int", "uint", "float", "handle", "bfloat", "complex"});
  // DLPack's codes that follow those each stand for one type.
  constexpr auto kWhole =
      std::to_array<std::string_view>({"bool", "float8_e3m4", "float8_e4m3", "float8_e4m3b11fnuz",
                                       "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
                                       "float8_e8m0fnu", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"});
  const std::string lanes = header.lanes > 1 ? fmt::format("x{}", header.lanes) : "";
  if (header.code == 1 && header.bits == 1) return "bool" + lanes;
  if (header.code < kFamilies.size())
    return fmt::format("{}{}{}", kFamilies[header.code], header.bits, lanes);
  if (header.code < kFamilies.size() + kWhole.size())
    return std::string(kWhole[header.code - kFamilies.size()]) + lanes;
  return fmt::format("custom[{}]{}{}", header.code, header.bits, lanes);
}

ir::Payload load_record(const ir::Tensor& tensor, const Source& /*source*/) {
  ir::Payload payload = ir::Payload::of(decode_base64(tensor.bytes, SIZE_MAX));
  payload.bytes.remove_prefix(
      std::min(payload.bytes.size(), sizeof(RecordHeader) + 8 * (tensor.type->dims.size() + 1)));
  return payload;
}

}  // namespace

std::optional<Record> read_record(std::string_view bytes) {
  RecordHeader header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  platform::page_in(bytes.substr(0, kRecordStart));
  std::memcpy(&header, bytes.data(), sizeof header);
  Record record{.dtype = record_dtype(header), .header_size = sizeof header + 8 * (size_t{header.rank} + 1)};
  if (header.magic != kRecordMagic || header.rank > kHighestRank || record.header_size > bytes.size())
    return std::nullopt;
  record.dims.resize(header.rank);
  for (size_t i = 0; i < record.dims.size(); ++i) {
    std::memcpy(&record.dims[i].size, bytes.data() + sizeof header + 8 * i, 8);
    if (record.dims[i].size < 0) return std::nullopt;
  }
  std::memcpy(&record.payload_size, bytes.data() + record.header_size - 8, 8);
  return record;
}

bool fill_constant(ir::Builder& builder, ir::Value& value, std::string_view encoded) {
  const std::string start = decode_base64(encoded, kRecordStart);
  const std::optional<Record> record = read_record(start);
  if (!record) return false;
  // The graph's comment has the name of a custom dtype, where the record has only its number.
  if (value.type == nullptr) value.type = builder.tensor_type(record->dtype, record->dims);
  const std::vector<ir::Attr> elements =
      ir::decode_small(value.type, std::string_view(start).substr(record->header_size));
  value.data = builder.tensor({.type = value.type,
                               .elements = elements,
                               .bytes = elements.empty() ? encoded : "",
                               .load = load_record});
  if (!elements.empty()) {
    value.role = ir::ValueRole::Constant;
    value.name = {};
  }
  return true;
}

}  // namespace irscope::formats::tvm
