#pragma once

// Helpers for this folder's tests.

#include <gmock/gmock.h>

#include <string>

#include "formats/input.h"
#include "formats/registry.h"
#include "ir/print.h"

namespace irscope::formats::mlir {

inline std::shared_ptr<const Source> fixture(const std::string& name) {
  return prepared(Source::open(IRSCOPE_ROOT "/fixtures/mlir/" + name));
}

inline std::vector<Piece> pieces_in(const Source& source) { return pieces_of(format_named("mlir"), source); }

inline ir::Module read_stage(const std::shared_ptr<const Source>& source, const Piece& piece,
                             const ReadOptions& options = {}) {
  return read_piece(format_named("mlir"), source, piece, options);
}

/// The last graph in `text`.
inline ir::Module read(std::string_view text, const ReadOptions& options = {}) {
  const auto source = Source::from_bytes("f", std::string(text));
  return read_stage(source, pieces_in(*source).back(), options);
}

/// The warnings, then the IR. It starts with a line break, as a raw string does.
inline std::string listing(const ir::Module& module) {
  std::string text = "\n";
  for (const std::string& warning : module.warnings()) text += warning + "\n";
  return text + ir::print(module);
}

}  // namespace irscope::formats::mlir
