#include "formats/megengine/closed_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/megengine/op_types.h"
#include "formats/megengine/param_schema.h"
#include "formats/megengine/params.h"
#include "formats/megengine/tensors.h"

namespace irscope::formats::megengine {
namespace {

struct ClosedLayout {
  std::string_view types;
  std::array<uint8_t, 2> params;  // Tags, or 0.
  bool has_tensor = false;
};

constexpr auto kClosedLayouts = std::to_array<ClosedLayout>({
    {"Host2DeviceCopy", {tag::kHost2DeviceCopy}, true},
    {"ImmutableTensor", {}, true},
    {"Broadcast", {tag::kEmpty}},
    {"Elemwise", {tag::kElemwise}},
    {"Concat", {tag::kAxis}},
    {"Reshape GetVarShape", {tag::kOptionalAxis}},
    {"Reduce", {tag::kReduce}},
    {"MatrixMul", {tag::kMatrixMul}},
    {"Subtensor", {tag::kIndex}},
    {"Convolution ConvolutionBackwardData ConvolutionBackwardFilter",
     {tag::kConvolution, tag::kExecutionPolicy}},
});

constexpr size_t kCommonTypes = 6;
constexpr uint8_t kEndOfOperator = 0x65;

class ClosedReader {
 public:
  ClosedReader(ir::Builder& b, size_t begin) : b_(b), file_(b.source().bytes()), at_(begin) {}

  void run() {
    read_header();
    const uint32_t count = varint();
    try {
      while (b_.op_count() < count) read_op();
      read_outputs();
    } catch (const ParseError& error) {
      if (b_.op_count() == 0) throw;
      b_.add_error(error.offset(),
                   fmt::format("{}; read {} of {}", error.what(), b_.op_count(), counted(count, "operator")));
    }
  }

 private:
  std::string_view take(uint64_t size) {
    if (size > file_.size() - at_) throw ParseError(file_.size(), "the file is cut short");
    at_ += size;
    return file_.substr(at_ - size, size);
  }

  template <class T>
  T number() {
    return number_at<T>(take(sizeof(T)), 0);
  }

  /// Reads a big-endian base-128 varint.
  uint32_t varint() {
    for (uint64_t value = 0; value <= UINT32_MAX >> 7;) {
      const auto digit = number<uint8_t>();
      value = value << 7 | (digit & 0x7F);
      if (digit < 0x80) return value;
    }
    throw ParseError(at_, "a number is too large");
  }

  std::string_view string() { return take(varint()); }

  void read_header() {
    const std::string_view magic = take(8).substr(0, 7);
    if (magic != "mgb0001") {
      throw ParseError(at_ - 8,
                       fmt::format("\"{}\" is a closed format whose layout is not known; dump the model "
                                   "again with open-source MegEngine",
                                   printable(magic)));
    }
    const auto flags = number<uint32_t>();
    ir::Attrs& attrs = b_[ir::Builder::main_region()].attrs;
    append_attr(b_, attrs, "container", ir::Attr::string(b_.str(magic)));
    append_attr(b_, attrs, "version", version_attr(b_, number<uint32_t>()));
    take((flags & 8) != 0 ? 29 : 21);
    while (type_ids_.size() < kCommonTypes) {
      const auto id = number<uint64_t>();
      if (id == 0) break;
      type_ids_.push_back(id);
    }
    dtypes_ = take(7);
  }

  uint64_t read_type_id(size_t code) {
    if (code == 7) return type_ids_.emplace_back(number<uint64_t>());
    const size_t index = code == kCommonTypes ? varint() : code;
    if (index >= type_ids_.size()) throw ParseError(at_, "an operator's type is not in the file's list");
    return type_ids_[index];
  }

  std::vector<ir::Operand> read_operands(size_t count) {
    std::vector<ir::Operand> operands(count);
    for (ir::Operand& operand : operands) {
      const size_t distance = varint();
      if (distance == 0 || distance > values_.size()) throw ParseError(at_, "an operand is no earlier value");
      operand.value = values_[values_.size() - distance];
    }
    return operands;
  }

  /// Code 0 introduces a new device name. Codes from 2 on refer to the names already seen.
  std::string_view read_device() {
    const size_t code = varint();
    if (code == 0) return devices_.emplace_back(string());
    return code >= 2 && code - 2 < devices_.size() ? devices_[code - 2] : "";
  }

  TensorRecord read_tensor() {
    TensorRecord tensor{at_};
    const auto head = number<uint8_t>();
    const size_t rank_code = head >> 3 & 3;
    const size_t dtype_index = head >> 5;
    if (rank_code == 3 || dtype_index >= dtypes_.size()) {
      throw ParseError(tensor.offset,
                       "a tensor has a rank or a dtype whose encoding in this closed format is not known");
    }
    tensor.dtype = DType{number_at<uint8_t>(dtypes_, dtype_index)};
    if ((head & 1) != 0) tensor.name = string();
    if ((head & 4) == 0) tensor.device = devices_.emplace_back(string());
    uint64_t size = ir::dtype_bytes(tensor.dtype->storage());
    if (size == 0) throw ParseError(tensor.offset, "a tensor has a dtype whose size is not known");
    for (size_t i = 0; i < size_t{1} << rank_code; ++i) {
      if (__builtin_mul_overflow(size, tensor.shape.emplace_back(varint()), &size)) size = UINT64_MAX;
    }
    if ((head & 2) != 0) tensor.bytes = take(size);
    return tensor;
  }

  void read_op() {
    const size_t offset = at_;
    const auto head = number<uint8_t>();
    const uint64_t id = read_type_id(head & 7);
    const std::string type = type_of_id(id).empty() ? unknown_type(id) : std::string(type_of_id(id));
    const auto layout = std::ranges::find_if(
        kClosedLayouts, [&](const ClosedLayout& known) { return ir::is_among(type, known.types); });
    const auto unknown_layout = [&] {
      return ParseError(offset,
                        fmt::format("how this {} is stored in the closed format mgb0001 is not known, so "
                                    "nothing after it can be found",
                                    type));
    };
    if (layout == kClosedLayouts.end() || head >> 5 == 7) throw unknown_layout();
    const std::vector<ir::Operand> operands = read_operands(head >> 5);
    const std::string_view device = (head & 8) != 0 ? read_device() : "";
    std::vector<ir::Attr> attrs;
    for (uint8_t param : layout->params) {
      if (param != 0) Params(b_, attrs, /*is_old=*/true).add_struct(param, take(struct_size(param)));
    }
    std::vector<TensorRecord> tensors;
    if (layout->has_tensor) tensors.push_back(read_tensor());
    const std::string_view name = (head & 16) != 0 ? string() : "";
    if (number<uint8_t>() != kEndOfOperator) throw unknown_layout();

    const ir::OpId op = b_.add_op(ir::Builder::main_block(), type, offset);
    b_[op].operands = b_.store<ir::Operand>(operands);
    b_[op].attrs = b_.store<ir::Attr>(attrs);
    describe_value(b_, values_.emplace_back(b_.add_results(op, 1)[0]), {.name = name, .device = device});
    attach_tensors(b_, op, tensors);
  }

  void read_outputs() {
    for (uint32_t left = varint(); left > 0; --left) {
      const size_t index = varint();
      if (index >= values_.size()) throw ParseError(at_, "an output is no value of the graph");
      const ir::Attr id = ir::Attr::integer(varint());
      ir::Attrs& attrs = b_[values_[index]].attrs;
      if (ir::find_attr(attrs, "id") == nullptr) append_attr(b_, attrs, "id", id);
      b_[ir::Builder::main_block()].yields.push_back(values_[index]);
    }
    if (at_ < file_.size())
      b_.warn(at_, fmt::format("passed over {} after the graph", counted(file_.size() - at_, "byte")));
  }

  ir::Builder& b_;
  std::string_view file_;
  size_t at_;
  std::vector<uint64_t> type_ids_;
  std::string_view dtypes_;
  std::vector<std::string_view> devices_;
  std::vector<ir::ValueId> values_;
};

}  // namespace

void read_closed(ir::Builder& b, size_t begin) { ClosedReader(b, begin).run(); }

}  // namespace irscope::formats::megengine
