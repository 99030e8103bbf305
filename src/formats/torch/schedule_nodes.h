#pragma once

// Parses the text of Inductor's scheduler nodes. All views point into the text.

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace irscope::formats::torch {

struct ScheduledBuffer {
  std::string_view name;
  bool is_output = false;
};

struct ScheduledNode {
  std::string_view name;
  std::string_view kind;          ///< The class of what it computes, such as "ComputedBuffer".
  std::string_view library_call;  ///< Such as "extern_kernels.addmm".
  std::string_view iteration;     ///< The sizes of its loops, and of those that reduce.
  std::string_view code;          ///< Its loop body.
  size_t offset = 0;
  std::vector<std::string_view> reads;
  std::vector<std::string_view>
      waits_for;  ///< The buffers that must be done first, though it does not read them.
  std::vector<ScheduledBuffer> writes;
  std::vector<ScheduledNode> members;  ///< The nodes of a fusion. Those of a fusion within it are among them.
};

struct Schedule {
  std::vector<ScheduledNode> nodes;
  /// Each is a buffer's name with text such as "FixedLayout('cpu', torch.float32, size=[2], stride=[1])".
  std::vector<std::pair<std::string_view, std::string_view>> layouts;
  std::optional<ParseError> error;
};

/// Whether `text` starts with the first line of a node.
bool starts_scheduled_node(std::string_view text);

/// Reads from `begin` for as long as nodes follow one another.
Schedule parse_schedule(std::string_view text, size_t begin);

}  // namespace irscope::formats::torch
