#include "formats/tvm/params.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "formats/payloads.h"
#include "formats/tvm/params_file.h"
#include "formats/tvm/tokens.h"
#include "ir/elements.h"

namespace irscope::formats::tvm {
namespace {

struct ParamsFile {
  std::string name;
  std::shared_ptr<const Source> source;
  std::unordered_map<std::string_view, Saved> tensors;
};

/// The sibling of that name, with no tensors read yet. Its source is null unless it is a parameter file.
ParamsFile open_params(const Source& graph, std::string name) {
  std::shared_ptr<const Source> source;
  try {
    source = graph.sibling(name);
  } catch (const Error&) {  // Any file may lie beside the graph, and the graph needs none.
    source = nullptr;
  }
  if (source != nullptr && !is_params_file(source->head(sizeof(uint64_t)))) source = nullptr;
  return {std::move(name), std::move(source)};
}

/// Lists the file's tensors. Returns false if the file is cut short or damaged.
bool read_params(ParamsFile& file) {
  const SavedTensors saved = read_params_file(file.source->lazy_bytes());
  for (const Saved& tensor : saved.tensors) file.tensors[tensor.name] = tensor;
  return !saved.error;
}

bool has_type(const Saved& saved, const ir::Type* type) {
  if (type == nullptr || !std::ranges::equal(type->dims, saved.record.dims)) return false;
  return type->dtype == saved.record.dtype || (type->dtype == "uint1" && saved.record.dtype == "bool");
}

void give_contents(ir::Builder& builder, ir::Value& value, const Saved& saved) {
  const std::vector<ir::Attr> elements = ir::decode_small(value.type, saved.payload);
  value.data =
      builder.tensor({.type = value.type, .elements = elements, .bytes = saved.payload, .load = load_plain});
}

/// Why the file cannot hold the graph's weights; empty if it can.
std::string mismatch_reason(ir::Builder& builder, ParamsFile& file, std::span<const ir::ValueId> arguments) {
  if (!read_params(file)) return "it is cut short or damaged";
  size_t found = 0;
  for (ir::ValueId id : arguments) {
    const ir::Value& value = builder[id];
    const auto saved = file.tensors.find(value.name);
    if (saved == file.tensors.end()) {
      if (is_bound_name(value.name) && !file.tensors.empty())
        return fmt::format("it lacks {}", value.name.view());
    } else if (has_type(saved->second, value.type)) {
      ++found;
    } else {
      const Record& record = saved->second.record;
      return fmt::format("its {} is {}, not {}", printable(value.name),
                         ir::type_text(builder.tensor_type(record.dtype, record.dims)),
                         printable(ir::type_text(value.type)));
    }
  }
  if (found >= file.tensors.size()) return "";
  return fmt::format("it has {} that the graph does not take",
                     counted(file.tensors.size() - found, "tensor"));
}

std::string_view stem_of(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.ends_with(".gz")) name.remove_suffix(3);
  return name.substr(0, name.rfind('.'));
}

/// The parameter files that fit the graph. If one has the graph's own stem, no other is considered.
std::vector<ParamsFile> fitting_files(ir::Builder& builder, std::span<const ir::ValueId> arguments) {
  constexpr size_t kMostOpened = 200;  // In a larger folder, only names that promise parameters are tried.
  const Source& graph = builder.source();
  const std::vector<std::string> names = graph.sibling_names();
  std::vector<ParamsFile> files;
  for (const std::string& name : names) {
    if (stem_of(name) != stem_of(graph.path())) continue;
    ParamsFile file = open_params(graph, name);
    if (file.source == nullptr) continue;
    const std::string why = mismatch_reason(builder, file, arguments);
    if (why.empty()) return {std::move(file)};
    builder.warn(0, fmt::format("{} is not used for the weights: {}", printable(name), why));
    return {};
  }
  for (const std::string& name : names) {
    if (names.size() > kMostOpened && !contains(name, "param")) continue;
    if (std::ranges::binary_search(names, std::string(stem_of(name)) + ".json") && !name.ends_with(".json"))
      continue;  // It belongs to another graph.
    ParamsFile file = open_params(graph, name);
    if (file.source == nullptr || !mismatch_reason(builder, file, arguments).empty()) continue;
    // A file with a tensor for every argument is the record of a run.
    if (!file.tensors.empty() && file.tensors.size() < arguments.size()) files.push_back(std::move(file));
  }
  return files;
}

/// The name of the node whose first output has that key; empty for any other key.
std::string_view node_of_key(std::string_view key) {
  const std::optional<DebugKey> parsed = parse_debug_key(key);
  return parsed && parsed->output == 0 ? parsed->node : "";
}

}  // namespace

bool is_bound_name(std::string_view name) {
  return name.size() > 1 && name[0] == 'p' && is_digits(name.substr(1));
}

std::string attach_params(ir::Builder& builder, std::span<const ir::ValueId> arguments) {
  const std::vector<ParamsFile> files = fitting_files(builder, arguments);
  if (files.size() > 1) {
    builder.warn(0,
                 fmt::format("both {} and {} fit the graph, so neither is used; name the right one {}.params",
                             printable(files[0].name), printable(files[1].name),
                             printable(stem_of(builder.source().path()))));
  }
  if (files.size() != 1 || files[0].tensors.empty()) return "";
  builder.keep(files[0].source);
  for (ir::ValueId id : arguments) {
    const auto saved = files[0].tensors.find(builder[id].name);
    if (saved != files[0].tensors.end()) give_contents(builder, builder[id], saved->second);
  }
  return files[0].name;
}

std::string attach_debug_tensors(ir::Builder& builder, std::span<const ir::OpId> nodes) {
  ParamsFile file = open_params(builder.source(), "output_tensors.params");
  if (file.source == nullptr || !read_params(file)) return "";
  std::unordered_map<std::string_view, const Saved*> by_node;
  for (const auto& [key, saved] : file.tensors) by_node[node_of_key(key)] = &saved;
  const auto result = [&](ir::OpId node) -> ir::Value& { return builder[builder[node].results[0]]; };
  for (ir::OpId node : nodes) {
    const Saved* saved = by_node[builder[node].name];
    if (saved == nullptr || !has_type(*saved, result(node).type)) return "";
  }
  builder.keep(file.source);
  for (ir::OpId node : nodes) {
    if (result(node).role == ir::ValueRole::Weight)
      give_contents(builder, result(node), *by_node[builder[node].name]);
  }
  return file.name;
}

}  // namespace irscope::formats::tvm
