#pragma once

// For the tests of dumped tensors. Most tensors in fixtures/arrays hold 1, 2, 3...

#include <gmock/gmock.h>

#include <numeric>

#include "base/error.h"
#include "base/test_folder.h"
#include "formats/tensor_dumps.h"
#include "formats/tensor_format.h"
#include "ir/elements.h"

namespace irscope::formats {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

inline std::string fixture(const std::string& name) { return IRSCOPE_ROOT "/fixtures/arrays/" + name; }
inline std::string fixture_bytes(const std::string& name) {
  return std::string(Source::open(fixture(name))->bytes());
}

template <class T>
std::string bytes_of(std::initializer_list<T> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

/// "name float32[2, 3]" for each.
inline std::vector<std::string> outline(const ir::TensorDump& dump) {
  std::vector<std::string> lines;
  lines.reserve(dump.tensors.size());
  for (const ir::DumpedTensor& tensor : dump.tensors)
    lines.push_back(tensor.name + " " + tensor.dtype + dims_text(tensor.dims));
  return lines;
}

inline std::vector<double> numbers(const ir::DumpedTensor& tensor) {
  const ir::Payload payload = tensor.load();
  const ir::Coding* coding = ir::Coding::of(tensor.dtype);
  std::vector<double> all(tensor_size("int8", tensor.dims, 0));
  EXPECT_TRUE(coding->fills(payload.bytes.size(), all.size())) << tensor.name;
  for (size_t i = 0; i < all.size(); ++i) {
    const ir::Attr element = coding->element(payload.bytes, i);
    all[i] = tensor.dtype.find("float") != std::string::npos ? element.as_real()
                                                             : static_cast<double>(element.as_int());
  }
  return all;
}

inline void expect_counting(const ir::DumpedTensor& tensor) {
  const std::vector<double> found = numbers(tensor);
  std::vector<double> wanted(found.size());
  std::iota(wanted.begin(), wanted.end(), 1);
  EXPECT_EQ(found, wanted) << tensor.name;
}

}  // namespace irscope::formats
