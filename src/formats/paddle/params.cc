#include "formats/paddle/params.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "codec/proto_wire.h"
#include "codec/unpack.h"
#include "formats/paddle/var_type.h"
#include "formats/payloads.h"

namespace irscope::formats::paddle {
namespace {

/// Steps through records: u32 0, u64 count of LoD levels, each level as u64 size and bytes, u32 0, u32 size,
/// a TensorDesc of that size, and the elements.
class RecordCursor {
 public:
  explicit RecordCursor(std::string_view bytes) : bytes_(bytes) {}

  bool at_end() const { return at_ == bytes_.size(); }
  size_t offset() const { return at_; }

  TensorDesc header() {
    expect_version();
    for (auto levels = number<uint64_t>(); levels > 0; --levels) take(number<uint64_t>());
    expect_version();
    const std::string_view message = take(number<uint32_t>());
    proto::WireReader in(message);
    TensorDesc desc = read_tensor_desc(in);
    if (desc.dtype < 0) throw ParseError(at_, "it has no dtype");
    return desc;
  }

  std::string_view elements(const ir::Type* type) {
    const size_t width = ir::dtype_bytes(type->dtype);
    const std::optional<int64_t> count = ir::element_count(type);
    if (width == 0 || !count) throw ParseError(at_, ir::type_text(type) + " has no known size");
    return take(std::min<uint64_t>(*count, uint64_t{bytes_.size()} + 1) * width);
  }

 private:
  std::string_view take(uint64_t size) {
    if (size > bytes_.size() - at_) throw ParseError(at_, "the file is cut short");
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

  template <class T>
  T number() {
    T value = 0;
    platform::page_in(take(sizeof value)).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  void expect_version() {
    if (number<uint32_t>() != 0) throw ParseError(at_, "it does not start as a dense tensor does");
  }

  std::string_view bytes_;
  size_t at_ = 0;
};

/// Lists the tensors of a .pdiparams file. Throws Error.
std::vector<ir::Tensor> stored_tensors(ir::Builder& b, std::string_view bytes) {
  std::vector<ir::Tensor> tensors;
  for (RecordCursor cursor(bytes); !cursor.at_end();) {
    const size_t start = cursor.offset();
    try {
      const ir::Type* type = tensor_type(b, cursor.header());
      tensors.push_back({.type = type, .bytes = cursor.elements(type), .load = load_plain});
    } catch (const ParseError& error) {
      throw Error(fmt::format("the tensor at byte {} cannot be read: {}", start, error.what()));
    }
  }
  return tensors;
}

bool can_hold(const ir::Type* wanted, const ir::Type& stored) {
  if (wanted == nullptr || wanted->dtype != stored.dtype) return false;
  // Before Paddle 2.5 a scalar had the shape [1].
  if (!wanted->ranked || (ir::element_count(wanted) == 1 && ir::element_count(&stored) == 1)) return true;
  return std::ranges::equal(wanted->dims, stored.dims, [](const ir::Dim& a, const ir::Dim& b) {
    return a.size < 0 || a.size == b.size;
  });
}

/// Attaches the tensors to `weights` and returns an empty string, or returns the reason why they do not
/// match.
std::string attach_tensors(ir::Builder& b, std::span<const ir::ValueId> weights,
                           std::span<const ir::Tensor> tensors) {
  std::map<std::string_view, size_t> indices;
  for (const ir::ValueId id : weights) indices.emplace(b[id].name.view(), 0);
  if (indices.size() != tensors.size()) {
    return fmt::format("it has {}, and the model has {}", counted(tensors.size(), "tensor"),
                       counted(indices.size(), "weight"));
  }
  size_t next = 0;
  for (auto& [name, index] : indices) index = next++;
  for (const ir::ValueId id : weights) {
    const ir::Type* stored = tensors[indices[b[id].name]].type;
    if (can_hold(b[id].type, *stored)) continue;
    return fmt::format("it has {} for '{}', which is {}", ir::type_text(stored), printable(b[id].name),
                       b[id].type != nullptr ? ir::type_text(b[id].type) : "of no type");
  }
  for (const ir::ValueId id : weights) b[id].data = b.tensor(tensors[indices[b[id].name]]);
  return {};
}

std::string_view file_name_of(const Source& source) {
  return std::string_view(source.path()).substr(source.path().rfind('/') + 1);  // npos + 1 is 0.
}

std::string params_name(std::string_view model) {
  model = without_compression_suffix(model);
  if (model == "__model__") return "__params__";
  if (model == "model") return "params";
  return std::string(model.substr(0, model.rfind('.'))) + ".pdiparams";
}

/// Returns whether there is such a file.
bool attach_file(ir::Builder& b, std::string_view name, std::span<const std::vector<ir::ValueId>> choices) {
  std::string first_error;
  try {
    const std::shared_ptr<const Source> file = b.source().sibling(name);
    if (file == nullptr) return false;
    const std::vector<ir::Tensor> tensors = stored_tensors(b, b.keep(file));
    for (const std::vector<ir::ValueId>& weights : choices) {
      std::string shape_error = attach_tensors(b, weights, tensors);
      if (shape_error.empty()) return true;
      if (first_error.empty()) first_error = std::move(shape_error);
    }
  } catch (const Error& error) {
    first_error = error.what();
  }
  b.warn(0, fmt::format("'{}' does not fit this model, so no weight takes its contents from it: {}",
                        printable(name), first_error));
  return true;
}

}  // namespace

bool is_params(std::string_view bytes) {
  try {
    return RecordCursor(bytes.substr(0, 4096)).header().dtype <= var_type::names().back().number;
  } catch (const ParseError&) {
    return false;
  }
}

void attach_params(ir::Builder& builder, std::span<const std::vector<ir::ValueId>> choices) {
  const std::string_view model = file_name_of(builder.source());
  if (attach_file(builder, params_name(model), choices) || model != "__model__") return;
  // Paddle 1 keeps each weight in a file of its name, unless told otherwise.
  for (const ir::ValueId weight : choices.front()) {
    const std::vector<ir::ValueId> alone = {weight};
    attach_file(builder, builder[weight].name, {&alone, 1});
  }
}

}  // namespace irscope::formats::paddle
