"""Runs a model layer by layer, each in float or in low precision, so that no trial has to load a model."""

import os
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy
from onnx import numpy_helper

from ...guest.arrays import Tensors
from ...guest.on_onnxruntime import session_of
from ...guest.runtime import Settings
from ..onnx_parts import Whole, used_by
from .codings import noise_of
from .layers import Layer, Pairing
from .low_model import LowModel
from .mixing import LOW, Draft, add_low_layer, declared, undeclared

Step = Callable[[Tensors], list[Any]]
Item = TypeVar("Item")
Result = TypeVar("Result")


def step_of(draft: Draft, outputs: list[str], sample: Tensors, settings: Settings, *sources: Any) -> Step:
    names = list(
        dict.fromkeys(
            name
            for node in draft.nodes
            for name in used_by(node)
            if name not in draft.made and name not in draft.weights
        )
    )
    model = draft.model([declared(name, sample[name]) for name in names], undeclared(outputs), *sources)
    session = session_of(
        model.SerializeToString(), settings, log_severity_level=4, enable_cpu_mem_arena=False
    )
    return lambda values: session.run(outputs, {name: values[name] for name in names})


def all_values(
    whole: Whole, samples: list[Tensors], settings: Settings, low: LowModel | None = None
) -> list[Tensors]:
    """Runs the model as written, and returns every tensor of each sample. Narrow floats come widened."""
    draft = Draft()
    for node in whole.nodes:
        draft.copy(node, whole, {})
    names = [name for node in whole.nodes for name in node.output if name]
    if low:
        draft.widen(low.narrow)
    draft.made.update(name for node in draft.nodes for name in node.output)
    step = step_of(draft, names, samples[0], settings, whole.model)
    return [sample | dict(zip(names, step(sample), strict=True)) for sample in samples]


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The runtime lets go of Python's lock while it computes."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


class State:
    """The tensors of each sample with some layers in low precision, both before and after their rounding."""

    def __init__(self, low: frozenset[Layer], values: list[Tensors], unrounded: list[Tensors]) -> None:
        self.low, self.values, self.unrounded = low, values, unrounded
        self.rounded = {name for layer in low for name in layer.roundings}
        self.error = 0.0


class Simulation:
    def __init__(self, pairing: Pairing, values: list[Tensors], device: str) -> None:
        self.pairing, self.settings = pairing, Settings(device, threads=1, level=0)
        self.float = State(frozenset(), values, values)
        self.float_steps = {layer: self.float_step(layer, {}) for layer in pairing.layers}
        self.low_steps = {layer: self.low_step(layer) for layer in pairing.layers}
        self.rounders = {name: self.rounder(name) for name in pairing.roundings}

    def float_step(self, layer: Layer, weights: Tensors) -> Step:
        whole, draft = self.pairing.whole, Draft()
        for index in layer.float_nodes:
            draft.copy(whole.nodes[index], whole, {})
        draft.weights |= {name: numpy_helper.from_array(array, name) for name, array in weights.items()}
        return step_of(draft, layer.outputs, self.float.values[0], self.settings, whole.model)

    def low_step(self, layer: Layer) -> Step:
        low, draft = self.pairing.low, Draft()
        add_low_layer(draft, self.pairing, layer, {})
        draft.widen(
            {
                LOW + name: kind
                for node in draft.nodes
                for name in (one.removeprefix(LOW) for one in node.output if one.startswith(LOW))
                if (kind := low.narrow.get(name))
            }
        )
        draft.made.update(name for node in draft.nodes for name in node.output)
        return step_of(draft, layer.outputs, self.float.values[0], self.settings, low.whole.model)

    def rounder(self, name: str) -> Callable[[Any], Any]:
        draft = Draft()
        draft.round(self.pairing.roundings[name], "x", "y")
        step = step_of(
            draft, ["y"], {"x": numpy.zeros((), "float32")}, self.settings, self.pairing.low.whole.model
        )
        return lambda value: step({"x": value})[0]

    def alone(self, layer: Layer, sample: Tensors) -> list[Any]:
        """Returns what the layer gives in low precision from the float model's tensors."""

        def rounded(name: str, value: Any) -> Any:
            return self.rounders[name](value) if name in layer.roundings else value

        results = self.low_steps[layer]({name: rounded(name, sample[name]) for name in layer.inputs})
        return [rounded(name, result) for name, result in zip(layer.outputs, results, strict=True)]

    def run(self, low: Collection[Layer], base: State | None = None) -> State:
        """Only the layers are run that differ from `base`, or whose operands do."""
        base = base or self.float
        state = State(
            frozenset(low), [dict(one) for one in base.values], [dict(one) for one in base.unrounded]
        )
        switched, rerounded = state.low ^ base.low, state.rounded ^ base.rounded
        for values, unrounded in zip(state.values, state.unrounded, strict=True):
            changed: set[str] = set()
            self.publish(rerounded.intersection(self.pairing.whole.inputs), state, values, unrounded, changed)
            for layer in self.pairing.layers:
                if layer in switched or not changed.isdisjoint(layer.inputs):
                    step = (self.low_steps if layer in state.low else self.float_steps)[layer]
                    unrounded |= zip(layer.outputs, step(values), strict=True)
                    self.publish(layer.outputs, state, values, unrounded, changed)
                else:
                    self.publish(rerounded.intersection(layer.outputs), state, values, unrounded, changed)
        state.error = self.error_of(state.values)
        return state

    def publish(
        self, names: Iterable[str], state: State, values: Tensors, unrounded: Tensors, changed: set[str]
    ) -> None:
        for name in names:
            values[name] = self.rounders[name](unrounded[name]) if name in state.rounded else unrounded[name]
            changed.add(name)

    def error_of(self, samples: list[Tensors]) -> float:
        """Returns the relative error of the worst output, over all samples together."""
        return max(
            noise_of([one[name] for one in self.float.values], [one[name] for one in samples])
            for name in self.pairing.whole.outputs
            if isinstance(self.float.values[0][name], numpy.ndarray)
        )
