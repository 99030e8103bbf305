#include "questions/shared_options.h"

namespace irscope::questions {
namespace {

void add_to_group(Options& options, const char* group, std::vector<Option> more) {
  for (Option& option : more) options.emplace_back(std::move(option)).group = group;
}

}  // namespace

void add_reading(Options& options, Settings& settings) {
  series::OpenOptions& open = settings.open;
  add_to_group(options, "Reading",
               {{"--format", &open.format, "Read as this format, whatever the content looks like"},
                {"--graph-id", &open.graph_id, "Which graph of a folder or a log that holds several"},
                {"--asides", &open.with_asides, "Keep fragments and helper modules among the stages"},
                {.flags = "--inputs",
                 .target = &open.read.inputs,
                 .help = "Which parameters are inputs, where a file does not tell them from weights",
                 .has_commas = true},
                {"--function", &open.function, "Only this function, with what it calls"}});
}

void add_shapes(Options& options, Settings& settings) {
  options.push_back(
      {"--shape", &settings.shapes, "An input's shape, as NAME=1x16; repeatable", {}, "Reading"});
}

void add_shapes_and_profile(Options& options, Settings& settings) {
  add_shapes(options, settings);
  options.push_back({.flags = "--profile",
                     .target = &settings.profiles,
                     .help = "Take the shapes that the graph leaves open from this profile",
                     .group = "Reading",
                     .file = Option::File::Read,
                     .most = 1});
}

void add_diff_rules(Options& options, Settings& settings) {
  add_to_group(options, "Comparing",
               {{"--strict", &settings.diff.is_strict,
                 "Count names, bookkeeping, spelled-out defaults and inferred types as changes"},
                {.flags = "--ignore-attr",
                 .target = &settings.diff.ignored_attrs,
                 .help = "Do not compare these attributes; * is a wildcard",
                 .has_commas = true}});
}

void add_tolerance(Options& options, Settings& settings) {
  measure::Tolerance& tolerance = settings.tolerance;
  add_to_group(
      options, "Tolerance",
      {{"--tolerance", &tolerance.base,
        "The limit for each element and for a tensor's relative error (default: 0.001, and more for narrow "
        "floats)"},
       {"--computed-in",
        &tolerance.computed_in,
        "Allow this float's rounding, although the tensors are stored wider",
        {"float16", "bfloat16"}},
       {"-e,--max-err", &tolerance.max_err, "Test only that |a-b| / max(|a|, |b|, 1) is at most this"},
       {"--atol", &tolerance.atol, "Test only that |a-b| <= atol + rtol * |expected|"},
       {"--rtol", &tolerance.rtol, "The other part of that test; the one that is not given is 0"}});
}

void add_overlays(Options& options, Settings& settings) {
  add_to_group(
      options, "Picture",
      {{.flags = "--profile",
        .target = &settings.profiles,
        .help = "Colour the ops by their time in this profile; given twice, by how much slower the second is",
        .file = Option::File::Read,
        .most = 2},
       {.flags = "--compare",
        .target = &settings.runs,
        .help = "Colour the ops by how two dumps differ: the expected one and the actual one",
        .file = Option::File::Read,
        .most = 2},
       {.flags = "--losses",
        .target = &settings.losses,
        .help = "Colour the ops by their effect in this report of `precision --json`",
        .file = Option::File::Read}});
  add_tolerance(options, settings);
}

void add_top(Options& options, std::optional<size_t>& top) {
  options.push_back({"-t,--top", &top, "Sort, and keep this many rows; 0 keeps all"});
}

void add_scope_depth(Options& options, size_t& depth) {
  options.push_back(
      {"--depth", &depth, "How many steps of a scope count (default: the fewest that tell rows apart)"});
}

void add_table(Options& options, std::string& table, std::vector<std::string> names) {
  options.push_back(
      {"--table", &table, "Give all of this table, in place of the overview", std::move(names)});
}

void StageOptions::declare(Options& options, Settings& settings, size_t most_paths, const char* stage_help) {
  options.push_back(
      {.flags = "PATH", .target = &source, .help = kPathHelp, .is_required = true, .most = most_paths});
  add_reading(options, settings);
  options.push_back({"--stage", &stage, stage_help, {}, "Reading"});
}

void OutputOptions::declare(Options& options, const char* help) {
  add_to_group(options, "Picture",
               {{.flags = "-o,--output", .target = &path, .help = help, .file = Option::File::Written},
                {"--theme", &theme, "The colours", {"light", "dark"}}});
}

void PictureOptions::declare(Options& options, std::vector<std::string> groups) {
  OutputOptions::declare(options, "An .svg, .png, .pdf, .html, .dot or .json (geometry) file");
  add_to_group(
      options, "Picture",
      {{"--group", &group, "What becomes a frame, beside regions", std::move(groups)},
       {"--edge-labels", &edge_labels, "What edges say", {"shape", "name", "both", "none"}},
       {"--direction", &direction, "Which way the data flows", {"down", "right", "TB", "LR"}},
       {.flags = "--scale",
        .target = &scale,
        .help = "Pixels of a PNG for each of the SVG",
        .min = 0.01,
        .max = 16},
       {"--context", &context, "In a diff, how many edges of unchanged graph to show around a change"}});
}

scene::Options PictureOptions::scene_options() const {
  using enum scene::EdgeLabels;
  static const ir::WordTable<scene::EdgeLabels> kLabels = {
      {Shape, "shape"}, {Name, "name"}, {Both, "both"}, {None, "none"}};
  return {
      .group = group != "none",
      .by_stream = group == "stream",
      .edge_labels = kLabels[edge_labels],
      .direction = ir::is_among(direction, "right LR") ? layout::Direction::Right : layout::Direction::Down};
}

}  // namespace irscope::questions
