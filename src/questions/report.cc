#include "questions/report.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "formats/profiles.h"
#include "formats/tensor_dumps.h"
#include "page/report.h"
#include "questions/question.h"
#include "workspace/watcher.h"

namespace irscope::questions {
namespace {

namespace fs = std::filesystem;

fs::path without_trailing_slash(const std::string& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

/// Adds files that lie in `path` or beside it, under a folder of the report, and gives the option that name.
void add_files(page::Report& report, const char* option, const std::string& folder, const std::string& path,
               const std::vector<std::string>& files) {
  const fs::path whole = without_trailing_slash(path);
  for (const std::string& file : files) {
    const fs::path relative = without_trailing_slash(file).lexically_relative(whole.parent_path());
    report.add_file(folder / relative, Source::open(file)->bytes());
  }
  report.options.push_back({option, folder / whole.filename()});
}

std::vector<std::string> files_in(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  return files;
}

/// Adds the options that the viewer needs to have these settings. Those for reading have done their work.
void add_settings(page::Report& report, Settings settings) {
  settings.open = {};
  const Request plain(question_named("view"));
  Request view(question_named("view"));
  view.inherit(settings);
  for (size_t i = 0; i < view.options.size(); ++i) {
    const Option& option = view.options[i];
    if (option.names_files() || option.values() == plain.options[i].values()) continue;
    for (const std::string& value : option.values()) report.options.push_back({option.name(), value});
  }
}

}  // namespace

void save_report(const Input& source, const std::string& stage, bool with_weights, Context& context) {
  const Settings& settings = context.settings;
  if (!settings.runs.empty() && !with_weights)
    throw Error(
        "--compare would put every tensor of both runs into the report, and weights may be among them; add "
        "--weights");
  const std::string site = page::site_page();
  const std::shared_ptr<workspace::Workspace> workspace = context.open(source);
  const series::Series& series = workspace->series();
  const std::optional<size_t> start = asked_stage(series, source, stage);
  if (start && std::ranges::count(series.main_line(), *start) == 0)
    throw Error(series.describe(*start) +
                " is outside the main line, which is all that a report holds; add --asides");
  // One broken stage among many is marked in the report, but a report of nothing else would be of no use.
  if (series.stages().size() == 1) context.read({workspace, 0});

  page::Report report;
  const std::string path = "stages/" + workspace::title_of(source.paths);
  report.add_file(path, series.save(with_weights, context.progress));
  report.options.push_back({"path", path});
  if (start) report.options.push_back({"stage", std::to_string(*start)});
  add_settings(report, settings);
  for (size_t i = 0; i < settings.profiles.size(); ++i) {
    const std::string& profile = settings.profiles[i];
    add_files(report, "profile", fmt::format("profile {}", i + 1), profile,
              formats::files_of_profile(profile));
  }
  for (size_t i = 0; i < settings.runs.size(); ++i) {
    formats::read_tensor_dump(settings.runs[i]);  // A wrong path is reported now, and not later in the page.
    add_files(report, "compare", i == 0 ? "expected" : "actual", settings.runs[i],
              files_in(settings.runs[i]));
  }
  if (!settings.losses.empty()) add_files(report, "losses", "losses", settings.losses, {settings.losses});
  Output out = Output::file(context.output);
  page::write_report(site, report, out);
  context.commit(out);
}

}  // namespace irscope::questions
