#pragma once

#include <map>

#include "formats/format.h"
#include "formats/tvm/relax_script.h"

namespace irscope::formats::tvm {

/// TVM lowers the kernels in a module of their own. Such a module is read as the last graph with the kernels
/// that it has by then, and this is the `index` of its piece.
struct LoweredKernels {
  Section graph;
  std::map<std::string_view, Section> functions;
};

/// The `sections_of` for Relax.
std::vector<Section> relax_sections(const Source& source, const Piece& piece);

enum class Decorator : uint8_t { None, Module, Relax, Tir };

Decorator decorator_of(const ScriptLine& line);

/// If `line` starts `metadata = tvm.ir.load_json("""`, what follows up to the closing quotes.
std::optional<std::string_view> script_metadata(std::string_view text, const ScriptLine& line);

Confidence detect_relax(const Source& source);

/// A piece is a module or a bare function, with the lines that the printer puts before it. One that has only
/// TIR is an aside.
std::vector<Piece> split_relax(const Source& source);

}  // namespace irscope::formats::tvm
