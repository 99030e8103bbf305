"""Cuts ops out of a stage, as a valid model in the stage's own format. No framework is needed."""

from collections.abc import Callable

from ...errors import Error
from ...graph import Stage
from .cutter import Cutter
from .hlo import HloCutter
from .mlir import MlirCutter
from .pir import PirCutter
from .tvm import RelaxCutter, RelayCutter

CUTTERS: dict[str, Callable[[Stage], Cutter]] = {
    "hlo": HloCutter,
    "mlir": MlirCutter,
    "relay": RelayCutter,
    "relax": RelaxCutter,
    "pir-json": PirCutter,
}


def cutter_for(stage: Stage) -> Cutter:
    """ONNX has a cutter of its own, in onnx_parts.py, since it needs the package onnx."""
    if stage.format not in CUTTERS:
        raise Error(
            f"{stage.path}: irscope cuts ONNX, HLO, MLIR, Relay, Relax and PIR's JSON, "
            f"and this is {stage.format}"
        )
    if stage.partial:
        raise Error(f"{stage.warnings[0]}\nthe graph is partial, so no part of it is known to be valid")
    return CUTTERS[stage.format](stage)
