"""Edits a small model that is not ONNX: its stored tensors, the size of its dims, and its names."""

import dataclasses
import io
from collections.abc import Callable

import numpy

from ...errors import Error
from ..reproducer import Reproducer
from .editor import Change, Editor
from .structured import FxEditor, PirEditor, RelaxEditor
from .texts import HloEditor, MlirEditor, RelayEditor


def editor_for(model: Reproducer) -> Editor:
    by_name: dict[str, Callable[[str], Editor]] = {
        "model.hlo": HloEditor,
        "model.mlir": MlirEditor,
        "model.relay": RelayEditor,
    }
    text = model.content.decode()
    if model.name in by_name:
        return by_name[model.name](text)
    if model.name == "model.fx.json":
        return FxEditor(text)
    if model.name == "model.json":
        return (PirEditor if '"base_code"' in text[:64] else RelaxEditor)(text)
    raise Error(f"irscope cannot edit a part such as {model.name}")


def edited(model: Reproducer, change: Change, size: int = 0) -> Reproducer:
    """Changes each stored tensor, but no input. Dims of `size` become small. Raises Error."""
    editor, others = editor_for(model), {}
    editor.change_tensors(change)
    if size:
        editor.shrink(size)
    for name, content in model.others.items():
        file = io.BytesIO()
        numpy.save(file, change(numpy.load(io.BytesIO(content))))
        others[name] = file.getvalue()
    return dataclasses.replace(model, content=editor.spelled().encode(), others=others)


def without_names(model: Reproducer) -> Reproducer:
    editor = editor_for(model)
    names = editor.remove_names()
    inputs = {names.get(name, name): array for name, array in model.inputs.items()}
    return dataclasses.replace(model, content=editor.spelled().encode(), inputs=inputs)
