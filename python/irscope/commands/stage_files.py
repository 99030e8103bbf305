"""Gives a stage of a compilation as a file that a runtime, or a command of the user's, can load."""

import functools
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Error
from ..graph import Compilation, Stage
from ..guest import digests, runnable

SUFFIXES = {"hlo": ".hlo", "mlir": ".mlir", "onnx": ".onnx", "relay": ".relay", "relax": ".py", "fx": ".py"}


@dataclass
class StageFile:
    identity: str
    """It is equal for stages that are the same model."""
    write: Callable[[], Path]
    interface: str = ""
    """Stages with different interfaces differ in their inputs or outputs, and so cannot be compared."""


@functools.cache
def recording_of(folder: Path) -> tuple[runnable.Store | None, list[dict[str, Any]]]:
    """A recording has its stages at most one folder down."""
    for top in (folder, folder.parent):
        if (top / runnable.FOLDER).is_dir():
            return runnable.Store(top), runnable.Store(top).entries()
    return None, []


class StageFiles:
    def __init__(self, compilation: Compilation, scratch: Path) -> None:
        self.scratch = scratch
        self.logs = {
            path for path, count in Counter(stage.path for stage in compilation.stages).items() if count > 1
        }

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def recorded(
        self, stage: Stage, store: runnable.Store, entries: list[dict[str, Any]]
    ) -> StageFile | None:
        path = Path(stage.path).absolute()
        name, (offset, _) = path.relative_to(store.folder.parent).as_posix(), stage._text
        entry = next(
            (one for one in entries if one["file"] == name and one["begin"] <= offset < one["end"]), None
        )
        if entry is None:
            return None
        with path.open("rb") as file:
            file.seek(entry["begin"])
            if digests.digest_of("", file.read(entry["end"] - entry["begin"])) != entry["digest"]:
                raise Error(
                    f"{stage.path} has changed since it was recorded, so what would run is not what it shows"
                )
        return StageFile(
            entry["files"], lambda: store.write_files(entry["files"], self.new_folder()), entry["interface"]
        )

    def written(self, stage: Stage, store: runnable.Store | None) -> Path:
        text, path = stage._text[1], self.new_folder() / f"stage{SUFFIXES.get(stage.format, '.txt')}"
        path.write_bytes(digests.restore_hlo(text, store.get) if store else text)
        return path

    def file_of(self, stage: Stage, must_run: bool) -> StageFile | None:
        """Returns None for a stage that is known not to run, unless any file with its text will do."""
        path = Path(stage.path)
        store, entries = recording_of(path.absolute().parent)
        if store and entries and (found := self.recorded(stage, store, entries)):
            return found
        is_own_file = path.is_file() and stage.path not in self.logs
        if is_own_file and not store and path.suffix not in (".gz", ".xz", ".zst", ".bz2"):
            # XLA's dumps are whole in themselves. Another file may have its weights beside it.
            is_whole = path.name.startswith("module_")
            return StageFile(
                digests.digest_of("", path.read_bytes()) if is_whole else stage.path, lambda: path
            )
        if must_run and stage.format not in ("hlo", "mlir", "onnx") and (entries or stage.format != "relay"):
            return None
        return StageFile(digests.digest_of("", stage._text[1]), lambda: self.written(stage, store))


def model_file(path: Path, graph_id: str | None, scratch: Path, must_run: bool = True) -> Path:
    """Returns a file as it is. For a folder or for PATH@STAGE, it writes the stage into `scratch`."""
    if path.is_file() and not (path.parent / runnable.MANIFEST).exists():
        return path
    if not path.exists() and "@" not in path.name:
        path.stat()
    compilation = Compilation([path], {"graph_id": graph_id})
    found = StageFiles(compilation, scratch).file_of(compilation.last, must_run)
    if found is None:
        raise Error(
            f"{path}: stage {compilation.last.index} ({compilation.last.name}) cannot be run. "
            "It is either lowered too far, "
            "or not from `irscope record --passes`; PATH@STAGE picks another"
        )
    return found.write()
