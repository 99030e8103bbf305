#pragma once

#include "formats/format.h"
#include "ir/builder.h"

namespace irscope::formats::paddle {

/// Fills in what a linked program says only through op types and attributes: names, scopes, roles, the
/// contents of constants, port names, yields, flows and control edges.
void interpret(ir::Builder& builder, const ReadOptions& options);

/// After `interpret`: gives the weights their contents from the .pdiparams beside the model, if there is one.
void attach_pir_params(ir::Builder& builder);

}  // namespace irscope::formats::paddle
