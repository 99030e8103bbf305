#pragma once

// Pictures and charts as files.

#include "questions/context.h"
#include "records/changes.h"
#include "workspace/view.h"

namespace irscope::questions {

/// Throws Error unless the output has an extension that names a kind of picture.
void check_extension(const PictureOptions& picture);

void save_picture(const workspace::Drawn& drawn, const PictureOptions& picture, Context& context);

/// Writes the table's plot to the output, which must be an SVG.
void save_plot(const table::Table& table, const OutputOptions& output, const Context& context);

/// Two stages that have been compared, perhaps of different compilations.
struct StagePair {
  /// Passes on the warnings of both stages.
  StagePair(const Stage& before, const Stage& after, Context& context);
  /// Compares two scopes of one stage.
  StagePair(const Stage& stage, std::vector<std::string> names, Context& context);

  /// Refers to an op by its id in its stage.
  records::OpRef ref(diff::Side side, ir::OpId op) const;
  std::vector<records::OpRef> refs(diff::Side side, std::span<const ir::OpId> ops) const;
  const ir::Module& module(diff::Side side) const { return comparison->sides[side]->module; }
  std::string title(diff::Side side) const;
  /// Draws both graphs in one picture, with what differs marked.
  void save(const PictureOptions& picture, Context& context) const;

  std::array<Stage, 2> stages;
  std::vector<std::string> scopes;
  std::shared_ptr<const workspace::Comparison> comparison;
};

}  // namespace irscope::questions
