#include "formats/paddle/program_desc.h"

#include <fmt/core.h>

#include <algorithm>

#include "codec/proto_text.h"
#include "codec/proto_wire.h"
#include "formats/paddle/numbers.h"

namespace irscope::formats::paddle {
namespace {

/// How an attribute of each AttrType holds its value.
namespace attr_type {
constexpr auto kNames = std::to_array<proto::Name>({
    {0, "INT"},
    {1, "FLOAT"},
    {2, "STRING"},
    {3, "INTS"},
    {4, "FLOATS"},
    {5, "STRINGS"},
    {6, "BOOLEAN"},
    {7, "BOOLEANS"},
    {8, "BLOCK"},
    {9, "LONG"},
    {10, "BLOCKS"},
    {11, "LONGS"},
    {12, "FLOAT64S"},
    {13, "VAR"},
    {14, "VARS"},
    {15, "FLOAT64"},
    {16, "SCALAR"},
    {17, "SCALARS"},
});
bool is_block(int type) { return type == 8 || type == 10; }
bool is_var(int type) { return type == 13 || type == 14; }
bool is_list(int type) {
  const auto found = std::ranges::find(kNames, type, &proto::Name::number);
  return found != kNames.end() && found->text.ends_with('S');
}
}  // namespace attr_type

template <proto::Reader R>
class ProgramParser {
 public:
  explicit ProgramParser(ir::Builder& builder) : b_(builder), in_(builder.source().bytes()) {}

  ProgramDesc parse() && {
    static constexpr auto kFields =
        std::to_array<proto::Name>({{1, "blocks"}, {4, "version"}, {5, "op_version_map"}});
    try {
      while (const int field = in_.next(kFields)) {
        if (field == 1) read_block(program_.blocks.emplace_back());
        if (field == 4) program_.version = read_version();
        if (field == 5) read_op_versions();
      }
    } catch (const ParseError& error) {
      program_.error = error;
    }
    return std::move(program_);
  }

 private:
  /// Calls `read` with the number of each listed field of the message that is the current field's value.
  void each_field(std::initializer_list<proto::Name> fields, auto read) {
    in_.enter();
    while (const int field = in_.next(proto::Names(fields.begin(), fields.size()))) read(field);
  }

  Str read_str() { return b_.str(in_.string()); }
  ir::Attr flag(std::string_view name) { return ir::Attr::boolean(in_.integer() != 0).named(b_.str(name)); }

  int64_t read_version() {
    int64_t version = 0;
    each_field({{1, "version"}}, [&](int) { version = in_.integer(); });
    return version;
  }

  void read_op_versions() {
    each_field({{1, "pair"}}, [&](int) {
      Str op;
      int64_t version = 0;
      each_field({{1, "op_name"}, {2, "op_version"}}, [&](int field) {
        if (field == 1) op = read_str();
        if (field == 2) version = read_version();
      });
      program_.op_versions.push_back(ir::Attr::integer(version).named(op));
    });
  }

  void read_block(BlockDesc& block) {
    block.offset = in_.offset();
    each_field({{2, "parent_idx"}, {3, "vars"}, {4, "ops"}, {5, "forward_block_idx"}}, [&](int field) {
      if (field == 2) block.parent = in_.integer();
      if (field == 4) block.ops.push_back(read_op());
      if (field == 5) block.forward = in_.integer();
      if (field != 3) return;
      block.vars.push_back(read_var());
      block.var_indices[block.vars.back().name] = block.vars.size() - 1;
    });
  }

  VarDesc read_var() {
    VarDesc var;
    std::vector<ir::Attr> attrs;
    each_field({{1, "name"},
                {2, "type"},
                {3, "persistable"},
                {4, "need_check_feed"},
                {5, "is_parameter"},
                {6, "stop_gradient"},
                {7, "attrs"}},
               [&](int field) {
                 if (field == 1) var.name = read_str();
                 if (field == 2) read_var_type(var, attrs);
                 if (field == 3) var.is_persistable = attrs.emplace_back(flag("persistable")).as_int() != 0;
                 if (field == 4) var.is_fed = attrs.emplace_back(flag("need_check_feed")).as_int() != 0;
                 if (field == 5) attrs.push_back(flag("is_parameter"));
                 if (field == 6) attrs.push_back(flag("stop_gradient"));
                 if (field == 7) attrs.push_back(read_var_attr());
               });
    var.attrs = b_.store<ir::Attr>(attrs);
    return var;
  }

  void read_var_type(VarDesc& var, std::vector<ir::Attr>& attrs) {
    const auto read_tensor = [&] {
      in_.enter();
      var.tensor = read_tensor_desc(in_);
    };
    const auto read_dense = [&](int field) {
      if (field == 1) return read_tensor();
      if (const int64_t levels = in_.integer()) {
        attrs.push_back(ir::Attr::integer(levels).named(b_.str("lod_level")));
      }
    };
    each_field({{1, "type"},
                {2, "selected_rows"},
                {3, "lod_tensor"},
                {3, "dense_tensor"},
                {4, "tensor_array"},
                {11, "sparse_coo"},
                {12, "sparse_csr"}},
               [&](int field) {
                 if (field == 1) {
                   var.kind = in_.enumerator(var_type::names());
                 } else if (field == 3 || field == 4) {
                   each_field({{1, "tensor"}, {2, "lod_level"}, {2, "legacy_lod_level"}}, read_dense);
                 } else {
                   read_tensor();
                 }
               });
  }

  ir::Attr read_var_attr() {
    Str name;
    int type = -1;
    items_.clear();
    each_field({{1, "name"}, {2, "type"}, {3, "i"}, {4, "s"}, {5, "ints"}}, [&](int field) {
      if (field == 1) name = read_str();
      if (field == 2) type = in_.enumerator(attr_type::kNames);
      if (field == 3 || field == 5) add_integers(false);
      if (field == 4) items_.push_back(ir::Attr::string(read_str()));
    });
    return gathered(type).named(name);
  }

  OpDesc read_op() {
    OpDesc op = {.offset = in_.offset()};
    each_field({{1, "inputs"}, {2, "outputs"}, {3, "type"}, {4, "attrs"}, {5, "is_target"}}, [&](int field) {
      if (field <= 2) (field == 1 ? op.inputs : op.outputs).push_back(read_port());
      if (field == 3) op.type = read_str();
      if (field == 4) read_attr(op);
      if (field == 5) op.attrs.push_back(flag("is_target"));
    });
    if (op.type.empty()) throw ParseError(op.offset, "this op has no type");
    return op;
  }

  Port read_port() {
    Port port;
    each_field({{1, "parameter"}, {2, "arguments"}},
               [&](int field) { (field == 1 ? port.name : port.vars.emplace_back()) = read_str(); });
    return port;
  }

  void read_attr(OpDesc& op) {
    Str name;
    int type = -1;
    items_.clear();
    each_field({{1, "name"},       {2, "type"},       {3, "i"},           {4, "f"},       {5, "s"},
                {6, "ints"},       {7, "floats"},     {8, "strings"},     {10, "b"},      {11, "bools"},
                {12, "block_idx"}, {13, "l"},         {14, "blocks_idx"}, {15, "longs"},  {16, "float64s"},
                {17, "var_name"},  {18, "vars_name"}, {19, "float64"},    {20, "scalar"}, {21, "scalars"}},
               [&](int field) {
                 if (field == 1) name = read_str();
                 if (field == 2) type = in_.enumerator(attr_type::kNames);
                 if (field > 2) add_items(field);
               });
    if (attr_type::is_var(type)) {
      Port& port = op.inputs.emplace_back(Port{.name = name});
      for (const ir::Attr& item : items_) port.vars.push_back(item.as_str());
      return;
    }
    if (attr_type::is_block(type)) {
      for (const ir::Attr& item : items_) op.blocks.push_back(item.as_int());
    }
    op.attrs.push_back(gathered(type).named(name));
  }

  void add_items(int field) {
    if (field == 5 || field == 8 || field == 17 || field == 18) {
      items_.push_back(ir::Attr::string(read_str()));
    } else if (field == 4 || field == 7 || field == 16 || field == 19) {
      add_reals(field <= 7);
    } else if (field >= 20) {
      items_.push_back(read_scalar());
    } else {
      add_integers(field == 10 || field == 11);
    }
  }

  void add_integers(bool are_bools) {
    integers_.clear();
    in_.integers(integers_);
    for (const int64_t n : integers_)
      items_.push_back(are_bools ? ir::Attr::boolean(n != 0) : ir::Attr::integer(n));
  }

  void add_reals(bool are_single) {
    reals_.clear();
    if (are_single) {
      in_.floats32(reals_);
    } else {
      in_.floats64(reals_);
    }
    for (const double x : reals_) items_.push_back(ir::Attr::real(are_single ? shortest_single(x) : x));
  }

  ir::Attr read_scalar() {
    ir::Attr value;
    each_field({{2, "b"}, {3, "i"}, {4, "r"}, {5, "c"}}, [&](int field) {
      if (field == 2) value = ir::Attr::boolean(in_.integer() != 0);
      if (field == 3) value = ir::Attr::integer(in_.integer());
      if (field == 4) value = ir::Attr::real(in_.float64());
      if (field != 5) return;
      std::array<double, 2> parts = {};
      each_field({{1, "r"}, {2, "i"}}, [&](int part) { parts[part - 1] = in_.float64(); });
      value = ir::Attr::symbol(b_.str(fmt::format("{}{:+}j", parts[0], parts[1])));
    });
    return value;
  }

  ir::Attr gathered(int type) {
    if (attr_type::is_list(type) || items_.size() > 1) return b_.list(items_);
    return items_.empty() ? ir::Attr() : items_[0];
  }

  ir::Builder& b_;
  R in_;
  ProgramDesc program_;
  std::vector<ir::Attr> items_;  // Of the attribute that is being read.
  std::vector<int64_t> integers_;
  std::vector<double> reals_;
};

}  // namespace

ProgramDesc parse_binary_program(ir::Builder& builder) {
  return ProgramParser<proto::WireReader>(builder).parse();
}

ProgramDesc parse_text_program(ir::Builder& builder) {
  return ProgramParser<proto::TextReader>(builder).parse();
}

}  // namespace irscope::formats::paddle
