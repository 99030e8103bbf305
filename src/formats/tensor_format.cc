#include "formats/tensor_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "ir/elements.h"
#include "ir/type.h"

namespace irscope::formats {

std::string TensorFile::location_at(size_t offset) const {
  return fmt::format("{}: byte {}", location, offset);
}

void TensorListing::warn(std::string_view location, std::string_view cause) {
  warnings.push_back(printable(fmt::format("{}: {}", location, cause)));
}

void TensorListing::add_error(std::string_view location, std::string_view cause) {
  warn(location, cause);
  is_partial = true;
}

size_t tensor_size(std::string_view dtype, std::span<const int64_t> dims, size_t offset) {
  constexpr size_t kHighestRank = 64;
  constexpr uint64_t kMostBits = std::min<uint64_t>(uint64_t{1} << 57, SIZE_MAX) * 8;
  const ir::Coding* coding = ir::Coding::of(dtype);
  if (coding == nullptr && dtype != "complex64" && dtype != "complex128")
    throw ParseError(offset, fmt::format("elements of dtype '{}' cannot be compared", elide(dtype, 40)));
  if (dims.size() > kHighestRank)
    throw ParseError(offset, fmt::format("it claims {} dimensions", dims.size()));
  uint64_t bits = coding != nullptr ? coding->bits : 8 * ir::dtype_bytes(dtype);
  for (const int64_t dim : dims) {
    if (dim < 0 || static_cast<uint64_t>(dim) > kMostBits / bits)
      throw ParseError(offset, fmt::format("no tensor has the shape {}", dims_text(dims)));
    bits *= std::max<uint64_t>(dim, 1);
  }
  return std::ranges::count(dims, 0) > 0 ? 0 : (bits + 7) / 8;
}

void require_bytes(size_t wanted, size_t present, size_t offset) {
  if (present < wanted)
    throw ParseError(offset, fmt::format("it is cut short: it has {} of {} bytes", present, wanted));
}

std::function<ir::Payload()> load_byte_range(Reopen reopen, std::string location, size_t offset,
                                             size_t size) {
  return [reopen = std::move(reopen), location = std::move(location), offset, size] {
    const std::shared_ptr<const Source> source = reopen();
    const std::string_view bytes = source->bytes();
    if (offset > bytes.size() || size > bytes.size() - offset)
      throw Error(fmt::format("{}: it is shorter than when it was listed; compare once the run has ended",
                              printable(location)));
    return ir::Payload{source, bytes.substr(offset, size)};
  };
}

std::string dims_text(std::span<const int64_t> dims) { return fmt::format("[{}]", fmt::join(dims, ", ")); }

std::string name_from_file(std::string_view name, std::string_view extension) {
  if (name.ends_with(extension)) name.remove_suffix(extension.size());
  std::string decoded;
  for (size_t at = 0; at < name.size(); ++at) {
    uint8_t byte = 0;
    const char* digits = name.data() + at + 1;
    const bool is_escape = name[at] == '%' && at + 2 < name.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : name[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

}  // namespace irscope::formats
