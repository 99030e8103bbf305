#include "formats/ge/attr_roles.h"

#include "formats/ge/test_support.h"

namespace irscope::formats::ge {
namespace {

/// The role of the op's first attribute by its initial, and "=" after it for a default.
std::string verdict(std::string_view type, std::string_view key, std::string_view value,
                    const std::string& more = "") {
  const ir::Module module = from_proto(op_def("concat", type, attr_def(key, value) + more));
  const ir::Op& op = module.ops()[0];
  return std::string(1, "MDOB"[static_cast<int>(attr_role(op, op.attrs[0]))]) +
         (has_default_value(op, op.attrs[0]) ? "=" : "");
}

TEST(GeAttrRoles, ParametersHaveMeaning) {
  EXPECT_EQ(verdict("Conv2D", "strides", "list { i: [1, 1, 2, 2] }"), "M");
  EXPECT_EQ(verdict("Conv2D", "strides", "list { i: [1, 1, 1, 1] }"), "M=");
  EXPECT_EQ(verdict("Conv2D", "data_format", "s: 'NHWC'"), "M=");
  EXPECT_EQ(verdict("ConcatD", "concat_dim", "i: 0"), "M");
  EXPECT_EQ(verdict("Cast", "dst_type", "i: 0"), "M");
  EXPECT_EQ(verdict("SliceD", "size", "list { i: 2 }"), "M");
  EXPECT_EQ(verdict("Reshape", "axis", "i: 0"), "M=");
  EXPECT_EQ(verdict("Pack", "axis", "i: 1"), "M");
}

TEST(GeAttrRoles, TheDeclaredNamesDecideWhereTheFileHasThem) {
  const std::string declared = attr_def("_ir_attr_names", "list { s: 'data_type' }");
  EXPECT_EQ(verdict("New", "data_type", "i: 1", declared), "M");
  EXPECT_EQ(verdict("New", "novel", "i: 1", declared), "D");
  EXPECT_EQ(verdict("New", "novel", "i: 1"), "M");
}

TEST(GeAttrRoles, DecisionsAreDetails) {
  EXPECT_EQ(verdict("Relu", "_lxfusion_engine_name", "s: 'AIcoreEngine'"), "D");
  EXPECT_EQ(verdict("Relu", "size", "i: 64"), "D");
  EXPECT_EQ(verdict("Relu", "output_i", "list { i: 0 }"), "D");
  EXPECT_EQ(verdict("Relu", "continuous_input", "b: false"), "D=");
  EXPECT_EQ(verdict("Relu", "INPUT_IS_VAR", "list { b: false }"), "D=");
  EXPECT_EQ(verdict("Relu", "shape_range", "list_list_int {}"), "D=");
}

TEST(GeAttrRoles, IdsAndCopiesAreBookkeeping) {
  for (const char* key :
       {"id", "src_name", "_input_name_idx_key", "_datadump_is_multiop", "old_kernelname", "old_pattern"}) {
    EXPECT_EQ(verdict("Relu", key, "i: 1"), "B") << key;
  }
}

}  // namespace
}  // namespace irscope::formats::ge
