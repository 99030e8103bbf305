"""Works out what each layer loses: by itself, by what has built up, by clipping, and at the outputs."""

from typing import TYPE_CHECKING, Any

import numpy

from ...guest.arrays import Tensors
from .codings import decibels, noise_of
from .layers import Layer, Pairing
from .weights import WEIGHT_ONLY, decoded_weights, weights_in

if TYPE_CHECKING:  # Two dumps can be measured without a runtime.
    from .simulation import Simulation

Row = dict[str, Any]
# Above this share of its values clipped, a layer's range is its trouble, and not its steps.
MUCH_CLIPPED = 0.001


def float_outputs(layer: Layer, sample: Tensors) -> list[str]:
    return [name for name in layer.outputs if getattr(sample[name], "dtype", None) == "float32"]


def as_the_low_model_has_it(pairing: Pairing, name: str, low_sample: Tensors) -> Any:
    root = pairing.roots[name]
    rounded = (
        low_sample[result]
        for result, source in pairing.low.rounded.items()
        if source == root and result in low_sample
    )
    coding = pairing.codings[name]
    return next(rounded, coding.decoded(low_sample[root]) if coding else low_sample[root])


def clipped_share(pairing: Pairing, layer: Layer, samples: list[Tensors]) -> float:
    """Returns the largest share of any one of the layer's tensors that its coding cannot hold."""
    shares = [0.0]
    for name in layer.inputs + layer.outputs:
        coding = pairing.roundings[name] if name in layer.roundings else pairing.codings.get(name)
        if coding and all(name in sample for sample in samples):
            shares.append(
                sum(coding.clipped(one[name]) for one in samples)
                / max(1, sum(one[name].size for one in samples))
            )
    return max(shares)


def row_without_a_run(
    pairing: Pairing, layer: Layer, samples: list[Tensors], low_samples: list[Tensors], weights: Tensors
) -> Row:
    names = float_outputs(layer, samples[0])
    built_up = noise_of(
        [one[name] for one in samples for name in names],
        [as_the_low_model_has_it(pairing, name, one) for one in low_samples for name in names],
    )
    originals = weights_in(pairing.whole, layer.float_nodes)
    largest = max(weights, key=lambda name: weights[name].size, default=None)
    return {
        "name": layer.name,
        "type": layer.type,
        "tensor": layer.outputs[0],
        "sqnr_db": None,
        "effect": None,
        "weights_db": None,
        "activations_db": None,
        "built_up_db": decibels(built_up) if names else None,
        "stored_weight_db": decibels(noise_of([originals[largest]], [weights[largest]])) if largest else None,
        "clipped": clipped_share(pairing, layer, samples),
        "cause": "",
    }


def measured_row(simulation: "Simulation", layer: Layer, low_samples: list[Tensors]) -> Row | None:
    """Returns None for a layer that computes exactly what the float one does."""
    pairing, samples = simulation.pairing, simulation.float.values
    right = [one[name] for one in samples for name in layer.outputs]
    if not all(isinstance(value, numpy.ndarray) for value in right):
        return None
    actual = [result for one in samples for result in simulation.alone(layer, one)]
    own = noise_of(right, actual)
    if own == 0 and not layer.roundings and not any(pairing.codings.get(name) for name in layer.outputs):
        return None
    weights = decoded_weights(pairing, layer)
    row = row_without_a_run(pairing, layer, samples, low_samples, weights)
    row |= {"sqnr_db": decibels(own), "effect": simulation.run([layer]).error}
    if any(pairing.low.nodes[index].op_type in WEIGHT_ONLY for index in layer.low_nodes):
        return row | {"weights_db": row["sqnr_db"]}
    if not weights:
        return row | {"activations_db": row["sqnr_db"]}
    step = simulation.float_step(layer, weights)
    by_weights = [result for one in samples for result in step(one)]
    rest = [
        wanted + (found - partly) for wanted, found, partly in zip(right, actual, by_weights, strict=True)
    ]
    return row | {
        "weights_db": decibels(noise_of(right, by_weights)),
        "activations_db": decibels(noise_of(right, rest)),
    }


def cause_of(row: Row, pairing: Pairing, layer: Layer) -> str:
    is_narrow = any(
        (coding := pairing.codings.get(name)) and coding.narrow for name in layer.inputs + layer.outputs
    )
    if is_narrow and (row["clipped"] > 0 or row["sqnr_db"] == -numpy.inf):
        return "overflow"
    if row["clipped"] > MUCH_CLIPPED:
        return "clipping"
    weights, activations = (
        numpy.inf if row[key] is None else row[key] for key in ("weights_db", "activations_db")
    )
    return "weights" if weights < activations else "activations"
