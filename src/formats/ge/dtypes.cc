#include "formats/ge/dtypes.h"

#include <array>

namespace irscope::formats::ge {
namespace {

struct Dtype {
  std::string_view name;
  std::string_view spelling;
  int in_attr;
};

/// In the order of the `dtype` field's numbers.
constexpr auto kDtypes = std::to_array<Dtype>({
    {"DT_UNDEFINED", "", 28},
    {"DT_FLOAT", "float32", 0},
    {"DT_FLOAT16", "float16", 1},
    {"DT_INT8", "int8", 2},
    {"DT_UINT8", "uint8", 4},
    {"DT_INT16", "int16", 6},
    {"DT_UINT16", "uint16", 7},
    {"DT_INT32", "int32", 3},
    {"DT_INT64", "int64", 9},
    {"DT_UINT32", "uint32", 8},
    {"DT_UINT64", "uint64", 10},
    {"DT_BOOL", "bool", 12},
    {"DT_DOUBLE", "float64", 11},
    {"DT_STRING", "string", 13},
    {"DT_DUAL_SUB_INT8", "dual_sub_int8", 14},
    {"DT_DUAL_SUB_UINT8", "dual_sub_uint8", 15},
    {"DT_COMPLEX64", "complex64", 16},
    {"DT_COMPLEX128", "complex128", 17},
    {"DT_QINT8", "qint8", 18},
    {"DT_QINT16", "qint16", 19},
    {"DT_QINT32", "qint32", 20},
    {"DT_QUINT8", "quint8", 21},
    {"DT_QUINT16", "quint16", 22},
    {"DT_RESOURCE", "resource", 23},
    {"DT_STRING_REF", "string_ref", 24},
    {"DT_DUAL", "dual", 25},
    {"DT_VARIANT", "variant", 26},
    {"DT_BF16", "bfloat16", 27},
    {"DT_INT4", "int4", 29},
    {"DT_UINT1", "uint1", 30},
    {"DT_INT2", "int2", 31},
    {"DT_UINT2", "uint2", 32},
    {"DT_COMPLEX32", "complex32", 33},
    {"DT_HIFLOAT8", "hifloat8", 34},
    {"DT_FLOAT8_E5M2", "float8_e5m2", 35},
    {"DT_FLOAT8_E4M3FN", "float8_e4m3fn", 36},
    {"DT_FLOAT8_E8M0", "float8_e8m0", 37},
    {"DT_FLOAT6_E3M2", "float6_e3m2", 38},
    {"DT_FLOAT6_E2M3", "float6_e2m3", 39},
    {"DT_FLOAT4_E2M1", "float4_e2m1", 40},
    {"DT_FLOAT4_E1M2", "float4_e1m2", 41},
    {"DT_HIFLOAT4", "hifloat4", 42},
});

}  // namespace

std::string_view dtype_of_field(int64_t number) {
  return number >= 0 && number < std::ssize(kDtypes) ? kDtypes[number].spelling : std::string_view();
}

std::string_view dtype_of_attr(int64_t number) {
  for (const Dtype& dtype : kDtypes) {
    if (dtype.in_attr == number) return dtype.spelling;
  }
  return {};
}

std::string_view dtype_named(std::string_view name) {
  for (const Dtype& dtype : kDtypes) {
    if (dtype.name == name) return dtype.spelling;
  }
  if (name == "DT_BFLOAT16") return "bfloat16";  // The spelling of attributes and of ge_onnx.
  return name == "UNDEFINED" || name == "RESERVED" ? std::string_view() : name;
}

}  // namespace irscope::formats::ge
