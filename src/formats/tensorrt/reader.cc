#include "formats/tensorrt/reader.h"

#include <map>

#include "codec/json.h"
#include "formats/tensorrt/dialect.h"
#include "formats/tensorrt/origins.h"
#include "ir/builder.h"

namespace irscope::formats::tensorrt {
namespace {

/// A tensor's format is a sentence with the dtype in it: "Four wide channel vectorized row major Int8
/// format".
std::string_view dtype_in(std::string_view format) {
  static const ir::WordTable<std::string_view> kDtypes = {
      {"float32", "fp32 float"}, {"float16", "fp16 half"}, {"bfloat16", "bf16 bfloat16"},
      {"float8_e4m3fn", "fp8"},  {"int4", "int4"},         {"int8", "int8"},
      {"uint8", "uint8"},        {"int32", "int32"},       {"int64", "int64"},
      {"bool", "bool"}};
  const std::string words = lower(format);
  for (std::string_view word : split(words, ' ')) {
    if (!kDtypes[word].empty()) return kDtypes[word];
  }
  return "";
}

class LayerReader {
 public:
  LayerReader(ir::Builder& builder, const json::Value& root) : b_(builder), root_(root) {
    for (const char* key : {"Bindings", "I/O Tensors"}) {
      for (const json::Value& binding : root[key].items())
        bindings_.push_back((binding.is_object() ? binding["Name"] : binding).as_string());
    }
  }

  void read() {
    bool lacks_tensors = false;
    for (const json::Value& layer : root_["Layers"].items()) {
      if (!layer.is_cut()) add_layer(layer);
      lacks_tensors |= !layer["Outputs"];
    }
    if (lacks_tensors && !root_.is_cut())
      b_.add_error(root_["Layers"].offset(),
                   "the layers have only names; build the engine with --profilingVerbosity=detailed");
    for (std::string_view name : bindings_) {
      const auto found = values_.find(name);
      if (found != values_.end() && b_[found->second].op)
        b_[ir::Builder::main_block()].yields.push_back(found->second);
    }
  }

 private:
  ir::Attr attr_of(const json::Value& value, size_t depth) {
    constexpr size_t kDeepest = 16;
    if (value.is_bool()) return ir::Attr::boolean(value.as_bool());
    if (value.is_int()) return ir::Attr::integer(value.as_int());
    if (value.is_number()) return ir::Attr::real(value.as_real());
    if (value.is_string()) return ir::Attr::string(b_.str(value.as_string()));
    if (value.is_null()) return {};
    if (depth == kDeepest) throw ParseError(value.offset(), "this attribute nests too deep");
    std::vector<ir::Attr> items;
    for (const json::Value& item : value.items())
      items.push_back(attr_of(item, depth + 1).named(b_.str(item.key())));
    return value.is_array() ? b_.list(items) : b_.dict(items);
  }

  void describe(ir::ValueId id, const json::Value& tensor) {
    const std::string_view format = tensor[tensor["Datatype"] ? "Datatype" : "Format/Datatype"].as_string();
    std::vector<ir::Dim> dims;
    for (const json::Value& dim : tensor["Dimensions"].items())
      dims.push_back({std::max<int64_t>(dim.as_int(), -1)});
    const ir::Attr attr = ir::Attr::string(b_.str(tensor["Format"] ? tensor["Format"].as_string() : format))
                              .named(b_.str("Format"));
    b_[id].name = b_.str(tensor["Name"].as_string());
    b_[id].type = b_.tensor_type(dtype_in(format), dims);
    b_[id].attrs = b_.store<ir::Attr>({&attr, 1});
    values_[tensor["Name"].as_string()] = id;
  }

  /// What no layer writes is an input if it is bound, and otherwise a constant in the engine.
  ir::ValueId value_read(const json::Value& tensor) {
    const std::string_view name = tensor["Name"].as_string();
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    const bool is_input = bindings_.empty() || std::ranges::count(bindings_, name) > 0;
    const ir::ValueId id =
        is_input ? b_.add_argument(ir::Builder::main_block()) : b_.add_free_value(ir::ValueRole::Weight);
    if (is_input) b_[id].role = ir::ValueRole::Input;
    describe(id, tensor);
    return id;
  }

  void add_layer(const json::Value& layer) {
    const std::string_view name = (layer.is_string() ? layer : layer["Name"]).as_string();
    std::vector<ir::Operand> operands;
    std::vector<ir::Attr> attrs;
    for (const json::Value& tensor : layer["Inputs"].items()) operands.push_back({value_read(tensor)});
    for (const json::Value& field : layer.items()) {
      if (field["Count"].as_int() > 0 && ir::is_among(field.key(), "Weights Bias")) {
        const ir::ValueId weight = b_.add_free_value(ir::ValueRole::Weight);
        const ir::Dim count = {field["Count"].as_int()};
        b_[weight].type = b_.tensor_type(dtype_in(field["Type"].as_string()), {&count, 1});
        operands.push_back({weight, b_.str(field.key())});
      } else if (!ir::is_among(field.key(), "Name LayerType Inputs Outputs")) {
        attrs.push_back(attr_of(field, 0).named(b_.str(field.key())));
      }
    }
    // In place of a concatenation, several layers write their parts of one tensor.
    for (const json::Value& tensor : layer["Outputs"].items()) {
      if (const auto found = values_.find(tensor["Name"].as_string()); found != values_.end())
        operands.push_back({found->second, b_.str("rest")});
    }
    const std::string_view type = layer["LayerType"].as_string();
    const ir::OpId op = b_.add_op(ir::Builder::main_block(),
                                  type.empty() || type.starts_with('$') ? "Layer" : type, layer.offset());
    std::vector<Str> origins;
    for (const std::string& origin : origins_of(name, layer["Metadata"].as_string()))
      origins.push_back(b_.str(origin));
    b_[op].name = b_.str(name);
    b_[op].order = op.index;
    b_[op].operands = b_.store<ir::Operand>(operands);
    b_[op].attrs = b_.store<ir::Attr>(attrs);
    b_[op].origins = b_.store<Str>(origins);
    for (ir::ValueId result : b_.add_results(op, layer["Outputs"].size()))
      describe(result, layer["Outputs"][b_[result].index]);
  }

  ir::Builder& b_;
  const json::Value& root_;
  std::vector<std::string_view> bindings_;
  std::map<std::string_view, ir::ValueId> values_;
};

}  // namespace

Confidence detect_layers(const Source& source) {
  const std::string_view start = trim(source.head(1 << 16));
  if (!start.starts_with('{')) return Confidence::No;
  const bool has_layers = trim(start.substr(1)).starts_with("\"Layers\"") || contains(start, "\"LayerType\"");
  return has_layers ? Confidence::Yes : Confidence::No;
}

ir::Module read_layers(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                       const ReadOptions& /*options*/) {
  const json::Document document = json::Document::salvage(source->bytes());
  if (document.root()["Layers"].size() == 0)
    throw document.error().value_or(ParseError(0, "expected a list of 'Layers'"));
  ir::Builder builder("tensorrt", engine_dialect(), std::move(source));
  if (document.error()) builder.add_error(document.error()->offset(), document.error()->what());
  LayerReader(builder, document.root()).read();
  return std::move(builder).finish();
}

}  // namespace irscope::formats::tensorrt
