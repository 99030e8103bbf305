#include "formats/paddle/profile.h"

#include "base/text.h"
#include "formats/trace/items.h"
#include "formats/trace/timeline.h"

namespace irscope::formats::paddle {
namespace {

/// Paddle ends each name with the span's length: "matmul dygraph[263.174 us]".
std::string_view untimed_name(std::string_view name) {
  return name.ends_with("s]") ? name.substr(0, name.rfind('[')) : name;
}

/// `shapes` and `dtypes` are JSON objects with a list for each of the op's inputs.
std::vector<TimedTensor> traced_inputs(std::string_view shapes, std::string_view dtypes) {
  std::vector<TimedTensor> inputs;
  for (trace::Items port(shapes); port.next();) {
    trace::Items names(trace::member(dtypes, port.key()));
    for (trace::Items shape(port.value()); shape.next();) {
      std::string dtype = names.next() ? lower(trace::bare(names.value())) : "";
      if (dtype.starts_with("fp")) dtype.replace(0, 2, "float");
      inputs.push_back({dtype == "bf16" ? "bfloat16" : dtype, dims_in(shape.value())});
    }
  }
  return inputs;
}

uint32_t traced_row(ProfileBuilder& builder, const trace::Span& span) {
  constexpr std::string_view kEager = " dygraph";
  std::string_view shapes;
  std::string_view dtypes;
  for (trace::Items args(span.args); args.next();) {
    if (args.key() == "input_shapes") shapes = args.value();
    if (args.key() == "input_dtypes") dtypes = args.value();
  }
  const auto [row, is_new] = builder.row({span.name, shapes, dtypes});
  if (is_new) {
    ir::Timing& timing = builder[row];
    timing.name = timing.type = trace::unescaped(span.name);
    if (timing.type.ends_with(kEager))
      timing.type = "pd_op." + timing.type.substr(0, timing.type.size() - kEager.size());
    timing.is_copy = contains(timing.type, "memcpy");
    set_tensors(timing, traced_inputs(shapes, dtypes), {});
  }
  return row;
}

void read_paddle_trace(ProfileBuilder& builder) {
  trace::Timeline timeline(builder, 1);  // Starts are whole microseconds, though lengths are not.
  timeline.keep_calls();
  timeline.read([&](trace::Span span) {
    span.name = untimed_name(span.name);
    const std::string_view kind = span.category;
    if (kind == "Operator") {
      timeline.add_op(span, traced_row(builder, span));
    } else if (kind == "CudaRuntime") {
      timeline.add_launch(span, trace::member(span.args, "correlation id"));
    } else if (kind == "Kernel" || kind == "Memcpy" || kind == "Memset") {
      timeline.add_named_kernel(span, trace::member(span.args, "correlation id"), kind == "Memcpy");
    }
  });
  timeline.finish();
}

bool is_paddle_trace(const Source& source) {
  return trace::starts_with_any_sign(source, {"\"span_index\"", "\"span_indx\""});
}

}  // namespace

const ProfileFormat kTrace = {"paddle-trace", true, is_paddle_trace, read_paddle_trace};

}  // namespace irscope::formats::paddle
