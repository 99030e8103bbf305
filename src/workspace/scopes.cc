#include "workspace/scopes.h"

#include <fmt/core.h>

#include <map>

#include "analysis/scopes.h"
#include "base/error.h"
#include "base/text.h"
#include "ir/parts.h"

namespace irscope::workspace {
namespace {

/// Returns the start of `scope` up to the end of `name`, which must be whole steps of it, or else nothing.
std::string scope_up_to(const std::string& scope, const std::string& name) {
  const std::string steps = "/" + scope + "/";
  const size_t at = steps.find("/" + name + "/");
  return at == std::string::npos ? "" : steps.substr(1, at + name.size());
}

/// Returns the outermost ops of the scope. Ops that only give an input or a stored value are left out.
std::vector<ir::OpId> ops_in_scope(const ir::Module& module, std::string_view given) {
  const std::vector<std::string_view> steps = split(given, '/');
  const std::string name = join({steps.begin(), steps.end()}, "/");
  const auto path_of = [&](ir::OpId op) {
    return op ? scope_up_to(analysis::scope_of(module, op), name) : "";
  };
  std::map<std::pair<std::string, ir::BlockId>, std::vector<ir::OpId>> found;
  for (const ir::Op& op : module.ops()) {
    const std::string path = path_of(module.id(op));
    const bool is_source =
        op.kind == ir::OpKind::Input || op.kind == ir::OpKind::Parameter || op.kind == ir::OpKind::Argument;
    if (!path.empty() && !is_source && op.kind != ir::OpKind::Yield &&
        path_of(module.owner(module.id(op))).empty())
      found[{path, op.block}].push_back(module.id(op));
  }
  if (found.empty()) {
    throw Error(
        fmt::format("--scopes: no op of {} is in a scope '{}'; `irscope stats --by scope` lists the scopes",
                    module.source().path(), given));
  }
  std::vector<std::string> paths;
  for (const auto& [place, ops] : found) {
    if (paths.empty() || paths.back() != place.first) paths.push_back(place.first);
  }
  if (paths.size() > 1)
    throw Error(fmt::format("--scopes: '{}' fits {}; give one of: {}", given, counted(paths.size(), "scope"),
                            elide(join(paths, ", "), 300)));
  if (found.size() > 1) {
    throw Error(fmt::format(
        "--scopes: the ops of '{}' lie in {}, so they are no graph by themselves; try a stage before fusion",
        given, counted(found.size(), "region")));
  }
  return found.begin()->second;
}

}  // namespace

std::shared_ptr<const Comparison> compare_scopes(Workspace& workspace, size_t stage,
                                                 std::span<const std::string> names) {
  const auto made = std::make_shared<Comparison>();
  made->whole = workspace.stage(stage);
  const std::shared_ptr<const ir::Module> whole(made->whole, &made->whole->module);
  for (diff::Side side : {0, 1}) {
    ir::Part part = ir::ops_alone(whole, ops_in_scope(*whole, names[side]));
    made->sides[side] = std::make_shared<const OpenStage>(std::move(part.module));
    made->originals[side] = std::move(part.originals);
  }
  made->diff = diff::compare(made->sides[0]->graph(), made->sides[1]->graph(), workspace.settings().diff);
  return made;
}

}  // namespace irscope::workspace
