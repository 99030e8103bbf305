#include "formats/trace/plain.h"

#include "formats/trace/items.h"
#include "formats/trace/timeline.h"

namespace irscope::formats::trace {
namespace {

void read_plain(ProfileBuilder& builder) {
  builder.note(
      "No framework's operators are recognised in this trace. Each row is the self time of the spans "
      "of one name, summed over all threads, and its type is their category.");
  Timeline timeline(builder);
  timeline.read([&](const Span& span) {
    const auto [row, is_new] = builder.row({span.name, span.category});
    if (is_new) builder[row] = {.name = unescaped(span.name), .type = unescaped(span.category)};
    timeline.add_op(span, row);
  });
  timeline.finish();
}

bool is_merged(const Source& source) {
  Items root(source.bytes());
  return root.enter() && root.key() == "mergedBy";
}

}  // namespace

const ProfileFormat kPlainTrace = {"chrome-trace", true, [](const Source&) { return true; }, read_plain};
const ProfileFormat kMergedTrace = {"chrome-trace", true, is_merged, read_plain};

}  // namespace irscope::formats::trace
