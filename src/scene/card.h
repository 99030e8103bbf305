#pragma once

// The text and size of one part's shape, before layout gives it a position.

#include <string>

#include "scene/outline.h"

namespace irscope::scene {

/// Returns the op's type without its dialect, a function's or a value's name, or a frame's title.
std::string title_of(const Part& part);

/// Returns the part's name, or else its title.
std::string short_name(const Part& part);

Family family_of(const Part& part);

/// Whether the order of the part's operands matters.
bool has_ordered_operands(const Part& part);

/// Makes the shapes for the parts of one outline. A shape's `rect` has only its minimum size (for an open
/// frame, that of its heading). Its texts are relative to its top left, or to its top middle if centred.
class Cards {
 public:
  explicit Cards(const Outline& outline);

  Shape shape_of(uint32_t index) const;
  static Shape stub(std::string_view text);
  const Buckets<>& children() const { return children_; }

 private:
  class Writer;
  void write_operands(uint32_t index, Writer& writer) const;
  void write_contents(uint32_t index, Writer& writer) const;
  void write_outputs(uint32_t index, Writer& writer) const;
  void write_heading(uint32_t index, Writer& writer) const;

  const Outline& outline_;
  Buckets<> children_;
  Buckets<> wires_into_;
  std::vector<uint32_t> op_counts_;  // By frame.
  Buckets<> outputs_;                // By part, the outputs of it that are in a closed Gathered frame.
};

}  // namespace irscope::scene
