#include "formats/mlir/formats.h"

#include "formats/mlir/log.h"
#include "formats/mlir/reader.h"

namespace irscope::formats::mlir {

std::vector<Format> formats() {
  return {
      {.name = "mlir", .title = "MLIR text", .detect = detect_text, .split = split_text, .read = read_text}};
}

}  // namespace irscope::formats::mlir
