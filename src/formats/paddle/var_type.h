#pragma once

// VarType of Paddle's framework.proto, which both a .pdmodel and a .pdiparams use to describe a tensor.

#include <array>
#include <vector>

#include "codec/proto.h"
#include "ir/builder.h"

namespace irscope::formats::paddle {

/// One enum holds both the element types and the kinds of variable.
namespace var_type {
enum : uint8_t {
  kDense = 7,
  kSelectedRows = 8,
  kFeed = 9,
  kFetch = 10,
  kArray = 13,
  kSparseCoo = 30,
  kSparseCsr = 31
};
proto::Names names();
/// NumPy's name of an element type, Paddle's in lower case of a kind, and "type N" of an unknown number.
std::string text(int number);
}  // namespace var_type

struct TensorDesc {
  int dtype = -1;
  std::vector<int64_t> dims;
};

/// Reads the current message.
template <proto::Reader R>
TensorDesc read_tensor_desc(R& in) {
  static constexpr auto kFields = std::to_array<proto::Name>({{1, "data_type"}, {2, "dims"}});
  TensorDesc desc;
  while (const int field = in.next(kFields)) {
    if (field == 1) desc.dtype = in.enumerator(var_type::names());
    if (field == 2) in.integers(desc.dims);
  }
  return desc;
}

const ir::Type* tensor_type(ir::Builder& builder, const TensorDesc& desc, std::string_view layout = {});

}  // namespace irscope::formats::paddle
