"""Writes a reduced failure as a packed case, with a script that shows it without irscope."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from ..guest import arrays
from .case import DEFAULT_MAXERR, Case, write_case
from .scripts import script_for
from .trials import Runner


@dataclass
class Reproducer:
    name: str
    """The name of the model's file, whose suffix tells its format."""
    content: bytes
    types: list[str]
    """The types of its ops."""
    inputs: arrays.Tensors
    expected: arrays.Tensors
    others: dict[str, bytes] = field(default_factory=dict)
    """The files that the model needs beside it."""

    def write_files(self, folder: Path) -> Path:
        """Lays it out as a case has it, and returns the model."""
        shutil.rmtree(folder, ignore_errors=True)
        arrays.save(self.inputs, folder / "0/inputs")
        arrays.save(self.expected, folder / "0/outputs")
        (folder / "model").mkdir()
        for name, content in {self.name: self.content, **self.others}.items():
            (folder / "model" / name).write_bytes(content)
        return folder / "model" / self.name


def script_beside(case: Path) -> Path:
    return case.with_name(case.name + ".py")


def write_reproducer(found: Reproducer, target: Path, runner: Runner, maxerr: float | None) -> None:
    """A name with the model's own suffix gets the model alone. `runner` is the case's runtime."""
    if target.suffix == Path(found.name).suffix:
        target.write_bytes(found.content)
        return
    limit = DEFAULT_MAXERR if maxerr is None else maxerr
    settings = runner.settings
    case = Case(
        f"model/{found.name}",
        runner.name,
        runner.runtime.version,
        1,
        limit,
        settings["level"],
        settings["options"],
    )
    with tempfile.TemporaryDirectory(prefix="irscope-") as name:
        folder = Path(name, "case")
        script = script_for(case, found.write_files(folder))
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        write_case(case, {path.relative_to(folder).as_posix(): path for path in files}, target)
    if script:
        script_beside(target).write_text(script, encoding="utf-8")
