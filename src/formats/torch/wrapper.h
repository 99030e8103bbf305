#pragma once

// Inductor's `output_code.py`: the code of its kernels, and the function that allocates buffers and launches
// them. Nothing in it is run. All views point into the text.

#include "base/id.h"
#include "formats/torch/program.h"

namespace irscope::formats::torch {

struct KernelCode {
  std::string_view name;
  std::string text;
  std::vector<std::string_view> parameters;
  std::string profile_name;  ///< What it calls itself in a profile, if that is another name.
};

/// The dtype and the dims of a tensor as the code spells them. Either may be unknown.
struct BufferType {
  std::string_view dtype;
  std::optional<std::string_view> dims;

  /// Returns FX's annotation, such as "float32[2, 3]", or empty text.
  std::string annotation() const;
};

/// What a buffer holds between two writes.
struct Contents {
  std::string_view name;
  BufferType type;
  uint32_t writer = kNone;        ///< The launch. An input of the graph has none.
  std::optional<size_t> element;  ///< Its position in the tuple that a library call returned.
};

/// An argument that is a tensor.
struct Reference {
  uint32_t contents = kNone;  ///< None if nothing has been written there yet.
  BufferType type;            ///< How the buffer is viewed here.
  const char* at = nullptr;   ///< Where the argument starts.
};

struct WrapperLaunch {
  std::string_view name;
  uint32_t kernel = kNone;        ///< An index into `Wrapper::kernels`, or none for a library call.
  std::string_view handle;        ///< Its key in the provenance mapping, if there is one.
  std::string_view source_nodes;  ///< The comment that lists the nodes that it was made from.
  size_t offset = 0;
  Expr call;
  std::vector<Reference> reads;
  std::vector<uint32_t> writes;
};

struct Wrapper {
  std::vector<KernelCode> kernels;
  std::vector<Contents> contents;
  std::vector<uint32_t> inputs;
  std::vector<WrapperLaunch> launches;
  std::vector<Reference> outputs;
  size_t offset = 0;  ///< Where the function `call` starts.
  std::vector<ParseError> errors;
};

/// Whether Inductor's output starts with this line.
bool starts_output_code(std::string_view line);

/// Reads from `begin` to the end of `text`. Throws ParseError if the function `call` is not there.
Wrapper parse_wrapper(std::string_view text, size_t begin);

}  // namespace irscope::formats::torch
