#pragma once

// The title that an iodump gives each tensor: "var={id:42, ...} owner_opr_inputs=0={id:1, ...} 1={...}".

#include "ir/tensor_dump.h"

namespace irscope::formats::megengine {

/// What the title says of the tensor in the file `file_name`: all but `place` and `load`. If the title is of
/// another form, the tensor has the file's name and nothing else. An operand's copy has no op: its title
/// describes the op that made it, and not the one that took it.
ir::DumpedTensor read_var_title(std::string_view title, std::string_view file_name);

/// "00002a" for "00002a" and for "00002a-inp1"; empty for a name that an iodump does not give.
std::string_view result_file_of(std::string_view base_name);

/// The id in such a name.
std::optional<int64_t> id_of_file(std::string_view base_name);

}  // namespace irscope::formats::megengine
