#include "formats/onnx/payload.h"

#include "base/text.h"
#include "codec/proto_wire.h"
#include "formats/onnx/dtype.h"
#include "formats/onnx/external.h"
#include "formats/onnx/schema.h"

namespace irscope::formats::onnx {
namespace {

/// The fields of any message that hold a TensorProto.
constexpr auto kTensorHolders =
    std::to_array<proto::Name>({{5, "initializer"}, {10, "tensors"}, {1, "values"}, {2, "indices"}});

struct Contents {
  int64_t dtype = 0;
  std::string_view raw;
  std::vector<int64_t> integers;
  std::vector<double> reals;
  size_t offset = 0;
  size_t length = std::string_view::npos;
};

void read_external_entry(proto::WireReader& in, Contents& contents) {
  constexpr auto kEntry = std::to_array<proto::Name>({{1, "key"}, {2, "value"}});
  std::array<std::string_view, 3> entry;
  in.enter();
  while (const int field = in.next(kEntry)) entry[field] = in.string();
  const std::optional<int64_t> number = parse_int(entry[2]);
  if (number && entry[1] == "offset") contents.offset = *number;
  if (number && entry[1] == "length") contents.length = *number;
}

Contents read_contents(std::string_view bytes) {
  namespace f = schema::tensor;
  proto::WireReader in(bytes);
  Contents contents;
  in.next(kTensorHolders);
  in.enter();
  while (const int field = in.next(f::kNames)) {
    if (field == f::kDataType) contents.dtype = in.integer();
    if (field == f::kRawData) contents.raw = in.string();
    if (field == f::kFloatData) in.floats32(contents.reals);
    if (field == f::kDoubleData) in.floats64(contents.reals);
    if (field == f::kInt32Data || field == f::kInt64Data || field == f::kUint64Data)
      in.integers(contents.integers);
    if (field == f::kExternalData) read_external_entry(in, contents);
  }
  return contents;
}

}  // namespace

ir::Payload load_tensor(const ir::Tensor& tensor, const Source& source) {
  const Contents contents = read_contents(source.bytes().substr(tensor.offset));
  if (!tensor.location.empty()) {
    const std::shared_ptr<const Source> file = open_external(source, tensor.location);
    const size_t size = (ir::element_count(tensor.type).value_or(0) * dtype_bits(contents.dtype) + 7) / 8;
    return {file, file->bytes().substr(std::min(contents.offset, file->bytes().size()),
                                       std::min(contents.length, size))};
  }
  if (!contents.raw.empty()) return {nullptr, contents.raw};
  return ir::Payload::of(contents.reals.empty() ? raw_from_integers(contents.dtype, contents.integers)
                                                : raw_from_reals(contents.dtype, contents.reals));
}

}  // namespace irscope::formats::onnx
