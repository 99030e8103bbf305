#include "questions/pictures.h"

#include <fmt/core.h>

#include "base/error.h"
#include "page/html.h"
#include "render/plot.h"
#include "render/render.h"
#include "workspace/scopes.h"

namespace irscope::questions {
namespace {

std::string extension_of(const std::string& path) {
  return lower(path.substr(std::min(path.rfind('.'), path.size())));
}

}  // namespace

void check_extension(const PictureOptions& picture) {
  if (ir::is_among(extension_of(picture.path), ".svg .png .pdf .html .dot .gv .json")) return;
  throw Error(picture.path +
              ": the extension chooses the kind of picture; use .svg, .png, .pdf, .html, .dot or .json");
}

void save_picture(const workspace::Drawn& drawn, const PictureOptions& picture, Context& context) {
  const render::Theme theme = picture.colours();
  const std::string extension = extension_of(picture.path);
  Output out = Output::file(picture.path);
  std::vector<std::string> warnings;
  if (extension == ".svg") {
    render::write_svg(*drawn.picture, theme, out);
  } else if (extension == ".png") {
    warnings = render::write_png(*drawn.picture, theme, picture.scale, out);
  } else if (extension == ".pdf") {
    warnings = render::write_pdf(*drawn.picture, theme, out);
  } else if (extension == ".html") {
    page::write_offline_page(drawn, theme.is_dark, out);
  } else if (extension == ".json") {
    render::write_geometry(*drawn.picture, out);
  } else {
    render::write_dot(*drawn.picture, theme, out);
  }
  context.commit(out);
  for (const std::string& warning : warnings)
    context.diagnostics.push_back({"warning", "picture", picture.path, warning});
}

void save_plot(const table::Table& table, const OutputOptions& output, const Context& context) {
  if (extension_of(output.path) != ".svg")
    throw Error(output.path + ": a chart is written as SVG; give -o a name that ends in .svg");
  Output out = Output::file(output.path);
  render::write_plot(table, output.colours(), out);
  context.commit(out);
}

StagePair::StagePair(const Stage& before, const Stage& after, Context& context)
    : stages{before, after},
      comparison(after.workspace->compare(before.index, after.index, before.workspace.get())) {
  for (const Stage& stage : stages) context.read(stage);
}

StagePair::StagePair(const Stage& stage, std::vector<std::string> names, Context& context)
    : stages{stage, stage},
      scopes(std::move(names)),
      comparison(workspace::compare_scopes(*stage.workspace, stage.index, scopes)) {
  context.read(stage);
}

records::OpRef StagePair::ref(diff::Side side, ir::OpId op) const {
  return comparison->whole ? records::ref_of(comparison->whole->module, comparison->originals[side][op.index])
                           : records::ref_of(module(side), op);
}

std::vector<records::OpRef> StagePair::refs(diff::Side side, std::span<const ir::OpId> ops) const {
  return list_of(ops, [&](ir::OpId op) { return ref(side, op); });
}

std::string StagePair::title(diff::Side side) const {
  if (!scopes.empty()) return scopes[side];
  const Stage& stage = stages[side];
  if (stage.series().stages().size() > 1) return stage.series().describe(stage.index);
  return stage.title() == stages[1 - side].title() ? stage.series().stages()[stage.index].path
                                                   : stage.title();
}

void StagePair::save(const PictureOptions& picture, Context& context) const {
  workspace::View view = {{.stage = stages[1].index,
                           .base = stages[0].index,
                           .context = picture.context,
                           .options = picture.scene_options()},
                          stages[0].workspace.get(),
                          comparison};
  view.subject.options.title = title(0) + " → " + title(1);
  save_picture(workspace::draw_view(*stages[1].workspace, view), picture, context);
}

}  // namespace irscope::questions
