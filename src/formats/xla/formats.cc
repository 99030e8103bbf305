#include "formats/xla/formats.h"

#include "formats/xla/reader.h"
#include "formats/xla/stages.h"

namespace irscope::formats::xla {

std::vector<Format> formats() {
  return {{.name = "hlo",
           .title = "XLA HLO text",
           .detect = detect_hlo,
           .split = split_hlo,
           .read = read_hlo,
           .decode_name = decode_hlo_name}};
}

}  // namespace irscope::formats::xla
