#include "formats/onnx/scope.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace irscope::formats::onnx {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// `text` without an ending of `mark` and a number.
std::string_view without_numbered(std::string_view text, std::string_view mark) {
  std::string_view stem = text;
  while (!stem.empty() && stem.back() >= '0' && stem.back() <= '9') stem.remove_suffix(1);
  return stem.size() < text.size() && stem.ends_with(mark) ? stem.substr(0, stem.size() - mark.size()) : text;
}

/// The name of the node that a fused one was made from. Each fusion appends its own name, with or without
/// a '/' after it, and a clash of names appends "_token_7".
std::string_view unfused(std::string_view name, std::string_view op_type) {
  while (true) {
    std::string_view rest = without_numbered(name, "_token_");
    const bool is_closed = rest.ends_with('/');
    rest = rest.substr(0, rest.find_last_not_of('/') + 1);
    const size_t slash = rest.rfind('/');
    if (slash == kNowhere) return rest;
    const std::string_view last = rest.substr(slash + 1);
    const bool is_fusion = is_closed ? contains(last, "Fusion") : last.ends_with("Fusion") && last != op_type;
    if (!is_fusion) return rest;
    name = rest.substr(0, slash);
  }
}

/// Appends the steps of `path`, leaving out empty ones.
void append_steps(std::string& scope, std::string_view path) {
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find('/'));
    if (!step.empty() && !scope.empty()) scope += '/';
    scope += step;
    path.remove_prefix(std::min(step.size() + 1, path.size()));
  }
}

std::string scope_before_leaf(std::string_view name) {
  std::string_view path = name.substr(0, name.rfind('/') + 1);
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.empty()) return {};
  if (path[0] != '/' && path.find("//") == kNowhere) return std::string(path.substr(0, path.size() - 1));
  std::string scope;
  append_steps(scope, path);
  return scope;
}

std::vector<std::string_view> quoted_items(std::string_view list) {
  std::vector<std::string_view> items;
  for (size_t open = list.find_first_of("'\""); open != kNowhere;) {
    size_t close = open + 1;
    while (close < list.size() && list[close] != list[open]) close += list[close] == '\\' ? 2 : 1;
    if (close >= list.size()) break;
    items.push_back(list.substr(open + 1, close - open - 1));
    open = list.find_first_of("'\"", close + 1);
  }
  return items;
}

/// What `module` adds to the name of `parent`. An index keeps its list's name: "layers.0", not "0".
std::string_view own_name(std::string_view module, std::string_view parent) {
  if (parent.empty() || !module.starts_with(parent) || !module.substr(parent.size()).starts_with('.')) {
    return module;
  }
  const size_t last_letter = module.find_last_not_of("0123456789.");
  const size_t word = last_letter == kNowhere ? 0 : module.rfind('.', last_letter) + 1;
  return module.substr(std::min(word, parent.size() + 1));
}

}  // namespace

std::string scope_from_name(std::string_view name, std::string_view op_type) {
  constexpr std::string_view kFused = "fused ";  // ONNX Runtime's mark on a FusedConv or a FusedGemm.
  if (name.starts_with(kFused)) name.remove_prefix(kFused.size());
  // TensorFlow Lite joins the names of the nodes that it fuses with ';'.
  return scope_before_leaf(unfused(name.substr(0, name.find(';')), op_type));
}

std::string scope_from_output(std::string_view name) {
  const bool is_exported = name.starts_with('/') && without_numbered(name, "_output_").size() < name.size();
  return is_exported ? scope_before_leaf(name) : std::string();
}

std::string scope_from_module_list(std::string_view list) {
  const std::vector<std::string_view> modules = quoted_items(list);
  std::string scope;
  std::string_view parent;
  for (size_t i = 0; i + 1 < modules.size(); ++i) {
    if (modules[i] == parent || modules[i].starts_with("_empty_nn_module_stack")) continue;
    append_steps(scope, own_name(modules[i], parent));
    parent = modules[i];
  }
  return scope;
}

}  // namespace irscope::formats::onnx
