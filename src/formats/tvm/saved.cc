#include "formats/tvm/saved.h"

#include "formats/registry.h"
#include "formats/tvm/saved_objects.h"

namespace irscope::formats::tvm {

Confidence detect_saved_module(const Source& source) {
  const std::string_view start = trim(source.head(512));
  const bool has_root =
      contains(start, "\"root_index\"") || (contains(start, "\"root\"") && contains(start, "\"type_key\""));
  return start.starts_with('{') && has_root && contains(start, "\"nodes\"") ? Confidence::Yes
                                                                            : Confidence::No;
}

ir::Module read_saved_module(std::shared_ptr<const Source> source, const Piece& /*piece*/,
                             const ReadOptions& options) {
  const json::Document document(source->bytes());
  if (document.error()) throw ParseError(*document.error());
  SavedObjects objects(document.root(), source->size());
  std::vector<std::pair<std::string, SavedObject>> functions;
  for (const auto& [name, function] : objects.root()["functions"].entries())
    functions.emplace_back(name["name_hint"].text(), function);
  if (objects.root().type().ends_with("Function") || objects.root().type() == "PrimFunc")
    functions.emplace_back("main", objects.root());
  if (functions.empty()) objects.root().fail("expected a module or a function");
  std::ranges::sort(functions, {}, &std::pair<std::string, SavedObject>::first);
  const bool is_relay = std::ranges::any_of(
      functions, [](const auto& entry) { return entry.second.full_type() == "relay.Function"; });
  const std::shared_ptr<const Source> text =
      source->with_bytes(is_relay ? relay_text_of(objects, functions) : script_of(objects, functions));
  const Format& format = format_named(is_relay ? "relay" : "relax");
  return format.read(text, pieces_of(format, *text).back(), options);
}

}  // namespace irscope::formats::tvm
