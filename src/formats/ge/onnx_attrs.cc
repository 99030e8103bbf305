#include "formats/ge/onnx_attrs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "codec/json.h"
#include "formats/ge/attr_roles.h"
#include "formats/ge/dtypes.h"
#include "formats/ge/ops.h"
#include "formats/ge/proto_reader.h"
#include "formats/payloads.h"
#include "ir/elements.h"

namespace irscope::formats::ge {
namespace {

using ir::Attr;

bool is_blank(const Attr& attr) {
  return attr.kind() != Attr::Kind::Bytes && attr.as_int() == 0 && attr.as_str().empty() &&
         attr.items().empty();
}

/// Joins attributes that are the parts of one value.
class PartJoiner {
 public:
  PartJoiner(ir::Builder& b, proto::TextReader& in, std::vector<Attr>& attrs)
      : b_(b), in_(in), attrs_(attrs) {}

  void run() {
    std::vector<Attr> joined;
    for (const Attr& attr : attrs_) {
      const std::string_view name = attr.name();
      if (name.ends_with(kDtypePart)) {
        joined.push_back(tensor(std::string(name.substr(0, name.size() - kDtypePart.size()))));
      } else if (name.ends_with("_0") && attr.kind() == Attr::Kind::List) {
        joined.push_back(list_of_lists(std::string(name.substr(0, name.size() - 2))));
      }
    }
    if (!joined.empty()) std::erase_if(attrs_, [](const Attr& attr) { return attr.name().empty(); });
    for (Attr& attr : attrs_) attr = restored(attr).named(attr.name());
    attrs_.insert(attrs_.end(), joined.begin(), joined.end());
  }

 private:
  static constexpr std::string_view kDtypePart = "_desc_dtype";

  /// Removes an attribute, leaving an unnamed one at its index.
  Attr take(const std::string& name) {
    if (by_name_.empty()) {
      for (Attr& attr : attrs_) by_name_.emplace(attr.name(), &attr);
    }
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? Attr() : std::exchange(*found->second, Attr());
  }

  Attr tensor(const std::string& name) {
    Descriptor desc{.dtype = b_.str(dtype_named(take(name + "_desc_dtype").as_str())),
                    .layout = take(name + "_desc_layout").as_str()};
    const Attr shape = take(name + "_desc_shape");
    for (const Attr& dim : shape.items()) desc.dims.push_back(dim.as_int());
    take(name + "_desc_device_type");
    ir::Tensor tensor{.type = with_rank(b_, make_slot(b_, desc, {}).type),
                      .bytes = take(name + "_data").as_bytes(),
                      .load = load_escaped};
    std::vector<Attr> elements;
    if (!tensor.bytes.empty() && tensor.bytes.size() <= kLongestSmallPayload) {
      elements = ir::decode_small(tensor.type, in_.decode(tensor.bytes));
    }
    tensor.elements = elements;
    return Attr::tensor(b_.tensor(tensor)).named(b_.str(name));
  }

  Attr list_of_lists(const std::string& name) {
    std::vector<Attr> rows;
    while (true) {
      const Attr row = take(fmt::format("{}_{}", name, rows.size()));
      if (row.name().empty()) return b_.list(rows).named(b_.str(name));
      rows.push_back(row.named({}));
    }
  }

  /// Turns known flags into bools, and decodes a string that was kept as bytes only because it is named like
  /// a payload.
  Attr restored(const Attr& attr) {
    if (attr.kind() == Attr::Kind::Bytes && attr.as_bytes().size() <= kLongestString) {
      return Attr::string(b_.str(in_.decode(attr.as_bytes())));
    }
    if (!is_flag(attr.name())) return attr;
    if (attr.kind() == Attr::Kind::Int) return Attr::boolean(attr.as_int() != 0);
    std::vector<Attr> flags;
    for (const Attr& item : attr.items()) {
      flags.push_back(item.kind() == Attr::Kind::Int ? Attr::boolean(item.as_int() != 0) : item);
    }
    return flags.empty() ? attr : b_.list(flags);
  }

  ir::Builder& b_;
  proto::TextReader& in_;
  std::vector<Attr>& attrs_;
  std::unordered_map<std::string_view, Attr*> by_name_;
};

/// One tensor descriptor, gathered piece by piece.
struct LooseDescriptor {
  Descriptor desc;
  std::vector<Attr> attrs;
  std::vector<Attr> json_attrs;  ///< These have their own types, and need no joining.
  Attr origin_shape;
  bool has_origin_dtype = false;

  void set_field(ir::Builder& b, std::string_view field, const Attr& value) {
    if (field == "dtype") {
      desc.dtype = b.str(dtype_named(value.as_str()));
    } else if (field == "layout") {
      desc.layout = value.as_str();
    } else if (field == "shape") {
      desc.dims.clear();
      for (const Attr& dim : value.items()) desc.dims.push_back(dim.as_int());
    } else if (field == "origin_shape") {
      origin_shape = value.named(b.str(field));
    } else if (field == "origin_dtype") {
      has_origin_dtype = !dtype_named(value.as_str()).empty();
      attrs.push_back(value.named(b.str("origin_data_type")));
    } else if (!is_blank(value)) {  // ge_proto leaves these out.
      attrs.push_back(value.named(b.str(field == "origin_layout" ? "origin_format" : field)));
    }
  }

  TensorSlot finish(ir::Builder& b, proto::TextReader& in) {
    // Every descriptor has an origin shape here; the origin dtype is the sign of inference.
    if (!origin_shape.name().empty() && (has_origin_dtype || !origin_shape.items().empty()))
      attrs.push_back(origin_shape);
    PartJoiner(b, in, attrs).run();
    attrs.insert(attrs.end(), json_attrs.begin(), json_attrs.end());
    return make_slot(b, desc, attrs);
  }
};

class Unflattener {
 public:
  Unflattener(ir::Builder& b, proto::TextReader& in, OpDef& op) : b_(b), in_(in), op_(op) {}

  void run(ir::Attrs flat) {
    most_slots_ = flat.size() + op_.inputs.size();
    std::vector<Attr> attrs;
    attrs.reserve(flat.size());
    for (const Attr& attr : flat) {
      if (attr.name() == "stream_id") {
        op_.stream = attr.as_int();
      } else if (!take_for(inputs_, "input_desc_", attr) && !take_for(outputs_, "output_desc_", attr) &&
                 !is_unset_field(attr)) {
        attrs.push_back(attr);
      }
    }
    PartJoiner(b_, in_, attrs).run();
    op_.attrs = b_.store<Attr>(attrs);
    for (LooseDescriptor& loose : inputs_) op_.input_descs.push_back(loose.finish(b_, in_));
    for (LooseDescriptor& loose : outputs_) op_.output_descs.push_back(loose.finish(b_, in_));
  }

 private:
  static bool is_unset_field(const Attr& attr) {
    return is_blank(attr) &&
           ir::is_among(attr.name(),
                        "id input_name src_name src_index dst_name dst_index input_i output_i "
                        "workspace workspace_bytes is_input_const");
  }

  /// Returns null for a slot number that is implausibly large for the number of the op's attributes.
  LooseDescriptor* slot(std::vector<LooseDescriptor>& side, std::optional<int64_t> number) const {
    if (!number || static_cast<size_t>(*number) >= most_slots_) return nullptr;
    if (*number >= std::ssize(side)) side.resize(*number + 1);
    return &side[*number];
  }

  /// After the prefix come "nums", "<slot>", "<field>:<slot>", "attr_<key>:<slot>" or
  /// "attr_<key>:<slot>_<row>".
  bool take_for(std::vector<LooseDescriptor>& side, std::string_view prefix, const Attr& attr) {
    std::string_view name = attr.name();
    if (!name.starts_with(prefix)) return false;
    name.remove_prefix(prefix.size());
    if (name == "nums") return attr.as_int() <= 0 || slot(side, attr.as_int() - 1) != nullptr;
    const size_t colon = name.rfind(':');
    if (colon == std::string_view::npos) {
      LooseDescriptor* loose = slot(side, parse_int(name));
      return loose != nullptr && read_json(*loose, attr);
    }
    const size_t row = std::min(name.find('_', colon), name.size());
    LooseDescriptor* loose = slot(side, parse_int(name.substr(colon + 1, row - colon - 1)));
    if (loose == nullptr) return false;
    const std::string_view field = name.substr(0, colon);
    if (field.starts_with("attr_") && field != "attr_groups") {
      loose->attrs.push_back(attr.named(b_.str(std::string(field.substr(5)).append(name.substr(row)))));
    } else {
      loose->set_field(b_, field, attr);
    }
    return true;
  }

  /// An op with 20 or more inputs or outputs has each descriptor as one JSON object.
  bool read_json(LooseDescriptor& loose, const Attr& attr) {
    const std::string_view text =
        attr.kind() == Attr::Kind::Bytes ? in_.decode(attr.as_bytes()) : attr.as_str().view();
    const json::Document document = json::Document::salvage(text);
    if (document.error() || !document.root().is_object()) {
      b_.warn(op_.offset, fmt::format("{} of {} is not a JSON object; it is kept as an attribute",
                                      attr.name().view(), in_quotes(op_.name)));
      return false;
    }
    for (const json::Value& member : document.root().items()) {
      if (member.is_string() &&
          !ir::is_among(member.key(),
                        "dtype origin_dtype layout origin_layout device_type cmps_tab attr_groups")) {
        loose.json_attrs.push_back(attr_from_text(member.as_string()).named(b_.str(member.key())));
      } else {
        loose.set_field(b_, member.key(), attr_from_json(member));
      }
    }
    return true;
  }

  Attr attr_from_json(const json::Value& value) {
    if (value.is_string()) return Attr::string(b_.str(value.as_string()));
    if (!value.is_array()) return Attr::integer(value.as_int());
    std::vector<Attr> items;
    for (const json::Value& item : value.items()) items.push_back(Attr::integer(item.as_int()));
    return b_.list(items);
  }

  /// In the JSON, an attribute is the protobuf text of its AttrDef.
  Attr attr_from_text(std::string_view text) {
    // Newer protobuf libraries start such a text with a marker.
    if (text.starts_with("goo.gle/")) text.remove_prefix(std::min(text.find_first_of(" \n"), text.size()));
    const Str kept = b_.str(text);
    try {
      return read_attr_text(b_, kept);
    } catch (const ParseError&) {
      return Attr::string(kept);
    }
  }

  ir::Builder& b_;
  proto::TextReader& in_;
  OpDef& op_;
  size_t most_slots_ = 0;
  std::vector<LooseDescriptor> inputs_;
  std::vector<LooseDescriptor> outputs_;
};

}  // namespace

void unflatten_attrs(ir::Builder& b, proto::TextReader& in, ir::Attrs flat, OpDef& op) {
  Unflattener(b, in, op).run(flat);
}

}  // namespace irscope::formats::ge
