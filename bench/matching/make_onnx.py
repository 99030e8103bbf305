"""The passes of ONNX Runtime and onnx-optimizer, applied one at a time to what make_torch exports."""

import itertools
import logging
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import onnx
import onnxoptimizer
import onnxruntime
from onnxruntime import quantization
from onnxruntime.transformers import optimizer

from .keys import composed, write_pair
from .onnx_keys import graph_of, key_of, stage_of

BASIC = """Level1_RuleBasedTransformer ConstantSharing CommonSubexpressionElimination ConstantFolding
    Level1_RuleBasedTransformer MatMulAddFusion ReshapeFusion TransposeOptimizer"""
QUANTISED = """DoubleQDQPairsRemover QDQPropagationTransformer EnsureUniqueDQForNodeUnit
    Level2_RuleBasedTransformer DoubleQDQPairsRemover QDQS8ToU8Transformer QDQSelectorActionTransformer
    QDQFinalCleanupTransformer"""
EXTENDED = """GemmActivationFusion MatMulIntegerToFloatFusion DynamicQuantizeMatMulFusion
    ConvActivationFusion GeluFusionL2 LayerNormFusionL2 SimplifiedLayerNormFusion AttentionFusion
    EmbedLayerNormFusion GatherSliceToSplitFusion MatmulTransposeFusion BiasGeluFusion SkipLayerNormFusion
    FastGeluFusion QuickGeluFusion MatMulScaleFusion"""
ONNX_OPTIMIZER = """eliminate_identity eliminate_nop_dropout extract_constant_to_initializer
    eliminate_nop_cast eliminate_shape_gather eliminate_shape_op eliminate_nop_reshape
    fuse_consecutive_transposes fuse_bn_into_conv fuse_add_bias_into_conv fuse_matmul_add_bias_into_gemm
    fuse_transpose_into_gemm fuse_pad_into_conv fuse_pad_into_pool eliminate_common_subexpression
    eliminate_deadend eliminate_unused_initializer"""
TRANSFORMERS = {
    "bert": "bert",
    "distilbert": "bert",
    "gpt2": "gpt2",
    "llama": "gpt2",
    "vit": "vit",
    "t5": "t5",
}
TRANSFORMERS |= {"swin": "swin", "mixer": "bert", "convnext": "bert", "bloom": "gpt2"}
TRANSFORMERS |= dict.fromkeys(["albert", "deberta", "poolformer", "segformer"], "bert")


def through_files(model: Any, work: Callable[[str, str], object]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, f"{folder}/in.onnx")
        work(f"{folder}/in.onnx", f"{folder}/out.onnx")
        return onnx.load(f"{folder}/out.onnx")


def runtime_steps(model: Any, passes: str, level: str) -> Iterator[Any]:
    for name in passes.split():

        def optimise(source: str, target: str, name: str = name) -> None:
            options = onnxruntime.SessionOptions()
            options.graph_optimization_level = getattr(
                onnxruntime.GraphOptimizationLevel, f"ORT_ENABLE_{level}"
            )
            options.optimized_model_filepath, options.log_severity_level = target, 3
            others = {
                *BASIC.split(),
                *QUANTISED.split(),
                *EXTENDED.split(),
                "GeluFusionL1",
                "LayerNormFusionL1",
            } - {name}
            onnxruntime.InferenceSession(
                source, options, ["CPUExecutionProvider"], disabled_optimizers=others
            )

        model = through_files(model, optimise)
        yield model


def optimizer_steps(model: Any) -> Iterator[Any]:
    for name in ONNX_OPTIMIZER.split():
        model = onnxoptimizer.optimize(model, [name])
        yield model


def transformer_steps(model: Any, kind: str) -> list[Any]:
    """The transformer optimiser's model after each of its fusions."""
    steps = []
    fusion = sys.modules["fusion_base"].Fusion
    apply = fusion.apply

    def apply_and_keep(self: Any) -> None:
        apply(self)
        steps.append(onnx.load_from_string(self.model.model.SerializeToString()))

    with mock.patch.object(fusion, "apply", apply_and_keep):
        copy = onnx.load_from_string(model.SerializeToString())
        last = optimizer.optimize_by_fusion(copy, kind, num_heads=4, hidden_size=32)
    return [*steps, last.model]


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, model: Any) -> None:
        shape = [dim.dim_value for dim in model.graph.input[0].type.tensor_type.shape.dim]
        self.samples = iter([{"x": np.random.default_rng(0).random(shape, np.float32)}])

    def get_next(self) -> Any:
        return next(self.samples, None)


def quantised(model: Any, is_dynamic: bool) -> Any:
    if is_dynamic:
        return through_files(model, quantization.quantize_dynamic)
    options = {"QDQKeepRemovableActivations": True}
    return through_files(
        model,
        lambda source, target: quantization.quantize_static(
            source,
            target,
            Calibration(model),
            activation_type=quantization.QuantType.QUInt8,
            extra_options=options,
        ),
    )


def write_passes(out: Path, label: tuple[str, str, str], models: list[Any]) -> None:
    graphs = [graph_of(model) for model in models]
    key = composed([key_of(*pair) for pair in itertools.pairwise(graphs)])
    if key.groups or len(graphs[0].ops) != len(graphs[-1].ops):
        write_pair(out, label, (stage_of(models[0]), stage_of(models[-1])), key)


def write_model(out: Path, architecture: str) -> None:
    def write(name: str, *models: Any) -> None:
        write_passes(out, ("onnxruntime", architecture, name), [*models])

    model = onnx.load(out / "models" / f"{architecture}.onnx")
    write_passes(out, ("onnxoptimizer", architecture, "all"), [model, *optimizer_steps(model)])
    basic = list(runtime_steps(model, BASIC, "BASIC"))
    extended = list(runtime_steps(basic[-1], EXTENDED, "EXTENDED"))
    write("basic", model, *basic)
    write("extended", model, *basic, *extended)
    if architecture in TRANSFORMERS:
        write("transformers", model, *transformer_steps(model, TRANSFORMERS[architecture]))
        write("dynamic", model, quantised(model, is_dynamic=True))
    else:
        marked = quantised(basic[-1], is_dynamic=False)
        write("qdq", basic[-1], marked)
        write("qlinear", marked, *runtime_steps(marked, QUANTISED, "EXTENDED"))


def main(out: Path, architectures: list[str]) -> None:
    logging.disable(logging.WARNING)
    for architecture in architectures or sorted(path.stem for path in (out / "models").glob("*.onnx")):
        write_model(out, architecture)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
