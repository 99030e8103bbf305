#pragma once

// Writes small ProgramDescs for this folder's tests.

#include "base/text.h"
#include "formats/paddle/testing.h"

namespace irscope::formats::paddle {

/// Protobuf's binary encoding.
namespace wire {

inline std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

inline std::string number(uint64_t field, int64_t value) { return varint(field << 3) + varint(value); }

inline std::string bytes(uint64_t field, std::string_view value) {
  return varint(field << 3 | 2) + varint(value.size()) + std::string(value);
}

}  // namespace wire

inline std::string tensor_desc(const std::vector<int64_t>& dims, int dtype = 5) {
  std::string desc = wire::number(1, dtype);
  for (const int64_t size : dims) desc += wire::number(2, size);
  return desc;
}

inline std::string dense_var(std::string_view name, const std::vector<int64_t>& dims,
                             bool is_weight = false) {
  const std::string type = wire::number(1, 7) + wire::bytes(3, wire::bytes(1, tensor_desc(dims)));
  return wire::bytes(3, wire::bytes(1, name) + wire::bytes(2, type) + wire::number(3, is_weight ? 1 : 0));
}

/// Variables of one kind, with no more of a type. By default they are dense tensors.
inline std::string plain_vars(std::string_view names, int kind = 7) {
  std::string vars;
  for (const std::string_view name : split(names, ' ')) {
    vars += wire::bytes(3, wire::bytes(1, name) + wire::bytes(2, wire::number(1, kind)));
  }
  return vars;
}

/// `value` is the encoded fields that hold it.
inline std::string op_attr(std::string_view name, int type, const std::string& value) {
  return wire::bytes(4, wire::bytes(1, name) + wire::number(2, type) + value);
}

inline std::string sub_block(int64_t index) { return op_attr("sub_block", 8, wire::number(12, index)); }

/// Ports are written as "X=a,b Y=".
inline std::string op_desc(std::string_view outputs, std::string_view type, std::string_view inputs,
                           const std::string& attrs = "") {
  std::string op;
  for (const int field : {1, 2}) {
    for (const std::string_view port : split(field == 1 ? inputs : outputs, ' ')) {
      std::string message = wire::bytes(1, port.substr(0, port.find('=')));
      for (const std::string_view name : split(port.substr(port.find('=') + 1), ',')) {
        message += wire::bytes(2, name);
      }
      op += wire::bytes(field, message);
    }
  }
  return wire::bytes(4, op + wire::bytes(3, type) + attrs);
}

inline std::string block_desc(int64_t index, int64_t parent, const std::string& contents) {
  return wire::bytes(1, wire::number(1, index) + wire::number(2, parent) + contents);
}

inline std::string top_block(const std::string& contents) { return block_desc(0, -1, contents); }

}  // namespace irscope::formats::paddle
