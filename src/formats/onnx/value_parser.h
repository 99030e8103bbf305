#pragma once

#include <functional>

#include "base/text.h"
#include "formats/onnx/dtype.h"
#include "formats/onnx/records.h"
#include "formats/onnx/schema.h"
#include "formats/onnx/tensor.h"

namespace irscope::formats::onnx {

/// Parses the messages that hold no graph: types, tensors and the like. Each method takes the value of the
/// field that the reader stands at.
template <proto::Reader R>
class ValueParser {
 public:
  ValueParser(R& in, ir::Builder& builder, std::vector<ExternalUse>& externals)
      : in_(in), builder_(builder), externals_(externals) {}

  Str str() { return builder_.str(in_.string()); }

  /// Reads a string. A long one, such as a compiled kernel, is left in the source.
  ir::Attr text() {
    const std::string_view text = in_.string();
    const std::string_view source = builder_.source().lazy_bytes();
    const bool is_in_source = std::less_equal()(source.data(), text.data()) &&
                              std::less()(text.data(), source.data() + source.size());
    return text.size() > kLongText && is_in_source ? ir::Attr::bytes(text)
                                                   : ir::Attr::string(builder_.str(text));
  }

  /// Appends a string to `attrs`, unless it is empty: many writers set those that they have no use for.
  void add_text(std::vector<ir::Attr>& attrs, std::string_view name) {
    const ir::Attr value = text();
    if (value.as_str().empty() && value.as_bytes().empty()) return;
    attrs.push_back(value.named(builder_.str(name)));
  }

  /// Reads a key with its value.
  ir::Attr entry() {
    Str key;
    ir::Attr value = ir::Attr::string({});
    in_.enter();
    while (const int field = in_.next(schema::entry::kNames)) {
      if (field == schema::entry::kKey) key = str();
      if (field == schema::entry::kValue) value = text();
    }
    return value.named(key);
  }

  /// Appends `items` to `attrs` as one dict, if there are any.
  void add_dict(std::vector<ir::Attr>& attrs, std::string_view name, ir::Attrs items) {
    if (!items.empty()) attrs.push_back(builder_.dict(items).named(builder_.str(name)));
  }

  ValueRecord value_info() {
    namespace f = schema::value_info;
    ValueRecord value{.offset = in_.offset()};
    std::vector<ir::Attr> attrs;
    std::vector<ir::Attr> metadata;
    in_.enter();
    while (const int field = in_.next(f::kNames)) {
      if (field == f::kName) value.name = str();
      if (field == f::kType) value.type = type(&attrs);
      if (field == f::kDocString) add_text(attrs, "doc_string");
      if (field == f::kMetadataProps) metadata.push_back(entry());
    }
    add_dict(attrs, "metadata_props", metadata);
    value.attrs = builder_.store<ir::Attr>(attrs);
    return value;
  }

  /// Returns null if the message is empty. The type's denotation is appended to `notes`, if that is given.
  const ir::Type* type(std::vector<ir::Attr>* notes = nullptr) {
    namespace f = schema::type;
    const ir::Type* type = nullptr;
    in_.enter();
    while (const int field = in_.next(f::kNames)) {
      if (field == f::kTensorType) type = tensor_type("");
      if (field == f::kSparseTensorType) type = tensor_type("sparse");
      if (field == f::kSequenceType) type = container_type("sequence");
      if (field == f::kOptionalType) type = container_type("optional");
      if (field == f::kMapType) type = map_type();
      if (field == f::kOpaqueType) type = opaque_type();
      if (field == f::kDenotation && notes != nullptr) add_text(*notes, "denotation");
      if (field == f::kDenotation && notes == nullptr) in_.skip();
    }
    return type;
  }

  ValueRecord tensor() {
    namespace f = schema::tensor;
    TensorFields fields{.offset = in_.offset()};
    in_.enter();
    while (const int field = in_.next(f::kNames)) {
      switch (field) {
        case f::kDims:
          in_.integers(fields.dims);
          break;
        case f::kDataType:
          fields.dtype = in_.integer();
          break;
        case f::kName:
          fields.name = str();
          break;
        case f::kSegment:
          fields.is_segment = true;
          in_.skip();
          break;
        case f::kDataLocation:
          fields.is_external =
              in_.enumerator(schema::data_location::kNames) == schema::data_location::kExternal;
          break;
        case f::kExternalData:
          fields.external_data.push_back(entry());
          break;
        case f::kDocString:
          add_text(fields.attrs, "doc_string");
          break;
        case f::kMetadataProps:
          fields.metadata.push_back(entry());
          break;
        default:
          contents(field, fields);
      }
    }
    return make_tensor(builder_, fields, externals_);
  }

  ValueRecord sparse_tensor() {
    namespace f = schema::sparse_tensor;
    const size_t offset = in_.offset();
    ValueRecord values{.offset = offset};
    ValueRecord indices;
    std::vector<int64_t> dims;
    in_.enter();
    while (const int field = in_.next(f::kNames)) {
      if (field == f::kValues) values = tensor();
      if (field == f::kIndices) indices = tensor();
      if (field == f::kDims) in_.integers(dims);
    }
    return make_sparse_tensor(builder_, values, indices, dims, offset);
  }

 private:
  static constexpr size_t kLongText = 4096;
  /// No small tensor's numbers take more bytes than this.
  static constexpr size_t kSmallPayload = 1024;
  /// Keeps the text of deeply nested types from growing with the square of their depth.
  static constexpr size_t kLongTypeText = 400;

  /// One field of a tensor's contents.
  void contents(int field, TensorFields& fields) {
    namespace f = schema::tensor;
    // The dims may come later, so the field's own size is the better judge where the reader knows it.
    if constexpr (requires { in_.peek(); }) {
      const std::string_view payload = in_.peek();
      fields.cover(payload);
      if (payload.size() > kSmallPayload) fields.is_bulky = true;
      if (field == f::kRawData) fields.raw_size = payload.size();
    }
    if (fields.is_large()) {
      fields.is_bulky = true;
      if constexpr (requires { in_.peek(); }) {
        in_.skip();
      } else {
        fields.cover(in_.raw());
      }
    } else if (field == f::kRawData) {
      fields.raw = in_.string();
    } else if (field == f::kStringData) {
      fields.strings.push_back(text());
    } else if (field == f::kFloatData) {
      in_.floats32(fields.reals);
    } else if (field == f::kDoubleData) {
      in_.floats64(fields.reals);
    } else {
      in_.integers(fields.integers);
    }
  }

  ir::Dim dim() {
    ir::Dim dim;
    in_.enter();
    while (const int field = in_.next(schema::dim::kNames)) {
      dim = field == schema::dim::kDimValue ? ir::Dim{.size = std::max<int64_t>(in_.integer(), -1)}
                                            : ir::Dim{.symbol = str()};
    }
    return dim;
  }

  const ir::Type* tensor_type(std::string_view layout) {
    ir::Type type{.layout = builder_.str(layout)};
    std::vector<ir::Dim> dims;
    in_.enter();
    while (const int field = in_.next(schema::tensor_type::kNames)) {
      if (field == schema::tensor_type::kElemType) {
        type.dtype = builder_.str(dtype_name(in_.integer()));
        continue;
      }
      type.ranked = true;
      in_.enter();
      while (in_.next(schema::shape::kNames) != 0) dims.push_back(dim());
    }
    type.dims = dims;
    return builder_.type(type);
  }

  static std::string element_text(const ir::Type* type) {
    const std::string text = ir::type_text(type);
    return text.empty() ? "?" : elide(text, kLongTypeText);
  }

  const ir::Type* container_type(std::string_view container) {
    const ir::Type* element = nullptr;
    in_.enter();
    while (in_.next(schema::container_type::kNames) != 0) element = type();
    return builder_.opaque_type(std::string(container) + "<" + element_text(element) + ">");
  }

  const ir::Type* map_type() {
    int64_t key = 0;
    const ir::Type* value = nullptr;
    in_.enter();
    while (const int field = in_.next(schema::map_type::kNames)) {
      if (field == schema::map_type::kKeyType) key = in_.integer();
      if (field == schema::map_type::kValueType) value = type();
    }
    return builder_.opaque_type("map<" + (key != 0 ? dtype_name(key) : "?") + ", " + element_text(value) +
                                ">");
  }

  const ir::Type* opaque_type() {
    Str domain;
    Str name;
    in_.enter();
    while (const int field = in_.next(schema::opaque_type::kNames)) {
      (field == schema::opaque_type::kDomain ? domain : name) = str();
    }
    return builder_.opaque_type("opaque<" + domain.string() + (domain.empty() ? "" : ".") + name.string() +
                                ">");
  }

  R& in_;
  ir::Builder& builder_;
  std::vector<ExternalUse>& externals_;
};

}  // namespace irscope::formats::onnx
