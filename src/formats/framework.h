#pragma once

// A framework is one folder and one `Framework` record, which lists everything that it can read. The code
// outside that folder reaches it only through `all_frameworks()`.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "formats/format.h"
#include "formats/graph_breaks.h"
#include "formats/profile_builder.h"
#include "formats/tensor_dumps.h"
#include "formats/tensor_format.h"
#include "ir/memory_plan.h"

namespace irscope::formats {

/// An entry of a list in which the first match wins. The entries of all frameworks are tried from the highest
/// priority to the lowest, so a strict test, such as a magic number, should outrank a loose one.
template <class T>
struct Prioritized {
  T entry;
  int priority = 0;
};

/// A text format that irscope does not read. A file is of this format if it contains both markers.
struct UnsupportedText {
  std::string_view first_marker;
  std::string_view second_marker;
  std::string_view message;  ///< Says what the file is, and what to try instead.
};

/// Every member is optional.
struct Framework {
  std::vector<Format> graphs;                ///< In the order in which they are tried.
  std::vector<const ir::Dialect*> dialects;  ///< Those of the graphs.
  std::vector<Prioritized<const ProfileFormat*>> profiles;
  /// The priorities also order the tensors of different formats within one folder.
  std::vector<Prioritized<const TensorFormat*>> tensors;

  /// Returns nothing if the source is not one of this framework's memory plans. Throws ParseError if it is
  /// one and is damaged.
  std::optional<ir::MemoryPlan> (*read_memory_plan)(const Source& source) = nullptr;
  /// Looks for a plan that was written beside the graph, as `formats::memory_plan_beside` describes.
  std::optional<ir::MemoryPlan> (*memory_plan_beside)(const ir::Module& module) = nullptr;

  /// Reads the output of the framework's own tool for comparing tensors. Returns no records for other files.
  std::vector<ReportedMismatch> (*read_comparison_report)(const Source& source) = nullptr;
  /// Describes the tensor of an .npy file, if the framework's tools gave the file its name.
  void (*decode_npy_name)(std::string_view file_name, TensorListing::Entry& entry) = nullptr;

  /// Adds the graph breaks and the recompilations that a log tells of.
  void (*read_graph_breaks)(const Source& source, GraphBreaks& breaks) = nullptr;

  /// Recognises a model whose first bytes are arbitrary, so that it is not taken for another type of file.
  bool (*has_inner_magic)(std::string_view bytes) = nullptr;
  /// Recognises a binary file of this framework from which no graph can be read. Returns a message that says
  /// what the file is and what to try instead, or an empty one for any other file.
  std::string_view (*describe_unsupported)(std::string_view bytes) = nullptr;
  /// These are consulted only after every graph format has refused a file.
  std::vector<Prioritized<UnsupportedText>> unsupported_texts;
};

/// The list is in registry.cc.
std::span<const Framework> all_frameworks();
std::span<const ir::Dialect* const> all_dialects();

/// Merges one list of every framework with the entries that belong to none, in order of falling priority.
/// Among equal priorities, `common` comes first and the frameworks follow in the registry's order.
template <class T>
std::vector<T> by_priority(std::vector<Prioritized<T>> Framework::* list,
                           std::vector<Prioritized<T>> common) {
  for (const Framework& framework : all_frameworks())
    common.insert(common.end(), (framework.*list).begin(), (framework.*list).end());
  std::ranges::stable_sort(common, std::greater(), &Prioritized<T>::priority);
  std::vector<T> entries(common.size());
  std::ranges::transform(common, entries.begin(), &Prioritized<T>::entry);
  return entries;
}

}  // namespace irscope::formats
