#include "series/discover.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "codec/ranks.h"
#include "codec/unpack.h"
#include "formats/input.h"
#include "formats/registry.h"
#include "series/recording.h"
#include "series/twins.h"

namespace irscope::series {
namespace {

namespace fs = std::filesystem;

/// The files of each folder, by the folder's path from the top.
using Folders = std::map<std::string, std::vector<NamedFile>>;

/// Decodes the file's name by a framework's convention, or else as a number and a name, as in
/// `12_FoldConstant.txt`.
NamedFile named(const std::string& whole_path) {
  const fs::path path = without_compression_suffix(whole_path);
  for (const formats::Format& format : formats::all_formats()) {
    if (format.decode_name == nullptr) continue;
    if (auto name = format.decode_name(path.filename().string()))
      return {whole_path, *name, !name->number.empty() || !name->graph_id.empty()};
  }
  const std::string stem = path.stem().string();
  const size_t digits = std::min(stem.find_first_not_of("0123456789"), stem.size());
  const bool has_name = digits > 0 && digits + 1 < stem.size() && contains("_-. ", stem.substr(digits, 1));
  return {whole_path,
          {.label = {has_name ? stem.substr(digits + 1) : stem},
           .number = has_name || digits == stem.size() ? stem.substr(0, digits) : ""}};
}

Stage unread_stage(const NamedFile& file, const formats::Format* format) {
  return {.path = file.path,
          .number = file.name.number,
          .label = file.name.label,
          .format = format,
          .member = file.member};
}

/// Sorts into natural order, except that `x_bp` (before a pass) comes before `x_ap`.
void sort_files(std::vector<NamedFile>& files) {
  const auto key = [](const NamedFile& file) { return file.name.number + "_" + file.name.label.name; };
  std::ranges::sort(files, natural_less, &NamedFile::path);
  for (auto first = files.begin(); first != files.end();) {
    const auto stem = [](const NamedFile& file) {
      return std::string_view(file.path).substr(0, file.path.rfind('.'));
    };
    const auto end =
        std::find_if(first, files.end(), [&](const NamedFile& file) { return stem(file) != stem(*first); });
    std::ranges::stable_sort(first, end, {}, [](const NamedFile& file) { return file.name.extension_order; });
    first = end;
  }
  for (size_t i = 1; i < files.size(); ++i) {
    for (size_t back = 1; back <= std::min<size_t>(i, 3) && files[i].name.label.is_before; ++back) {
      const size_t j = i - back;
      if (key(files[j]) == key(files[i]) && !files[j].name.label.is_before)
        std::rotate(&files[j], &files[i], &files[i] + 1);
    }
  }
}

/// Sorts only if all files are of one format. Each format is numbered separately, so the numbers of several
/// say nothing of their order.
void sort_by_number(std::vector<NamedFile>& files) {
  const auto is_like_first = [&](const NamedFile& file) {
    return file.name.twin_rank == files[0].name.twin_rank;
  };
  if (std::ranges::all_of(files, is_like_first))
    std::ranges::stable_sort(files, {}, [](const NamedFile& file) { return parse_int(file.name.number); });
}

/// Moves each dump without a number to the start if it is named "before…", and otherwise to the end.
void move_unnumbered_to_ends(std::vector<Stage>& stages) {
  std::ranges::stable_sort(stages, {}, [](const Stage& stage) {
    if (!stage.number.empty()) return 1;
    return stage.name().starts_with("before") ? 0 : 2;
  });
}

/// A file that is not a graph counts as a broken stage if graphs beside it have its extension. Otherwise it
/// is skipped.
std::vector<Stage> stages_in_files(const std::vector<NamedFile>& files, const formats::Format* format,
                                   std::vector<std::string>& skipped) {
  std::vector<std::vector<Stage>> found;
  std::set<fs::path> extensions;
  for (const NamedFile& file : files) {
    try {
      found.push_back(stages_in_source(file.member ? file.member : Source::open(file.path), format));
      found.back()[0].member = file.member;
      // A folder can hold thousands, so a file of one graph is opened again when it is read.
      if (found.back().size() == 1 && found.back()[0].label.graph_id.empty())
        found.back()[0].source = nullptr;
      extensions.insert(fs::path(file.path).extension());
    } catch (const Error&) {  // Reading the stage gives the message again.
      found.emplace_back();
    }
  }
  // Each log of several stages comes from one process, and has compilations of its own.
  const bool has_several_logs = std::ranges::count_if(found, [](const std::vector<Stage>& some) {
                                  return lines_of_stages("", some).size() > 1;
                                }) > 1;
  std::vector<std::string> ranks(files.size());
  for (size_t i = 0; i < files.size(); ++i)
    ranks[i] = rank_in_name(fs::path(files[i].path).filename().string());
  const bool has_ranks =
      std::set(ranks.begin(), ranks.end()).size() > (std::ranges::count(ranks, "") > 0 ? 2 : 1);
  std::vector<Stage> stages;
  for (size_t i = 0; i < files.size(); ++i) {
    const bool is_one_graph = lines_of_stages("", found[i]).size() == 1;
    for (Stage& stage : found[i]) {
      if (is_one_graph) stage.label.graph_id = has_ranks ? ranks[i] : "";
      if (!is_one_graph && (has_several_logs || has_ranks))
        stage.label.graph_id = fs::path(files[i].path).stem().string() + "/" + stage.label.graph_id;
    }
    if (!found[i].empty()) {
      stages.insert(stages.end(), found[i].begin(), found[i].end());
    } else if (!files[i].name.is_companion && extensions.contains(fs::path(files[i].path).extension())) {
      stages.push_back(unread_stage(files[i], format));
    } else {
      skipped.push_back(fs::path(files[i].path).filename().string());
    }
  }
  return stages;
}

/// Links to folders are not followed, so the walk ends.
Folders files_by_folder(const std::string& root, std::vector<std::string>& notes) {
  Folders files;
  for (std::vector<fs::path> folders = {""}; !folders.empty();) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    for (fs::directory_iterator it(root / folder, error); !error && it != fs::directory_iterator();
         it.increment(error)) {
      std::error_code ignored;
      const std::string name = it->path().filename();
      if (name == kRecordingManifest) check_recording_version(*Source::open(it->path()));
      if (name.starts_with('.') || name == kRecordingManifest || name == kRunnableFolder) continue;
      if (!it->is_directory(ignored)) {
        if (!it->is_other(ignored)) files[folder.string()].push_back(named(it->path()));
      } else if (!it->is_symlink(ignored)) {
        folders.push_back(folder / it->path().filename());
      }
    }
    if (error && folder.empty()) throw Error(fmt::format("{}: cannot list it: {}", root, error.message()));
    if (error)
      notes.push_back(fmt::format("{}: cannot list it: {}", (root / folder).string(), error.message()));
  }
  return files;
}

std::vector<Line> lines_in_folders(const std::string& root, Folders folders, const formats::Format* format,
                                   std::vector<std::string>& notes) {
  const bool has_dumps = std::ranges::any_of(
      folders, [](const auto& entry) { return std::ranges::any_of(entry.second, &NamedFile::is_dump); });
  std::vector<Line> lines;
  std::vector<std::string> skipped;
  for (auto& [folder, files] : folders) {
    sort_files(files);
    if (has_dumps) {
      for (const NamedFile& file : files) {
        if (!file.is_dump && !file.name.is_companion)
          skipped.push_back(fs::path(file.path).filename().string());
      }
      std::erase_if(files, std::not_fn(&NamedFile::is_dump));
      sort_by_number(files);
      std::map<std::string, std::vector<Stage>> by_graph;
      for (const NamedFile& file : without_twins(files))
        by_graph[file.name.graph_id].push_back(unread_stage(file, format));
      for (auto& [graph_id, stages] : by_graph) {
        move_unnumbered_to_ends(stages);
        lines.push_back({folder, graph_id, std::move(stages)});
      }
    } else if (std::vector<Stage> stages = stages_in_files(files, format, skipped); !stages.empty()) {
      std::ranges::move(lines_of_stages(folder, std::move(stages)), std::back_inserter(lines));
      if (folder.empty()) break;  // The folder itself is the series; what lies under it is something else.
    }
  }
  if (!skipped.empty()) {
    const size_t count = skipped.size();
    skipped.resize(std::min<size_t>(count, 3));
    notes.push_back(fmt::format("{}: passed over {} that {} no stage: {}{}", root, counted(count, "file"),
                                count == 1 ? "is" : "are", join(skipped, ", "), count > 3 ? ", …" : ""));
  }
  std::ranges::sort(lines, natural_less, &Line::key);
  return lines;
}

std::vector<Stage> stages_in_prepared(const std::shared_ptr<const Source>& source,
                                      const formats::Format* format) {
  const std::string& path = source->path();
  if (format == nullptr) format = &formats::detect_format(*source);
  const std::vector<formats::Piece> pieces = formats::pieces_of(*format, *source);
  const NamedFile file = named(path);
  std::vector<Stage> stages;
  for (const formats::Piece& piece : pieces) {
    Stage stage = {path, "", piece.label, format, piece, source};
    if (pieces.size() == 1) {
      stage.number = file.name.number;
      if (piece.label.name.empty()) stage.label = file.name.label;
      stage.label.is_aside |= piece.label.is_aside;
      stage.label.graph_id.clear();
    } else if (piece.label.name.empty()) {
      stage.label.name = fmt::format("{} #{}", file.name.label.name, stages.size() + 1);
    }
    stages.push_back(std::move(stage));
  }
  return stages;
}

}  // namespace

std::vector<Stage> stages_in_source(const std::shared_ptr<const Source>& file_read,
                                    const formats::Format* format) {
  const std::shared_ptr<const Source> file = is_archive(*file_read) ? file_read : decompressed(file_read);
  std::vector<Stage> stages;
  for (const auto& [rank, text] : texts_by_rank(*file)) {
    try {
      for (Stage& stage : stages_in_prepared(formats::prepared(text), format)) {
        stage.label.graph_id = stage.label.graph_id.empty() ? rank : rank + "/" + stage.label.graph_id;
        stages.push_back(std::move(stage));
      }
    } catch (const Error&) {
      continue;  // Often only one rank prints its graphs. If none does, the whole file gives the message.
    }
  }
  return stages.empty() ? stages_in_prepared(formats::prepared(file), format) : stages;
}

std::vector<Line> lines_of_stages(const std::string& folder, std::vector<Stage> stages) {
  std::vector<Line> lines;
  std::map<std::string, size_t> positions;
  for (Stage& stage : stages) {
    const auto [entry, is_new] = positions.try_emplace(stage.label.graph_id, lines.size());
    if (is_new) lines.push_back({folder, stage.label.graph_id});
    lines[entry->second].stages.push_back(std::move(stage));
  }
  return lines;
}

std::vector<Line> lines_in_tree(const std::string& root, const formats::Format* format,
                                std::vector<std::string>& notes) {
  return lines_in_folders(root, files_by_folder(root, notes), format, notes);
}

std::vector<Line> lines_in_dumps(const std::vector<std::string>& paths, const formats::Format* format,
                                 std::vector<std::string>& notes) {
  std::vector<NamedFile> files(paths.size());
  std::ranges::transform(paths, files.begin(), named);
  const auto is_dump = [&](const NamedFile& file) {
    std::error_code ignored;
    return file.is_dump && fs::is_regular_file(file.path, ignored) &&
           fs::path(file.path).parent_path() == fs::path(paths[0]).parent_path();
  };
  const auto is_of_first_kind = [&](const NamedFile& file) {
    return file.name.twin_rank == files[0].name.twin_rank;
  };
  if (files.size() < 3 || !std::ranges::all_of(files, is_dump) ||
      std::ranges::all_of(files, is_of_first_kind))
    return {};
  return lines_in_folders(paths[0], {{"", files}}, format, notes);
}

std::vector<Line> lines_in_archive(const std::shared_ptr<const Source::Archive>& archive,
                                   const formats::Format* format, std::vector<std::string>& notes) {
  if (!archive->damage.empty())
    notes.push_back(fmt::format("{}: files may be missing: {}", archive->path, archive->damage));
  if (archive->members.size() == 1)
    return lines_of_stages(
        "", stages_in_source(Source::in_archive(archive, archive->members.begin()->first), format));
  Folders folders;
  for (const auto& [name, member] : archive->members) {
    const fs::path path = name;
    if (path.filename() == kRecordingManifest) check_recording_version(*Source::in_archive(archive, name));
    if (path.filename() == kRecordingManifest || path.parent_path().filename() == kRunnableFolder) continue;
    NamedFile& file = folders[fs::path(name).parent_path()].emplace_back(named(archive->path + "/" + name));
    file.member = Source::in_archive(archive, name);
  }
  if (folders.empty()) return {};
  // If the archive was made from one folder, that folder is the top.
  const std::string top = folders.begin()->first;
  if (std::ranges::all_of(folders, [&](const auto& entry) {
        return entry.first == top || entry.first.starts_with(top + "/");
      })) {
    for (auto&& [folder, files] : std::exchange(folders, {}))
      folders[folder.substr(std::min(top.size() + 1, folder.size()))] = std::move(files);
  }
  return lines_in_folders(archive->path, std::move(folders), format, notes);
}

}  // namespace irscope::series
