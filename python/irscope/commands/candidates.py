"""Lists the steps that `bisect` chooses among: a dump's stages, or a model with ever more passes on."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import Error
from ..graph import Compilation, Stage
from .stage_files import StageFiles
from .trials import Runner


@dataclass
class Candidate:
    index: int
    name: str
    write: Callable[[], Path] | None
    """It is None for a stage that is known not to run."""
    interface: str = ""
    stage: Stage | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    @functools.cached_property
    def model(self) -> Path:
        assert self.write
        return self.write()

    def __str__(self) -> str:
        return f"{'stage' if self.stage else 'step'} {self.index} ({self.name})"


def stages_of(compilation: Compilation, scratch: Path, must_run: bool) -> list[Candidate]:
    """Of several stages in a row that are the same model, only the first is listed."""
    files = StageFiles(compilation, scratch)
    found = [(stage, files.file_of(stage, must_run)) for stage in compilation]
    candidates = []
    for _, same in itertools.groupby(found, lambda pair: pair[1].identity if pair[1] else pair[0]):
        stage, file = next(same)
        candidates.append(
            Candidate(
                stage.index, stage.name, file.write if file else None, file.interface if file else "", stage
            )
        )
    return candidates


def switched_passes(model: Path, runner: Runner, level: int) -> list[Candidate]:
    """In the first step the optimiser is off. In the second it is on, but all its listed passes are off."""
    runner.load(model, {"level": level})
    passes = runner.runtime.ask("passes")
    if not passes:
        raise Error(f"{runner.name} names no pass that it runs at this level, so none can be switched off")
    steps: list[tuple[str, dict[str, Any]]] = [("no optimisation", {"level": 0})]
    for count, name in enumerate(["what cannot be switched off", *passes]):
        steps.append((name, {"level": level, "passes_off": passes[count:]}))
    return [
        Candidate(index, name, lambda: model, settings=settings)
        for index, (name, settings) in enumerate(steps)
    ]
