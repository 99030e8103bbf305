#include "formats/ge/proto_detect.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "codec/proto_text.h"

namespace irscope::formats::ge {
namespace {

/// Caffe2's nets and TensorFlow's op lists also have `op { name: ... }`, but with fields that GE's lack.
Likeness judge_first_op(proto::TextReader& in, Likeness& so_far) {
  static constexpr auto kFields = std::to_array<proto::Name>({{1, "type"},
                                                              {2, "input_desc"},
                                                              {2, "output_desc"},
                                                              {2, "has_out_attr"},
                                                              {3, "output"},
                                                              {3, "arg"},
                                                              {3, "input_arg"},
                                                              {3, "output_arg"}});
  in.enter();
  so_far = std::max(so_far, Likeness::Maybe);
  while (const int field = in.next(kFields)) {
    if (field != 1) return field == 2 ? Likeness::Yes : Likeness::No;
    in.string();
    so_far = Likeness::Yes;
  }
  return so_far;
}

}  // namespace

Likeness detect_proto_text(const Source& source) {
  enum Field : uint8_t { Op = 1, Graph, Name, Foreign };
  static constexpr auto kFields = std::to_array<proto::Name>(
      {{Op, "op"}, {Graph, "graph"}, {Name, "name"}, {Foreign, "node"}, {Foreign, "ir_version"}});
  Likeness so_far = Likeness::No;
  try {
    proto::TextReader in(source.bytes().substr(0, size_t{1} << 22));
    bool in_graph = false;
    while (const int field = in.next(kFields)) {
      if (field == Op) return judge_first_op(in, so_far);
      if (field == Foreign) return Likeness::No;
      if (field == Graph) {
        in.enter();
        in_graph = true;
      } else {
        if (in_graph) so_far = Likeness::Maybe;
        in.skip();
      }
    }
  } catch (const ParseError&) {
    return so_far;  // Reading will say what is wrong.
  }
  return so_far;
}

}  // namespace irscope::formats::ge
