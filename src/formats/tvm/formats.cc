#include "formats/tvm/formats.h"

#include "formats/tvm/labels.h"
#include "formats/tvm/reader.h"
#include "formats/tvm/split.h"

namespace irscope::formats::tvm {

std::vector<Format> formats() {
  return {{.name = "relay",
           .title = "TVM Relay text",
           .detect = detect_relay,
           .split = split_relay,
           .read = read_relay,
           .decode_name = decode_pair_name}};
}

}  // namespace irscope::formats::tvm
