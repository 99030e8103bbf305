#include "formats/profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "codec/companions.h"
#include "codec/unpack.h"
#include "formats/framework.h"
#include "formats/input.h"
#include "formats/trace/events.h"
#include "formats/trace/merge.h"
#include "formats/trace/plain.h"

namespace irscope::formats {
namespace {

/// The first format that detects a file reads it. Any trace passes for a plain one, so that comes last.
const std::vector<const ProfileFormat*>& profile_formats() {
  static const auto kAll =
      by_priority(&Framework::profiles, {{&trace::kMergedTrace, INT_MAX}, {&trace::kPlainTrace, INT_MIN}});
  return kAll;
}

constexpr std::string_view kKnownProfiles =
    "give a Chrome trace, MegEngine's profile.json, ONNX Runtime's profile, TVM's debug folder or profiling "
    "report, XLA's .xplane.pb, trtexec's profile, or Ascend's op_summary CSV";

const ProfileFormat* profile_format_of(const Source& source) {
  const bool is_trace = trace::is_trace(source.bytes());
  for (const ProfileFormat* format : profile_formats()) {
    if (format->is_trace == is_trace && format->detect(source)) return format;
  }
  return nullptr;
}

/// Lists the files whose names could be those of profiles. It descends three levels, as JAX's layout needs.
std::vector<std::string> profile_candidates(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code error;
  fs::recursive_directory_iterator it(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && it != fs::recursive_directory_iterator(); it.increment(error)) {
    const std::string name = lower(it->path().filename().string());
    if (it.depth() >= 3 || name.starts_with('.')) it.disable_recursion_pending();
    const fs::path suffix = fs::path(without_compression_suffix(name)).extension();
    const bool may_be =
        suffix == ".json" || suffix == ".csv" || suffix == ".tsv" || suffix == ".txt" || suffix == ".pb";
    std::error_code ignored;
    if (may_be && !name.starts_with('.') && it->is_regular_file(ignored)) paths.push_back(it->path());
  }
  if (error) throw Error(fmt::format("{}: {}; name the profile itself", folder, error.message()));
  std::ranges::sort(paths, natural_less);
  return paths;
}

/// Chooses among the several profiles of one folder, if their format has a way to. Returns null otherwise.
std::shared_ptr<const Source> choose_profile(const std::vector<std::shared_ptr<const Source>>& profiles) {
  for (const ProfileFormat* format : profile_formats()) {
    if (format->join_files == nullptr) continue;
    std::vector<std::shared_ptr<const Source>> files;
    std::ranges::copy_if(profiles, std::back_inserter(files),
                         [&](const auto& source) { return profile_format_of(*source) == format; });
    if (files.empty()) continue;
    if (std::shared_ptr<const Source> joined = format->join_files(files)) return joined;
  }
  return nullptr;
}

std::shared_ptr<const Source> only_profile_in(const std::string& folder) {
  std::vector<std::shared_ptr<const Source>> profiles;
  for (const std::string& path : profile_candidates(folder)) {
    std::shared_ptr<const Source> source = prepared(Source::open(path));
    if (is_profile(*source)) profiles.push_back(std::move(source));
  }
  if (profiles.empty())
    throw Error(fmt::format("{}: there is no profile in this folder; {}", folder, kKnownProfiles));
  if (profiles.size() == 1) return profiles[0];
  if (std::shared_ptr<const Source> chosen = choose_profile(profiles)) return chosen;
  throw Error(fmt::format("{}: it holds several profiles, such as {} and {}; name one", folder,
                          profiles[0]->path(), profiles[1]->path()));
}

trace::MergeInput open_profile(const std::string& path) {
  std::error_code ignored;
  const std::shared_ptr<const Source> source =
      std::filesystem::is_directory(path, ignored) ? only_profile_in(path) : prepared(Source::open(path));
  if (const ProfileFormat* format = profile_format_of(*source)) return {source, format};
  std::string cause = source->damage();
  if (cause.empty()) cause = source->bytes().empty() ? "it is empty" : "it is no profile that irscope reads";
  throw Error(fmt::format("{}: {}; {}", source->path(), cause, kKnownProfiles));
}

ir::Profile read_profile_as(const ProfileFormat& format, const Source& source, bool with_calls = false) {
  ProfileBuilder builder(source);
  builder.wants_calls = with_calls;
  builder.profile().format = format.name;
  format.read(builder);
  return builder.finish();
}

}  // namespace

bool is_profile(const Source& source) { return profile_format_of(source) != nullptr; }

ir::Profile read_profile(const std::string& path, bool with_calls) {
  const auto [source, format] = open_profile(path);
  note_companion(path, source->path());
  ir::Profile profile = read_profile_as(*format, *source, with_calls);
  // A framework's trace with none of its operators still has spans that the user set.
  if (profile.timings.empty() && format->is_trace && format != &trace::kPlainTrace)
    profile = read_profile_as(trace::kPlainTrace, *source);
  if (!profile.timings.empty()) return profile;
  if (profile.warnings.empty())
    throw Error(fmt::format("{}: nothing in it is timed; run the model while the profiler is on", path));
  throw Error(fmt::format("{}; no time could be read, so save the profile again", profile.warnings.front()));
}

std::vector<std::string> files_of_profile(const std::string& path) {
  read_profile(path);
  std::error_code ignored;
  std::vector<std::string> files;
  for (const std::string& file :
       std::filesystem::is_directory(path, ignored) ? profile_candidates(path) : std::vector{path}) {
    if (!is_profile(*prepared(Source::open(file)))) continue;
    files.push_back(file);
    std::ranges::copy(companions_of(file), std::back_inserter(files));
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

std::vector<std::string> write_merged_trace(const std::vector<std::string>& paths, Output& out) {
  std::vector<trace::MergeInput> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) {
    const auto [source, format] = open_profile(path);
    note_companion(path, source->path());
    inputs.emplace_back(source, format);
  }
  return trace::merge(inputs, out);
}

}  // namespace irscope::formats
