#pragma once

// What a profiler measured, whichever framework wrote it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irscope::ir {

/// The total over all executions of one op on one clock. It excludes the time of nested ops.
struct Duration {
  double us = 0;
  std::optional<double> wait_us;  ///< The part of that before the kernel started, where the file says.
  int64_t calls = 0;
  double squares = 0;  ///< The sum of the squares of the calls' times, which gives their spread.
};

/// The measurements of one operator. Where the file does not tell operators apart, those with the same name,
/// type and shapes are merged.
struct Timing {
  std::string name;
  std::string type;           ///< The framework's own, as a graph of it spells the type; may be empty.
  std::optional<int64_t> id;  ///< The number that the framework's graph has for it, as the attribute "id".
  std::vector<std::string> aliases;  ///< Other names that a graph may know it by: a function's name, a hash.
  std::vector<std::string> origins;  ///< The names of the model's ops that the kernel was made from.
  std::string graph;                 ///< The name of the graph that it belongs to, where the file says.
  /// The time spent computing, which is on the CPU if there is no other device.
  std::optional<Duration> device;
  /// The time spent launching it, where the file measures that separately.
  std::optional<Duration> host;
  std::optional<int64_t> computation;     ///< Operations in one call; a multiply-add is two.
  std::optional<int64_t> bytes;           ///< Read and written by one call.
  std::vector<std::string> input_shapes;  ///< Each as `shape_text` spells it.
  std::vector<std::string> output_shapes;
  std::vector<std::string> input_dtypes;  ///< NumPy's spelling.
  bool is_copy = false;                   ///< It only moves a tensor between devices.
  bool is_backward = false;               ///< The calls within it belong to a backward pass.
};

/// One execution of an op, in a trace that names only the types of ops.
struct TimedCall {
  static constexpr uint32_t kNoParent = UINT32_MAX;

  uint32_t timing = 0;
  uint32_t thread = 0;
  uint32_t parent = kNoParent;  ///< The index of the call around it.
  uint32_t end = 0;             ///< The index after the last call within it.
  std::optional<double> device_us;
  std::optional<double> host_us;
};

struct Profile {
  std::string format;           ///< "mge-profile", "ort-profile".
  std::vector<Timing> timings;  ///< In the order of their first executions.
  /// The calls of each thread in the order in which they began, if they were asked for.
  std::vector<TimedCall> calls;
  std::optional<int64_t> runs;        ///< How often the whole model ran, where the file says.
  bool has_graph = false;             ///< Whether the same file also holds the graph.
  bool numbers_nameless_ops = false;  ///< Whether an op with no name is called "TYPE_N", by its position.
  bool is_partial = false;            ///< Whether some of the file could not be read.
  std::vector<std::string> warnings;  ///< Each starts with its location in the file.
  std::vector<std::string> notes;     ///< What a user should know to interpret the figures.
};

}  // namespace irscope::ir
