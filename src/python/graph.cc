#include "graph.h"

#include "base/error.h"
#include "codec/truncation.h"
#include "ir/elements.h"
#include "ir/summary.h"
#include "records/attributes.h"
#include "records/inspector.h"

namespace irscope::python {
namespace {

std::optional<uint32_t> index_of(auto id) { return id ? std::optional(id.index) : std::nullopt; }

/// `id_in` takes an id out of each item.
template <class Items, class Projection = std::identity>
std::vector<std::optional<uint32_t>> indices_of(const Items& items, Projection id_in = {}) {
  return list_of(items, [&](const auto& item) { return index_of(std::invoke(id_in, item)); });
}

}  // namespace

Graph::Graph(std::shared_ptr<const workspace::Inferred> shapes)
    : shapes_(std::move(shapes)),
      supplies_(ir::supplies_by_op(module())),
      users_(ir::users_by_value(module(), supplies_)) {}

const ir::Value& Graph::value_at(size_t id) const {
  if (id >= module().values().size()) throw Error("there is no such value");
  return module().values()[id];
}

void Graph::write_summary(Output& out) const {
  const ir::Summary summary = ir::summarize(module());
  std::vector<uint32_t> ops;
  for (const ir::Op& op : module().ops()) {
    if (!op.is_syntax) ops.push_back(module().id(op).index);
  }
  JsonWriter json(out);
  json.begin_object()
      .field("format", module().format())
      .field("values", module().values().size())
      .field("partial", module().is_partial());
  write_field("ops", ops, json);
  write_field("blocks",
              list_of(module().blocks(), [](const ir::Block& block) { return indices_of(block.ops); }), json);
  write_field("arguments",
              list_of(module().blocks(), [](const ir::Block& block) { return indices_of(block.arguments); }),
              json);
  write_field("inputs", indices_of(summary.inputs), json);
  write_field("outputs", indices_of(summary.outputs, [](const auto& output) { return output.second; }), json);
  write_field("warnings", module().warnings(), json);
  json.end_object();
}

void Graph::write_op(size_t id, Output& out) const {
  if (id >= module().ops().size()) throw Error("there is no such op");
  const ir::Op& op = module().ops()[id];
  JsonWriter json(out);
  json.begin_object()
      .field("name", op.name)
      .field("type", op.type)
      .field("scope", op.scope)
      .field("stream", op.stream);
  json.field("owner", index_of(module().owner(ir::OpId(id))))
      .field("place", module().source().location(op.offset))
      .field("offset", op.offset)
      .field("block", index_of(op.block))
      .field("is_syntax", op.is_syntax);
  write_field("attrs", records::attr_dict(op.attrs, true), json);
  write_field("operands", indices_of(op.operands, &ir::Operand::value), json);
  write_field("inputs", indices_of(supplies_[id], &ir::Supply::value), json);
  write_field("results", indices_of(op.results), json);
  write_field("after", indices_of(op.control_inputs), json);
  write_field("sources", module().dialect().source_lines(op), json);
  json.end_object();
}

void Graph::write_value(size_t id, Output& out) const {
  const ir::Value& value = value_at(id);
  const ir::Type* inferred = shapes_->inference.types[id];
  const ir::Type type = inferred != nullptr ? *inferred : ir::Type{.ranked = false};
  JsonWriter json(out);
  json.begin_object().field("name", value.name).field("role", records::name_of(value.role));
  json.field("dtype", type.dtype).field("layout", type.layout).field("producer", index_of(value.op));
  json.field("spelling", type.text);
  write_field("shape", records::dims_of(inferred), json);
  write_field("attrs", records::attr_dict(value.attrs, true), json);
  write_field("users", indices_of(users_[id]), json);
  json.end_object();
}

std::string Graph::write_contents(size_t id, Output& out) const {
  const ir::Tensor* tensor = value_at(id).data;
  const std::optional<int64_t> count = tensor != nullptr ? ir::element_count(tensor->type) : std::nullopt;
  const bool is_spelled_out = count && (*count == 0 || !tensor->elements.empty());
  if (!is_spelled_out &&
      (!count || tensor->load == nullptr || (tensor->bytes.empty() && tensor->location.empty())))
    throw Error("the file does not hold its contents");
  const std::string_view dtype = tensor->type->dtype;
  JsonWriter json(out);
  json.begin_object().field("dtype", dtype);
  write_field("dims", list_of(tensor->type->dims, &ir::Dim::size), json);
  if (is_spelled_out) {
    write_field("elements", records::attr_list(tensor->elements, true), json);
    json.end_object();
    return {};
  }
  check_truncation(module().source().bytes());
  const ir::Payload payload = tensor->load(*tensor, module().source());
  check_truncation(payload.bytes);
  if (!payload.strings.empty()) {
    write_field("elements", payload.strings, json);
    json.end_object();
    return {};
  }
  if (ir::byte_count(tensor->type) != std::ssize(payload.bytes))
    throw Error("its data does not fit " + ir::type_text(tensor->type));
  // What NumPy has no dtype for goes as float64.
  const ir::Coding* coding = ir::Coding::of(dtype);
  const bool is_widened =
      coding != nullptr && (coding->bits < 8 || dtype == "bfloat16" || dtype.starts_with("float8"));
  json.field("is_widened", is_widened).end_object();
  if (!is_widened) return std::string(payload.bytes);
  std::vector<double> numbers(*count);
  coding->decode(payload.bytes, 0, numbers);
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

}  // namespace irscope::python
