#pragma once

// What one part looks like, before it has a place.

#include <string>

#include "scene/outline.h"

namespace irscope::scene {

/// The op's type without its dialect, a function's or a value's name, or a frame's title.
std::string title_of(const Part& part);

/// Enough to find the part again: its name, or else its title.
std::string short_name(const Part& part);

Family family_of(const Part& part);

/// Whether it matters which operand of the part a value is.
bool has_ordered_operands(const Part& part);

/// Makes shapes of the parts of one outline. A shape's `rect` has only its least size (for an open frame,
/// that of its heading), and its texts are placed from its top left, or from its top middle if centred.
class Cards {
 public:
  explicit Cards(const Outline& outline);

  Shape shape_of(uint32_t part) const;
  static Shape stub(std::string_view text);
  const Buckets<>& children() const { return children_; }

 private:
  class Writer;
  void write_operands(uint32_t index, Writer& writer) const;
  void write_contents(uint32_t index, Writer& writer) const;

  const Outline& outline_;
  Buckets<> children_;
  Buckets<> wires_into_;
  std::vector<uint32_t> op_counts_;  // By frame.
};

}  // namespace irscope::scene
