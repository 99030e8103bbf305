#pragma once

// Makes the last stage of `torch.compile`, whose ops are the launches of kernels.

#include "formats/torch/kernel_ops.h"
#include "ir/builder.h"

namespace irscope::formats::torch {

/// Rearranges the graph that Inductor lowered. Each launch of a generated kernel becomes a `$kernel` whose
/// region has its ops, and an op that several kernels compute is copied into each.
void group_into_kernels(ir::Builder& builder, const Wrapper& wrapper, const KernelOps& held);

/// Spells the launches as FX would, for a dump that lacks the graph. Launch k is the node `launch_k`.
std::string launches_as_fx(const Wrapper& wrapper);
/// Gives the ops of that graph their kernels.
void name_launches(ir::Builder& builder, const Wrapper& wrapper);

}  // namespace irscope::formats::torch
