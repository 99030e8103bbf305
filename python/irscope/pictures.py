"""Pictures and the viewer."""

from __future__ import annotations

import html
import os
import tempfile
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path

from ._call import call
from .graph import Compilation, Source, Stage, compilation_of, stage_of
from .questions import FilePath, reading


@dataclass
class Picture:
    """A notebook shows it inline."""

    svg: str = field(repr=False)
    """Empty if it was written to a file of another kind."""

    def _repr_svg_(self) -> str | None:
        return self.svg or None


def draw(
    source: Source, output: FilePath | None = None, *, before: Source | None = None, **options: object
) -> Picture:
    """Draws a graph, or with `before`, what changed since that one.

    Further keywords are the command's flags.
    """
    stage = stage_of(source) if "stage" not in options else compilation_of(source)[str(options.pop("stage"))]
    stages = [stage] if before is None else [stage_of(before), stage]
    with tempfile.TemporaryDirectory(prefix="irscope-") as folder:
        path = Path(folder, "picture.svg") if output is None else Path(output)
        flags = reading(stage, with_shapes=True) | options | {"output": os.fspath(path)}
        call("draw" if before is None else "diff", [it.address for it in stages], flags)
        return Picture(path.read_text("utf-8") if path.suffix.lower() == ".svg" else "")


class Viewer:
    """Serves from threads of its own until `close`, the end of a `with`, or the end of the process."""

    _open: set[Viewer] = set()

    def __init__(self, compilation: Compilation, opens_browser: bool) -> None:
        self._compilation = compilation
        self.url, once_only = compilation._core.serve()
        Viewer._open.add(self)
        if opens_browser:
            webbrowser.open(once_only)

    def close(self) -> None:
        self._compilation._core.stop()
        Viewer._open.discard(self)

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank" rel="noreferrer">Open irscope</a>'


def view(*sources: Source, browser: bool = True, **options: object) -> Viewer:
    """Opens the viewer and returns at once.

    Further keywords are the command's flags, such as `port` and `profile`.
    """
    opened = [it for it in sources if isinstance(it, Stage | Compilation)]
    inherited = compilation_of(opened[0]).options if opened else {}
    paths = [path for it in sources for path in (it.paths if isinstance(it, Compilation) else [it])]
    compilation = Compilation(paths, inherited | options)
    compilation._sources = sources
    return Viewer(compilation, browser)
