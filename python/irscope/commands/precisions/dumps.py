"""Gives what needs no run, from two dumps of tensors and their graphs."""

from pathlib import Path
from typing import Any

from ...errors import Error
from ...graph import Compilation
from ...guest import arrays
from ..console import ask
from ..onnx_parts import Whole
from .codings import decibels, noise_of
from .layers import Pairing
from .low_model import LowModel
from .measures import as_the_low_model_has_it, float_outputs, row_without_a_run
from .weights import decoded_weights

Row = dict[str, Any]


def with_own_noise(rows: list[Row], noises: list[float], inherited: list[float]) -> list[Row]:
    """Without a run, a layer's own noise is taken to be what its result has beyond its noisiest operand."""
    for row, noise, before in zip(rows, noises, inherited, strict=True):
        row["sqnr_db"] = decibels((noise**2 - before**2) ** 0.5 if noise > before else 0)
    return sorted(rows, key=lambda row: row["sqnr_db"])


def rows_of_onnx(paths: list[Path], dumps: list[Path]) -> tuple[list[Row], float | None]:
    """Dequantises by the graph's own scales."""
    values, low_values = (
        {name: arrays.numbers_of(array) for name, array in arrays.load(dump).items()} for dump in dumps
    )
    pairing = Pairing(Whole(paths[0]), LowModel(paths[1]), values, low_values)
    noises = {
        name: noise_of([values[name]], [as_the_low_model_has_it(pairing, name, low_values)])
        for name in pairing.roots
    }
    layers = [layer for layer in pairing.layers if float_outputs(layer, values)]
    rows = [
        row_without_a_run(pairing, layer, [values], [low_values], decoded_weights(pairing, layer))
        for layer in layers
    ]
    own = [max(noises[name] for name in layer.outputs) for layer in layers]
    inherited = [max((noises.get(name, 0) for name in layer.inputs), default=0) for layer in layers]
    return with_own_noise(rows, own, inherited), max(
        (noises[name] for name in pairing.whole.outputs if name in noises), default=None
    )


def rows_of_any_format(paths: list[Path], dumps: list[Path]) -> tuple[list[Row], float | None]:
    """Takes the pairs of `compare` that are floats on both sides."""
    tensors = ask("compare", expected=dumps[0], actual=dumps[1], graph=paths)["tensors"]
    noises = {
        index: float(tensor["error"])
        for index, tensor in enumerate(tensors)
        if tensor["error"] is not None
        and all("float" in tensor[side]["dtype"] for side in ("expected", "actual"))
    }

    def inherited(index: int) -> float:
        found, waiting, seen = 0.0, list(tensors[index]["inputs"]), set()
        while waiting:
            if (source := waiting.pop()) in noises:
                found = max(found, noises[source])
            elif source not in seen:
                seen.add(source)
                waiting += tensors[source]["inputs"]
        return found

    made = [index for index in noises if tensors[index]["op"]]
    rows = [
        {
            "name": tensors[index]["op"]["name"] or tensors[index]["name"],
            "type": tensors[index]["op"]["type"],
            "tensor": tensors[index]["name"],
            "effect": None,
            "built_up_db": decibels(noises[index]),
        }
        for index in made
    ]
    return with_own_noise(rows, [noises[index] for index in made], list(map(inherited, made))), noises[
        made[-1]
    ] if made else None


def rows_of_dumps(paths: list[Path], dumps: list[Path]) -> tuple[list[Row], float | None]:
    """Returns the rows, with the noisiest first, and the error of the outputs."""
    is_onnx = all(Compilation([path], {}).last.format == "onnx" for path in paths) and all(
        map(arrays.paths_in, dumps)
    )
    rows, error = (rows_of_onnx if is_onnx else rows_of_any_format)(paths, dumps)
    if not rows:
        raise Error("--tensors: the two dumps have no float tensor in common")
    return rows, error
