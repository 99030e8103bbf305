#include "formats/xla/metadata.h"

#include <fmt/core.h>

#include "base/text.h"
#include "formats/xla/attributes.h"
#include "formats/xla/tokens.h"

namespace irscope::formats::xla {
namespace {

/// Bounds the size of a text that is written once in the file but copied to many ops.
constexpr size_t kLongestShared = 512;

/// Splits a name at the slashes outside brackets. If several names are joined by ';', only the first is used.
std::vector<std::string_view> steps_of(std::string_view op_name) {
  std::vector<std::string_view> steps;
  steps.reserve(8);
  size_t begin = 0;
  size_t at = 0;
  for (int64_t depth = 0; at < op_name.size() && (op_name[at] != ';' || depth > 0); ++at) {
    const char c = op_name[at];
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (c != '/' || depth > 0) continue;
    steps.push_back(op_name.substr(begin, at - begin));
    begin = at + 1;
  }
  steps.push_back(op_name.substr(begin, at - begin));
  return steps;
}

bool is_structure(std::string_view step) {
  return step.empty() || ir::is_among(step, "while body cond closed_call jit(main)") ||
         (step.starts_with("branch_") && step.ends_with("_fun"));
}

std::string whole_name(std::string own, std::string_view caller) {
  const std::string_view top = caller.substr(0, caller.find('/'));
  if (own.empty() || caller.empty() || caller.size() > kLongestShared || own.starts_with(top)) return own;
  return fmt::format("{}/{}", caller, own);
}

std::string location_text(std::string_view file, std::string_view line, std::string_view column) {
  if (file.empty()) return {};
  return fmt::format("{}:{}{}{}", unquoted(file.substr(0, kLongestShared)), line.substr(0, 20),
                     column.empty() ? "" : ":", column.substr(0, 20));
}

}  // namespace

std::string scope_of(std::string_view op_name) {
  const std::vector<std::string_view> steps = steps_of(op_name);
  std::string scope;
  for (size_t i = steps[0].starts_with("jit(") || steps[0].starts_with("pjit(") ? 1 : 0; i + 1 < steps.size();
       ++i) {
    if (!is_structure(steps[i])) scope.append(scope.empty() ? "" : "/").append(steps[i]);
  }
  return scope;
}

std::string_view Provenance::row(std::string_view table, std::string_view number) const {
  const auto found = program_.tables.find({table, parse_int(number).value_or(-1)});
  return found == program_.tables.end() ? std::string_view() : found->second.substr(0, kLongestShared);
}

Str Provenance::frame_location(std::string_view frame) {
  const auto [found, is_new] = frame_locations_.try_emplace(std::string(frame));
  if (!is_new) return found->second;
  const std::string_view location_id =
      find_setting(settings_in(row("StackFrames", frame)), "file_location_id");
  const std::vector<Setting> fields = settings_in(row("FileLocations", location_id));
  return found->second =
             builder_.str(location_text(row("FileNames", find_setting(fields, "file_name_id")),
                                        find_setting(fields, "line"), find_setting(fields, "column")));
}

/// Some releases print each parent's id one too high, so that the outermost frame is its own parent.
std::vector<ir::Attr> Provenance::callers_of(std::string_view frame) {
  constexpr size_t kMostCallers = 32;
  const auto parent_of = [&](int64_t id) {
    return parse_int(find_setting(settings_in(row("StackFrames", std::to_string(id))), "parent_frame_id"))
        .value_or(0);
  };
  std::vector<ir::Attr> callers;
  const int64_t excess = !frame.empty() && parent_of(1) == 1 ? 1 : 0;
  for (int64_t id = parse_int(frame).value_or(0); id > 0 && callers.size() < kMostCallers;) {
    id = std::max<int64_t>(parent_of(id), 0) - excess;
    if (const Str location = frame_location(std::to_string(id)); !location.empty())
      callers.push_back(ir::Attr::string(location));
  }
  return callers;
}

Provenance::Description Provenance::description_of(std::string_view metadata, Str caller) {
  std::vector<Setting> settings = settings_in(metadata);
  std::vector<ir::Attr> attrs;
  attrs.reserve(3);
  const Str name = builder_.str(whole_name(unquoted(find_setting(settings, "op_name")), caller));
  Str location = frame_location(find_setting(settings, "stack_frame_id"));
  if (location.empty()) {
    location = builder_.str(location_text(find_setting(settings, "source_file"),
                                          find_setting(settings, "source_line"),
                                          find_setting(settings, "source_column")));
  }
  const std::vector<ir::Attr> callers = callers_of(find_setting(settings, "stack_frame_id"));
  std::erase_if(settings, [](const Setting& setting) { return setting.name == "op_name"; });
  if (!name.empty()) attrs.push_back(ir::Attr::string(name).named(builder_.str("op_name")));
  if (!location.empty()) attrs.push_back(ir::Attr::string(location).named(builder_.str("source")));
  if (!callers.empty()) attrs.push_back(builder_.list(callers).named(builder_.str("called_from")));
  if (!settings.empty())
    attrs.push_back(builder_.dict(attributes_of(builder_, settings)).named(builder_.str("metadata")));
  return {name, builder_.str(scope_of(name)), location.view().substr(location.view().rfind('/') + 1),
          builder_.store<ir::Attr>(attrs)};
}

Str Provenance::describe(ir::OpId op, const Instruction& instruction, Str caller,
                         std::vector<ir::Attr>& attrs) {
  if (instruction.metadata.empty()) return {};
  const auto [known, is_new] =
      descriptions_.try_emplace(mix(hash_bytes(instruction.metadata), caller.hash()));
  if (is_new) known.value() = description_of(instruction.metadata, caller);
  const auto& [name, scope, file, more] = known->second;
  attrs.insert(attrs.end(), more.begin(), more.end());
  builder_[op].scope = scope;
  if (name.empty() || builder_[op].is_syntax) return name;
  const uint64_t origin_hash = mix(mix(builder_[op].type.hash(), name.hash()), hash_bytes(file));
  const auto [found, is_first] =
      origins_.try_emplace(origin_hash, Origin{op, instruction.opcode, name, file});
  if (!is_first) found.value().op = {};
  return name;
}

void Provenance::give_origins() {
  for (const auto& [origin_hash, origin] : origins_) {
    if (!origin.op) continue;
    const Str text =
        builder_.str(trim(fmt::format("{} of {} {}", origin.opcode, origin.name.view(), origin.file)));
    builder_[origin.op].origins = builder_.store<Str>({&text, 1});
  }
}

}  // namespace irscope::formats::xla
