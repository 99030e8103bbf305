#pragma once

#include "diff/diff.h"
#include "diff/regions.h"

namespace irscope::diff {

/// Says how the two nodes of a pair differ.
class Comparer {
 public:
  Comparer(const Mapping& mapping, const Options& options)
      : mapping_(mapping), options_(options), regions_(mapping) {}

  std::vector<Detail> op_details(uint32_t match);
  /// For a match of several ops.
  std::vector<Detail> rewrite_details(uint32_t match);
  /// For a pair of graph inputs or outputs. A weight's changes are reported on its users.
  std::vector<Detail> boundary_details(uint32_t match);

  /// Of the producer, the opsets and the like, which only a strict diff reports.
  std::vector<Detail> model_details();

  size_t unseen_weights() const { return unseen_weights_; }

 private:
  using Ops = std::array<const ir::Op*, 2>;

  void add(Aspect aspect, std::string before, std::string after, std::string key = {});
  void compare_attrs(Ops ops, ir::Attrs before, ir::Attrs after);
  void compare_attr(Ops ops, const ir::Attr* before, const ir::Attr* after);
  void compare_types(const ir::Type* before, const ir::Type* after);
  void compare_tensors(const ir::Type& before, const ir::Type& after);
  void compare_data(const ir::Value& before, const ir::Value& after);
  void compare_results(Ops ops);
  void compare_operands(uint32_t match, Ops ops);
  void compare_producers(const Edge* before, const Edge* after);
  void compare_heads(uint32_t match, std::array<uint32_t, 2> heads);
  void compare_inputs(std::array<uint32_t, 2> nodes);
  void compare_outputs(std::array<uint32_t, 2> nodes);
  void compare_control(const Match& match);
  void compare_placement(Ops ops);

  const Mapping& mapping_;
  const Options& options_;
  RegionMatcher regions_;
  size_t unseen_weights_ = 0;
  std::vector<Detail> details_;
  /// What `add` says the detail is of, as a word and a number; the text is only made for a change.
  std::pair<std::string_view, uint32_t> where_;
};

}  // namespace irscope::diff
