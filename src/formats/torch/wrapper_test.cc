#include "formats/torch/wrapper.h"

#include <gmock/gmock.h>

#include "formats/registry.h"
#include "formats/torch/paths.h"
#include "ir/summary.h"

namespace irscope::formats::torch {
namespace {

/// It has the form of Inductor's output for a GPU.
constexpr std::string_view kTritonOutput = R"py(# AOT ID: ['0_inference']
"""
Compile-time auto-tuning block:
triton_poi_fused_relu_0.run(buf9, 8, stream=stream0)
"""
triton_poi_fused_relu_0 = async_compile.triton('triton_poi_fused_relu_0', QQQ
import triton
@triton.jit
def triton_poi_fused_relu_0(in_out_ptr0, in_ptr0, out_ptr0, xnumel, XBLOCK : tl.constexpr):
    tmp0 = tl.load(in_out_ptr0 + (x0), xmask)
QQQ, device_str='cuda')

def partition_0(args):
    arg0_1, arg1_1, arg2_1 = args
    with torch.cuda._DeviceGuard(0):
        buf0 = empty_strided_cuda((s0, 4), (4, 1), torch.float32)
        extern_kernels.mm(arg0_1, reinterpret_tensor(arg1_1, (8, 4), (1, 8), 0), out=buf0)
        buf1 = buf0; del buf0  # reuse
        buf2 = empty_strided_cuda((s0, 4), (4, 1), torch.bool)
        stream0 = get_raw_stream(0)
        triton_poi_fused_relu_0.run(buf1, arg2_1, buf2, 4*s0, grid=grid(4*s0), stream=stream0)
    return (buf1, buf2, )

def call(args):
    arg0_1, arg1_1, arg2_1 = args
    partition0_args = [arg0_1, arg1_1, arg2_1]
    (buf1, buf2) = partitions[0](partition0_args)
    return (buf1, buf2, )

def get_args():
    arg0_1 = rand_strided((2, 8), (8, 1), device='cuda:0', dtype=torch.float32)
)py";

std::string triton_output() {
  std::string text(kTritonOutput);
  for (size_t at = 0; (at = text.find("QQQ")) != std::string::npos;) text.replace(at, 3, 3, '\'');
  return text;
}

TEST(InductorOutput, ATritonKernelReadsAndWritesWhatItsParametersSay) {
  const std::string text = triton_output();
  const Wrapper wrapper = parse_wrapper(text, 0);
  ASSERT_EQ(wrapper.launches.size(), 2);
  EXPECT_EQ(wrapper.inputs.size(), 3);
  const WrapperLaunch& launch = wrapper.launches[1];
  ASSERT_EQ(launch.reads.size(), 2);
  EXPECT_EQ(launch.reads[0].contents, wrapper.launches[0].writes[0]);
  EXPECT_EQ(launch.reads[1].contents, wrapper.inputs[2]);
  EXPECT_THAT(launch.writes, testing::ElementsAre(wrapper.outputs[0].contents, wrapper.outputs[1].contents));
  EXPECT_THAT(wrapper.errors, testing::IsEmpty());
}

TEST(InductorOutput, ByItselfItIsAGraphOfLaunches) {
  const ir::Module module = read_last(Source::from_bytes("code.py", triton_output()));
  EXPECT_FALSE(module.is_partial());
  const ir::Op& kernel = module.ops().back();
  EXPECT_EQ(kernel.name, "triton_poi_fused_relu_0");
  EXPECT_EQ(module[module[kernel.operands[0].value].op].type, "aten.mm");
  EXPECT_EQ(ir::type_text(module[kernel.results[1]].type), "bool s0×4");
  EXPECT_THAT(module.dialect().launch_of(module, kernel).value_or(ir::Launch()).code,
              testing::HasSubstr("tl.load"));
}

TEST(InductorOutput, ItIsPartialIfItIsCutShort) {
  const std::string text = triton_output();
  EXPECT_TRUE(
      read_last(Source::from_bytes("code.py", text.substr(0, text.rfind("    return")))).is_partial());
  EXPECT_THROW(read_last(Source::from_bytes("code.py", text.substr(0, text.find("def call")))), Error);
}

TEST(FxScopes, AModuleReachedThroughAGlobalGoesInsideItsCaller) {
  EXPECT_EQ(scope_in_comment(
                R"(# nn_module_stack: {'1': ("G['m']", <class 'A'>), '2': ("G['m'].attn", <class 'B'>), )"
                R"('3': ("G['__import_lib'].rotary", <class 'C'>)})"),
            "m/attn/rotary");
}

}  // namespace
}  // namespace irscope::formats::torch
