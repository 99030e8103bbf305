#include "formats/megengine/tensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/payloads.h"
#include "ir/elements.h"

namespace irscope::formats::megengine {
namespace {

struct DTypeName {
  std::string_view own;
  std::string_view storage;
};

// By code. The IntB types hold odd numbers or levels, which no NumPy dtype does.
constexpr auto kDTypes = std::to_array<DTypeName>({
    {"Float32", "float32"},     {"Uint8", "uint8"},        {"Int8", "int8"},
    {"Int16", "int16"},         {"Int32", "int32"},        {"IntB1", "IntB1"},
    {"IntB2", "IntB2"},         {"IntB4", "IntB4"},        {"Byte", "uint8"},
    {"Float16", "float16"},     {"UintB4", "uint4"},       {"Quantized8Asymm", "uint8"},
    {"QuantizedS32", "int32"},  {"QuantizedS8", "int8"},   {"Quantized4Asymm", "uint4"},
    {"QuantizedS4", "int4"},    {"QuantizedS16", "int16"}, {"BFloat16", "bfloat16"},
    {"Bool", "bool"},           {"Uint16", "uint16"},      {"QuantizedS1", "int8"},
    {"Complex64", "complex64"},
});

const ir::Type* type_of_record(ir::Builder& b, const TensorRecord& record) {
  if (record.shape.empty() && !record.dtype) return nullptr;
  std::vector<ir::Dim> dims(record.shape.size());
  for (size_t i = 0; i < dims.size(); ++i) dims[i].size = record.shape[i];
  return b.type({.ranked = !dims.empty(),
                 .dtype = b.str(record.dtype ? record.dtype->storage() : ""),
                 .dims = dims,
                 .layout = b.str(record.layout)});
}

}  // namespace

std::string DType::storage() const {
  return code < kDTypes.size() ? std::string(kDTypes[code].storage) : fmt::format("dtype {}", code);
}

std::string DType::text() const {
  if (!scale || code >= kDTypes.size()) return storage();
  const std::string_view name = kDTypes[code].own;
  return fmt::format("{}(scale={}{})", name, *scale,
                     name.ends_with("Asymm") ? fmt::format(", zero_point={}", zero_point) : "");
}

DType read_dtype(const Table& table) {
  DType dtype{table.scalar<uint8_t>(0)};
  if (table.scalar<uint8_t>(1) == 1) {
    dtype.scale = table.table(2).scalar<float>(0);
    dtype.zero_point = table.table(2).scalar<uint8_t>(1);
  }
  return dtype;
}

std::string_view storage_of(std::string_view name) {
  const auto found = std::ranges::find(kDTypes, name, &DTypeName::own);
  return found != kDTypes.end() ? found->storage : name;
}

const ir::Tensor* make_tensor(ir::Builder& b, const TensorRecord& record) {
  if (!record.bytes) return nullptr;
  ir::Tensor tensor{.type = type_of_record(b, record), .bytes = *record.bytes, .offset = record.offset};
  const ir::Coding* coding = record.dtype ? ir::Coding::of(record.dtype->storage()) : nullptr;
  const std::optional<int64_t> count = ir::element_count(tensor.type);
  std::vector<ir::Attr> elements;
  if (coding != nullptr && count && coding->fills(tensor.bytes.size(), *count)) {
    elements = ir::decode_small(tensor.type, tensor.bytes);
    tensor.elements = elements;
    tensor.load = load_plain;
  } else if (coding != nullptr && coding->bits >= 8 && record.layout.empty() && !record.shape.empty()) {
    b.warn(record.offset, fmt::format("a tensor of {} has {}: it is damaged, or was saved compressed",
                                      ir::type_text(tensor.type), counted(tensor.bytes.size(), "byte")));
  }
  return b.tensor(tensor);
}

void describe_value(ir::Builder& b, ir::ValueId id, const TensorRecord& record) {
  ir::Value& value = b[id];
  if (!record.name.empty()) value.name = b.str(record.name);
  if (!record.device.empty()) value.device = b.str(record.device);
  if (const ir::Type* type = type_of_record(b, record)) value.type = type;
  if (record.dtype && record.dtype->scale && ir::find_attr(value.attrs, "quantization") == nullptr) {
    append_attr(b, value.attrs, "quantization", ir::Attr::symbol(b.str(record.dtype->text())));
  }
}

void attach_tensors(ir::Builder& b, ir::OpId op, const std::vector<TensorRecord>& records) {
  const ir::OpKind kind = b[op].kind;
  const bool is_source =
      kind == ir::OpKind::Input || kind == ir::OpKind::Parameter || kind == ir::OpKind::Constant;
  std::vector<ir::Attr> others;
  for (size_t i = 0; i < records.size(); ++i) {
    const ir::Tensor* tensor = make_tensor(b, records[i]);
    const bool is_result = is_source && i < b[op].results.size();
    if (is_result) describe_value(b, b[op].results[i], records[i]);
    if (is_result && kind != ir::OpKind::Input) {
      ir::Value& value = b[b[op].results[i]];
      value.data = tensor;
      // A diff looks at the contents of an op's first result alone, and at the attributes of all.
      if (i > 0 && tensor != nullptr) append_attr(b, value.attrs, "value", ir::Attr::tensor(tensor));
    } else if (tensor != nullptr) {
      others.push_back(ir::Attr::tensor(tensor));
    }
  }
  if (!others.empty()) append_attr(b, b[op].attrs, "tensors", b.list(others));
}

void append_attr(ir::Builder& b, ir::Attrs& attrs, std::string_view name, ir::Attr value) {
  std::vector<ir::Attr> all(attrs.begin(), attrs.end());
  all.push_back(value.named(b.str(name)));
  attrs = b.store<ir::Attr>(all);
}

ir::Attr version_attr(ir::Builder& b, uint32_t version) {
  return ir::Attr::string(
      b.str(fmt::format("{}.{}.{}", version / 100000, version / 100 % 1000, version % 100)));
}

}  // namespace irscope::formats::megengine
