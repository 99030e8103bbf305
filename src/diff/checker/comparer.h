#pragma once

#include <map>
#include <optional>
#include <set>

#include "diff/diff.h"
#include "diff/equality.h"
#include "ops/inference.h"

namespace irscope::diff {

template <class T>
using Both = std::array<T, 2>;

/// Says how attributes, types and stored values differ. The details pile up until they are taken.
class Comparer {
 public:
  Comparer(const ir::Module& before, const ir::Module& after, const Options& options)
      : modules_{&before, &after}, options_(options), equality_(before, after) {}

  /// What the next details are of, such as "operand" and 1. The text must last until then.
  void look_at(std::string_view what = "", uint32_t number = kNone) { where_ = {what, number}; }
  void add(Aspect aspect, std::string before, std::string after, std::string key = {});
  const std::vector<Detail>& details() const { return details_; }
  /// Moves the details to the end of `all`.
  void take(std::vector<Detail>& all);

  /// Of two ops or of their operands or results; or if the ops are null, of two models, functions or regions.
  void compare_attrs(Both<const ir::Op*> ops, ir::Attrs before, ir::Attrs after);
  /// Either may be null. They must not be equal.
  void compare_attr(Both<const ir::Op*> ops, const ir::Attr* before, const ir::Attr* after);
  /// The role of an attribute that is to be reported; nothing if it means nothing, or has its default value.
  std::optional<ir::AttrRole> role_if_told(Side side, const ir::Op* op, const ir::Attr& attr) const;

  /// The types are those of the values, or those that their users expect. Where only one file gives a type,
  /// the other's is inferred.
  void compare_types(Both<const ir::Type*> types, Both<ir::ValueId> values = {});
  /// Of two stored values.
  void compare_contents(Both<ir::ValueId> values);
  /// For a stored value of the later graph that has nothing to be compared with.
  void note_if_unseen(ir::ValueId value);
  size_t unseen_weights() const { return unseen_.size(); }

  const Equality& equality() const { return equality_; }
  /// Worked out on first use.
  const ops::Inference& inference(Side side);

 private:
  void compare_tensors(const ir::Type& before, const ir::Type& after);
  void compare_with_undeclared(Side side, const ir::Type* given, const ir::Type& declared, ir::ValueId value);
  bool lacks_contents(Side side, ir::ValueId value) const;

  Both<const ir::Module*> modules_;
  const Options& options_;
  Equality equality_;
  Both<std::optional<ops::Inference>> inferences_;
  std::map<Both<ir::ValueId>, std::optional<bool>> large_contents_;  // A weight may have many users.
  std::set<ir::ValueId> unseen_;
  std::vector<Detail> details_;
  std::pair<std::string_view, uint32_t> where_ = {"", kNone};
};

}  // namespace irscope::diff
