#include "formats/ge/tensor_dump_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "formats/tensor_format.h"

namespace irscope::formats::ge {
namespace {

using StoredAxes = std::optional<std::vector<StoredAxis>>;

struct KnownLayout {
  enum class Kind : uint8_t { Plain, Unnamed, ChannelBlocks, FractalZ, FractalNz };

  int64_t format;
  std::string_view name;  ///< For a plain one, a letter for each axis.
  Kind kind = Kind::Plain;
};

/// The plain ones are in the order in which they are tried as an origin.
constexpr auto kKnownLayouts = std::to_array<KnownLayout>({
    {0, "NCHW"},
    {1, "NHWC"},
    {16, "HWCN"},
    {30, "NCDHW"},
    {27, "NDHWC"},
    {31, "DHWCN"},
    {35, "NC"},
    {-1, "C"},  // A bias or a scale.
    {2, "ND", KnownLayout::Kind::Unnamed},
    {47, "NCL", KnownLayout::Kind::Unnamed},
    {3, "NC1HWC0", KnownLayout::Kind::ChannelBlocks},
    {32, "NDC1HWC0", KnownLayout::Kind::ChannelBlocks},
    {4, "FRACTAL_Z", KnownLayout::Kind::FractalZ},
    {29, "FRACTAL_NZ", KnownLayout::Kind::FractalNz},
});

size_t count_of_dims(std::span<const int64_t> dims) {
  return std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies<>());
}

size_t blocks_for(size_t size, size_t block) { return (size + block - 1) / block; }

/// [..., H, W] is stored as [..., W1, H1, H0, W0]. A vector is one row.
StoredAxes fractal_nz_axes(std::span<const int64_t> stored, std::span<const int64_t> origin) {
  if (stored.size() < 4 || origin.empty()) return std::nullopt;
  const std::span<const int64_t> batch = origin.first(origin.size() - std::min<size_t>(origin.size(), 2));
  const std::vector<size_t> tile(stored.end() - 4, stored.end());
  const size_t height = origin.size() > 1 ? origin[origin.size() - 2] : 1;
  const size_t width = origin.back();
  if (count_of_dims(batch) != count_of_dims(stored.first(stored.size() - 4)) ||
      tile[0] != blocks_for(width, tile[3]) || tile[1] != blocks_for(height, tile[2]))
    return std::nullopt;
  std::vector<StoredAxis> axes;
  axes.reserve(batch.size() + 2);
  for (size_t i = 0; i < batch.size(); ++i)
    axes.push_back(
        {static_cast<size_t>(batch[i]), count_of_dims(batch.subspan(i + 1)) * count_of_dims(stored.last(4))});
  if (origin.size() > 1) axes.push_back({height, tile[3]});
  axes.push_back({width, 1, tile[3], count_of_dims(stored.last(3))});
  return axes;
}

/// Dims with a letter each.
struct LetteredDims {
  size_t of(char letter) const {
    const size_t at = letters.find(letter);
    return at != std::string_view::npos ? dims[at] : 1;
  }

  std::string_view letters;
  std::vector<int64_t> dims;
};

/// Labels the stored dims, with C for C1 and c for C0. The letters are empty if the dims do not fit the
/// layout.
LetteredDims lettered(const KnownLayout& known, const std::vector<int64_t>& stored,
                      const LetteredDims& origin) {
  if (known.kind == KnownLayout::Kind::Plain) return {known.name, stored};
  if (known.kind == KnownLayout::Kind::ChannelBlocks)
    return {known.name == "NC1HWC0" ? "NCHWc" : "NDCHWc", stored};
  // FRACTAL_Z is [C1 * H * W, N1, N0, C0].
  const auto height = static_cast<int64_t>(origin.of('H'));
  const auto width = static_cast<int64_t>(origin.of('W'));
  if (stored.size() != 4 || stored[0] % (height * width) != 0) return {"", stored};
  return {"CHWNc", {stored[0] / (height * width), height, width, stored[1] * stored[2], stored[3]}};
}

StoredAxes lettered_axes(const KnownLayout& known, const DumpedLayout& layout, std::string_view letters) {
  if (letters.size() != layout.origin_dims.size()) return std::nullopt;
  const LetteredDims origin{letters, layout.origin_dims};
  const LetteredDims stored = lettered(known, layout.dims, origin);
  if (stored.letters.size() != stored.dims.size() || stored.dims.empty()) return std::nullopt;
  const size_t n0 = known.kind == KnownLayout::Kind::FractalZ ? layout.dims[2] : 1;
  const size_t c0 = stored.of('c');
  if (stored.of('N') != blocks_for(origin.of('N'), n0) * n0 ||
      stored.of('C') != blocks_for(origin.of('C'), c0) ||
      std::ranges::any_of(std::string_view("DHW"), [&](char c) { return stored.of(c) != origin.of(c); }))
    return std::nullopt;
  std::vector<StoredAxis> axes;
  for (const char letter : letters) {
    const size_t stride = count_of_dims(std::span(stored.dims).subspan(stored.letters.find(letter) + 1));
    axes.push_back(letter == 'C' ? StoredAxis{origin.of('C'), 1, c0, stride}
                                 : StoredAxis{origin.of(letter), stride});
  }
  return axes;
}

/// Uses the origin format that the dump states if the shapes agree with it, and else the first format that
/// they agree with.
InverseLayout invert_lettered_layout(const KnownLayout& known, const DumpedLayout& layout) {
  // A matrix has its rows in blocks of C0 and its columns in blocks of 16, whatever its origin format.
  if (known.kind == KnownLayout::Kind::FractalZ && layout.origin_dims.size() == 2)
    return {lettered_axes(known, layout, "CN").value_or(std::vector<StoredAxis>())};
  InverseLayout inverse;
  std::string_view first;
  for (const KnownLayout& origin : kKnownLayouts) {
    if (origin.kind != KnownLayout::Kind::Plain) continue;
    StoredAxes axes = lettered_axes(known, layout, origin.name);
    if (!axes) continue;
    if (origin.format == layout.origin_format) return {std::move(*axes)};
    if (first.empty()) {
      first = origin.name;
      inverse.axes = std::move(*axes);
    } else {
      inverse.warning = fmt::format("the dump does not say whether it was {} or {}; {} is assumed", first,
                                    origin.name, first);
    }
  }
  return inverse;
}

/// Whether the elements are in the model's order already.
bool is_in_origin_order(const KnownLayout& known, const DumpedLayout& layout) {
  if (known.kind == KnownLayout::Kind::Unnamed) return true;
  if (known.kind != KnownLayout::Kind::Plain) return false;
  if (layout.origin_dims.empty()) return true;
  const auto origin =
      std::ranges::find(kKnownLayouts, layout.origin_format.value_or(known.format), &KnownLayout::format);
  const bool is_transposed = origin != kKnownLayouts.end() && &*origin != &known &&
                             origin->kind == KnownLayout::Kind::Plain &&
                             lettered_axes(known, layout, origin->name);
  return layout.dims == layout.origin_dims && !is_transposed;
}

}  // namespace

InverseLayout invert_layout(const DumpedLayout& layout) {
  constexpr int64_t kFormatBits = 0xFF;  // Above them are a sub-format and a code for C0.
  const auto known = std::ranges::find(kKnownLayouts, layout.format & kFormatBits, &KnownLayout::format);
  const std::string kept = fmt::format("it stays in the device's layout, as {}", dims_text(layout.dims));
  if (known == kKnownLayouts.end())
    return {.warning =
                fmt::format("{}: there is no way back from format {}", kept, layout.format & kFormatBits)};
  if (is_in_origin_order(*known, layout)) return {};
  if (known->kind == KnownLayout::Kind::FractalZ &&
      std::max(layout.sub_format, (layout.format >> 8) & 0xFFFF) > 1)
    return {.warning = kept + ": there is no way back from FRACTAL_Z with groups"};
  InverseLayout inverse;
  if (count_of_dims(layout.dims) > 0 && count_of_dims(layout.origin_dims) > 0) {
    inverse = known->kind == KnownLayout::Kind::FractalNz
                  ? InverseLayout{fractal_nz_axes(layout.dims, layout.origin_dims)
                                      .value_or(std::vector<StoredAxis>())}
                  : invert_lettered_layout(*known, layout);
  }
  if (inverse.axes.empty())
    inverse.warning = fmt::format("{}: that is not {} of the origin shape {}", kept, known->name,
                                  dims_text(layout.origin_dims));
  return inverse;
}

}  // namespace irscope::formats::ge
