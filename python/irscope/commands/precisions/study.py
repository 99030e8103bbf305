"""Measures a pair of ONNX models on real inputs, and finds the layers to keep in float."""

import contextlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy
import onnx

from ...errors import Error
from ...guest.arrays import Tensors
from ...guest.on_onnxruntime import session_of
from ...guest.runtime import Settings
from ..console import ask, counted, print_diagnostic
from ..onnx_parts import Whole
from .layers import Layer, Pairing
from .low_model import LowModel
from .measures import Row, cause_of, measured_row
from .mixing import mixed_model
from .search import Search
from .simulation import Simulation, all_values, in_parallel

# A layer is blamed if it alone gives the outputs this error. Sound conversions stay well under it.
BLAMED = {"bfloat16": 0.05, "other": 0.01}


class Study:
    def __init__(self, paths: list[Path], samples: list[Tensors], settings: Settings) -> None:
        self.samples, self.settings = samples, settings
        whole, low = Whole(paths[0]), LowModel(paths[1])
        if len(whole.inputs) != len(low.whole.inputs) or len(whole.outputs) != len(low.whole.outputs):
            raise Error(f"{paths[1]}: it has other inputs or outputs than {paths[0]}")
        self.low_inputs = whole.inputs if set(whole.inputs) == set(low.whole.inputs) else low.whole.inputs
        self.low_outputs = (
            whole.outputs if set(whole.outputs) == set(low.whole.outputs) else low.whole.outputs
        )
        plain = Settings(settings.device, settings.threads, 0)
        low_samples = [
            dict(zip(self.low_inputs, (one[name] for name in whole.inputs), strict=True)) for one in samples
        ]
        values, low_values = all_values(whole, samples, plain), all_values(low.whole, low_samples, plain, low)
        self.pairing = Pairing(whole, low, values[0], low_values[0])
        if unpaired := [name for name in whole.outputs if name not in self.pairing.roots]:
            raise Error(
                f"{paths[1]}: no output of it has the shape of '{unpaired[0]}' and can be compared with that"
            )
        self.simulation = Simulation(self.pairing, values, settings.device)
        print_diagnostic(
            "note",
            f"measuring each layer on {counted(len(samples), 'sample')}",
        )
        rows = in_parallel(
            lambda layer: measured_row(self.simulation, layer, low_values), self.pairing.layers
        )
        found = [(layer, row) for layer, row in zip(self.pairing.layers, rows, strict=True) if row]
        self.rows: dict[Layer, Row] = dict(sorted(found, key=lambda pair: -pair[1]["effect"]))
        limit = BLAMED["bfloat16" if onnx.TensorProto.BFLOAT16 in low.narrow.values() else "other"]
        for layer, row in self.rows.items():
            row["cause"] = cause_of(row, self.pairing, layer) if row["effect"] > limit else ""
        self.simulated_error = self.simulation.run(self.rows.keys()).error
        self.error = self.real_error(str(paths[1]), self.low_inputs, self.low_outputs, self.simulated_error)

    def real_error(
        self, model: str | bytes, inputs: list[str], outputs: list[str], simulated: float
    ) -> float:
        """Runs a whole model as it would be deployed.

        On a CPU the runtime skips some of the rounding of narrow floats, or cannot run them. The simulated
        error then counts, if it is the worse.
        """
        whole, is_narrow = self.pairing.whole, bool(self.pairing.low.narrow)
        try:
            session = session_of(model, self.settings, log_severity_level=4)
            dtypes = {
                given.name: "float16" if "(float16" in given.type else None for given in session.get_inputs()
            }
            feeds = [
                {
                    new: numpy.asarray(one[name], dtypes[new])
                    for name, new in zip(whole.inputs, inputs, strict=True)
                }
                for one in self.samples
            ]
            results = [dict(zip(whole.outputs, session.run(outputs, feed), strict=True)) for feed in feeds]
        except Exception as error:
            if not is_narrow:
                raise Error(f"onnxruntime: {error}") from error
            return simulated
        real = self.simulation.error_of(results)
        return max(real, simulated) if is_narrow else real

    def mixed(self, kept: list[Layer]) -> Any:
        return mixed_model(self.pairing, self.rows.keys() - kept)

    def checked_error(self, low: frozenset[Layer]) -> float:
        whole = self.pairing.whole
        if len(low) == len(self.rows):
            return self.error
        simulated = self.simulation.run(low).error if self.pairing.low.narrow else 0
        return self.real_error(
            mixed_model(self.pairing, low).SerializeToString(), whole.inputs, whole.outputs, simulated
        )

    def search(self, target: float, most: int) -> tuple[list[Layer], float, list[Row]]:
        """Returns the layers to keep, the error that a real run then has, and the steps that led there."""
        search = Search(
            self.simulation, {layer: row["effect"] for layer, row in self.rows.items()}, self.checked_error
        )
        while search.error > target and search.state.low and len(search.kept) < most:
            search.advance(most - len(search.kept))
            print_diagnostic(
                "note", f"with {counted(len(search.kept), 'layer')} in float, the error is {search.error:.3g}"
            )
        kept, error = search.pruned(target) if search.error <= target else (search.kept, search.error)
        work = self.work_by_layer()
        total = sum(work.values()) or 1
        in_float = sum(amount for layer, amount in work.items() if layer not in self.rows)
        steps: list[dict[str, Any]] = [
            {
                "kept": count,
                "error": reached,
                "float_share": (in_float + sum(work[layer] for layer in search.kept[:count])) / total,
            }
            for count, reached in search.steps
        ]
        return (
            kept,
            error,
            [
                step | {"added": [layer.name for layer in search.kept[last["kept"] : step["kept"]]]}
                for last, step in zip([steps[0], *steps], steps, strict=False)
            ],
        )

    def work_by_layer(self) -> dict[Layer, int]:
        """Counts multiply-adds, at the shapes of the first sample."""
        whole, shapes = (
            self.pairing.whole,
            {name: list(array.shape) for name, array in self.samples[0].items()},
        )
        macs: Counter[str] = Counter()
        with contextlib.suppress(Error):
            for row in ask("stats", path=whole.path, shapes=shapes, table="compute")["rows"]:
                macs[row["name"]] += row["macs"] or 0
        counts = {
            layer: sum(macs[whole.nodes[index].name] for index in layer.float_nodes)
            for layer in self.pairing.layers
        }
        return counts if any(counts.values()) else dict.fromkeys(counts, 1)

    def lists_for_tools(self, kept: list[Layer]) -> dict[str, list[str]]:
        """Spells the list as ONNX Runtime's quantiser and its converter to float16 take it."""
        low, whole = self.pairing.low, self.pairing.whole
        if low.narrow:
            names = [whole.nodes[index].name for layer in kept for index in layer.float_nodes]
            return {
                "node_block_list": list(filter(None, dict.fromkeys(names))),
                "op_block_list": list(dict.fromkeys(layer.type for layer in kept)),
            }
        names = []
        for layer in kept:
            # For dynamic quantisation, the quantiser first makes a MatMul of each Gemm, and renames it.
            is_renamed = any(
                low.nodes[index].name.startswith(f"{layer.name}_MatMul") for index in layer.low_nodes
            )
            names += [layer.name, *[f"{layer.name}_MatMul"] * is_renamed]
        return {"nodes_to_exclude": names}
