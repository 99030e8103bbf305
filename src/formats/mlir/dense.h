#pragma once

// The elements of constants, which MLIR writes as numbers in brackets or as a string of hex digits.

#include "ir/builder.h"

namespace irscope::formats::mlir {

/// A literal as an element of that dtype. Of a float, `0x7F800000` is the bits. None if it is no number that
/// fits.
ir::Attr number_as(std::string_view literal, std::string_view dtype);

/// From what is between the brackets of `dense<...>`.
const ir::Tensor* dense_tensor(ir::Builder& builder, const ir::Type* type, std::string_view written);

/// From the string of a resource, which is empty if the file does not have it.
const ir::Tensor* resource_tensor(ir::Builder& builder, const ir::Type* type, std::string_view name,
                                  std::string_view blob);

}  // namespace irscope::formats::mlir
