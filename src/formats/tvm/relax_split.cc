#include "formats/tvm/relax_split.h"

#include <algorithm>

#include "base/text.h"
#include "formats/tvm/labels.h"
#include "formats/tvm/tokens.h"

namespace irscope::formats::tvm {
namespace {

constexpr std::string_view kMetadataStart = R"(metadata = tvm.ir.load_json(""")";

/// Whether the printer writes such a line before a module.
bool is_preamble(std::string_view line) {
  if (line.starts_with("# from tvm") || line.starts_with("# from typing ") ||
      line.starts_with("# from __future__ ") || line.starts_with("# import tvm"))
    return true;
  const std::string_view value = line.substr(leading_word(line).size());
  return value.starts_with(" = TypeVar(") || line.starts_with(kMetadataStart);
}

/// `print("After:", mod)` puts the module's first line after other words.
size_t script_start_within(std::string_view line) {
  return std::min({line.find("# from tvm"), line.find("# from typing "), line.find("# from __future__ "),
                   line.find(kMetadataStart)});
}

bool has_relax_function(std::string_view text) {
  return contains(text, "@R.function") || contains(text, "@relax.function");
}

std::map<std::string_view, Section> tir_functions_in(std::string_view text, const Piece& piece) {
  std::map<std::string_view, Section> functions;
  text = text.substr(0, piece.end);
  for (ScriptLine line = python_syntax::line_from(text, piece.begin); !line.text.empty();) {
    size_t end = line.end();
    if (decorator_of(line) == Decorator::Tir) {
      end = script_block_end(text, line);
      const std::string_view function = text.substr(line.begin, end - line.begin);
      if (const size_t def = function.find("def "); def != std::string_view::npos)
        functions[leading_word(function.substr(def + 4))] = {line.begin - line.indent, end};
    }
    line = python_syntax::line_from(text, end);
  }
  return functions;
}

/// Takes into the main line each module of TIR alone that a pass made from the kernels of the last graph.
void link_lowered_kernels(std::string_view text, std::vector<Piece>& pieces) {
  const Piece* graph = nullptr;
  std::optional<LoweredKernels> so_far;
  for (Piece& piece : pieces) {
    if (!piece.label.is_aside) {
      graph = &piece;
      so_far.reset();
      continue;
    }
    if (graph == nullptr || piece.label.name.empty()) continue;
    if (!so_far) so_far = {{graph->begin, graph->end}, tir_functions_in(text, *graph)};
    const std::map<std::string_view, Section> own = tir_functions_in(text, piece);
    if (std::ranges::none_of(own, [&](const auto& entry) { return so_far->functions.contains(entry.first); }))
      continue;
    for (const auto& [name, section] : own) so_far->functions[name] = section;
    piece.index = std::make_shared<const LoweredKernels>(*so_far);
    piece.label.is_aside = false;
  }
}

}  // namespace

std::vector<Section> relax_sections(const Source& source, const Piece& piece) {
  const auto* lowered = static_cast<const LoweredKernels*>(piece.index.get());
  if (lowered == nullptr) return whole_piece(source, piece);
  std::vector<Section> sections = {lowered->graph};
  for (const auto& [name, section] : lowered->functions) sections.push_back(section);
  return sections;
}

Decorator decorator_of(const ScriptLine& line) {
  if (!line.text.starts_with('@')) return Decorator::None;
  const std::string_view name = leading_word(line.text.substr(1));
  if (name == "ir_module" || name.ends_with(".ir_module")) return Decorator::Module;
  if (name == "R.function" || name == "relax.function") return Decorator::Relax;
  return name.ends_with(".prim_func") ? Decorator::Tir : Decorator::None;
}

std::optional<std::string_view> script_metadata(std::string_view text, const ScriptLine& line) {
  if (!line.text.starts_with(kMetadataStart)) return std::nullopt;
  text.remove_prefix(line.begin + kMetadataStart.size());
  // A section that was cut short ends where the script starts.
  text = text.substr(0, text.find("\n@"));
  return text.substr(0, text.find(R"(""")"));
}

Confidence detect_relax(const Source& source) {
  if (!source.is_text()) return Confidence::No;
  const std::string_view text = source.bytes();
  const ScriptLine first = python_syntax::line_from(text.substr(0, 4096), 0);
  const bool starts_as_script = is_preamble(first.text) || decorator_of(first) != Decorator::None;
  if (has_relax_function(text)) return starts_as_script ? Confidence::Yes : Confidence::Maybe;
  // The log of a Relay build has modules of TIR too.
  if (contains(text, "def @")) return Confidence::No;
  if (starts_as_script) return Confidence::Yes;
  return contains(text, "\n@I.ir_module\nclass ") ? Confidence::Maybe : Confidence::No;
}

std::vector<Piece> split_relax(const Source& source) {
  const std::string_view text = source.bytes();
  std::vector<Piece> pieces;
  Labeller labeller;
  size_t preamble = SIZE_MAX;
  for (ScriptLine line = python_syntax::line_from(text, 0); !line.text.empty();) {
    size_t end = line.end();
    if (decorator_of(line) != Decorator::None) {
      end = script_block_end(text, line);
      Piece piece{std::min(preamble, line.begin), end, labeller.take()};
      const std::string_view script = text.substr(piece.begin, end - piece.begin);
      piece.label.is_aside = !has_relax_function(script) && !contains(script, "import relax as R");
      pieces.push_back(std::move(piece));
      preamble = SIZE_MAX;
    } else if (is_preamble(line.text)) {
      preamble = std::min(preamble, line.begin);
      if (const auto metadata = script_metadata(text, line)) {
        end = python_syntax::line_from(text, metadata->data() + metadata->size() - text.data()).begin;
        if (text.substr(end).starts_with('"')) end = python_syntax::line_from(text, end).end();
      }
    } else if (!line.text.starts_with("# Metadata omitted") ||
               script_start_within(line.text) != std::string_view::npos) {
      const std::string_view words = line.text.substr(0, script_start_within(line.text));
      if (!words.starts_with("# Metadata omitted")) labeller.read_line(trim(words));
      end = line.begin + words.size();
      // A script that is to be run has its imports between the metadata and the module.
      if (!words.starts_with("from ") && !words.starts_with("import ")) preamble = SIZE_MAX;
    }
    line = python_syntax::line_from(text, end);
  }
  number_compilations(text, pieces, {".prim_func"});
  link_lowered_kernels(text, pieces);
  return pieces;
}

}  // namespace irscope::formats::tvm
