#pragma once

// The fields of GE's ge_ir.proto. Each table lists the commonest first, since text is matched by name.

#include <array>

#include "codec/proto.h"

namespace irscope::formats::ge::schema {

/// ModelDef and GraphDef give no number two meanings, so one table reads a file that is either.
namespace graph {
enum Field : uint8_t {
  Name = 1,
  Version = 2,
  CustomVersion = 3,
  Input = 4,
  Output = 5,
  Op = 6,
  Graph = 7,
  Attr = 11,
  AttrGroups = 12
};
inline constexpr auto kFields = std::to_array<proto::Name>({{Op, "op"},
                                                            {Attr, "attr"},
                                                            {Name, "name"},
                                                            {Input, "input"},
                                                            {Output, "output"},
                                                            {Graph, "graph"},
                                                            {Version, "version"},
                                                            {CustomVersion, "custom_version"},
                                                            {AttrGroups, "attr_groups"}});
}  // namespace graph

/// Fields without a name here are lists of integers.
namespace op {
enum Field : uint8_t {
  Name = 1,
  Type = 2,
  Input = 5,
  Attr = 10,
  AttrGroups = 11,
  HasOutAttr = 20,
  Id = 21,
  StreamId = 22,
  InputName = 23,
  SrcName = 24,
  DstName = 26,
  IsInputConst = 32,
  InputDesc = 33,
  OutputDesc = 34,
  SubgraphName = 35
};
inline constexpr auto kFields = std::to_array<proto::Name>({{Attr, "attr"},
                                                            {Name, "name"},
                                                            {Type, "type"},
                                                            {Input, "input"},
                                                            {InputDesc, "input_desc"},
                                                            {OutputDesc, "output_desc"},
                                                            {HasOutAttr, "has_out_attr"},
                                                            {Id, "id"},
                                                            {StreamId, "stream_id"},
                                                            {InputName, "input_name"},
                                                            {SrcName, "src_name"},
                                                            {25, "src_index"},
                                                            {DstName, "dst_name"},
                                                            {27, "dst_index"},
                                                            {28, "input_i"},
                                                            {29, "output_i"},
                                                            {30, "workspace"},
                                                            {31, "workspace_bytes"},
                                                            {IsInputConst, "is_input_const"},
                                                            {SubgraphName, "subgraph_name"},
                                                            {AttrGroups, "attr_groups"}});
}  // namespace op

/// TensorDescriptor. Fields without a name here are integers.
namespace desc {
enum Field : uint8_t {
  Name = 1,
  Dtype = 2,
  Shape = 3,
  Layout = 4,
  Attr = 5,
  AttrGroups = 6,
  HasOutAttr = 9,
  ReuseInput = 12,
  OutputTensor = 13,
  DeviceType = 14,
  InputTensor = 15,
  CmpsTab = 20
};
inline constexpr auto kFields = std::to_array<proto::Name>({{Attr, "attr"},
                                                            {Dtype, "dtype"},
                                                            {Shape, "shape"},
                                                            {Layout, "layout"},
                                                            {HasOutAttr, "has_out_attr"},
                                                            {10, "size"},
                                                            {DeviceType, "device_type"},
                                                            {16, "real_dim_cnt"},
                                                            {Name, "name"},
                                                            {11, "weight_size"},
                                                            {ReuseInput, "reuse_input"},
                                                            {OutputTensor, "output_tensor"},
                                                            {InputTensor, "input_tensor"},
                                                            {17, "reuse_input_index"},
                                                            {18, "data_offset"},
                                                            {19, "cmps_size"},
                                                            {CmpsTab, "cmps_tab"},
                                                            {21, "cmps_tab_offset"},
                                                            {AttrGroups, "attr_groups"}});
}  // namespace desc

/// AttrDef.
namespace value {
enum Field : uint8_t {
  List = 1,
  String = 2,
  Int = 3,
  Float = 4,
  Bool = 5,
  Bytes = 7,
  Func = 10,
  Desc = 11,
  Tensor = 12,
  Graph = 13,
  IntLists = 14,
  Dtype = 15,
  FloatLists = 16,
  Expression = 17
};
inline constexpr auto kFields = std::to_array<proto::Name>({{List, "list"},
                                                            {String, "s"},
                                                            {Int, "i"},
                                                            {Bool, "b"},
                                                            {Float, "f"},
                                                            {IntLists, "list_list_int"},
                                                            {Bytes, "bt"},
                                                            {Func, "func"},
                                                            {Desc, "td"},
                                                            {Tensor, "t"},
                                                            {Graph, "g"},
                                                            {Dtype, "dt"},
                                                            {FloatLists, "list_list_float"},
                                                            {Expression, "expression"}});
}  // namespace value

/// AttrDef.ListValue. Its first five fields have AttrDef's numbers.
namespace list {
enum Field : uint8_t { Desc = 8, Tensor = 9, Graph = 10, Func = 11, Dtype = 12 };
inline constexpr auto kFields = std::to_array<proto::Name>({{value::Int, "i"},
                                                            {value::String, "s"},
                                                            {value::Bool, "b"},
                                                            {value::Float, "f"},
                                                            {value::Bytes, "bt"},
                                                            {Desc, "td"},
                                                            {Tensor, "t"},
                                                            {Graph, "g"},
                                                            {Func, "na"},
                                                            {Dtype, "dt"}});
}  // namespace list

// Messages of one or two fields.
inline constexpr auto kModelAttrs = std::to_array<proto::Name>({{graph::Attr, "attr"}});
inline constexpr auto kMapEntry = std::to_array<proto::Name>({{1, "key"}, {2, "value"}});
inline constexpr auto kTensorDef = std::to_array<proto::Name>({{1, "desc"}, {2, "data"}});
inline constexpr auto kNamedAttrs = std::to_array<proto::Name>({{1, "name"}, {2, "attr"}});
inline constexpr auto kShapeDef = std::to_array<proto::Name>({{1, "dim"}});
inline constexpr auto kListOfLists = std::to_array<proto::Name>({{1, "list_list_i"}, {1, "list_list_f"}});
inline constexpr auto kInnerList = std::to_array<proto::Name>({{1, "list_i"}, {1, "list_f"}});

}  // namespace irscope::formats::ge::schema
