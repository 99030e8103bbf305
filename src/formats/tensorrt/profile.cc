#include "formats/tensorrt/profile.h"

#include "base/text.h"
#include "codec/json.h"
#include "formats/tensorrt/origins.h"

namespace irscope::formats::tensorrt {
namespace {

bool is_layer_profile(const Source& source) {
  const std::string_view start = trim(source.head(1 << 16));
  return start.starts_with('[') && contains(start, "\"timeMs\"") && contains(start, "\"averageMs\"");
}

/// The first entry has the number of runs, and each other one a layer's time in all of them.
void read_layer_profile(ProfileBuilder& builder) {
  const json::Document document = json::Document::salvage(builder.source().bytes());
  const int64_t runs = std::max<int64_t>(document.root()[0]["count"].as_int(), 1);
  builder.set_runs(runs);
  for (const json::Value& layer : document.root().items()) {
    const std::string_view name = layer["name"].as_string();
    const std::optional<double> us =
        layer["timeMs"].is_number() ? std::optional(layer["timeMs"].as_real() * 1000) : std::nullopt;
    if (!layer["name"] || layer.is_cut() || !builder.accepts(us, layer.offset(), name)) continue;
    const auto [row, is_new] = builder.row({name});
    if (is_new) builder[row] = {.name = std::string(name), .origins = origins_of(name, "")};
    builder.add_time(row, *us, runs);
  }
  if (document.error()) builder.stop(document.error()->offset(), document.error()->what());
}

}  // namespace

const ProfileFormat kProfile = {"trtexec-profile", false, is_layer_profile, read_layer_profile};

}  // namespace irscope::formats::tensorrt
