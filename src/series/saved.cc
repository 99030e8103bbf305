// Saves a series for a report, and loads it. Each stage is compressed by itself, so it is loaded on demand.

#include "ir/saved.h"

#include <filesystem>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "codec/gzip.h"
#include "codec/packing.h"
#include "codec/unpack.h"
#include "formats/framework.h"
#include "formats/input.h"
#include "formats/memory_plans.h"
#include "series/series.h"

namespace irscope::formats {
IRSCOPE_PACKED_FIELDS(StageLabel, name, phase, description, opt_level, is_before, is_aside, graph_id,
                      has_logical_streams)
}  // namespace irscope::formats

namespace irscope::series {
namespace {

/// It must change with the layout of anything that is saved, since a checkout's page can be older than its
/// program.
constexpr std::string_view kSavedVersion = "irscope saved series 1";

struct PlainPacker : Packer<PlainPacker> {
  PlainPacker() = default;
};

struct PlainUnpacking : Unpacking<PlainUnpacking> {
  explicit PlainUnpacking(std::string_view bytes) : Unpacking(bytes) {}
};

using NamedBytes = std::vector<std::pair<std::string, std::string>>;

std::string name_of_file(const std::string& path) { return path.substr(path.rfind('/') + 1); }
std::string folder_of_file(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// The files beside a module that hold its plan of memory.
NamedBytes plans_beside(const ir::Module& module) {
  NamedBytes plans;
  if (!formats::memory_plan_beside(module)) return plans;
  for (const std::string& name : module.source().sibling_names()) {
    const std::shared_ptr<const Source> file = module.source().sibling(name);
    if (file && !is_archive(*file) && formats::read_memory_plan(*formats::prepared(file)))
      plans.emplace_back(name, file->bytes());
  }
  return plans;
}

/// A stage is its error, or else an empty one, its plans and its module.
std::string saved_stage(const Series& series, size_t index, bool with_weights) {
  const std::string folder = folder_of_file(series.stages()[index].path);
  PlainPacker packer;
  try {
    const ir::Module module = series.read(index);
    packer.put_all(std::string_view(), plans_beside(module),
                   ir::save_module(module, {with_weights, formats::all_dialects(), folder}));
  } catch (const Error& error) {
    packer.put(without_all(error.what(), folder));
  }
  return gzipped(packer.bytes);
}

ir::Module read_saved_stage(std::shared_ptr<const Source> source, const formats::Piece& piece,
                            const formats::ReadOptions& /*options*/) {
  std::string damage;
  const std::shared_ptr<const Source> bytes = unpack_one(
      platform::page_in(source->lazy_bytes().substr(piece.begin, piece.end - piece.begin)), damage);
  if (!damage.empty()) throw Error("the report is damaged: " + damage);
  PlainUnpacking in(bytes->bytes());
  if (const auto error = in.next<std::string>(); !error.empty()) throw Error(error);
  auto files = in.next<NamedBytes>();
  return ir::load_module(in.next_text(), formats::all_dialects(), [&](std::string text) {
    const std::string& name = *static_cast<const std::string*>(piece.index.get());
    if (files.empty()) return Source::from_bytes(name, std::move(text));
    files.emplace_back(name, std::move(text));
    const auto folder = std::make_shared<Source::Archive>(Source::Archive{"."});
    std::string all;
    for (const auto& [file_name, contents] : files) {
      folder->members[file_name] = {all.size(), contents.size()};
      all += contents;
    }
    folder->bytes = Source::from_bytes("", std::move(all));
    return Source::in_archive(folder, name);
  });
}

constexpr formats::Format kSavedFormat = {
    .name = "saved", .title = "a saved stage", .read = read_saved_stage};

}  // namespace

std::string Series::save(bool with_weights, const std::function<void(size_t, size_t)>& progress) const {
  std::vector<size_t> indices = main_line();
  std::vector<std::string> saved(indices.size());
  std::mutex counting;
  size_t done = 0;
  parallel_for(indices.size(), [&](size_t i) {
    saved[i] = saved_stage(*this, indices[i], with_weights);
    const std::lock_guard lock(counting);
    if (progress) progress(++done, indices.size());
  });

  PlainPacker packer;
  packer.put_all(kSavedVersion, stages_.size());
  // Stages that are alike are stored once. Those outside the main line only keep their places, so that every
  // stage keeps its index.
  std::unordered_map<std::string_view, size_t> first_indices;
  for (size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    const auto position = std::ranges::lower_bound(indices, index);
    std::string_view bytes;
    if (position != indices.end() && *position == index) bytes = saved[position - indices.begin()];
    const size_t first = first_indices.try_emplace(bytes, index).first->second;
    packer.put_all(name_of_file(stage.path), stage.number, stage.label, first);
    if (first == index) packer.put(bytes);
  }
  return std::move(packer.bytes);
}

void Series::load_saved(const std::shared_ptr<const Source>& source) {
  PlainUnpacking in(source->bytes());
  if (in.next_text() != kSavedVersion)
    throw Error("this report's page is of another version of irscope than its graphs; build the page again");
  stages_.resize(in.next<size_t>());
  for (Stage& stage : stages_) {
    in.get_all(stage.path, stage.number, stage.label);
    const Stage& first = stages_.at(in.next<size_t>());
    if (&first == &stage) {
      const std::string_view bytes = in.next_text();
      stage.piece.begin = bytes.data() - source->bytes().data();
      stage.piece.end = stage.piece.begin + bytes.size();
    }
    stage.piece = {first.piece.begin, first.piece.end, stage.label,
                   std::make_shared<std::string>(stage.path)};
    stage.format = &kSavedFormat;
    stage.source = source;
  }
}

}  // namespace irscope::series
