#pragma once

#include <array>
#include <vector>

#include "formats/onnx/schema.h"
#include "ir/builder.h"

namespace irscope::formats::onnx {

/// The fields of one AttributeProto, gathered in any order.
struct AttributeFields {
  Str name;
  Str reference;  ///< The attribute of the function around it that gives its value.
  int type = 0;   ///< An AttributeType; the oldest files have none.
  /// The single values, by AttributeType. Some writers set every one, and some leave out a zero.
  std::array<ir::Attr, schema::attribute_type::kTypeProtos + 1> singles;
  std::vector<ir::Attr> items;
};

/// The value that the fields mean, with its name. A reference is the symbol `@name`.
ir::Attr make_attribute(ir::Builder& builder, const AttributeFields& fields);

}  // namespace irscope::formats::onnx
