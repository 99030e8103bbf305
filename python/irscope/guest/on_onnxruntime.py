"""ONNX Runtime.

An option is an attribute of SessionOptions, or with a dot in its name, a configuration entry.
"""

from __future__ import annotations

import mmap
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime

from . import arrays
from .runtime import Operator, Run, Settings, Tensors, input_spec
from .streams import logged_by

VERSION = onnxruntime.__version__
LEVELS = ("ORT_DISABLE_ALL", "ORT_ENABLE_BASIC", "ORT_ENABLE_EXTENDED", "ORT_ENABLE_ALL")
DTYPES = {"float": "float32", "double": "float64"}
RANDOM_WORDS = (b"RandomNormal", b"RandomUniform", b"Multinomial", b"Bernoulli")
# The log names only the transformer that applies these rules, although each can be switched off.
RULES = (
    "EliminateIdentity EliminateSlice UnsqueezeElimination EliminateDropout "
    "ExpandElimination CastElimination "
    "PreShapeNodeElimination NoopElimination DivMulFusion FuseReluClip GemmSumFusion GemmTransposeFusion "
    "NotWhereFusion ConvAddFusion ConvMulFusion ConvBNFusion Pad_Fusion LabelEncoderFusion"
)


def providers_for(settings: Settings) -> list[Any]:
    wanted = {"gpu": "cuda", "npu": "cann"}.get(settings.device_kind, settings.device_kind).lower()
    providers = onnxruntime.get_available_providers()
    known = {name[: -len("ExecutionProvider")].lower(): name for name in providers}
    if wanted not in known:
        raise ValueError(f"there is no device '{settings.device}'; this build has {', '.join(known)}")
    return [(known[wanted], {"device_id": settings.device_number} if settings.device_number else {})]


def session_of(model: str | bytes, settings: Settings, **attributes: Any) -> Any:
    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = settings.threads
    options.graph_optimization_level = getattr(
        onnxruntime.GraphOptimizationLevel, LEVELS[3 if settings.level is None else settings.level]
    )
    for key, value in {**settings.options, **attributes}.items():
        if "." in key:
            options.add_session_config_entry(key, str(int(value) if isinstance(value, bool) else value))
        elif hasattr(options, key):
            setattr(options, key, value)
        else:
            raise ValueError(f"SessionOptions has no '{key}'")
    return onnxruntime.InferenceSession(
        model, options, providers=providers_for(settings), disabled_optimizers=settings.passes_off or None
    )


def all_values(model: Any, folder: Path, feed: Tensors, settings: Settings) -> Tensors:
    """Runs the model without optimisation and returns every value. `folder` holds its external weights."""
    from .onnx_edits import expose_all

    names = expose_all(model)
    with tempfile.NamedTemporaryFile(suffix=".onnx", dir=folder) as file:
        file.write(model.SerializeToString())
        file.flush()
        session = session_of(file.name, Settings(settings.device, settings.threads, 0))
    return dict(zip(names, session.run(names, {arg.name: feed[arg.name] for arg in session.get_inputs()})))


class Model:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.original, self.path, self.settings = path, path, settings
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            # The package onnx is needed only for a model that has one of these words in it.
            self.may_have_files = content.find(b"location") >= 0
            self.may_be_random = any(content.find(word) >= 0 for word in RANDOM_WORDS)
        if self.may_be_random:
            from .onnx_edits import with_seeds

            self.scratch = tempfile.TemporaryDirectory()
            self.path = with_seeds(path, Path(self.scratch.name))
        self.session = session_of(str(self.path), settings)
        self.results: list[Any] = []

    def inputs(self) -> list[dict[str, Any]]:
        kinds = {arg.name: arg.type[len("tensor(") : -1] for arg in self.session.get_inputs()}
        return [
            input_spec(arg.name, DTYPES.get(kinds[arg.name], kinds[arg.name]), arg.shape)
            for arg in self.session.get_inputs()
        ]

    def files(self) -> list[Path]:
        if not self.may_have_files:
            return []
        from .onnx_edits import external_files

        return external_files(self.original)

    def prepare(self, feed: Tensors) -> Run:
        if self.may_be_random:  # A session keeps the state of its generators.
            self.session = session_of(str(self.path), self.settings)

        def run() -> None:
            self.results = self.session.run(None, feed)

        return run

    def outputs(self) -> Tensors:
        return {output.name: result for output, result in zip(self.session.get_outputs(), self.results)}

    def passes(self) -> list[str]:
        log = logged_by(lambda: session_of(str(self.path), self.settings, log_severity_level=1))
        names = list(dict.fromkeys(re.findall(r"GraphTransformer (\S+) modified", log)))
        rules = {"Level1_RuleBasedTransformer": RULES.split()}
        return [step for name in names for step in (name, *rules.get(name, []))]

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            session = session_of(
                str(self.path), self.settings, enable_profiling=True, profile_file_prefix=f"{scratch}/p"
            )
            for _ in range(count):
                session.run(None, feed)
            shutil.move(session.end_profiling(), path)

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """Optimises the graph before exposing its values, because an output is never fused away."""
        from .onnx_edits import copy_model, weights_file, without_weights

        graph = graph.with_name(graph.name + ".onnx")
        if self.settings.level == 0:
            copy_model(self.path, graph)
        else:
            saving = {"optimized_model_filepath": str(graph)}
            if self.files():
                saving["session.optimized_model_external_initializers_file_name"] = weights_file(graph).name
            session_of(str(self.path), self.settings, **saving)
        values = all_values(without_weights(graph), graph.parent, feed, self.settings)
        arrays.save({**feed, **values}, folder)
        return graph


def replay(graph: Path, feed: Tensors, given: Tensors) -> tuple[Tensors, list[str]]:
    """Returns what each op computes from the `given` operands, and the results that used other operands."""
    from .onnx_edits import cut_at, made_from_others, without_weights

    model = without_weights(graph)
    uncut = made_from_others(model, given)
    values = all_values(model, graph.parent, {**feed, **cut_at(model, given)}, Settings())
    return {name: values[name] for name in given if name in values}, uncut


def operator(name: str, text: str, inputs: Tensors, settings: Settings) -> Operator:
    from .onnx_edits import one_operator

    session = session_of(one_operator(text, inputs).SerializeToString(), settings)
    return lambda: session.run(None, inputs), lambda: session.run(None, inputs)[0]
