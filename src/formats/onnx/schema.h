#pragma once

// The parts of onnx.proto that are read: a namespace for each message or enum, with its numbers and, for
// protobuf text, its names.

#include <array>

#include "codec/proto.h"

namespace irscope::formats::onnx::schema {

namespace model {
enum : uint8_t {
  kIrVersion = 1,
  kProducerName = 2,
  kProducerVersion = 3,
  kDomain = 4,
  kModelVersion = 5,
  kDocString = 6,
  kGraph = 7,
  kOpsetImport = 8,
  kMetadataProps = 14,
  kTrainingInfo = 20,
  kFunctions = 25,
  kConfiguration = 26
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kIrVersion, "ir_version"},
                                                           {kProducerName, "producer_name"},
                                                           {kProducerVersion, "producer_version"},
                                                           {kDomain, "domain"},
                                                           {kModelVersion, "model_version"},
                                                           {kDocString, "doc_string"},
                                                           {kGraph, "graph"},
                                                           {kOpsetImport, "opset_import"},
                                                           {kMetadataProps, "metadata_props"},
                                                           {kTrainingInfo, "training_info"},
                                                           {kFunctions, "functions"},
                                                           {kConfiguration, "configuration"}});
}  // namespace model

namespace opset {
enum : uint8_t { kDomain = 1, kVersion = 2 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kDomain, "domain"}, {kVersion, "version"}});
}  // namespace opset

namespace entry {
enum : uint8_t { kKey = 1, kValue = 2 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kKey, "key"}, {kValue, "value"}});
}  // namespace entry

namespace graph {
enum : uint8_t {
  kNode = 1,
  kName = 2,
  kInitializer = 5,
  kDocString = 10,
  kInput = 11,
  kOutput = 12,
  kValueInfo = 13,
  kQuantizationAnnotation = 14,
  kSparseInitializer = 15,
  kMetadataProps = 16
};
inline constexpr auto kNames =
    std::to_array<proto::Name>({{kNode, "node"},
                                {kName, "name"},
                                {kInitializer, "initializer"},
                                {kDocString, "doc_string"},
                                {kInput, "input"},
                                {kOutput, "output"},
                                {kValueInfo, "value_info"},
                                {kQuantizationAnnotation, "quantization_annotation"},
                                {kSparseInitializer, "sparse_initializer"},
                                {kMetadataProps, "metadata_props"}});
}  // namespace graph

namespace annotation {
enum : uint8_t { kTensorName = 1, kQuantParameterTensorNames = 2 };
inline constexpr auto kNames = std::to_array<proto::Name>(
    {{kTensorName, "tensor_name"}, {kQuantParameterTensorNames, "quant_parameter_tensor_names"}});
}  // namespace annotation

namespace function {
enum : uint8_t {
  kName = 1,
  kInput = 4,
  kOutput = 5,
  kAttribute = 6,
  kNode = 7,
  kDocString = 8,
  kOpsetImport = 9,
  kDomain = 10,
  kAttributeProto = 11,
  kValueInfo = 12,
  kOverload = 13,
  kMetadataProps = 14
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kName, "name"},
                                                           {kInput, "input"},
                                                           {kOutput, "output"},
                                                           {kAttribute, "attribute"},
                                                           {kNode, "node"},
                                                           {kDocString, "doc_string"},
                                                           {kOpsetImport, "opset_import"},
                                                           {kDomain, "domain"},
                                                           {kAttributeProto, "attribute_proto"},
                                                           {kValueInfo, "value_info"},
                                                           {kOverload, "overload"},
                                                           {kMetadataProps, "metadata_props"}});
}  // namespace function

namespace node {
enum : uint8_t {
  kInput = 1,
  kOutput = 2,
  kName = 3,
  kOpType = 4,
  kAttribute = 5,
  kDocString = 6,
  kDomain = 7,
  kOverload = 8,
  kMetadataProps = 9,
  kDeviceConfigurations = 10
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kInput, "input"},
                                                           {kOutput, "output"},
                                                           {kName, "name"},
                                                           {kOpType, "op_type"},
                                                           {kAttribute, "attribute"},
                                                           {kDocString, "doc_string"},
                                                           {kDomain, "domain"},
                                                           {kOverload, "overload"},
                                                           {kMetadataProps, "metadata_props"},
                                                           {kDeviceConfigurations, "device_configurations"}});
}  // namespace node

namespace attribute {
enum : uint8_t {
  kName = 1,
  kF = 2,
  kI = 3,
  kS = 4,
  kT = 5,
  kG = 6,
  kFloats = 7,
  kInts = 8,
  kStrings = 9,
  kTensors = 10,
  kGraphs = 11,
  kTp = 14,
  kTypeProtos = 15,
  kType = 20,
  kRefAttrName = 21,
  kSparseTensor = 22,
  kSparseTensors = 23
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kName, "name"},
                                                           {kF, "f"},
                                                           {kI, "i"},
                                                           {kS, "s"},
                                                           {kT, "t"},
                                                           {kG, "g"},
                                                           {kFloats, "floats"},
                                                           {kInts, "ints"},
                                                           {kStrings, "strings"},
                                                           {kTensors, "tensors"},
                                                           {kGraphs, "graphs"},
                                                           {kTp, "tp"},
                                                           {kTypeProtos, "type_protos"},
                                                           {kType, "type"},
                                                           {kRefAttrName, "ref_attr_name"},
                                                           {kSparseTensor, "sparse_tensor"},
                                                           {kSparseTensors, "sparse_tensors"}});
}  // namespace attribute

namespace attribute_type {
enum : uint8_t {
  kFloat = 1,
  kInt = 2,
  kString = 3,
  kTensor = 4,
  kGraph = 5,
  kFloats = 6,
  kInts = 7,
  kStrings = 8,
  kTensors = 9,
  kGraphs = 10,
  kSparseTensor = 11,
  kSparseTensors = 12,
  kTypeProto = 13,
  kTypeProtos = 14
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kFloat, "FLOAT"},
                                                           {kInt, "INT"},
                                                           {kString, "STRING"},
                                                           {kTensor, "TENSOR"},
                                                           {kGraph, "GRAPH"},
                                                           {kFloats, "FLOATS"},
                                                           {kInts, "INTS"},
                                                           {kStrings, "STRINGS"},
                                                           {kTensors, "TENSORS"},
                                                           {kGraphs, "GRAPHS"},
                                                           {kSparseTensor, "SPARSE_TENSOR"},
                                                           {kSparseTensors, "SPARSE_TENSORS"},
                                                           {kTypeProto, "TYPE_PROTO"},
                                                           {kTypeProtos, "TYPE_PROTOS"}});
}  // namespace attribute_type

namespace value_info {
enum : uint8_t { kName = 1, kType = 2, kDocString = 3, kMetadataProps = 4 };
inline constexpr auto kNames = std::to_array<proto::Name>(
    {{kName, "name"}, {kType, "type"}, {kDocString, "doc_string"}, {kMetadataProps, "metadata_props"}});
}  // namespace value_info

namespace type {
enum : uint8_t {
  kTensorType = 1,
  kSequenceType = 4,
  kMapType = 5,
  kDenotation = 6,
  kOpaqueType = 7,
  kSparseTensorType = 8,
  kOptionalType = 9
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kTensorType, "tensor_type"},
                                                           {kSequenceType, "sequence_type"},
                                                           {kMapType, "map_type"},
                                                           {kDenotation, "denotation"},
                                                           {kOpaqueType, "opaque_type"},
                                                           {kSparseTensorType, "sparse_tensor_type"},
                                                           {kOptionalType, "optional_type"}});
}  // namespace type

namespace tensor_type {
enum : uint8_t { kElemType = 1, kShape = 2 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kElemType, "elem_type"}, {kShape, "shape"}});
}  // namespace tensor_type

namespace shape {
enum : uint8_t { kDim = 1 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kDim, "dim"}});
}  // namespace shape

namespace dim {
enum : uint8_t { kDimValue = 1, kDimParam = 2 };
inline constexpr auto kNames =
    std::to_array<proto::Name>({{kDimValue, "dim_value"}, {kDimParam, "dim_param"}});
}  // namespace dim

namespace container_type {
enum : uint8_t { kElemType = 1 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kElemType, "elem_type"}});
}  // namespace container_type

namespace map_type {
enum : uint8_t { kKeyType = 1, kValueType = 2 };
inline constexpr auto kNames =
    std::to_array<proto::Name>({{kKeyType, "key_type"}, {kValueType, "value_type"}});
}  // namespace map_type

namespace opaque_type {
enum : uint8_t { kDomain = 1, kName = 2 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kDomain, "domain"}, {kName, "name"}});
}  // namespace opaque_type

namespace tensor {
enum : uint8_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloatData = 4,
  kInt32Data = 5,
  kStringData = 6,
  kInt64Data = 7,
  kName = 8,
  kRawData = 9,
  kDoubleData = 10,
  kUint64Data = 11,
  kDocString = 12,
  kExternalData = 13,
  kDataLocation = 14,
  kMetadataProps = 16
};
inline constexpr auto kNames = std::to_array<proto::Name>({{kDims, "dims"},
                                                           {kDataType, "data_type"},
                                                           {kSegment, "segment"},
                                                           {kFloatData, "float_data"},
                                                           {kInt32Data, "int32_data"},
                                                           {kStringData, "string_data"},
                                                           {kInt64Data, "int64_data"},
                                                           {kName, "name"},
                                                           {kRawData, "raw_data"},
                                                           {kDoubleData, "double_data"},
                                                           {kUint64Data, "uint64_data"},
                                                           {kDocString, "doc_string"},
                                                           {kExternalData, "external_data"},
                                                           {kDataLocation, "data_location"},
                                                           {kMetadataProps, "metadata_props"}});
}  // namespace tensor

namespace data_location {
enum : uint8_t { kDefault = 0, kExternal = 1 };
inline constexpr auto kNames = std::to_array<proto::Name>({{kDefault, "DEFAULT"}, {kExternal, "EXTERNAL"}});
}  // namespace data_location

namespace sparse_tensor {
enum : uint8_t { kValues = 1, kIndices = 2, kDims = 3 };
inline constexpr auto kNames =
    std::to_array<proto::Name>({{kValues, "values"}, {kIndices, "indices"}, {kDims, "dims"}});
}  // namespace sparse_tensor

}  // namespace irscope::formats::onnx::schema
