#include "formats/tvm/saved_objects.h"

#include <fmt/core.h>

#include "base/text.h"

namespace irscope::formats::tvm {
namespace {

std::string scalar_text(const json::Value& value) {
  if (value.is_bool()) return value.as_bool() ? "True" : "False";
  if (value.is_int()) return std::to_string(value.as_int());
  return value.is_number() ? fmt::format("{:#}", value.as_real()) : std::string(value.as_string());
}

std::string python_string(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + "\"";
}

constexpr ir::Words kFlags =
    "align_corners allowzero assume_inbound ceil_mode center clip constrain_body constrain_result "
    "count_include_pad "
    "descending exclude force_suppress invalid_to_bottom iou_loss is_ascend is_lshift_required is_multiply "
    "is_rshift_required keep_background keepdims largest normalized onesided return_counts return_indices "
    "right "
    "select_last_index sorted sparse_lhs sub_diag_right_align super_diag_right_align transpose_a transpose_b "
    "unbiased unipolar upper";

/// The file writes a whole number and a reference to an object alike, so only the field's type in TVM tells
/// them apart. These are the numbers and flags among the attributes of TVM 0.19 and 0.27.
bool is_number_field(std::string_view record, std::string_view field) {
  static constexpr auto kByRecord = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"axis",
        "Argsort BatchNorm BiasAdd Concatenate Dequantize FIFOBuffer Flip GatherElements GroupNorm "
        "InstanceNorm LRN "
        "LayerNorm OneHot PRelu Quantize Requantize ScatterCollective SequenceMask SimulatedQuantize "
        "SliceScatter "
        "SlidingWindow Softmax Sort Split TopK Topk relay.ExpandDims relax.ScatterElements"},
       {"scale", "BatchNorm GroupNorm InstanceNorm LayerNorm"},
       {"k", "TopK Trilu"},
       {"repeats", "relax.Repeat"},
       {"size", "LRN"},
       {"pad_value", "SpaceToBatchND"},
       {"kernel_size", "Correlation"},
       {"score_threshold", "RegularNonMaximumSuppression"}});
  const std::string name = without_all(without_all(record, "attrs."), "Attrs");
  for (const auto& [own_field, records] : kByRecord) {
    if (own_field == field)
      return ir::is_among(name, records) || ir::is_among(name.substr(name.find('.') + 1), records);
  }
  return ir::is_among(field, kFlags) ||
         ir::is_among(
             field,
             "a_max a_min activation_bits alpha batch_axis beta bias bit_axis bits block_size channel_axis "
             "convolution_algorithm coord_start cubic_alpha cubic_exclude data_bits deformable_groups depth "
             "dev_id dev_type device_type dilation_value eps epsilon extrapolation_value feature_stride fid "
             "groups hop_length id_index ignore_index in_group index iou_threshold k1 k2 lhs_axis lhs_begin "
             "mask_value max_detections max_detections_per_class max_displacement momentum multiplier n_fft "
             "node_index num_classes num_groups num_newaxis num_workers pack_axis rate rhs_axis rhs_begin "
             "rpn_min_size rpn_post_nms_top_n rpn_pre_nms_top_n sample_ratio scale_d scale_h scale_w "
             "score_index seq_axis shift spatial_scale stride1 stride2 threshold tile_K tile_N tile_size "
             "top_k upscale_factor weight_bits win_length") ||
         (name.starts_with("relax") && field == "batch_dims");
}

}  // namespace

std::string_view SavedObject::full_type() const {
  return ((*node_)["type_key"] ? (*node_)["type_key"] : (*node_)["type"]).as_string();
}

SavedObject SavedObject::operator[](std::string_view field) const { return all_->at(fields()[field]); }

std::string SavedObject::plain(std::string_view field) const { return scalar_text(fields()[field]); }

std::string SavedObject::text() const {
  return scalar_text((*node_)["repr_str"] ? (*node_)["repr_str"] : (*node_)["data"]);
}

std::vector<SavedObject> SavedObject::items() const {
  std::vector<SavedObject> items;
  for (const json::Value& id :
       (*node_)["data"].is_array() ? (*node_)["data"].items() : std::span<const json::Value>())
    items.push_back(all_->at(id));
  return items;
}

std::vector<std::pair<SavedObject, SavedObject>> SavedObject::entries() const {
  const std::vector<SavedObject> all = items();
  std::vector<std::pair<SavedObject, SavedObject>> pairs;
  for (size_t i = 0; i + 1 < all.size(); i += 2) pairs.emplace_back(all[i], all[i + 1]);
  return pairs;
}

std::vector<std::pair<std::string, std::string>> SavedObject::attributes() const {
  const SavedObjects::Level level(*this);
  if (type() == "DictAttrs") return (*this)["__dict__"].attributes();
  std::vector<std::pair<std::string, std::string>> spelled;
  if (type() == "Map") {
    // The older layout lists keys that are strings apart from the values.
    const json::Value& keys = (*node_)["keys"];
    for (size_t i = 0; i < keys.size(); ++i)
      spelled.emplace_back(keys[i].as_string(), all_->at((*node_)["data"][i]).literal());
    for (const auto& [key, value] : keys ? std::vector<std::pair<SavedObject, SavedObject>>() : entries())
      spelled.emplace_back(key.text(), value.literal());
    return spelled;
  }
  for (const json::Value& field : fields().is_object() ? fields().items() : std::span<const json::Value>()) {
    std::string text = scalar_text(field);
    if (field.key() == "span") continue;
    if (parse_int(text) && !is_number_field(full_type(), field.key())) {
      text = all_->at(field).literal();
    } else if (parse_int(text) && (ir::is_among(field.key(), kFlags) || field.key() == "scale")) {
      text = text == "0" ? "False" : "True";
    } else if (field.is_string() && !parse_double(text)) {
      text = python_string(text);
    }
    spelled.emplace_back(field.key(), std::move(text));
  }
  return spelled;
}

std::string SavedObject::literal() const {
  const SavedObjects::Level level(*this);
  if (!*this) return "None";
  if (type() == "String" || type() == "str" || type() == "DataType") return python_string(text());
  if (type() == "StringImm" || type() == "DataTypeImm")
    return type() == "StringImm" ? (*this)["value"].literal() : python_string(plain("value"));
  if (type() == "IntImm" || type() == "FloatImm") {
    std::string value = type() == "IntImm" && (*this).fields()["ty"] && !(*this)["value"].text().empty()
                            ? (*this)["value"].text()
                            : plain("value");
    if (dtype() != "bool") return value;
    return value == "0" ? "False" : "True";
  }
  std::vector<std::string> parts;
  if (type() == "Array") {
    for (const SavedObject& item : items()) parts.push_back(item.literal());
    return "[" + join(parts, ", ") + "]";
  }
  if (type() != "Map" && !fields().is_object()) {
    const std::string value = text();
    return parse_double(value) || value == "True" || value == "False" ? value : python_string(value);
  }
  if (type() != "Map" && !type().ends_with("Attrs"))
    return python_string(name().empty() ? std::string(type()) : name());
  for (const auto& [key, value] : attributes()) parts.push_back(python_string(key) + ": " + value);
  return "{" + join(parts, ", ") + "}";
}

std::string SavedObject::dtype() const {
  const SavedObjects::Level level(*this);
  if (fields()["dtype"].is_string()) return identifier_for(plain("dtype"));
  const SavedObject inner = (*this)[fields()["dtype"] ? "dtype" : "ty"];
  return inner ? inner.dtype() : "";
}

std::string SavedObject::name() const {
  if (fields()["vid"]) return (*this)["vid"]["name_hint"].text();
  return (*this)[fields()["name_hint"] ? "name_hint" : "name"].text();
}

std::string SavedObject::span() const {
  const SavedObject place = (*this)["span"];
  std::string file = place["source_name"].text();
  if (file.empty()) file = place["source_name"].name();
  std::erase_if(file, [](char c) { return c == '"' || c == '\\' || c == '*' || c == '\n'; });
  return file.empty() ? ""
                      : fmt::format("{}:{}:{}", file, parse_int(place.plain("line")).value_or(0),
                                    parse_int(place.plain("column")).value_or(0));
}

void SavedObject::fail(const std::string& cause) const {
  throw ParseError(node_->offset(),
                   fmt::format("{}, and found {}", cause, *this ? printable(full_type()) : "nothing"));
}

SavedObject SavedObjects::at(const json::Value& id) {
  if (steps_left_-- == 0) throw ParseError(id.offset(), "the objects refer to each other in a cycle");
  const std::optional<int64_t> index = id.is_int() ? id.as_int() : parse_int(id.as_string());
  return {*this, root_["nodes"][index >= 0 ? *index : SIZE_MAX]};
}

SavedObjects::Level::Level(const SavedObject& object) : all_(*object.all_) {
  constexpr size_t kDeepest = 200;
  if (all_.depth_ == kDeepest) object.fail("expected objects to nest at most 200 deep");
  ++all_.depth_;
}

std::string SavedObjects::name_of(const SavedObject& variable) {
  const auto [found, is_new] = names_.try_emplace(variable.identity());
  if (!is_new) return found->second;
  const std::string stem = identifier_for(variable.name());
  found->second = stem;
  for (size_t suffix = taken_.size(); !taken_.insert(found->second).second; ++suffix)
    found->second = fmt::format("{}_{}", stem, suffix);
  return found->second;
}

void SavedObjects::forget_names() {
  names_.clear();
  taken_ = {"T", "R", "I", "cls", "metadata", "if", "in", "for", "with", "return", "else"};
}

size_t SavedObjects::add_constant(const SavedObject& constant) {
  const auto [found, is_new] = constants_.try_emplace(constant.identity(), records_.size());
  if (!is_new) return found->second;
  const json::Value& record =
      root_["b64ndarrays"] ? root_["b64ndarrays"][parse_int(constant.plain("data")).value_or(-1)]
                           : (*(constant["value"] ? constant["value"] : constant["data"]).node_)["data"];
  constexpr CharSet kBase64 = kIdentifierChars | CharSet("+/=");
  if (record.as_string().empty() || kBase64.skip(record.as_string()) < record.as_string().size())
    constant.fail("expected a constant with a tensor");
  records_.push_back(record.as_string());
  return found->second;
}

std::string SavedObjects::metadata(std::string_view key, bool is_inline) const {
  std::vector<std::string> ids;
  std::string nodes;
  std::string records;
  for (size_t i = 0; i < records_.size(); ++i) {
    ids.push_back(std::to_string(i + 3));
    nodes += fmt::format(R"(, {{"attrs": {{"data": "{}"}}}})",
                         is_inline ? std::string(records_[i]) : std::to_string(i));
    if (!is_inline) records += fmt::format("{}\"{}\"", i > 0 ? ", " : "", records_[i]);
  }
  return fmt::format(
      R"({{"root": 1, "nodes": [{{}}, {{"keys": ["{}"], "data": [2]}}, {{"data": [{}]}}{}], "b64ndarrays": [{}]}})",
      key, join(ids, ", "), nodes, records);
}

std::string identifier_for(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(plain, [](char c) { return !kIdentifierChars.has(c); }, '_');
  return plain.empty() || kDigitChars.has(plain[0]) ? "v" + plain : plain;
}

}  // namespace irscope::formats::tvm
