#pragma once

// For tests: writes small ONNX models as protobuf bytes. It spells out the field numbers itself, so that it
// checks the reader's schema and does not share its mistakes.
//
//     const Graph graph = Graph()
//                             .input("x", tensor_type(kFloat, {1, "n"}))
//                             .initializer(Tensor("w", kFloat, {2}).raw<float>({1, 2}))
//                             .node(Node("Gemm", {"x", "w"}, {"y"}).name("/fc/Gemm").integer("transB", 1))
//                             .output("y");
//     const ir::Module module = Model(graph).read();

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/registry.h"

namespace irscope::formats::onnx::test {

enum DataType : uint8_t {
  kFloat = 1,
  kInt8 = 3,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10
};

inline std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

template <class T>
std::string bytes_of(const std::vector<T>& items) {
  const char* first = reinterpret_cast<const char*>(items.data());
  return {first, first + items.size() * sizeof(T)};
}

inline std::string int_field(int number, int64_t value) { return varint(number * 8) + varint(value); }
inline std::string float_field(int number, float value) {
  return varint(number * 8 + 5) + bytes_of<float>({value});
}
/// The tag and the length of a string or a message.
inline std::string field_head(int number, uint64_t length) { return varint(number * 8 + 2) + varint(length); }
inline std::string field(int number, std::string_view bytes) {
  return field_head(number, bytes.size()).append(bytes);
}
inline std::string entry_field(int number, std::string_view key, std::string_view value) {
  return field(number, field(1, key) + field(2, value));
}

/// Fields are written in the order of the calls.
template <class Self>
class Message {
 public:
  /// Appends any encoded fields.
  Self& add(std::string_view fields) {
    bytes_ += fields;
    return static_cast<Self&>(*this);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  friend Self;
  Message() = default;

  std::string bytes_;
};

/// A size or a symbol; -1 is neither.
struct Dim {
  Dim(int size) : fields(size < 0 ? "" : int_field(1, size)) {}
  Dim(const char* symbol) : fields(field(2, symbol)) {}

  std::string fields;
};

inline std::string tensor_type(int dtype, const std::vector<Dim>& dims) {
  std::string shape;
  for (const Dim& dim : dims) shape += field(1, dim.fields);
  return field(1, int_field(1, dtype) + field(2, shape));
}

class Tensor : public Message<Tensor> {
 public:
  Tensor(std::string_view name, int dtype, const std::vector<int64_t>& dims) {
    for (const int64_t dim : dims) add(int_field(1, dim));
    add(int_field(2, dtype) + field(8, name));
  }
  template <class T>
  Tensor& raw(const std::vector<T>& elements) {
    return add(field(9, bytes_of(elements)));
  }
  Tensor& external(std::string_view location) {
    return add(entry_field(13, "location", location) + int_field(14, 1));
  }
};

class Graph;

class Node : public Message<Node> {
 public:
  /// An empty name is an omitted input or output.
  Node(std::string_view type, const std::vector<std::string>& inputs,
       const std::vector<std::string>& outputs) {
    for (const std::string& input : inputs) add(field(1, input));
    for (const std::string& output : outputs) add(field(2, output));
    add(field(4, type));
  }
  Node& name(std::string_view name) { return add(field(3, name)); }
  Node& domain(std::string_view domain) { return add(field(7, domain)); }
  Node& overload(std::string_view overload) { return add(field(8, overload)); }
  Node& metadata(std::string_view key, std::string_view value) { return add(entry_field(9, key, value)); }

  /// `type` is an AttributeType, and `value` has encoded fields of AttributeProto.
  Node& attribute(std::string_view name, int type, const std::string& value) {
    return add(field(5, field(1, name) + value + int_field(20, type)));
  }
  Node& real(std::string_view name, float value) { return attribute(name, 1, float_field(2, value)); }
  Node& integer(std::string_view name, int64_t value) { return attribute(name, 2, int_field(3, value)); }
  Node& string(std::string_view name, std::string_view value) { return attribute(name, 3, field(4, value)); }
  Node& tensor(std::string_view name, const Tensor& value) {
    return attribute(name, 4, field(5, value.bytes()));
  }
  Node& graph(std::string_view name, const Graph& value);
  Node& integers(std::string_view name, const std::vector<int64_t>& values) {
    std::string fields;
    for (const int64_t value : values) fields += int_field(8, value);
    return attribute(name, 7, fields);
  }
};

/// A `type` is an encoded TypeProto, such as `tensor_type` gives.
class Graph : public Message<Graph> {
 public:
  explicit Graph(std::string_view name = "g") { add(field(2, name)); }
  Graph& node(const Node& node) { return add(field(1, node.bytes())); }
  Graph& initializer(const Tensor& tensor) { return add(field(5, tensor.bytes())); }
  Graph& input(std::string_view name, std::string_view type = {}) { return value(11, name, type); }
  Graph& output(std::string_view name, std::string_view type = {}) { return value(12, name, type); }
  Graph& value_info(std::string_view name, std::string_view type) { return value(13, name, type); }

 private:
  Graph& value(int number, std::string_view name, std::string_view type) {
    return add(field(number, field(1, name) + (type.empty() ? "" : field(2, type))));
  }
};

inline Node& Node::graph(std::string_view name, const Graph& value) {
  return attribute(name, 5, field(6, value.bytes()));
}

class Function : public Message<Function> {
 public:
  Function(std::string_view domain, std::string_view name, const std::vector<std::string>& inputs,
           const std::vector<std::string>& outputs) {
    add(field(1, name) + field(10, domain));
    for (const std::string& input : inputs) add(field(4, input));
    for (const std::string& output : outputs) add(field(5, output));
  }
  Function& overload(std::string_view overload) { return add(field(13, overload)); }
  Function& node(const Node& node) { return add(field(7, node.bytes())); }
};

class Model : public Message<Model> {
 public:
  explicit Model(const Graph& graph, int opset = 17) {
    add(int_field(1, 8) + field(2, "test") + field(7, graph.bytes()) + field(8, int_field(2, opset)));
  }
  Model& function(const Function& function) { return add(field(25, function.bytes())); }
  ir::Module read(const std::string& path = "m.onnx") const {
    return read_last(Source::from_bytes(path, bytes()));
  }
};

}  // namespace irscope::formats::onnx::test
