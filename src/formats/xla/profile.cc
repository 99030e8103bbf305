#include "formats/xla/profile.h"

#include "base/text.h"
#include "formats/trace/items.h"
#include "formats/trace/timeline.h"

namespace irscope::formats::xla {
namespace {

/// On the host, a span without an instruction's name is the runtime waiting, or Python.
void read_trace(ProfileBuilder& builder) {
  trace::Timeline timeline(builder);
  timeline.read([&](const trace::Span& span) {
    const std::string_view process = timeline.process_name(span);
    const bool is_on_device = contains(process, "/device:");
    if (!is_timed_track(process, timeline.thread_name(span))) return;
    const std::string_view instruction = trace::bare(trace::member(span.args, "hlo_op"));
    if (instruction.empty() && !is_on_device) return;
    const std::string_view name = instruction.empty() ? span.name : instruction;
    const auto [row, is_new] = builder.row({trace::member(span.args, "hlo_module"), name});
    if (is_new) {
      builder[row] = {.name = trace::unescaped(name),
                      .graph = trace::unescaped(trace::bare(trace::member(span.args, "hlo_module"))),
                      .is_copy = span.name.starts_with("Memcpy")};
    }
    if (is_on_device) {
      timeline.add_kernel(span, row);
    } else {
      timeline.add_op(span, row);
    }
  });
  timeline.finish();
}

bool is_trace_of_xla(const Source& source) {
  return trace::starts_with_any_sign(source, {"\"hlo_op\"", "\"XLA Ops\"", "tf_XLA"});
}

}  // namespace

bool is_timed_track(std::string_view process, std::string_view thread) {
  if (!contains(process, "/device:")) return true;
  return contains(process, "TPU") ? thread == "XLA Ops" : thread.starts_with("Stream");
}

const ProfileFormat kTrace = {"xla-trace", true, is_trace_of_xla, read_trace};

}  // namespace irscope::formats::xla
