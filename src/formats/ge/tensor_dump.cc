#include "formats/ge/tensor_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "codec/fixed.h"
#include "codec/proto_wire.h"
#include "formats/ge/dtypes.h"
#include "formats/ge/tensor_dump_layout.h"

// The file is a 64-bit length, a DumpData message of that length, and the bytes of each operand and then of
// each result.

namespace irscope::formats::ge {
namespace {

constexpr size_t kDumpDataAt = 8;

struct DumpedSlot {
  int64_t dtype = 0;
  DumpedLayout layout;
  uint64_t size = 0;
  std::string origin;  ///< "op:0" in the graph before fusion.
};

struct DumpData {
  std::string op_name;
  uint64_t time = 0;
  std::vector<DumpedSlot> operands;
  std::vector<DumpedSlot> results;
};

void read_dumped_shape(proto::WireReader& in, std::vector<int64_t>& dims) {
  constexpr auto kFields = std::to_array<proto::Name>({{1, "dim"}});
  in.enter();
  while (in.next(kFields) != 0) in.integers(dims);
}

void read_original_op(proto::WireReader& in, DumpedSlot& slot) {
  constexpr auto kFields = std::to_array<proto::Name>({{1, "name"}, {2, "output_index"}, {4, "format"}});
  std::string_view name;
  int64_t index = 0;
  in.enter();
  while (const int field = in.next(kFields)) {
    if (field == 1) name = in.string();
    if (field == 2) index = in.integer();
    if (field == 4) slot.layout.origin_format = in.integer();
  }
  if (name.empty()) return;
  slot.origin = fmt::format("{}:{}", name, index);
  if (!slot.layout.origin_format)
    slot.layout.origin_format = 0;  // Protobuf leaves out a zero, which is NCHW.
}

DumpedSlot read_dumped_slot(proto::WireReader& in, bool is_operand) {
  enum : uint8_t { kDtype = 1, kFormat, kShape, kOriginalOp, kData, kSize, kOriginalShape, kSubFormat };
  constexpr auto kFields = std::to_array<proto::Name>({{kDtype, "data_type"},
                                                       {kFormat, "format"},
                                                       {kShape, "shape"},
                                                       {kOriginalOp, "original_op"},
                                                       {kData, "data"},
                                                       {kSize, "size"},
                                                       {kOriginalShape, "original_shape"},
                                                       {kSubFormat, "sub_format"}});
  DumpedSlot slot;
  in.enter();
  while (int field = in.next(kFields)) {
    if (is_operand && field >= kOriginalOp) ++field;  // An operand lacks that field, and the rest move up.
    if (field == kDtype) slot.dtype = in.integer();
    if (field == kFormat) slot.layout.format = in.integer();
    if (field == kShape) read_dumped_shape(in, slot.layout.dims);
    if (field == kOriginalOp) read_original_op(in, slot);
    if (field == kSize) slot.size = in.integer();
    if (field == kOriginalShape) read_dumped_shape(in, slot.layout.origin_dims);
    if (field == kSubFormat) slot.layout.sub_format = in.integer();
  }
  return slot;
}

/// Returns nothing unless `bytes` start with a complete DumpData message.
std::optional<DumpData> read_dump_data(std::string_view bytes) {
  enum : uint8_t { kTime = 2, kOutput = 3, kInput = 4, kOpName = 6 };
  constexpr auto kFields = std::to_array<proto::Name>(
      {{kTime, "dump_time"}, {kOutput, "output"}, {kInput, "input"}, {kOpName, "op_name"}});
  const auto size = fixed_at<uint64_t>(bytes, 0);
  if (bytes.size() <= kDumpDataAt || size > bytes.size() - kDumpDataAt) return std::nullopt;
  DumpData data;
  try {
    proto::WireReader in(bytes.substr(kDumpDataAt, size));
    while (const int field = in.next(kFields)) {
      if (field == kTime) data.time = in.integer();
      if (field == kOutput) data.results.push_back(read_dumped_slot(in, /*is_operand=*/false));
      if (field == kInput) data.operands.push_back(read_dumped_slot(in, /*is_operand=*/true));
      if (field == kOpName) data.op_name = in.string();
    }
  } catch (const ParseError&) {
    return std::nullopt;
  }
  if (data.results.empty() && data.operands.empty() && data.op_name.empty()) return std::nullopt;
  return data;
}

struct OpDumpName {
  std::string_view op_type;
  std::string_view op_name;  ///< With its dots and slashes turned into underscores.
  uint64_t time = 0;
};

/// Reads "<type>.<name>.<task>.<stream>.<time>"; early versions have no stream.
std::optional<OpDumpName> parse_op_dump_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  const auto is_number = [](std::string_view part) { return parse_int(part).has_value(); };
  if (parts.size() < 4 || !std::all_of(parts.begin() + 2, parts.end(), is_number)) return std::nullopt;
  return OpDumpName{parts[0], parts[1], static_cast<uint64_t>(parse_int(parts.back()).value_or(0))};
}

/// Returns the dtype in which the elements are stored.
std::string dumped_dtype(int64_t number) {
  const std::string dtype(dtype_of_field(number));
  if (dtype.empty()) return fmt::format("number {}", number);
  if (dtype.starts_with('q')) return dtype.substr(1);
  if (dtype == "float8_e8m0") return dtype + "fnu";
  return dtype.starts_with("float6") || dtype == "float4_e2m1" ? dtype + "fn" : dtype;
}

/// Sets the dtype, the dims and `load`, and gives a warning if there is one. Throws ParseError.
std::string find_slot_elements(const TensorFile& file, const DumpedSlot& slot, size_t offset,
                               ir::DumpedTensor& tensor) {
  tensor.dtype = dumped_dtype(slot.dtype);
  tensor.dims = slot.layout.dims;
  const size_t size = tensor_size(tensor.dtype, tensor.dims, offset);
  require_bytes(size, std::min<uint64_t>(slot.size, file.source.bytes().size() - offset),
                offset);  // Padding may follow.
  tensor.load = load_byte_range(file.reopen, file.location, offset, size);
  DumpedLayout layout = slot.layout;
  if (std::ranges::any_of(layout.origin_dims, [](int64_t dim) { return dim < 0; }))
    layout.origin_dims.clear();
  tensor_size(tensor.dtype, layout.origin_dims, offset);
  InverseLayout inverse = invert_layout(layout);
  tensor.is_in_device_layout = inverse.axes.empty() && !inverse.warning.empty();
  if (inverse.axes.empty()) return inverse.warning;
  const size_t width = tensor_size(tensor.dtype, std::array<int64_t, 1>{8}, offset) / 8;
  tensor.is_in_device_layout = width == 0;
  if (width == 0) return "it stays in the device's layout: its elements are narrower than a byte";
  tensor.dims = layout.origin_dims;
  tensor.load = [stored = std::move(tensor.load), axes = std::move(inverse.axes), width] {
    return rearrange(stored().bytes, axes, width);
  };
  return inverse.warning;
}

/// Lists the tensors of `slots`, copying their common fields from `op`. Moves `offset` past them, but not
/// past the file's end.
void list_slots(const TensorFile& file, std::span<const DumpedSlot> slots, const ir::DumpedTensor& op,
                uint64_t time, size_t& offset, TensorListing& listing) {
  for (uint32_t port = 0; port < slots.size(); ++port) {
    const DumpedSlot& slot = slots[port];
    if (slot.size == 0 && slot.dtype == 0) continue;  // An optional slot that is not connected.
    ir::DumpedTensor tensor = op;
    tensor.name = fmt::format("{}:{}{}", op.op_name, op.is_operand ? "in" : "", port);
    tensor.value_name = slot.origin;
    tensor.port = port;
    try {
      const std::string warning = find_slot_elements(file, slot, offset, tensor);
      if (!warning.empty())
        listing.warn(file.location_at(offset), fmt::format("{}: {}", tensor.name, warning));
      listing.add(tensor, time);
    } catch (const ParseError& error) {
      listing.add_error(file.location_at(offset), fmt::format("{}: {}", tensor.name, error.what()));
    }
    offset += std::min<uint64_t>(slot.size, file.source.bytes().size() - offset);
  }
}

void list_op_dump(const TensorFile& file, TensorListing& listing) {
  const DumpData data = read_dump_data(file.source.bytes()).value_or(DumpData());
  if (data.operands.empty() && data.results.empty()) listing.passed_over.push_back(file.location);
  const OpDumpName named =
      parse_op_dump_name(file.base_name()).value_or(OpDumpName{.op_name = file.base_name()});
  const uint64_t time = data.time != 0 ? data.time : named.time;
  ir::DumpedTensor op{.location = file.location,
                      .op_name = data.op_name.empty() ? std::string(named.op_name) : data.op_name,
                      .op_type = std::string(named.op_type),
                      .is_operand = true};
  size_t offset = kDumpDataAt + fixed_at<uint64_t>(file.source.bytes(), 0);
  list_slots(file, data.operands, op, time, offset, listing);
  op.is_operand = false;
  list_slots(file, data.results, op, time, offset, listing);
}

}  // namespace

// The reference data of a framework is "<name>.<port>.<time>.npy". A converted operator dump is its own name,
// then ".output.<port>" or ".input.<port>", and perhaps a layout and a shape.
void decode_npy_name(std::string_view file_name, TensorListing::Entry& entry) {
  constexpr size_t kLeastTimeDigits = 13;
  const std::vector<std::string_view> parts = split(file_name, '.');
  const auto stamp = std::ranges::find_if(
      parts, [](std::string_view part) { return part.size() >= kLeastTimeDigits && parse_int(part); });
  const auto before = static_cast<size_t>(stamp - parts.begin());
  if (stamp == parts.end() || before < 2) return;
  const size_t after = parts.size() - before - 1;
  const bool is_converted = after >= 3 && (stamp[1] == "output" || stamp[1] == "input");
  const std::optional<int64_t> port = parse_int(is_converted ? stamp[2] : stamp[-1]);
  if (!port || *port < 0 || *port > UINT32_MAX || (!is_converted && after != 1)) return;
  ir::DumpedTensor& tensor = entry.tensor;
  tensor.op_name = is_converted ? parts[1] : file_name.substr(0, stamp[-1].data() - file_name.data() - 1);
  tensor.op_type = is_converted ? parts[0] : "";
  tensor.is_operand = is_converted && stamp[1] == "input";
  tensor.port = *port;
  tensor.name = fmt::format("{}:{}{}", tensor.op_name, tensor.is_operand ? "in" : "", *port);
  entry.time = parse_int(*stamp).value_or(0);
}

const TensorFormat kTensorDump = {
    "ascend-dump", [](const TensorFile& file) { return read_dump_data(file.source.bytes()).has_value(); },
    [](std::string_view name) { return parse_op_dump_name(name).has_value(); }, list_op_dump};

}  // namespace irscope::formats::ge
