#pragma once

// The layout of a `.params` file, and the keys that the debug executor gives its tensors in one.

#include "base/error.h"
#include "formats/tvm/records.h"

namespace irscope::formats::tvm {

/// Its views point into the file.
struct Saved {
  std::string_view name;
  Record record;
  std::string_view payload;
};

struct SavedTensors {
  std::vector<Saved> tensors;  ///< Those before the fault.
  std::optional<ParseError> fault;
};

bool is_params_file(std::string_view bytes);

/// Touches no payload.
SavedTensors read_params_file(std::string_view bytes);

struct DebugKey {
  std::string_view node;
  uint32_t output = 0;
  double position =
      0;  ///< Rises as the run goes on: the node's index or the seconds so far, if the key has one.
};

/// Reads `name_0__0.25`, `name____0` and `name____topo-index:7____output-num:0`.
std::optional<DebugKey> parse_debug_key(std::string_view key);

}  // namespace irscope::formats::tvm
