#include "analysis/tensor_stats.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/test_folder.h"
#include "formats/onnx/test_model.h"

namespace irscope::analysis {
namespace {

namespace onnx = formats::onnx::test;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string model_with(const onnx::Tensor& weight) {
  return onnx::Model(onnx::Graph().initializer(weight).node(onnx::Node("Relu", {"w"}, {"y"})).output("y"))
      .bytes();
}

TensorStats stats_in(const std::shared_ptr<const Source>& source) {
  const ir::Module module = formats::read_last(source);
  return tensor_stats(module, module[module.ops()[0].operands[0].value]);
}

TensorStats stats_for(const onnx::Tensor& weight) {
  return stats_in(Source::from_bytes("m.onnx", model_with(weight)));
}

std::vector<float> ramp() {
  std::vector<float> values(400);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

TEST(TensorStats, OfRawDataWithNumbersThatAreNotFinite) {
  std::vector<float> values = ramp();
  values.insert(values.end(), {NAN, INFINITY, -INFINITY});
  const TensorStats stats = stats_for(onnx::Tensor("w", onnx::kFloat, {403}).raw(values));
  EXPECT_EQ(std::tuple(stats.count, stats.zeros, stats.nans, stats.infinities), std::tuple(403, 1, 1, 2));
  EXPECT_EQ(std::tuple(stats.least, stats.most, stats.mean), std::tuple(0, 399, 199.5));
  EXPECT_NEAR(stats.deviation, std::sqrt((400.0 * 400 - 1) / 12), 1e-9);
  EXPECT_THAT(stats.bins, testing::Each(10));
  EXPECT_EQ(stats.preview[31], "31");
}

TEST(TensorStats, OfTypedFieldsAndNarrowTypes) {
  onnx::Tensor halves("w", onnx::kFloat16, {100});
  for (int i = 0; i < 100; ++i) halves.add(onnx::int_field(5, i == 0 ? 0xC000 : 0x3C00));
  EXPECT_DOUBLE_EQ(stats_for(halves).mean, 0.97);
  constexpr int kInt4 = 22;
  const TensorStats nibbles = stats_for(onnx::Tensor("w", kInt4, {200}).raw(std::vector<uint8_t>(100, 0x87)));
  EXPECT_EQ(std::pair(nibbles.least, nibbles.most), std::pair(-8.0, 7.0));
}

TEST(TensorStats, OfExternalDataInsideTheModelsFolderOnly) {
  const TestFolder folder;
  folder.write("w.bin", onnx::bytes_of(ramp()));
  const auto external = [](const std::string& location) {
    return model_with(onnx::Tensor("w", onnx::kFloat, {100})
                          .external(location)
                          .add(onnx::entry_field(13, "offset", "400")));
  };
  EXPECT_EQ(stats_in(Source::open(folder.write("m.onnx", external("w.bin")))).mean, 149.5);
  EXPECT_THAT([&] { stats_in(Source::open(folder.write("in/m.onnx", external("../w.bin")))); },
              ThrowsMessage<Error>(HasSubstr("outside")));
  EXPECT_THAT([&] { stats_in(Source::from_bytes(folder.path("dropped.onnx"), external("w.bin"))); },
              ThrowsMessage<Error>(HasSubstr("is absent")));
}

TEST(TensorStats, SaysWhyThereAreNone) {
  EXPECT_THAT([] { stats_for(onnx::Tensor("w", onnx::kFloat, {500})); },
              ThrowsMessage<Error>(HasSubstr("does not hold")));
  EXPECT_THAT([] { stats_for(onnx::Tensor("w", onnx::kFloat, {500}).raw(ramp())); },
              ThrowsMessage<Error>(HasSubstr("does not fit")));
}

}  // namespace
}  // namespace irscope::analysis
