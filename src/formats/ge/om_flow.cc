#include "formats/ge/om_flow.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "codec/proto_wire.h"
#include "formats/ge/defs.h"

namespace irscope::formats::ge {
namespace {

/// The types of flow_model.proto. `Opaque` is a message that stays in the file, and `…Entry` is of a map.
enum class FlowType : uint8_t {
  Text,
  Integer,
  Opaque,
  Model,
  Submodel,
  Relation,
  Queue,
  Endpoint,
  ValueEntry,
  Value,
  PortsEntry,
  Ports,
  TextEntry,
  Device,
};

struct FlowField {
  FlowType message;
  proto::Name name;
  FlowType type = FlowType::Text;
};

/// No message holds itself, at any depth.
constexpr auto kFlowFields = [] {
  using enum FlowType;
  return std::to_array<FlowField>({
      {Model, {1, "name"}},
      {Model, {2, "relation"}, Relation},
      {Model, {3, "submodel"}},
      {Model, {4, "priorities"}, Opaque},
      {Model, {5, "group_ranks"}, Opaque},
      {Model, {6, "model_rank"}, Opaque},
      {Model, {7, "device_ranks"}, Opaque},
      {Model, {8, "compile_resource"}, Opaque},
      {Model, {9, "cluster"}, Opaque},
      {Model, {10, "cluster_rank"}, Opaque},
      {Submodel, {1, "name"}},
      {Submodel, {2, "type"}},
      {Submodel, {3, "om_data"}, Opaque},
      {Submodel, {4, "graph"}, Opaque},
      {Submodel, {5, "deploy_resource"}, Opaque},
      {Submodel, {6, "deploy_info"}, Device},
      {Submodel, {7, "attr"}, TextEntry},
      {Submodel, {8, "redundant_deploy_info"}, Device},
      {Submodel, {9, "om_data_file_path"}},
      {Submodel, {10, "is_builtin_udf"}, Integer},
      {Relation, {1, "queue"}, Queue},
      {Relation, {2, "submodel_queues"}, PortsEntry},
      {Relation, {3, "invoked_model_queues"}, Opaque},
      {Relation, {4, "root_queues"}, Ports},
      {Relation, {5, "endpoint"}, Endpoint},
      {Relation, {6, "submodel_endpoints"}, PortsEntry},
      {Relation, {7, "root_endpoints"}, Ports},
      {Queue, {1, "name"}},
      {Queue, {2, "depth"}, Integer},
      {Queue, {3, "enqueue_policy"}},
      {Queue, {4, "is_control"}, Integer},
      {Endpoint, {1, "name"}},
      {Endpoint, {2, "type"}, Integer},
      {Endpoint, {3, "attr"}, ValueEntry},
      {ValueEntry, {1, "key"}},
      {ValueEntry, {2, "value"}, Value},
      {Value, {1, "s"}},
      {Value, {2, "i"}, Integer},
      {Value, {3, "b"}, Integer},
      {PortsEntry, {1, "model"}},
      {PortsEntry, {2, "ports"}, Ports},
      {Ports, {1, "model"}},
      {Ports, {2, "input"}},
      {Ports, {3, "output"}},
      {Ports, {4, "external_input"}},
      {Ports, {5, "external_output"}},
      {Ports, {6, "event_input_or_invoked_model"}},  // The first among endpoints, the second among queues.
      {Ports, {7, "event_output"}},
      {Ports, {8, "invoked_model"}},
      {TextEntry, {1, "key"}},
      {TextEntry, {2, "value"}},
      {Device, {1, "device"}},
  });
}();

/// A repeated field gives one item each time it occurs.
ir::Attr flow_fields(ir::Builder& b, proto::WireReader& in, FlowType message) {
  std::vector<proto::Name> names;
  for (const FlowField& field : kFlowFields) {
    if (field.message == message) names.push_back(field.name);
  }
  std::vector<ir::Attr> items;
  while (const int number = in.next(names)) {
    const FlowField& field = *std::ranges::find_if(kFlowFields, [&](const FlowField& candidate) {
      return candidate.message == message && candidate.name.number == number;
    });
    ir::Attr item;
    if (field.type == FlowType::Text) {
      item = ir::Attr::string(b.str(in.string()));
    } else if (field.type == FlowType::Integer) {
      item = ir::Attr::integer(in.integer());
    } else if (field.type == FlowType::Opaque) {
      item = ir::Attr::bytes(in.string());
    } else {
      in.enter();
      item = flow_fields(b, in, field.type);
    }
    items.push_back(item.named(b.str(field.name.text)));
  }
  return b.dict(items);
}

ir::Attr flow_document(ir::Builder& b, std::string_view bytes, FlowType message) {
  try {
    proto::WireReader in(bytes);
    return flow_fields(b, in, message);
  } catch (const ParseError& error) {
    throw ParseError(offset_of(b, bytes) + error.offset(), error.what());
  }
}

}  // namespace

ir::Attr read_flow_model(ir::Builder& b, std::string_view bytes) {
  return flow_document(b, bytes, FlowType::Model).named(b.str("flow_model"));
}

FlowSubmodel read_flow_submodel(ir::Builder& b, std::string_view bytes) {
  FlowSubmodel submodel = {.about =
                               flow_document(b, bytes, FlowType::Submodel).named(b.str("flow_submodel"))};
  for (const ir::Attr& field : submodel.about.items()) {
    if (field.name() == "name") submodel.name = field.as_str();
    if (field.name() == "om_data") submodel.om = field.as_bytes();
    if (field.name() == "graph") submodel.graph = field.as_bytes();
  }
  return submodel;
}

}  // namespace irscope::formats::ge
