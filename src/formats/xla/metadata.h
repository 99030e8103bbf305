#pragma once

// Reads an instruction's `metadata={…}`, which says where in the source program it comes from.

#include "formats/xla/syntax.h"

namespace irscope::formats::xla {

/// The path of layers in an `op_name`. It leaves out the op itself, the outermost `jit(…)`, and the steps
/// that only name a loop or a branch, since regions show those.
std::string scope_of(std::string_view op_name);

class Provenance {
 public:
  Provenance(ir::Builder& builder, const Program& program) : builder_(builder), program_(program) {}

  /// Sets the op's scope, and adds the metadata to `attrs`. `caller` is the `op_name` of the call around the
  /// instruction, which XLA puts before the instruction's own when it inlines. Returns the whole name.
  Str describe(ir::OpId op, const Instruction& instruction, Str caller, std::vector<ir::Attr>& attrs);

  /// Gives an origin to each op that is the only one with its opcode, `op_name` and source location. XLA
  /// copies an op's metadata to everything that it derives from the op, so a weaker key would pair the wrong
  /// ops.
  void give_origins();

 private:
  /// The parsed form of one metadata text. It is cached, since many instructions have the same text.
  struct Description {
    Str name;
    Str scope;
    std::string_view file;
    ir::Attrs attrs;
  };
  struct Origin {
    ir::OpId op;  // None if several ops have this origin.
    std::string_view opcode;
    Str name;
    std::string_view file;
  };

  Description description_of(std::string_view metadata, Str caller);
  std::string_view row(std::string_view table, std::string_view number) const;
  Str frame_location(std::string_view frame);
  std::vector<ir::Attr> callers_of(std::string_view frame);

  ir::Builder& builder_;
  const Program& program_;
  std::unordered_map<std::string, Str> frame_locations_;
  FlatMap<uint64_t, Description> descriptions_;
  FlatMap<uint64_t, Origin> origins_;
};

}  // namespace irscope::formats::xla
