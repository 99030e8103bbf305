#include "workspace/workspace.h"

#include "base/error.h"
#include "base/parallel.h"
#include "diff/wrappers.h"
#include "formats/profiles.h"
#include "workspace/profiles.h"

namespace irscope::workspace {
namespace {

/// The ops on the other side of the change that `op` is in.
std::vector<uint32_t> counterparts(const diff::Diff& diff, ir::OpId op, bool is_forwards) {
  std::vector<uint32_t> others;
  for (const diff::Change& change : diff.changes) {
    if (is_forwards && change.before.empty() && change.twin == op) others.push_back(change.after[0].index);
    if (std::ranges::count(is_forwards ? change.before : change.after, op) == 0) continue;
    for (ir::OpId other : is_forwards ? change.after : change.before) others.push_back(other.index);
    if (change.twin) others.push_back(change.twin.index);
  }
  return others;
}

/// Does the same for any op. A fusion or a call that the other side lacks is followed through its ops.
std::vector<uint32_t> counterparts(const Comparison& compared, ir::OpId op, bool is_forwards) {
  const std::vector<ir::OpId> inner = diff::wrapped_ops(compared.sides[is_forwards ? 0 : 1]->module, op);
  for (const auto& [before, after] :
       diff::paired_wrappers(compared.diff, compared.sides[0]->module, compared.sides[1]->module)) {
    if ((is_forwards ? before : after) == op) return {(is_forwards ? after : before).index};
  }
  return counterparts(compared.diff, inner.empty() ? op : inner.back(), is_forwards);
}

bool lacks_windows(const ops::Inference& inference) {
  return std::ranges::any_of(inference.costs, &ops::Cost::lacks_window);
}

/// Maps each later convolution or pooling to the attributes of the one earlier op of its type that it came
/// from.
std::unordered_map<uint32_t, ir::Attrs> earlier_attrs(const Comparison& compared) {
  std::unordered_map<uint32_t, ir::Attrs> attrs;
  for (const diff::Change& change : compared.diff.changes) {
    for (ir::OpId op : change.after) {
      const ir::Op& later = compared.sides[1]->module[op];
      const auto is_alike = [&](ir::OpId earlier) {
        return compared.sides[0]->module[earlier].type == later.type;
      };
      if ((later.kind == ir::OpKind::Convolution || later.kind == ir::OpKind::Pool) &&
          std::ranges::count_if(change.before, is_alike) == 1)
        attrs[op.index] = compared.sides[0]->module[*std::ranges::find_if(change.before, is_alike)].attrs;
    }
  }
  return attrs;
}

}  // namespace

const diff::Graph& OpenStage::graph() const {
  std::call_once(has_graph_, [&] { graph_.emplace(module); });
  return *graph_;
}

Workspace::Workspace(series::Series series, Settings settings)
    : series_(std::move(series)), settings_(std::move(settings)), tracer_(series_, settings_.diff) {}

std::shared_ptr<Workspace> Workspace::with(const Settings& settings) {
  return std::const_pointer_cast<Workspace>(variants_.get(settings, [&] {
    auto variant = std::make_shared<Workspace>(series_, settings);
    variant->stages_ = stages_;
    return variant;
  }));
}

std::shared_ptr<const OpenStage> Workspace::stage(size_t index) {
  return stages_->get(index, [&] { return std::make_shared<const OpenStage>(series_.read(index)); });
}

std::shared_ptr<const Comparison> Workspace::compare(size_t base, size_t index, Workspace* base_workspace) {
  Workspace& earlier = base_workspace != nullptr ? *base_workspace : *this;
  const auto work = [&] {
    auto made = std::make_shared<Comparison>();
    parallel_for(2, [&](size_t side) {
      made->sides[side] = side == 0 ? earlier.stage(base) : stage(index);
      made->sides[side]->graph().features();
    });
    // A picture tells the two sides apart by their addresses.
    if (made->sides[0] == made->sides[1])
      made->sides[0] = std::make_shared<const OpenStage>(series_.read(index));
    made->diff = diff::compare(made->sides[0]->graph(), made->sides[1]->graph(), settings_.diff);
    return made;
  };
  return &earlier == this ? comparisons_.get({base, index}, work) : work();
}

std::shared_ptr<const Listing> Workspace::listing(size_t index) {
  return listings_.get(index, [&] {
    return std::make_shared<const Listing>(list_dump(stage(index)->module, series_.stages()[index]));
  });
}

std::shared_ptr<const Inferred> Workspace::shapes(size_t index) {
  return shapes_.get(index, [&] {
    if (const std::shared_ptr<const TimedStage> ran = timed_if_readable(); ran && ran->stage == index)
      return ran->shapes;
    const std::shared_ptr<const OpenStage> open = stage(index);
    return std::make_shared<const Inferred>(
        Inferred{open, ops::infer(open->module, {.shapes = settings_.shapes})});
  });
}

/// Goes back in ever longer steps, since each try reads a stage.
std::optional<size_t> Workspace::stage_with_windows(size_t before) {
  const std::vector<size_t> line = series_.main_line();
  size_t position = std::ranges::lower_bound(line, before) - line.begin();
  for (size_t step = 1; position > 0; step *= 2) {
    position -= std::min(step, position);
    try {
      const auto has_windows = [&] {
        return std::make_shared<const bool>(!lacks_windows(ops::infer(stage(line[position])->module)));
      };
      if (*has_windows_.get(line[position], has_windows)) return line[position];
    } catch (const Error&) {
      continue;  // An earlier one may be readable, and `passes` reports this one.
    }
  }
  return std::nullopt;
}

std::shared_ptr<const Inferred> Workspace::costs(size_t index) {
  return costs_.get(index, [&] {
    std::shared_ptr<const Inferred> plain = shapes(index);
    const std::optional<size_t> base =
        lacks_windows(plain->inference) ? stage_with_windows(index) : std::nullopt;
    if (!base) return plain;
    const std::shared_ptr<const Comparison> compared = compare(*base, index);
    Inferred made = {compared->sides[1],
                     ops::infer(compared->sides[1]->module, {settings_.shapes, earlier_attrs(*compared)})};
    made.inference.notes.push_back("strides and pads are taken from " + series_.describe(*base));
    return std::make_shared<const Inferred>(std::move(made));
  });
}

std::shared_ptr<const TimedStage> Workspace::timed() {
  return timed_.get(0, [&] {
    return std::make_shared<const TimedStage>(
        join_profile(*this, formats::read_profile(settings_.profiles.back(), /*with_calls=*/true)));
  });
}

/// A profile that cannot be read does not keep the graph from being shown. Its own table gives the message.
std::shared_ptr<const TimedStage> Workspace::timed_if_readable() {
  try {
    return settings_.profiles.empty() ? nullptr : timed();
  } catch (const Error&) {
    return nullptr;
  }
}

bool Workspace::has_streams() {
  return *has_streams_.get(0, [&] {
    try {
      const std::shared_ptr<const OpenStage> open = stage(series_.chosen().value_or(series_.main_line()[0]));
      return std::make_shared<const bool>(!open->module.facts().how_to_dump_streams.empty());
    } catch (const Error&) {
      return std::make_shared<const bool>(false);
    }
  });
}

ir::OpId Workspace::follow(size_t from, ir::OpId op, size_t to) {
  if (from == to) return op;
  std::optional<std::vector<uint32_t>> ops = tracer_.follow(from, op.index, to);
  if (!ops) ops = counterparts(*compare(std::min(from, to), std::max(from, to)), op, from < to);
  if (ops->size() < 2) return ops->empty() ? ir::OpId() : ir::OpId(ops->front());
  const std::shared_ptr<const OpenStage> here = stage(from);
  const std::shared_ptr<const OpenStage> there = stage(to);
  const auto merit = [&](uint32_t id) {
    const ir::Op& other = there->module[ir::OpId(id)];
    const bool is_work = other.kind != ir::OpKind::Constant && other.kind != ir::OpKind::Parameter;
    return std::tuple(other.type == here->module[op].type, is_work, id);
  };
  return ir::OpId(std::ranges::max(*ops, {}, merit));
}

}  // namespace irscope::workspace
