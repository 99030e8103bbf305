#include "formats/arrays/safetensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "codec/fixed.h"
#include "codec/json.h"

namespace irscope::formats::arrays {
namespace {

constexpr size_t kTableAt = 8;
constexpr size_t kLongestTable = 100'000'000;  // The format's own limit.

std::string safetensors_dtype(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"BOOL", "bool"},
      {"U8", "uint8"},
      {"U16", "uint16"},
      {"U32", "uint32"},
      {"U64", "uint64"},
      {"I8", "int8"},
      {"I16", "int16"},
      {"I32", "int32"},
      {"I64", "int64"},
      {"F16", "float16"},
      {"BF16", "bfloat16"},
      {"F32", "float32"},
      {"F64", "float64"},
      {"C64", "complex64"},
      {"F8_E4M3", "float8_e4m3fn"},
      {"F8_E4M3FNUZ", "float8_e4m3fnuz"},
      {"F8_E5M2", "float8_e5m2"},
      {"F8_E5M2FNUZ", "float8_e5m2fnuz"},
      {"F8_E8M0", "float8_e8m0fnu"},
      {"F6_E2M3", "float6_e2m3fn"},
      {"F6_E3M2", "float6_e3m2fn"},
      {"F4", "float4_e2m1fn"},
  });
  for (const auto& [own, dtype] : kNames) {
    if (own == name) return std::string(dtype);
  }
  return std::string(name);
}

bool detect_safetensors(const TensorFile& file) {
  const std::string_view bytes = file.source.bytes();
  const auto size = fixed_at<uint64_t>(bytes, 0);
  return bytes.size() > kTableAt && bytes[kTableAt] == '{' && size >= 2 && size <= kLongestTable;
}

/// The elements of all tensors start at `data`. Throws ParseError.
ir::DumpedTensor read_table_entry(const TensorFile& file, const json::Value& entry, size_t data) {
  const json::Value& offsets = entry["data_offsets"];
  if (!entry["shape"].is_array() || !offsets[0].is_int() || !offsets[1].is_int())
    throw ParseError(entry.offset(), "its entry lacks a shape or offsets");
  ir::DumpedTensor tensor{.name = std::string(entry.key()),
                          .dtype = safetensors_dtype(entry["dtype"].as_string()),
                          .location = file.location};
  for (const json::Value& dim : entry["shape"].items())
    tensor.dims.push_back(dim.is_int() ? dim.as_int() : -1);
  const size_t size = tensor_size(tensor.dtype, tensor.dims, entry.offset());
  const uint64_t begin = offsets[0].as_uint();
  const uint64_t end = offsets[1].as_uint();
  if (end < begin || end - begin != size)
    throw ParseError(entry.offset(),
                     fmt::format("it takes {} bytes, but lies from {} to {}", size, begin, end));
  const size_t present = file.source.bytes().size() - data;
  const size_t start = std::min<uint64_t>(begin, present);
  require_bytes(size, present - start, data + start);
  tensor.load = load_byte_range(file.reopen, file.location, data + start, size);
  return tensor;
}

void list_safetensors(const TensorFile& file, TensorListing& listing) {
  const std::string_view bytes = file.source.bytes();
  const size_t data = kTableAt + fixed_at<uint64_t>(bytes, 0);
  require_bytes(data, bytes.size(), 0);
  const json::Document table = json::Document::salvage(bytes.substr(kTableAt, data - kTableAt), kTableAt);
  if (const auto& error = table.error())
    listing.add_error(file.location_at(error->offset()),
                      fmt::format("its table is damaged: {}", error->what()));
  std::vector<const json::Value*> entries;
  for (const json::Value& entry : table.root().items()) {
    if (entry.key() != "__metadata__") entries.push_back(&entry);
  }
  if (entries.empty() && !table.error()) listing.passed_over.push_back(file.location);
  std::ranges::stable_sort(entries, {},
                           [](const json::Value* entry) { return (*entry)["data_offsets"][0].as_uint(); });
  for (const json::Value* entry : entries) {
    try {
      listing.add(read_table_entry(file, *entry, data));
    } catch (const ParseError& fault) {
      listing.add_error(file.location_at(fault.offset()), fmt::format("{}: {}", entry->key(), fault.what()));
    }
  }
}

}  // namespace

const TensorFormat kSafetensors = {"safetensors", detect_safetensors,
                                   [](std::string_view name) { return name.ends_with(".safetensors"); },
                                   list_safetensors};

}  // namespace irscope::formats::arrays
