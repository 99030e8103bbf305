#include "formats/ge/om_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "formats/ge/om_family.h"
#include "formats/ge/om_file.h"
#include "formats/ge/om_flow.h"
#include "formats/ge/ops.h"
#include "formats/ge/proto_reader.h"
#include "formats/ge/weights.h"

namespace irscope::formats::ge {
namespace {

/// How deep flow models and bundles may hold each other.
constexpr int kDeepestOm = 16;

const OmPartition* find_partition(const OmTable& table, uint32_t type) {
  const auto found = std::ranges::find(table, type, &OmPartition::type);
  return found != table.end() ? &*found : nullptr;
}

class OmReader {
 public:
  explicit OmReader(ir::Builder& b) : b_(b) {}

  ModelDef run() {
    file(b_.source().lazy_bytes(), 0);
    if (model_.graphs.empty()) throw ParseError(first_error_.value_or(ParseError(0, "it holds no graph")));
    bind_external_weights(b_, model_);
    return std::move(model_);
  }

 private:
  static void append(std::vector<ir::Attr>& to, std::vector<ir::Attr>& more) {
    to.insert(to.end(), more.begin(), more.end());
    more.clear();
  }

  void add_error(const ParseError& error) {
    if (!first_error_) first_error_ = error;
    b_.add_error(error.offset(), error.what());
  }

  void note(std::string_view name, std::string_view text) {
    if (!text.empty()) notes_.push_back(ir::Attr::string(b_.str(text)).named(b_.str(name)));
  }

  void file(std::string_view bytes, int depth) {
    const size_t base = offset_of(b_, bytes);
    if (depth > kDeepestOm) throw ParseError(base, "models are nested too deeply");
    const OmFile file = read_om_file(bytes, base);
    if (file.error) add_error(*file.error);
    if (!file.rest.empty()) {
      b_.warn(offset_of(b_, file.rest),
              fmt::format("passed over {} after the last partition", counted(file.rest.size(), "byte")));
    }
    note("om_kind", file.kind);
    note("om_name", file.name);
    note("om_platform_version", file.platform_version);
    own_models(file, base);
    for (const OmTable& table : file.tables) {
      for (const OmPartition& partition : table) inner_model(partition, depth);
    }
  }

  void own_models(const OmFile& file, size_t base) {
    OmFamily family(b_, model_);
    AttrCodes root_codes;
    for (const OmTable& table : file.tables) {
      describe(table);
      const OmPartition* definition = find_partition(table, OmPartition::Definition);
      if (definition == nullptr) {
        if (file.error || file.is_bundle()) continue;
        add_error(
            {base, fmt::format("a model of the kind '{}' has no partition with a graph, only compiled code",
                               file.kind)});
        continue;
      }
      AttrCodes codes = root_codes;
      const Outcome outcome = graphs(definition->bytes, codes, definition->bytes.size() < definition->size);
      if (&table == file.tables.data()) root_codes = codes;
      const OmPartition* weights = find_partition(table, OmPartition::Weights);
      if (outcome.root) family.add(*outcome.root, weights != nullptr ? weights->bytes : "", outcome.is_whole);
    }
    family.bind_weights();
  }

  /// Lists the partitions with their sizes, since most are not decoded.
  void describe(const OmTable& table) {
    std::vector<ir::Attr> sizes;
    const OmPartition* definition = find_partition(table, OmPartition::Definition);
    for (const OmPartition& partition : table) {
      const size_t offset = offset_of(b_, partition.bytes);
      std::string name(partition.name());
      if (name.empty()) {
        name = fmt::format("type_{}", partition.type);
        b_.warn(offset, fmt::format("passed over a partition of the unknown type {}", partition.type));
      } else if (partition.type == OmPartition::Definition && &partition != definition) {
        b_.add_error(offset, "passed over a second model in one table of partitions");
      }
      sizes.push_back(ir::Attr::integer(static_cast<int64_t>(partition.size)).named(b_.str(name)));
      if (partition.type == OmPartition::Flow) describe_flow(partition);
    }
    notes_.push_back(b_.dict(sizes).named(b_.str("om_partitions")));
  }

  void describe_flow(const OmPartition& partition) {
    try {
      notes_.push_back(read_flow_model(b_, partition.bytes));
    } catch (const ParseError& error) {
      if (partition.bytes.size() == partition.size) add_error(error);
    }
  }

  struct Outcome {
    std::optional<size_t> root;  ///< The index of the model's first graph, if any op could be read.
    bool is_whole = true;
  };

  /// Appends the graphs of a ModelDef or a GraphDef. `is_cut` means that the truncation is already reported.
  Outcome graphs(std::string_view bytes, AttrCodes& codes, bool is_cut) {
    const size_t top = model_.graphs.size();
    bool is_whole = !is_cut;
    try {
      read_proto_wire(b_, model_, bytes, codes);
    } catch (const ParseError& error) {
      if (!is_cut) add_error(error);
      is_whole = false;
      salvage(model_, top);
    }
    const auto first = model_.graphs.begin() + static_cast<ptrdiff_t>(top);
    if (std::all_of(first, model_.graphs.end(), [](const GraphDef& graph) { return graph.ops.empty(); })) {
      if (is_whole) b_.warn(offset_of(b_, bytes), "passed over a model without ops");
      model_.graphs.resize(top);
      return {};
    }
    const size_t root = first->ops.empty() ? top + 1 : top;
    append(first->attrs, notes_);
    if (top != 0) set_apart(*first, model_.graphs[root]);
    return {root, is_whole};
  }

  /// Only the first model has a record of its own. The attributes of the others go to their graphs.
  void set_apart(GraphDef& top, GraphDef& root) {
    if (&top != &root) {
      append(root.attrs, top.attrs);
      if (!top.name.empty()) root.attrs.push_back(ir::Attr::string(top.name).named(b_.str("model_name")));
      top.role = GraphDef::Role::Absorbed;
    }
    root.role = GraphDef::Role::Model;
  }

  void inner_model(const OmPartition& partition, int depth) {
    try {
      if (partition.type == OmPartition::BundledModel) file(partition.bytes, depth + 1);
      if (partition.type == OmPartition::FlowSubmodel) flow_submodel(partition, depth);
    } catch (const ParseError& error) {
      add_error({error.offset(), fmt::format("cannot read one of its models: {}", error.what())});
    }
    // The notes on a model that could not be read must not be attached to the next model.
    if (!model_.graphs.empty()) append(model_.graphs[0].attrs, notes_);
  }

  void flow_submodel(const OmPartition& partition, int depth) {
    const FlowSubmodel submodel = read_flow_submodel(b_, partition.bytes);
    notes_.push_back(submodel.about);
    const bool is_compiled = submodel.om.starts_with(kOmMagic);
    if (is_compiled) file(submodel.om, depth + 1);
    if (!submodel.graph.empty()) {
      AttrCodes codes;
      graphs(submodel.graph, codes, false);
    } else if (!is_compiled) {
      add_error({offset_of(b_, partition.bytes),
                 fmt::format("the graph of the submodel {} is not in this file", in_quotes(submodel.name))});
    }
  }

  ir::Builder& b_;
  ModelDef model_;
  std::vector<ir::Attr> notes_;  // What the containers say of the model that comes next.
  std::optional<ParseError> first_error_;
};

}  // namespace

Confidence detect_om(const Source& source) {
  return source.head(kOmMagic.size()) == kOmMagic && !source.is_text() ? Confidence::Yes : Confidence::No;
}

ModelDef read_om(ir::Builder& b) { return OmReader(b).run(); }

}  // namespace irscope::formats::ge
