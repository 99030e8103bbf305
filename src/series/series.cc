#include "series/series.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "codec/unpack.h"
#include "formats/input.h"
#include "formats/registry.h"
#include "ir/parts.h"
#include "series/discover.h"
#include "series/stage_text.h"

namespace irscope::series {
namespace {

constexpr size_t kMaxListed = 12;

bool exists(const std::string& path) { return platform::status_of(path).has_value(); }

const formats::Format* format_asked(const OpenOptions& options) {
  return options.format.empty() ? nullptr : &formats::format_named(options.format);
}

/// Swaps the last two stages if need be, because a shell lists `x_ap` (after a pass) before `x_bp`.
void put_before_first(std::vector<Stage>& stages) {
  if (stages.size() < 2) return;
  Stage& earlier = stages[stages.size() - 2];
  Stage& later = stages.back();
  if (later.label.is_before && !earlier.label.is_before && later.label.name == earlier.label.name &&
      later.number == earlier.number)
    std::swap(earlier, later);
}

size_t main_length(const Line& line) {
  return std::ranges::count_if(line.stages, [](const Stage& stage) { return !stage.label.is_aside; });
}

uint64_t bytes_of(const Stage& stage) {
  if (stage.piece.end > 0) return stage.piece.end - stage.piece.begin;
  if (stage.member) return stage.member->size();
  return platform::status_of(stage.path).value_or(platform::FileStatus()).size;
}

bool is_backward_line(const Line& line) {
  const std::string key = line.key();
  return contains(key.substr(key.rfind('/') + 1), "_backward");
}

/// Ranks a line for being the default, which should be the model: not a helper, a forward graph before a
/// backward one, and then the one with the most bytes in all its stages.
std::tuple<bool, bool, uint64_t> weight_of(const Line& line) {
  const bool has_main_stages = main_length(line) > 0;
  uint64_t bytes = 0;
  for (const Stage& stage : line.stages)
    bytes += stage.label.is_aside && has_main_stages ? 0 : bytes_of(stage);
  return {has_main_stages, !is_backward_line(line), bytes};
}

/// An id such as "0006.jit_step" also matches its number or its name alone.
bool fits_id(std::string_view id, std::string_view wanted) {
  const size_t dot = id.find('.');
  return id == wanted || (dot != std::string_view::npos &&
                          (id.substr(dot + 1) == wanted ||
                           (parse_int(wanted) && parse_int(id.substr(0, dot)) == parse_int(wanted))));
}

/// Returns a score from 0, for no match, to 3, for the exact name or number.
int closeness_of(const Stage& stage, std::string_view text, bool is_index) {
  if (const std::optional<int64_t> number = parse_int(text)) {
    if (stage.number == text) return 3;
    return !is_index && parse_int(stage.number) == number ? 2 : 0;
  }
  if (stage.name() == text || stage.number + "_" + stage.name() == text) return 3;
  if (lower(stage.name()) == lower(text)) return 2;
  return contains(lower(stage.name()), lower(text)) ? 1 : 0;
}

std::string some_of(std::vector<std::string> items) {
  if (items.size() > kMaxListed) {
    items[kMaxListed - 1] = fmt::format("and {} more", items.size() - kMaxListed + 1);
    items.resize(kMaxListed);
  }
  return join(items, ", ");
}

}  // namespace

std::pair<std::string, std::string> path_and_stage(const std::string& text) {
  for (size_t at = text.rfind('@'); at != std::string::npos && at > 0 && !exists(text);
       at = text.rfind('@', at - 1)) {
    if (text.substr(0, at) == "-" || exists(text.substr(0, at)))
      return {text.substr(0, at), text.substr(at + 1)};
  }
  return {text, ""};
}

Series Series::open(const std::vector<std::string>& paths, const OpenOptions& options) {
  Series all;
  all.read_options_ = options.read;
  all.function_ = options.function;
  if (auto lines = lines_in_dumps(paths, format_asked(options), all.notes_); !lines.empty()) {
    all.stages_ = all.choose_line(paths[0], std::move(lines), options.graph_id);
    all.set_asides(paths[0], options);
    return all;
  }
  for (const std::string& text : paths) {
    const auto [path, stage] = path_and_stage(text);
    Series one;
    one.read_options_ = options.read;
    one.function_ = options.function;
    one.is_one_of_several_ = paths.size() > 1 || options.is_one_of_several;
    one.open_one(path, options);
    if (!stage.empty()) one.chosen_ = one.find(stage);
    if (paths.size() == 1) return one;
    if (one.chosen_) {
      one.stages_ = {one.stages_[*one.chosen_]};
      one.stages_[0].label.is_aside = false;
    }
    all.stages_.insert(all.stages_.end(), one.stages_.begin(), one.stages_.end());
    all.notes_.insert(all.notes_.end(), one.notes_.begin(), one.notes_.end());
    if (one.stages_.size() == 1 && !one.chosen_) put_before_first(all.stages_);
  }
  return all;
}

Series Series::of(const std::vector<std::shared_ptr<const Source>>& sources) {
  Series all;
  if (sources.size() == 1) {
    all.stages_ = all.stages_of(sources[0], nullptr, "");
  } else {
    const auto folder = std::make_shared<Source::Archive>(Source::Archive{"dropped"});
    std::string bytes;
    for (const std::shared_ptr<const Source>& source : sources) {
      folder->members[source->path()] = {bytes.size(), source->size()};
      bytes += source->bytes();
    }
    folder->bytes = Source::from_bytes("", std::move(bytes));
    all.stages_ = all.choose_line(folder->path, lines_in_archive(folder, nullptr, all.notes_), "");
  }
  all.set_asides(sources[0]->path(), {});
  return all;
}

std::vector<Stage> Series::stages_of(const std::shared_ptr<const Source>& file, const formats::Format* format,
                                     const std::string& graph_id) {
  std::vector<Line> lines = is_archive(*file) ? lines_in_archive(formats::archive_of(*file), format, notes_)
                                              : lines_of_stages("", stages_in_source(file, format));
  return choose_line(file->path(), std::move(lines), graph_id);
}

void Series::open_one(const std::string& path, const OpenOptions& options) {
  const formats::Format* format = format_asked(options);
  if (options.is_saved) {
    load_saved(Source::open(path));
    return;
  }
  if (platform::status_of(path).value_or(platform::FileStatus()).kind == platform::FileStatus::Kind::Folder) {
    stages_ = choose_line(path, lines_in_tree(path, format, notes_), options.graph_id);
  } else {
    stages_ = stages_of(Source::open(path), format, options.graph_id);
  }
  set_asides(path, options);
}

void Series::set_asides(const std::string& path, const OpenOptions& options) {
  const auto is_aside = [](const Stage& stage) { return stage.label.is_aside; };
  const size_t asides = std::ranges::count_if(stages_, is_aside);
  if (options.with_asides || asides == stages_.size()) {
    for (Stage& stage : stages_) stage.label.is_aside = false;
  } else if (asides > 0) {
    notes_.push_back(fmt::format("{}: left {} out of the main line; --asides takes them in", path,
                                 counted(asides, "fragment")));
    // A dump can be opened by its own name, but a graph in a log only by its index.
    std::erase_if(stages_, [](const Stage& stage) { return stage.label.is_aside && !stage.source; });
  }
}

std::vector<size_t> Series::main_line() const {
  std::vector<size_t> indices;
  for (size_t i = 0; i < stages_.size(); ++i) {
    if (!stages_[i].label.is_aside || i == chosen_) indices.push_back(i);
  }
  return indices;
}

std::vector<Stage> Series::choose_line(const std::string& root, std::vector<Line> lines,
                                       const std::string& wanted) {
  if (lines.empty())
    throw Error(
        fmt::format("{}: it holds no graph that irscope reads; open one of its files to see why", root));
  std::vector<std::string> listed;
  // The folders above all the graphs tell none apart, and `--graph-id` does without them.
  std::string above =
      lines[0].graph_id.empty() ? lines[0].folder.substr(0, lines[0].folder.rfind('/') + 1) : "";
  if (!std::ranges::all_of(lines, [&](const Line& line) { return line.folder.starts_with(above); }))
    above.clear();
  for (const Line& line : lines) {
    const size_t length = main_length(line) > 0 ? main_length(line) : line.stages.size();
    lines_.emplace_back(line.key().empty() ? "." : line.key(), length);
    listed.push_back(
        fmt::format("{} ({})", lines_.back().first.substr(above.size()), counted(length, "stage")));
  }
  if (lines.size() == 1) lines_.clear();
  if (wanted.empty() || (lines.size() == 1 && lines[0].key().empty() && is_one_of_several_)) {
    std::vector<std::tuple<bool, bool, uint64_t>> weights(lines.size());
    if (lines.size() > 1) std::ranges::transform(lines, weights.begin(), weight_of);
    Line& model = lines[std::ranges::max_element(weights) - weights.begin()];
    if (lines.size() > 1) {
      notes_.push_back(fmt::format("{} holds {}: {}; using {}, and --graph-id chooses another", root,
                                   counted(lines.size(), "graph"), some_of(listed),
                                   lines_[&model - lines.data()].first.substr(above.size())));
    }
    key_ = model.key();
    is_backward_ = is_backward_line(model);
    std::vector<Stage> stages = std::move(model.stages);
    lines.erase(lines.begin() + (&model - lines.data()));
    other_lines_ = std::make_shared<const std::vector<Line>>(std::move(lines));
    return stages;
  }
  const auto is_exact = [&](const Line& line) { return line.key() == (wanted == "." ? "" : wanted); };
  const bool has_exact = std::ranges::any_of(lines, is_exact);
  std::erase_if(lines, [&](const Line& line) {
    return has_exact ? !is_exact(line)
                     : !fits_id(line.graph_id, wanted) && !line.graph_id.ends_with("/" + wanted) &&
                           line.folder != wanted && !line.folder.ends_with("/" + wanted);
  });
  if (lines.size() != 1) {
    throw Error(fmt::format("{}: --graph-id {} fits {}; give one of {}", root, wanted,
                            lines.empty() ? "no graph" : "several graphs", some_of(listed)));
  }
  key_ = lines[0].key();
  is_backward_ = is_backward_line(lines[0]);
  return std::move(lines[0].stages);
}

std::vector<Series> Series::others() const {
  std::vector<Series> others;
  for (const Line& line : other_lines_ ? std::span(*other_lines_) : std::span<const Line>()) {
    if (main_length(line) == 0) continue;
    Series other;
    other.stages_ = line.stages;
    other.key_ = line.key();
    other.is_backward_ = is_backward_line(line);
    others.push_back(std::move(other));
  }
  return others;
}

size_t Series::find(std::string_view stage) const {
  const std::optional<int64_t> number = parse_int(stage);
  const bool is_index = number && (stage == "0" || !stage.starts_with('0'));
  if (is_index && *number >= 0 && *number < std::ssize(stages_)) return *number;
  const auto closeness = [&](const Stage& candidate) { return closeness_of(candidate, stage, is_index); };
  int best = 0;
  for (const Stage& candidate : stages_) best = std::max(best, closeness(candidate));
  if (stage == "last" && best < 3) return main_line().back();
  std::vector<std::string> candidates;
  size_t found = 0;
  for (size_t i = 0; i < stages_.size(); ++i) {
    if (closeness(stages_[i]) != best) continue;
    candidates.push_back(describe(found = i));
  }
  if (best > 0 && candidates.size() == 1) return found;
  if (best > 0)
    throw Error(fmt::format("'{}' fits {}; give the index of one: {}", stage,
                            counted(candidates.size(), "stage"), some_of(candidates)));
  throw Error(fmt::format("there is no stage '{}' among the {}, numbered from 0; `irscope passes` lists them",
                          stage, counted(stages_.size(), "stage")));
}

std::string Series::describe(size_t index) const {
  const Stage& stage = stages_[index];
  return fmt::format("stage {} ({})", index, trim(stage.number + " " + stage.name()));
}

Series::TextDifference Series::text_difference(size_t first, size_t second) const {
  const Stage& a = stages_[first];
  const Stage& b = stages_[second];
  if (a.label.is_aside != b.label.is_aside) return {};
  TextDifference difference =
      a.source && b.source ? compare_sections(a, b) : TextDifference{are_equal_files(a, b)};
  if (!function_.empty()) difference.left_out.clear();
  return difference;
}

ir::Module Series::read(size_t index, const std::vector<bool>& left_out) const {
  const OpenPiece open = open_piece(stages_[index]);
  formats::ReadOptions options = read_options_;
  options.left_out = left_out;
  ir::Module module = formats::read_piece(*open.format, open.source, open.piece, options);
  return function_.empty() ? std::move(module) : ir::function_alone(std::move(module), function_);
}

}  // namespace irscope::series
