#pragma once

// A GE model as a file lists it: flat graphs whose ops name each other. Each file format has a reader that
// fills these records, and `assemble` alone turns them into the IR. Strings, types and attributes already
// live in the Builder.

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"

namespace irscope::formats::ge {

/// What a tensor descriptor says about one input or output.
struct TensorSlot {
  Str port;
  const ir::Type* type = nullptr;
  ir::Attrs attrs;
};

/// One entry of an op's `input`.
struct InputRef {
  Str op;              ///< Empty for an unconnected slot.
  int64_t output = 0;  ///< Negative for a control edge.
};

/// An op's reference to one of its subgraphs.
struct SubgraphRef {
  Str name;                ///< Empty, with no `graph`, for an entry that is left blank.
  uint32_t graph = kNone;  ///< Its index in ModelDef::graphs, if the reader knows it.
  Str part;                ///< The attribute that holds it. If empty, its index decides its role.
};

struct OpDef {
  Str name;
  Str type;
  size_t offset = 0;
  std::optional<int64_t> stream = 0;  ///< None in a format without streams.
  std::vector<InputRef> inputs;
  std::vector<TensorSlot> input_descs;
  std::vector<TensorSlot> output_descs;
  std::vector<SubgraphRef> children;
  std::span<ir::Attr> attrs;
};

struct GraphDef {
  enum class Role : uint8_t {
    Subgraph,  ///< Some op should own it, unless it is the root.
    Model,     ///< The root of another model in the same file. It needs no owner.
    Absorbed,  ///< What it held is in another record.
  };

  Str name;
  Role role = Role::Subgraph;
  size_t offset = 0;
  std::vector<OpDef> ops;
  std::vector<ir::Attr> attrs;
};

/// Where a tensor's descriptor says that its contents are, in the weights of a compiled model.
struct Extent {
  int64_t offset = 0;
  int64_t size = 0;
};

struct ModelDef {
  /// The first is the top level of the file. If that has no ops, it holds the model's own name and
  /// attributes, and the second is the graph that was dumped.
  std::deque<GraphDef> graphs;
  std::unordered_map<const ir::Tensor*, Extent> extents;  ///< For tensors stored outside the graph.
};

/// Drops each op that was truncated before its type, in the graphs from `first` on. Returns whether any op is
/// left in them.
bool salvage(ModelDef& model, size_t first = 0);

/// Where `part`, which lies in the builder's source, starts in it.
inline size_t offset_of(const ir::Builder& b, std::string_view part) {
  return static_cast<size_t>(part.data() - b.source().lazy_bytes().data());
}

/// Parses "name:2", "name:-1" or "". A name may itself contain colons.
InputRef parse_input_ref(ir::Builder& b, std::string_view text);

/// The parts of a tensor descriptor that make its type.
struct Descriptor {
  Str name;
  Str dtype;  ///< As the IR spells it.
  Str layout;
  std::vector<int64_t> dims;
};

/// `attrs` are the descriptor's other fields and its attributes. Those that describe the origin go into the
/// type, and the rest are stored. GE writes a scalar and a shape that is not inferred yet alike, so no dims
/// mean a scalar only if `attrs` show that inference has been there.
TensorSlot make_slot(ir::Builder& b, const Descriptor& desc, std::span<ir::Attr> attrs);

/// Returns `type`, as a scalar if it has no rank. This is for tensors whose shape is known without inference.
const ir::Type* with_rank(ir::Builder& b, const ir::Type* type);

/// The longest string, as the file spells it, that is decoded while reading.
inline constexpr size_t kLongestString = size_t{1} << 16;

/// The longest payload, as the file spells it, that a small tensor can have: an escape takes four bytes.
inline constexpr size_t kLongestSmallPayload = 4096;

}  // namespace irscope::formats::ge
