#pragma once

// Writes GE's binary messages, for the tests of this folder.

#include "formats/ge/test_support.h"

namespace irscope::formats::ge::wire {

inline std::string varint(uint64_t value) {
  std::string out;
  for (; value >= 128; value >>= 7) out += static_cast<char>(value | 128);
  return out + static_cast<char>(value);
}

inline std::string number(uint64_t field, uint64_t value) { return varint(field << 3) + varint(value); }

inline std::string bytes(uint64_t field, const std::string& value) {
  return varint(field << 3 | 2) + varint(value.size()) + value;
}

/// An entry of the map with that number: 10 in an op, 11 in a graph or a model.
inline std::string attr(uint64_t field, const std::string& key, const std::string& value) {
  return bytes(field, bytes(1, key) + bytes(2, value));
}

inline std::string int8s(uint64_t count) { return number(2, 3) + bytes(3, number(1, count)); }

inline std::string op(const std::string& name, const std::string& type, const std::string& rest = "") {
  return bytes(6, bytes(1, name) + bytes(2, type) + rest + number(20, 1));
}

/// A Const of `count` int8s. `more` are further fields of its tensor's descriptor.
inline std::string constant(const std::string& name, uint64_t count, const std::string& more,
                            const std::string& attrs = "") {
  return op(name, "Const",
            attr(10, "value", bytes(12, bytes(1, int8s(count) + more))) + attrs + bytes(34, int8s(count)));
}

inline std::string graph(const std::string& name, const std::string& ops) {
  return bytes(7, bytes(1, name) + ops);
}

}  // namespace irscope::formats::ge::wire
