#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "formats/torch/framework.h"
#include "formats/torch/stages.h"
#include "ir/print.h"
#include "ops/inference.h"

namespace irscope::formats::torch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ir::Module read_text(std::string text, const ReadOptions& options = {}) {
  const auto source = Source::from_bytes("m", std::move(text));
  return framework().graphs[1].read(source, {0, source->bytes().size()}, options);
}

std::string ir_of(std::string text) {
  const ir::Module module = read_text(std::move(text));
  EXPECT_THAT(module.warnings(), IsEmpty());
  return "\n" + ir::print(module);
}

std::vector<std::string> scopes_of(const ir::Module& module) {
  std::vector<std::string> scopes;
  for (const ir::Op& op : module.ops()) scopes.push_back(op.scope.string());
  return scopes;
}

std::vector<std::string> weights_of(const ir::Module& module) {
  std::vector<std::string> names;
  for (const ir::Value& value : module.values()) {
    if (value.role == ir::ValueRole::Weight) names.push_back(value.name.string());
  }
  return names;
}

TEST(Fx, ReadsCodeAndListingAlike) {
  const std::string code = ir_of(R"py(def forward(self, input, k : int = 3):
    input_1 = input
    w = getattr(self.a, "0").weight
    getattr_1 = input_1.shape
    getitem = getattr_1[0];  getattr_1 = None
    view = input_1.view(getitem, -1)
    sub = 1 - view;  view = None
    einsum = torch.functional.einsum('ij,jk->ik', sub, w);  sub = w = None
    getitem_1 = einsum[(slice(None, getitem, None), Ellipsis)];  einsum = getitem = None
    to = getitem_1.to(device = device(type='cuda', index=0), dtype = torch.float16)
    masked_fill = to.masked_fill(k, -inf)
    return {'y': masked_fill}
)py");
  EXPECT_EQ(code, ir_of(R"py(graph():
    %input_1 : [num_users=2] = placeholder[target=input]
    %k : int [num_users=1] = placeholder[target=k](default=3)
    %w : [num_users=1] = get_attr[target=a.0.weight]
    %getattr_1 : [num_users=1] = call_function[target=builtins.getattr](args = (%input_1, shape), kwargs = {})
    %getitem : [num_users=2] = call_function[target=operator.getitem](args = (%getattr_1, 0), kwargs = {})
    %view : [num_users=1] = call_method[target=view](args = (%input_1, %getitem, -1), kwargs = {})
    %sub : [#users=1] = call_function[target=operator.sub](args = (1, %view), kwargs = {})
    %einsum : [num_users=1] = call_function[target=torch.functional.einsum](args = (ij,jk->ik, %sub, %w), kwargs = {})
    %getitem_1 : [num_users=1] = call_function[target=operator.getitem](args = (%einsum, (slice(None, getitem, None), Ellipsis)), kwargs = {})
    %to : [num_users=1] = call_method[target=to](args = (%getitem_1,), kwargs = {device: cuda:0, dtype: torch.float16})
    %masked_fill : [num_users=1] = call_method[target=masked_fill](args = (%to, %k, -inf), kwargs = {})
    return {'y': masked_fill}
)py"));
  EXPECT_EQ(code, R"ir(
^(%input, %k)
%2 = getattr(%input) name=getattr_1 {name="shape"}
%3 = operator.getitem(%2) name=getitem {index=0}
%4 = Tensor.view(%input, %3) name=view {size=[%, -1]}
%6 = operator.sub(1, %4) name=sub
%8 = torch.functional.einsum(%6, %a.0.weight) name=einsum scope=a/0 {equation="ij,jk->ik"}
%9 = operator.getitem(%8, %3) name=getitem_1 {index=[:%, Ellipsis]}
%10 = Tensor.to(%9) name=to {device="cuda:0", dtype=torch.float16}
%11 = Tensor.masked_fill(%10, %k) name=masked_fill {value=-inf}
yield %11
)ir");
}

TEST(Fx, ElementsOfATupleAreResultsAndThoseOfATensorAreOps) {
  EXPECT_EQ(ir_of(R"py(def forward(self, x: "f32[2, s0 + 1][s0 + 1, 1]cuda:0"):
    split = x.split(1)
    a: "f32[1, s0 + 1]" = split[1];  split = None
    b: "f32[s0 + 1]" = a[0]
    far = torch.ops.aten.unbind.int(b)
    c: "f32[]" = far[99999999999]
    return (c, None)
)py"),
            R"ir(
^(%x: float32 2×(s0+1))
%1, %a: float32 1×(s0+1) = Tensor.split(%x) name=split {split_size=1}
%3: float32 (s0+1) = operator.getitem(%a) name=b {index=0}
%4 = aten.unbind.int(%3) name=far
%c: float32 scalar = $get(%4) {index=99999999999}
yield %c, _
)ir");
}

TEST(Fx, LaterReadersDependOnAWriteAndAnUnreadWriteIsAnEffect) {
  const ir::Module module = read_text(R"py(def forward(self, x, y):
    relu_ = x.relu_();  relu_ = None
    x += y;  iadd = x;  iadd = None
    neg = -x
    y[0] = neg;  setitem = y;  y = setitem = None
    return neg
)py");
  ASSERT_EQ(module.ops().size(), 4U);
  for (size_t i : {1, 2}) EXPECT_EQ(module.ops()[i].operands[0].value, module.ops()[i - 1].results[0]);
  EXPECT_EQ(module.ops()[0].kind, ir::OpKind::Activation);
  EXPECT_EQ(module.ops()[3].kind, ir::OpKind::Effect);
}

TEST(Fx, BoxedArgumentsAreUnpacked) {
  EXPECT_EQ(ir_of(R"py(def forward(self, args_list):
    args_iter = iter(args_list)
    x = next(args_iter)
    args_list.clear()
    run_boxed_arg_0 = [x, x];  x = None
    run = my_run(run_boxed_arg_0);  run_boxed_arg_0 = None
    return run
)py"),
            "\n^(%x)\n%1 = $tuple(%x, %x)\n%2 = my_run(%1) name=run\nyield %2\n");
}

const std::string kBranch = R"py(class GraphModule(torch.nn.Module):
    def forward(self, p: "b8[]", x: "f32[2, 2]"):
        arm = self.arm
        cond = torch.ops.higher_order.cond(p, arm, arm, (x,));  arm = None
        y: "f32[2, 2]" = cond[0];  cond = None
        return (y,)
)py";

TEST(Fx, ASubmoduleThatIsUsedTwiceIsStoredOnce) {
  EXPECT_EQ(ir_of(kBranch + R"py(
    class arm(torch.nn.Module):
        def forward(self, a: "f32[2, 2]"):
            mm: "f32[2, 2]" = torch.ops.aten.mm.default(a, a);  a = None
            return (mm,)
)py"),
            R"ir(
^(%p: bool scalar, %x: float32 2×2)
%y: float32 2×2 <- %3 <- %5 = higher_order.cond(%p, %x) name=cond
  true:
    ^(%2 <- %x)
    %3 = $call(%2) @arm
    yield %3
  false:
    ^(%4 <- %x)
    %5 = $call(%4) @arm
    yield %5
yield %y
function @arm
  ^(%a: float32 2×2)
  %8: float32 2×2 = aten.mm.default(%a, %a) name=mm
  yield %8
)ir");
}

TEST(Fx, AMissingSubmoduleIsAnErrorAndItsCostAGap) {
  const ir::Module module = read_text(kBranch);
  EXPECT_TRUE(module.is_partial());
  EXPECT_THAT(module.warnings()[0], HasSubstr("m:4:9: the submodule 'arm' is not in the text"));
  EXPECT_EQ(ops::infer(module).costs[0].gap, ops::Gap::NoBody);
}

TEST(Fx, TheJointGraphsPlaceholdersComeFromItsPrologue) {
  EXPECT_EQ(ir_of(R"py(class inner_f(torch.nn.Module):
    def forward(self, primals, tangents):
        primals_1: "Sym(s0)"; tangents_1: "bf16[s0]";

        primals_1, tangents_1, = fx_pytree.tree_flatten_spec([primals, tangents], self._in_spec)
        mul: "bf16[s0]" = torch.ops.aten.mul.Tensor(tangents_1, primals_1)
        return pytree.tree_unflatten([None, mul], self._out_spec)
)py"),
            R"ir(
^(%primals_1: Sym(s0), %tangents_1: bfloat16 s0)
%2: bfloat16 s0 = aten.mul.Tensor(%tangents_1, %primals_1) name=mul
yield _, %2
)ir");
}

const std::string kExport = R"py(ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, u: "f32[2]", v: "f32[2]", p_x: "f32[2]"):
            a = torch.ops.aten.mul.Tensor(p_x, u)
            b = torch.ops.aten.relu.default(a)
            c = torch.ops.aten.add.Tensor(b, v)
            return (c,)
)py";

TEST(Fx, BothSpellingsOfASignatureNameTheWeightsAndSoTheScopes) {
  for (const char* signature :
       {"Graph signature:\n    # inputs\n    u: PARAMETER target='m.a.w'\n    v: BUFFER target='m.b.w' "
        "persistent=True\n"
        "    p_x: USER_INPUT\n",
        "Graph signature: ExportGraphSignature(input_specs=[InputSpec(kind=<InputKind.PARAMETER: 2>, "
        "arg=TensorArgument(name='u'), target='m.a.w'), InputSpec(kind=<InputKind.BUFFER: 3>, "
        "arg=TensorArgument(name='v'), target='m.b.w')])\n"}) {
    const ir::Module module = read_text(kExport + signature + "Range constraints: {}\n");
    EXPECT_THAT(module.warnings(), IsEmpty());
    EXPECT_THAT(weights_of(module), ElementsAre("m.a.w", "m.b.w"));
    EXPECT_THAT(scopes_of(module), ElementsAre("m/a", "m", "m/b"));
  }
  EXPECT_TRUE(read_text(kExport + "Graph signature:\n").is_partial());
}

TEST(Fx, TheUserCanNameTheInputs) {
  const ir::Module module = read_text(kExport + "Range constraints: {}", {{"v", "nothing"}});
  EXPECT_THAT(weights_of(module), ElementsAre("u", "p_x"));
  EXPECT_THAT(module.warnings(), ElementsAre(HasSubstr("no placeholder 'nothing'")));
}

TEST(Fx, AStackOfModulesGivesTheScope) {
  const ir::Module module = read_text(R"py(def forward(self, L_self_modules_fc_parameters_weight_):
    # nn_module_stack: {'1': ("L['self'].a", <class 'A'>), '2': ("getattr(L['self'].a, '0')", <class 'B'>)} # File: m.py:3 in f
    a = torch.relu(L_self_modules_fc_parameters_weight_)
    # nn_module_stack: {'L__self__': ('', 'Net'), 'L__self__b.c': ('b.c', 'C')} # No stacktrace found
    b = a.sin()
    # File: m.py:5 in f, code: return b.cos()
    c = b.cos()
    return c
)py");
  EXPECT_THAT(scopes_of(module), ElementsAre("a/0", "b/c", ""));
  EXPECT_THAT(weights_of(module), ElementsAre("fc.weight"));
  EXPECT_EQ(ir::find_attr(module.ops()[2].attrs, "source_line")->as_str(),
            "m.py:5 in f, code: return b.cos()");
}

TEST(Fx, DamageKeepsWhatCameBeforeAndSaysWhere) {
  const std::string start = "def forward(self, x):\n    a = x.sin();  x = None\n";
  for (const auto& [rest, message] : std::vector<std::pair<std::string, std::string>>{
           {"    b = a.view(1, 2;  a = None\n    return b\n", "m:3:20: expected a closing bracket"},
           {"", "expected 'return', but the text ends"},
           {"    b = a.to('cpu\n", "m:3:14: this string is not closed"},
           {"    b = a.f(" + std::string(5000, '['), "nested more than 1000 deep"}}) {
    const ir::Module module = read_text(start + rest);
    EXPECT_EQ(module.ops().size(), 1U);
    EXPECT_TRUE(module.is_partial());
    EXPECT_THAT(module.warnings(), ElementsAre(HasSubstr(message)));
  }
  EXPECT_THAT(read_text(start + "    b = a + gone\n    return b").warnings(),
              ElementsAre("m:3:13: gone is not defined"));
  EXPECT_THROW(read_text("def forward("), ParseError);
}

TEST(Fx, ALongChainOfSubmodulesDoesNotRecurse) {
  std::string text;
  for (int i = 0; i < 3000; ++i) {
    text += fmt::format(
        "class c{}(torch.nn.Module):\n  def __init__(self):\n    self.m = c{}()\n  def forward(self, x):\n"
        "    m = self.m\n    y = torch.ops.higher_order.map_impl(m, [x], [])\n    return y\n",
        i + 1, i);
  }
  const ir::Module module = read_text(text);
  EXPECT_EQ(std::ranges::count(module.ops(), false, &ir::Op::is_syntax), 3000);
}

TEST(Fx, AModelThatAPersonWroteIsNoGraph) {
  const auto likeness = [](const std::string& text) {
    return framework().graphs[1].detect(*Source::from_bytes("m.py", text));
  };
  EXPECT_EQ(likeness("class Net(torch.nn.Module):\n    def forward(self, x):\n        return x.relu()\n"),
            Confidence::No);
  EXPECT_EQ(likeness(kBranch), Confidence::Yes);
  EXPECT_EQ(likeness("loading\n" + kBranch), Confidence::Maybe);
}

TEST(Fx, TitlesNameTheStagesOfALogAndBackwardGraphsHaveTheirOwnId) {
  const std::string backward =
      "class GraphModule(torch.nn.Module):\n    def forward(self, tangents_1):\n        return "
      "(tangents_1,)\n";
  const auto log = Source::from_bytes("log", " ===== __compiled_fn_2_ab_cd =====\n <eval_with_key>.3 " +
                                                 kBranch + " ===== AFTER POST GRAD =====\n" + backward +
                                                 "===== Old =====\nnoise\n" + kBranch);
  std::vector<std::string> names;
  for (const Piece& piece : framework().graphs[1].split(*log))
    names.push_back(piece.label.name + " in " + piece.label.graph_id);
  EXPECT_THAT(names, ElementsAre("__compiled_fn_2 in 0", "AFTER POST GRAD in 0_backward", " in 0"));
}

TEST(Fx, DecodesTheNamesOfRecordedStages) {
  const DumpName name =
      decode_fx_name("fx-00031-0.0_backward-post_grad-stable_sort.txt").value_or(DumpName());
  EXPECT_THAT((std::vector{name.number, name.graph_id, name.label.phase, name.label.name}),
              ElementsAre("00031", "0.0_backward", "post_grad", "stable_sort"));
  EXPECT_FALSE(decode_fx_name("fx-notes.txt"));
}

}  // namespace
}  // namespace irscope::formats::torch
