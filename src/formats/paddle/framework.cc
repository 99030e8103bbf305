#include "formats/paddle/framework.h"

#include "formats/paddle/dialect.h"
#include "formats/paddle/json_reader.h"
#include "formats/paddle/legacy_dialect.h"
#include "formats/paddle/legacy_reader.h"
#include "formats/paddle/params.h"
#include "formats/paddle/profile.h"
#include "formats/paddle/text_log.h"
#include "formats/paddle/text_reader.h"

namespace irscope::formats::paddle {
namespace {

constexpr UnsupportedText kPrintedProgram = {
    "{ // block 0", "persist",
    "it is Paddle's printed ProgramDesc, which irscope does not read; open the .pdmodel"};

std::string_view describe_unsupported(std::string_view bytes) {
  if (!is_params(bytes)) return {};
  return "it is a Paddle .pdiparams file, which holds weights but no graph; open the .json or .pdmodel "
         "beside it";
}

}  // namespace

Framework framework() {
  return {
      .graphs =
          {{.name = "pir-json", .title = "Paddle PIR JSON", .detect = detect_json, .read = read_json},
           {.name = "pir-text",
            .title = "Paddle PIR text",
            .detect = detect_text,
            .split = split_text,
            .read = read_text,
            .sections_of = whole_piece},
           {.name = "pdmodel", .title = "Paddle ProgramDesc", .detect = detect_legacy, .read = read_legacy},
           {.name = "pdmodel-text",
            .title = "Paddle ProgramDesc text",
            .detect = detect_legacy_text,
            .read = read_legacy_text}},
      .dialects = {&dialect(), &legacy_dialect()},
      .profiles = {{&kTrace, 60}},
      .describe_unsupported = describe_unsupported,
      .unsupported_texts = {{kPrintedProgram, -10}},
  };
}

}  // namespace irscope::formats::paddle
