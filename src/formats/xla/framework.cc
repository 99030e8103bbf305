#include "formats/xla/framework.h"

#include "base/text.h"
#include "formats/xla/dialect.h"
#include "formats/xla/profile.h"
#include "formats/xla/reader.h"
#include "formats/xla/stages.h"
#include "formats/xla/xplane.h"

namespace irscope::formats::xla {
namespace {

/// A scheduled module may have its buffer assignment in a file beside it.
std::vector<Section> sections_of(const Source& source, const Piece& piece) {
  std::string_view text = source.bytes().substr(piece.begin, piece.end - piece.begin);
  return contains(take_line(text), "is_scheduled=true") ? std::vector<Section>() : whole_piece(source, piece);
}

constexpr UnsupportedText kHloProto = {
    "entry_computation_name", "opcode",
    "it is XLA's HloProto, which irscope does not read; dump with --xla_dump_hlo_as_text"};

}  // namespace

Framework framework() {
  return {
      .graphs = {{.name = "hlo",
                  .title = "XLA HLO text",
                  .detect = detect_hlo,
                  .split = split_hlo,
                  .read = read_hlo,
                  .decode_name = decode_hlo_name,
                  .sections_of = sections_of}},
      .dialects = {&hlo_dialect()},
      .profiles = {{&kTrace, 10}, {&kXPlane, 10}},
      .unsupported_texts = {{kHloProto, 20}},
  };
}

}  // namespace irscope::formats::xla
