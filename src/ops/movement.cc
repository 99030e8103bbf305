#include "ops/movement.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "ops/elementwise.h"

namespace irscope::ops {
namespace {

/// Before the first window, nothing says which axes are spatial. A flat tensor may become an image, and axes
/// of one may come and go, but an image whose last two axes are split or joined is another image.
bool keeps_image(const Fact& x, const Fact& result) {
  const auto last_two = [](Sizes dims) {
    std::erase(dims, Size(1));
    return Sizes(dims.end() - std::min<ptrdiff_t>(std::ssize(dims), 2), dims.end());
  };
  return x.rank() <= 2 || last_two(x.dims) == last_two(result.dims);
}

/// `x` with other dims and the same elements in the same order.
Fact regrouped(const Fact& x, Sizes dims) {
  Fact result = x.with_dims(std::move(dims));
  if (result.is_ranked && result.is_small() && result.count() == std::ssize(x.elements))
    result.elements = x.elements;
  const size_t spatial = x.field.rank;
  const bool keeps_positions =
      !x.field.has_channels_last && x.rank() > spatial && result.rank() > spatial &&
      std::equal(x.dims.rbegin(), x.dims.rbegin() + static_cast<ptrdiff_t>(spatial), result.dims.rbegin());
  if (spatial == 0 ? keeps_image(x, result) : keeps_positions) result.field = x.field;
  return result;
}

/// The field survives if the spatial axes stay together, in order, before or after the channels.
Field field_after_transpose(const Fact& x, const Numbers& order) {
  Field field = x.field;
  if (field.rank == 0 || order.size() <= field.rank) return field.rank == 0 ? field : field.lost();
  Numbers spatial(field.rank);
  std::iota(spatial.begin(), spatial.end(), order.size() - field.rank - (field.has_channels_last ? 1 : 0));
  const auto after = order.end() - std::ranges::search(order, spatial).end();
  if (std::ranges::search(order, spatial).empty() || after > 1) return field.lost();
  field.has_channels_last = after == 1;
  return field;
}

Size range_length(const Fact& start, const Fact& limit, const Fact& step) {
  const Size span = limit.size() - start.size();
  if (span.is_known() && step.size().number() > 0) return larger(divide_up(span, step.size()), 0);
  const double length = std::ceil((limit.real() - start.real()) / step.real());
  return Element::of_real(length < 0 ? 0 : length).size;
}

}  // namespace

Fact with_elements_of(const Fact& x, Fact result, const std::function<void(Numbers&)>& place) {
  if (x.elements.empty() || !result.is_small()) return result;
  Numbers index;
  for (int64_t i = 0; i < result.count().number(); ++i) {
    index.resize(result.rank());
    int64_t rest = i;
    for (size_t axis = result.rank(); axis-- > 0; rest /= result.dims[axis].number())
      index[axis] = rest % result.dims[axis].number();
    place(index);
    bool is_inside = index.size() == x.rank();
    size_t flat = 0;
    for (size_t axis = 0; is_inside && axis < x.rank(); ++axis) {
      is_inside = index[axis] >= 0 && index[axis] < x.dims[axis].number();
      flat = flat * x.dims[axis].number() + index[axis];
    }
    result.elements.push_back(is_inside && flat < x.elements.size() ? x.elements[flat] : Element());
  }
  return result;
}

std::vector<Element> elements_broadcast(const Fact& x, const Fact& result) {
  const auto count = static_cast<size_t>(result.count().number());
  if (x.elements.size() == count) return x.elements;
  if (x.elements.size() <= 1) return {count, x.elements.empty() ? Element() : x.elements[0]};
  return with_elements_of(x, result.like(),
                          [&](Numbers& index) {
                            index.erase(index.begin(), index.end() - static_cast<ptrdiff_t>(x.rank()));
                            for (size_t axis = 0; axis < x.rank(); ++axis)
                              index[axis] %= x.dims[axis].number();
                          })
      .elements;
}

Fact shape_of(const Fact& x, std::string_view dtype) {
  return x.is_ranked ? Fact::list(x.dims, dtype) : Fact::tensor(dtype, {Size()});
}

Fact shaped(const Fact& shape, std::string_view dtype) {
  std::optional<Sizes> dims = shape.sizes();
  if (!dims || shape.is_absent()) return Fact::unranked(dtype);
  std::ranges::replace_if(*dims, [](Size dim) { return dim.number() < 0; }, Size());
  return Fact::tensor(dtype, std::move(*dims));
}

Fact filled(const Fact& shape, const Fact& value, std::string_view dtype) {
  Fact result = shaped(shape, dtype);
  if (result.is_small() && !value.elements.empty())
    result.elements.assign(result.count().number(), cast(value, dtype).elements[0]);
  return result;
}

Fact range(const Fact& start, const Fact& limit, const Fact& step, std::string_view dtype) {
  Fact result = Fact::tensor(dtype, {range_length(start, limit, step)});
  for (int64_t i = 0; result.is_small() && i < result.count().number(); ++i)
    result.elements.push_back(Element::of(start.size() + step.size() * i));
  return result;
}

Fact reshape(const Fact& x, const std::optional<Sizes>& dims, bool zero_copies) {
  if (!dims) return Fact::unranked(x.dtype);
  Sizes wanted = *dims;
  Sizes others = x.dims;  // A dim that is copied need not be known for the rest to be.
  Sizes given;
  std::vector<size_t> open;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (zero_copies && wanted[i] == 0) {
      wanted[i] = x.dim(static_cast<int64_t>(i));
      if (x.is_ranked) others[i] = 1;
    } else if (is_at_most(0, wanted[i])) {
      given.push_back(wanted[i]);
    } else {
      open.push_back(i);
      wanted[i] = {};
    }
  }
  const Size total = x.is_ranked ? product(others) : Size();
  const Size known = product(given);
  if (open.size() == 1) wanted[open[0]] = total / known;
  const Size made = open.size() == 1 ? total / known * known : open.empty() ? known : Size();
  if (total.is_number() && made.is_number() && total != made && x.count() != 0)
    throw Misfit(
        fmt::format("{} cannot be reshaped to {}", x.text(), Fact{.is_ranked = true, .dims = *dims}.text()));
  return regrouped(x, std::move(wanted));
}

Fact flatten(const Fact& x, int64_t first, int64_t last) {
  if (!x.is_ranked) return x.like();
  if (x.rank() == 0) return regrouped(x, {1});
  Sizes dims;
  const size_t begin = x.axis(first);
  const size_t end = x.axis(last) + 1;
  for (size_t i = 0; i < x.rank(); ++i) {
    if (i <= begin || i >= end) dims.push_back(i == begin ? product(x.dims, begin, end) : x.dims[i]);
  }
  return regrouped(x, std::move(dims));
}

Fact as_matrix(const Fact& x, int64_t axis) {
  if (!x.is_ranked) return x.with_dims(Sizes(2));
  const size_t cut = axis == std::ssize(x.dims) ? x.rank() : x.axis(axis);
  return regrouped(x, {product(x.dims, 0, cut), product(x.dims, cut)});
}

Fact squeeze(const Fact& x, const Fact& axes, bool is_lenient) {
  const std::optional<Numbers> listed = axes.numbers();
  if (!x.is_ranked || !listed) return Fact::unranked(x.dtype);
  std::vector<bool> is_named(x.rank(), axes.is_absent());
  for (int64_t axis : x.rank() > 0 ? *listed : Numbers()) is_named[x.axis(axis)] = true;
  const bool must_be_one = !is_lenient && !axes.is_absent();
  Sizes dims;
  for (size_t i = 0; i < x.rank(); ++i) {
    if (is_named[i] && must_be_one) same(x.dims[i], 1, "a squeezed dim and 1");
    if (is_named[i] && (must_be_one || x.dims[i] == 1)) continue;
    if (is_named[i] && !surely_differ(x.dims[i], 1)) return Fact::unranked(x.dtype);
    dims.push_back(x.dims[i]);
  }
  return regrouped(x, std::move(dims));
}

Fact unsqueeze(const Fact& x, const Fact& axes) {
  const std::optional<Sizes> listed = axes.sizes();
  if (!x.is_ranked || !listed) return Fact::unranked(x.dtype);
  Fact result = x.with_dims(Sizes(x.rank() + listed->size()));
  if (!result.is_ranked || !std::ranges::all_of(*listed, &Size::is_number)) return result;
  for (Size axis : *listed) result.dims[result.axis(axis.number())] = 1;
  size_t next = 0;
  for (Size& dim : result.dims) {
    if (dim == 1) continue;
    if (next == x.rank()) throw Misfit("an axis is added twice");
    dim = x.dims[next++];
  }
  return regrouped(x, std::move(result.dims));
}

Fact insert_axis(const Fact& x, int64_t axis, Size size) {
  const Fact result = unsqueeze(x, Fact::scalar(axis));
  return size == 1 ? result : result.with_dim(axis, size);
}

Fact transpose(const Fact& x, const Fact& order) {
  std::optional<Numbers> from = order.numbers();
  if (!from) return x.blurred();
  if (!x.is_ranked) return from->empty() ? x.like() : x.with_dims(Sizes(from->size()));
  for (size_t axis = from->empty() ? x.rank() : 0; axis-- > 0;) from->push_back(static_cast<int64_t>(axis));
  same(std::ssize(*from), std::ssize(x.dims), "the lengths of the permutation and of the shape");
  Sizes dims;
  for (int64_t& axis : *from) dims.push_back(x.dims[axis = static_cast<int64_t>(x.axis(axis))]);
  Fact result = with_elements_of(x, x.with_dims(std::move(dims)), [&](Numbers& index) {
    const Numbers moved = index;
    for (size_t i = 0; i < moved.size(); ++i) index[(*from)[i]] = moved[i];
  });
  result.field = field_after_transpose(x, *from);
  return result;
}

Fact expand(const Fact& x, const Fact& shape) {
  std::optional<Sizes> dims = shape.sizes();
  if (!dims) return Fact::unranked(x.dtype);
  std::ranges::replace(*dims, Size(-1), Size(1));
  Fact result = broadcast(x, x.with_dims(std::move(*dims)));
  if (!x.elements.empty() && result.is_small()) result.elements = elements_broadcast(x, result);
  return result;
}

Fact tile(const Fact& x, const Fact& repeats) {
  const std::optional<Sizes> times = repeats.sizes();
  if (!x.is_ranked || !times) return Fact::unranked(x.dtype);
  Sizes dims(std::max(x.rank(), times->size()), 1);
  for (const Sizes* factors : {&x.dims, &*times}) {
    const std::span<Size> last = std::span(dims).last(factors->size());
    std::ranges::transform(*factors, last, last.begin(), std::multiplies());
  }
  Fact result = x.with_dims(std::move(dims));
  if (!x.elements.empty() && result.is_small()) result.elements = elements_broadcast(x, result);
  return result;
}

Fact pad(const Fact& x, const Fact& amounts, PadOrder order, const Fact& axes) {
  const std::optional<Sizes> sizes = amounts.sizes();
  const std::optional<Numbers> listed = axes.numbers();
  if (!x.is_ranked || !sizes || !listed || amounts.is_absent()) return x.blurred();
  const size_t count = axes.is_absent() ? x.rank() : listed->size();
  same(std::ssize(*sizes), static_cast<int64_t>(2 * count), "the count of pads and twice that of axes");
  Sizes dims = x.dims;
  for (size_t i = 0; i < count; ++i) {
    Size& dim = dims[axes.is_absent() ? i : x.axis((*listed)[i])];
    dim = dim + (order == PadOrder::Pairs ? (*sizes)[2 * i] + (*sizes)[2 * i + 1]
                                          : (*sizes)[i] + (*sizes)[count + i]);
  }
  Fact result = x.with_dims(std::move(dims));
  result.field = x.field;
  return result;
}

Fact resize(const Fact& x, size_t first, const std::optional<Sizes>& sizes) {
  if (!sizes) return x.blurred();
  Fact result = x.like();
  for (size_t i = 0; i < sizes->size(); ++i)
    result = result.with_dim(static_cast<int64_t>(first + i), (*sizes)[i]);
  return result;
}

Fact scale(const Fact& x, size_t first, const std::vector<Element>& factors) {
  Sizes sizes;
  for (const Element& factor : factors) {
    const Size dim = x.dim(static_cast<int64_t>(first + sizes.size()));
    // Runtimes multiply in single precision, where 10 * 0.6 is 6.
    const double scaled = static_cast<float>(std::min(Element::of(dim).real * factor.real, 1e30));
    sizes.push_back(factor.size.is_known() ? dim * factor.size : Element::of_real(std::floor(scaled)).size);
  }
  return resize(x, first, factors.empty() ? std::nullopt : std::optional(sizes));
}

Fact depth_to_space(const Fact& x, int64_t block, bool has_channels_last) {
  const Size side = larger(block, Size(block) * -1);
  Fact result = x.like();
  for (int64_t axis = 1; axis < 4; ++axis) {
    const bool is_channel = axis == (has_channels_last ? 3 : 1);
    const Size factor = is_channel ? side * side : side;
    result = result.with_dim(axis, is_channel == (block > 0) ? x.dim(axis) / factor : x.dim(axis) * factor);
  }
  return result;
}

}  // namespace irscope::ops
