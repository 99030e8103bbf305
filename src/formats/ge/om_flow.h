#pragma once

// A flow model is a set of models that feed each other through queues.

#include "ir/builder.h"

namespace irscope::formats::ge {

struct FlowSubmodel {
  Str name;
  std::string_view om;     ///< An offline model, or the package of a user's function. May be empty.
  std::string_view graph;  ///< A binary GraphDef. May be empty.
  ir::Attr about;          ///< The other fields: engine, device, resources.
};

/// Each reads a partition, which must lie in the builder's source, and throws ParseError.
ir::Attr read_flow_model(ir::Builder& b, std::string_view bytes);
FlowSubmodel read_flow_submodel(ir::Builder& b, std::string_view bytes);

}  // namespace irscope::formats::ge
