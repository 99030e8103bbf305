#pragma once

// Optional facts about a module that only some frameworks have. A dialect fills them in, so that no analysis
// needs to know a framework or its attributes.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/attr.h"

namespace irscope::ir {

/// What an op does to start streams or to order them.
struct StreamRole {
  enum class Kind : uint8_t {
    None,
    Send,      ///< Records an event.
    Recv,      ///< Waits for an event.
    Activate,  ///< Starts other streams.
    Switch     ///< Starts another stream if its condition holds.
  };
  Kind kind = Kind::None;
  int64_t event = 0;
  bool is_notification = false;    ///< Notifications are numbered apart from events.
  std::vector<int64_t> started;    ///< The streams that it starts.
  std::vector<int64_t> attached;   ///< The streams beside its own on which it runs tasks.
  std::optional<int64_t> logical;  ///< The stream that it had before real ones were given out.
  int64_t order = 0;               ///< A stream runs its ops in ascending order of this.
  bool is_back_edge = false;       ///< It only closes a loop, and runs no task.
};

/// Says which graph has the ops that `Op::origins` name.
enum class Origins : uint8_t {
  Earlier,   ///< Any earlier stage may have them, since ops keep their names.
  Captured,  ///< This graph was captured from the model, and the origins of later stages name its ops.
  Traced,    ///< This graph names its ops anew, so its origins mean something only in a captured graph.
};

struct Facts {
  /// How often the main graph runs in one launch, which is more than once for a kernel on a grid. It is
  /// absent if that is not known.
  std::optional<int64_t> grid_size = 1;
  /// The number of devices among which the model is divided.
  int64_t partition_count = 1;

  /// A value whose shape is not yet inferred has a dtype that means nothing.
  bool has_placeholder_dtypes = false;
  /// Even the smallest constant is stored among the weights.
  bool stores_constants = false;
  /// The framework refuses two ops, or two values, of one name in a block.
  bool needs_unique_names = false;
  /// A number in an attribute is exactly as written, so 1 is not 1.0. Otherwise numbers are compared by
  /// value, and a float64 equals the float32 that it rounds to.
  bool has_exact_numbers = false;
  /// A type without a layout leaves the layout open, and does not mean the plain one.
  bool omits_layouts = false;
  /// The file names the slot of an operand, as in `clamp(x, min=y)`. Otherwise a schema names it.
  bool has_keywords = false;
  /// Callers ask for the graph's outputs by name, and not by position.
  bool binds_outputs_by_name = false;

  /// Ops have their streams, and no events order the streams yet.
  bool has_logical_streams = false;
  /// Tells a user who lacks the stage with logical streams how to get it. It is empty if the framework has no
  /// streams.
  std::string_view how_to_dump_streams;
  /// The role of each op, by id. It is empty if the framework has no streams.
  std::vector<StreamRole> stream_roles;

  Origins origins = Origins::Earlier;

  /// An op for which `Dialect::launch_of` gives nothing runs no kernel.
  bool lists_launches = false;
  /// What a user should know about the ops that the kernels are said to hold. It may be empty.
  std::string_view note_on_kernels;
  /// Tells a user whose profile lacks the generated kernels how to get their times. It may be empty.
  std::string_view how_to_time_kernels;
  /// By op id: the name of the kernel that the op runs, where the kernel's ops are not in a region of it.
  std::unordered_map<uint32_t, Str> kernels;
  /// Op types and kernel names in a common form, in which `fused_exp_nn_relu` equals `exp` followed by
  /// `nn.relu`. It is empty if the framework does not name kernels after their ops.
  std::unordered_map<Str, std::string> normalised_names;
};

}  // namespace irscope::ir
