"""irscope shows what a deep-learning compiler did to a model.

`open` gives stages, ops and values to walk. The other functions mirror the commands, and take a path, a
stage, or a live ONNX ModelProto, TVM IRModule or Paddle Program.
"""

from .errors import Error, InputWarning
from .graph import Compilation, Op, Stage, Value, open
from .guest.passes import capture
from .pictures import Picture, Viewer, draw, view
from .questions import check, compare, diff, find, history, memory, passes, profile, stats, streams
from .results import Change, Comparison, Diff, Event, Memory, OpRef, Profile, Result, Stats, Tensor

__all__ = [
    "Change",
    "Comparison",
    "Compilation",
    "Diff",
    "Error",
    "Event",
    "InputWarning",
    "Memory",
    "Op",
    "OpRef",
    "Picture",
    "Profile",
    "Result",
    "Stage",
    "Stats",
    "Tensor",
    "Value",
    "Viewer",
    "capture",
    "check",
    "compare",
    "diff",
    "draw",
    "find",
    "history",
    "memory",
    "open",
    "passes",
    "profile",
    "stats",
    "streams",
    "view",
]
