#pragma once

#include <map>
#include <optional>
#include <set>

#include "diff/diff.h"
#include "diff/equality.h"

namespace irscope::diff {

template <class T>
using Both = std::array<T, 2>;

/// Finds how attributes, types and stored values differ. The details accumulate until `take` is called.
class Comparer {
 public:
  Comparer(const Graph& before, const Graph& after, const Options& options)
      : graphs_{&before, &after},
        modules_{&before.module(), &after.module()},
        options_(options),
        equality_(before.module(), after.module()) {}

  /// Sets what the next details are about, such as "operand" and 1. The text must stay alive until they are
  /// added.
  void look_at(std::string_view what = "", uint32_t number = kNone) { where_ = {what, number}; }
  void add(Aspect aspect, std::string before, std::string after, std::string key = {});
  const std::vector<Detail>& details() const { return details_; }
  /// Moves the details to the end of `all`.
  void take(std::vector<Detail>& all);

  /// Compares the attributes of two ops, or of their operands or results. If the ops are null, the attributes
  /// are those of two models, functions or regions.
  void compare_attrs(Both<const ir::Op*> ops, ir::Attrs before, ir::Attrs after);
  /// Reports two attributes that are known to differ, unless the difference means nothing. Either may be
  /// null.
  void compare_kernels(const ir::Attr& before, const ir::Attr& after, const ir::CodeSyntax& syntax);
  void compare_attr(Both<const ir::Op*> ops, const ir::Attr* before, const ir::Attr* after);
  /// Returns the role of an attribute that is to be reported, or nothing if it is ignored or has its default
  /// value.
  std::optional<ir::AttrRole> role_if_reported(Side side, const ir::Op* op, const ir::Attr& attr) const;

  /// Compares the types of two values, or the types that their users expect. Where only one file gives a
  /// type, the other's is inferred.
  void compare_types(Both<const ir::Type*> types, Both<ir::ValueId> values = {});
  /// Compares the contents of two stored values.
  void compare_contents(Both<ir::ValueId> values);
  /// Counts a stored value of the later graph as not compared, if it has no counterpart and no contents.
  void note_if_unseen(ir::ValueId value);
  size_t unseen_weights() const { return unseen_.size(); }

  const Equality& equality() const { return equality_; }
  const ops::Inference& inference(Side side) const { return graphs_[side]->inference(); }

 private:
  void compare_tensors(const ir::Type& before, const ir::Type& after);
  void compare_with_undeclared(Side side, const ir::Type* given, const ir::Type& declared, ir::ValueId value);
  bool lacks_contents(Side side, ir::ValueId id) const;

  Both<const Graph*> graphs_;
  Both<const ir::Module*> modules_;
  const Options& options_;
  Equality equality_;
  std::map<Both<ir::ValueId>, std::optional<bool>> large_contents_;  // A weight may have many users.
  std::set<ir::ValueId> unseen_;
  std::vector<Detail> details_;
  std::pair<std::string_view, uint32_t> where_ = {"", kNone};
};

}  // namespace irscope::diff
