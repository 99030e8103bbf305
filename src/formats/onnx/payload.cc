#include "formats/onnx/payload.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "codec/proto_text.h"
#include "codec/proto_wire.h"
#include "formats/onnx/dtype.h"
#include "formats/onnx/external.h"
#include "formats/onnx/schema.h"
#include "ir/elements.h"

namespace irscope::formats::onnx {
namespace {

/// The fields of any message that hold a TensorProto or a SparseTensorProto.
constexpr auto kTensorHolders = std::to_array<proto::Name>({{5, "initializer"},
                                                            {5, "t"},
                                                            {10, "tensors"},
                                                            {1, "values"},
                                                            {2, "indices"},
                                                            {15, "sparse_initializer"},
                                                            {22, "sparse_tensor"},
                                                            {23, "sparse_tensors"}});
/// The size limit, in bytes, for expanding a sparse tensor to a dense one.
constexpr size_t kLargestDense = size_t{1} << 30;

struct Contents {
  int64_t dtype = 0;
  std::vector<int64_t> dims;
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::map<std::string, std::string, std::less<>> external;
  ir::Payload payload;

  uint64_t entry(std::string_view key, uint64_t otherwise) const {
    const auto found = external.find(key);
    return found != external.end() ? parse_int(found->second).value_or(otherwise) : otherwise;
  }
};

template <proto::Reader R>
void read_external_entry(R& in, Contents& contents) {
  constexpr auto kEntry = std::to_array<proto::Name>({{1, "key"}, {2, "value"}});
  std::array<std::string, 3> entry;
  in.enter();
  while (const int field = in.next(kEntry)) entry[field] = in.string();
  contents.external[entry[1]] = entry[2];
}

template <proto::Reader R>
void read_tensor_field(R& in, int field, Contents& contents) {
  namespace f = schema::tensor;
  if (field == f::kDataType) {
    contents.dtype = in.integer();
  } else if (field == f::kRawData) {
    contents.payload = std::same_as<R, proto::WireReader> ? ir::Payload{nullptr, in.string()}
                                                          : ir::Payload::of(std::string(in.string()));
  } else if (field == f::kStringData) {
    contents.payload.strings.emplace_back(in.string());
  } else if (field == f::kFloatData) {
    in.floats32(contents.reals);
  } else if (field == f::kDoubleData) {
    in.floats64(contents.reals);
  } else if (field == f::kDims || field == f::kInt32Data || field == f::kInt64Data ||
             field == f::kUint64Data) {
    in.integers(field == f::kDims ? contents.dims : contents.integers);
  } else if (field == f::kExternalData) {
    read_external_entry(in, contents);
  } else {
    in.skip();
  }
}

/// `in` stands inside a TensorProto.
template <proto::Reader R>
ir::Payload read_entered_payload(R& in, const Source& source) {
  Contents contents;
  while (const int field = in.next(schema::tensor::kNames)) read_tensor_field(in, field, contents);
  if (const auto location = contents.external.find("location"); location != contents.external.end()) {
    const std::shared_ptr<const Source> file = open_external(source, location->second);
    uint64_t bits = dtype_bits(contents.dtype);
    for (int64_t dim : contents.dims) bits *= static_cast<uint64_t>(dim);
    const auto clamped = [&](uint64_t number) {
      return static_cast<size_t>(std::min<uint64_t>(number, file->size()));
    };
    return {file,
            platform::page_in(file->lazy_bytes().substr(clamped(contents.entry("offset", 0)),
                                                        clamped(contents.entry("length", (bits + 7) / 8))))};
  }
  if (contents.reals.empty() && contents.integers.empty()) return contents.payload;
  return ir::Payload::of(contents.reals.empty() ? raw_from_integers(contents.dtype, contents.integers)
                                                : raw_from_reals(contents.dtype, contents.reals));
}

/// `in` stands at a TensorProto.
template <proto::Reader R>
ir::Payload read_payload(R& in, const Source& source) {
  in.enter();
  return read_entered_payload(in, source);
}

/// Expands a sparse tensor in COO format. Each index is either flat or a row of coordinates.
ir::Payload densify(const ir::Type& type, std::string_view values, std::string_view indices) {
  const size_t width = ir::dtype_bytes(type.dtype);
  const auto count = static_cast<uint64_t>(ir::element_count(&type).value_or(0));
  if (width == 0 || count > kLargestDense / width)
    throw Error("it is sparse, and too large or of too narrow a type to be made dense");
  const size_t stored = values.size() / width;
  const size_t rank = indices.size() == 8 * stored ? 1 : type.dims.size();
  if (indices.size() != 8 * stored * rank) throw Error("it is sparse, and its indices do not fit its values");
  std::string dense(count * width, '\0');
  for (size_t k = 0; k < stored; ++k) {
    size_t position = 0;
    for (size_t axis = 0; axis < rank; ++axis) {
      const auto index =
          static_cast<size_t>(ir::Coding::of("int64")->element(indices, k * rank + axis).as_int());
      const size_t size = rank == 1 ? count : type.dims[axis].size;
      if (index >= size) throw Error(fmt::format("it is sparse, and the index of value {} is outside it", k));
      position = position * size + index;
    }
    dense.replace(position * width, width, values.substr(k * width, width));
  }
  return ir::Payload::of(std::move(dense));
}

/// Calls `read` with the source's kind of reader, standing at the tensor's message.
template <class Read>
auto reread(size_t offset, const Source& source, Read read) {
  const auto from_start = [&](auto in) {
    in.next(kTensorHolders);
    return read(in);
  };
  const std::string_view bytes = source.lazy_bytes().substr(offset);
  return source.is_text() ? from_start(proto::TextReader(bytes)) : from_start(proto::WireReader(bytes));
}

}  // namespace

std::string_view tensor_record(const Source& source, size_t offset) {
  return reread(offset, source, [](auto& in) { return in.raw(); });
}

ir::Payload load_tensor(const ir::Tensor& tensor, const Source& source) {
  return reread(tensor.offset, source, [&](auto& in) { return read_payload(in, source); });
}

ir::Payload load_tensor_file(const Source& source) {
  proto::WireReader in(source.bytes());
  return read_entered_payload(in, source);
}

ir::Payload load_sparse_tensor(const ir::Tensor& tensor, const Source& source) {
  return reread(tensor.offset, source, [&](auto& in) {
    namespace f = schema::sparse_tensor;
    std::array<ir::Payload, 3> parts;
    in.enter();
    while (const int field = in.next(f::kNames)) {
      if (field == f::kDims) {
        in.skip();
      } else {
        parts[field] = read_payload(in, source);
      }
    }
    return densify(*tensor.type, parts[f::kValues].bytes, parts[f::kIndices].bytes);
  });
}

}  // namespace irscope::formats::onnx
