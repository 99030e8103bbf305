#pragma once

// Inductor's fusion IR: the nodes of its scheduler, as `ir_pre_fusion.txt` and `ir_post_fusion.txt` list
// them. Each node is an op that writes buffers, and a fused node is a kernel with its nodes inside.

#include "formats/format.h"

namespace irscope::formats::torch {

Confidence detect_schedule(const Source& source);
std::vector<Piece> split_schedules(const Source& source);
ir::Module read_schedule(std::shared_ptr<const Source> source, const Piece& piece,
                         const ReadOptions& options);
std::optional<DumpName> decode_schedule_name(std::string_view file_name);

const ir::Dialect& schedule_dialect();

}  // namespace irscope::formats::torch
