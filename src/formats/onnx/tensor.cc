#include "formats/onnx/tensor.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/onnx/dtype.h"
#include "formats/onnx/external.h"
#include "formats/onnx/payload.h"

namespace irscope::formats::onnx {
namespace {

const ir::Type* dense_type(ir::Builder& builder, std::string_view dtype, std::span<const int64_t> sizes) {
  std::vector<ir::Dim> dims;
  dims.reserve(sizes.size());
  for (const int64_t size : sizes) dims.push_back({.size = std::max<int64_t>(size, -1)});
  return builder.tensor_type(dtype, dims);
}

/// Whether `size` bytes are what `count` elements take.
bool fills(uint64_t size, uint64_t count, uint64_t bits) {
  return count <= size * 8 && (count * bits + 7) / 8 == size;
}

std::vector<ir::Attr> decode_contents(ir::Builder& builder, TensorFields& fields, const ir::Type* type) {
  const std::optional<int64_t> known_count = ir::element_count(type);
  if (!known_count || fields.is_segment) return {};
  const auto count = static_cast<uint64_t>(*known_count);
  if (!fields.is_bulky && fields.raw.empty()) {
    fields.raw = fields.reals.empty() ? raw_from_integers(fields.dtype, fields.integers)
                                      : raw_from_reals(fields.dtype, fields.reals);
  }
  const size_t size = fields.is_bulky ? fields.raw_size : fields.raw.size();
  const size_t bits = dtype_bits(fields.dtype);
  if (bits > 0 && size > 0 && !fills(size, count, bits)) {
    const std::string name = fields.name.empty() ? "a tensor" : "'" + printable(fields.name) + "'";
    builder.warn(fields.offset, fmt::format("{} has {} of data, which does not fit its type, {}", name,
                                            counted(size, "byte"), ir::type_text(type)));
    return {};
  }
  if (fields.is_bulky || count > kSmallTensor) return {};
  if (fields.strings.size() == count) return fields.strings;
  return size > 0 ? decode_raw(builder, fields.dtype, count, fields.raw) : std::vector<ir::Attr>();
}

std::string_view entry_text(ir::Attrs entries, std::string_view key) {
  const ir::Attr* entry = ir::find_attr(entries, key);
  return entry != nullptr ? entry->as_str().view() : std::string_view();
}

uint64_t entry_size(ir::Attrs entries, std::string_view key) {
  return std::max<int64_t>(parse_int(entry_text(entries, key)).value_or(0), 0);
}

/// Returns the flat position of stored value `k`, or -1 if it is outside the tensor. `indices` has a flat
/// index or a row of coordinates for each value.
int64_t sparse_position(ir::Attrs indices, size_t k, size_t stored, const ir::Type* dense) {
  if (indices.size() == stored) return indices[k].as_int();
  const size_t rank = dense->dims.size();
  if (indices.size() != stored * rank) return -1;
  int64_t position = 0;
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t coordinate = indices[k * rank + axis].as_int();
    if (coordinate < 0 || coordinate >= dense->dims[axis].size) return -1;
    position = position * dense->dims[axis].size + coordinate;
  }
  return position;
}

std::vector<ir::Attr> densified(const ir::Type* dense, ir::Attrs values, ir::Attrs indices) {
  const int64_t count = ir::element_count(dense).value_or(0);
  if (count == 0 || count > static_cast<int64_t>(kSmallTensor)) return {};
  if (values.empty() || indices.empty() || !values[0].is_number()) return {};
  ir::Attr zero = ir::Attr::integer(0);
  if (values[0].kind() == ir::Attr::Kind::Float) zero = ir::Attr::real(0);
  if (values[0].kind() == ir::Attr::Kind::Bool) zero = ir::Attr::boolean(false);
  std::vector<ir::Attr> elements(count, zero);
  for (size_t k = 0; k < values.size(); ++k) {
    const int64_t position = sparse_position(indices, k, values.size(), dense);
    if (position < 0 || position >= count) return {};
    elements[position] = values[k];
  }
  return elements;
}

}  // namespace

bool TensorFields::is_large() const {
  // A complex element takes two entries.
  if (is_bulky || integers.size() + reals.size() + strings.size() > 2 * kSmallTensor) return true;
  double count = 1;
  for (const int64_t dim : std::span(dims).first(std::min(dims.size(), kSmallTensor))) count *= dim;
  return count > kSmallTensor;
}

void TensorFields::cover(std::string_view part) {
  if (part.empty()) return;
  payload = payload.empty() ? part : std::string_view(&payload.front(), &part.back() + 1);
}

ValueRecord make_tensor(ir::Builder& builder, TensorFields& fields, std::vector<ExternalUse>& externals) {
  ir::Tensor tensor{.type = dense_type(builder, dtype_name(fields.dtype), fields.dims),
                    .bytes = fields.payload,
                    .offset = fields.offset,
                    .load = load_tensor};
  std::vector<ir::Attr> elements = decode_contents(builder, fields, tensor.type);
  tensor.elements = elements;
  const ir::Attrs entries = fields.external_data;
  if (fields.is_external) {
    tensor.location = builder.str(entry_text(entries, "location"));
    const uint64_t start = entry_size(entries, "offset");
    const std::string_view file = external_bytes(builder, tensor.location, externals);
    externals.push_back({tensor.location, start + entry_size(entries, "length"), fields.offset, file});
    const auto count = static_cast<uint64_t>(ir::element_count(tensor.type).value_or(0));
    const uint64_t size = (count * dtype_bits(fields.dtype) + 7) / 8;
    if (start <= file.size() && size <= file.size() - start && fills(size, count, dtype_bits(fields.dtype)))
      tensor.bytes = file.substr(start, size);
    if (count <= kSmallTensor && !tensor.bytes.empty())
      tensor.elements = elements = decode_raw(builder, fields.dtype, count, platform::page_in(tensor.bytes));
  }
  if (!entries.empty()) fields.attrs.push_back(builder.dict(entries).named(builder.str("external_data")));
  if (!fields.metadata.empty()) {
    fields.attrs.push_back(builder.dict(fields.metadata).named(builder.str("metadata_props")));
  }
  return {fields.name, tensor.type, builder.tensor(tensor), builder.store<ir::Attr>(fields.attrs),
          fields.offset};
}

ValueRecord make_sparse_tensor(ir::Builder& builder, const ValueRecord& values, const ValueRecord& indices,
                               std::span<const int64_t> dims, size_t offset) {
  ir::Tensor dense = values.data != nullptr ? *values.data : ir::Tensor();
  dense.type = dense_type(builder, values.type != nullptr ? values.type->dtype : Str(), dims);
  const std::vector<ir::Attr> elements =
      densified(dense.type, dense.elements, indices.data != nullptr ? indices.data->elements : ir::Attrs());
  dense.elements = elements;
  dense.load = load_sparse_tensor;
  dense.offset = offset;
  dense.bytes = tensor_record(builder.source(), offset);  // The indices are contents too.
  std::vector<ir::Attr> attrs(values.attrs.begin(), values.attrs.end());
  if (values.data != nullptr) attrs.push_back(ir::Attr::tensor(values.data).named(builder.str("values")));
  if (indices.data != nullptr) attrs.push_back(ir::Attr::tensor(indices.data).named(builder.str("indices")));
  return {values.name, dense.type, builder.tensor(dense), builder.store<ir::Attr>(attrs), values.offset};
}

const ir::Tensor* constant_from(ir::Builder& builder, const ir::Attr& attr) {
  const std::string_view name = attr.name();
  if (name == "value") return attr.as_tensor();
  if (name == "sparse_value") return attr.items().empty() ? nullptr : attr.items()[0].as_tensor();
  std::string_view dtype;
  if (ir::is_among(name, "value_float value_floats")) dtype = "float32";
  if (ir::is_among(name, "value_int value_ints")) dtype = "int64";
  if (ir::is_among(name, "value_string value_strings")) dtype = "string";
  // A symbol refers to an attribute of the function around the op.
  if (dtype.empty() || attr.kind() == ir::Attr::Kind::Symbol) return nullptr;
  if (attr.kind() != ir::Attr::Kind::List) {
    const ir::Attr element = attr.named({});
    return builder.tensor({.type = builder.tensor_type(dtype, {}), .elements = {&element, 1}});
  }
  const int64_t count = std::ssize(attr.items());
  return builder.tensor({.type = dense_type(builder, dtype, {&count, 1}),
                         .elements = attr.items().size() <= kSmallTensor ? attr.items() : ir::Attrs()});
}

}  // namespace irscope::formats::onnx
