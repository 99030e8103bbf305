"""What the campaign needs to know of a format."""

import gzip
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from random import Random

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"

# An editor gives the edited file, or None if the place that it drew has nothing for it to edit.
Editor = Callable[[bytes, Random], bytes | None]


@dataclass
class Subject:
    name: str
    contents: bytes
    earlier: bytes | None = None  # The graph before the pass that made this one.


@dataclass
class Format:
    name: str
    subjects: Callable[[], Sequence[Subject]]
    mutators: Mapping[str, Editor]
    harmless: Mapping[str, Editor] = field(default_factory=dict)  # These must give no change.
    judge: str = ""  # The function of judges.py that runs the format.


def read(path: Path) -> bytes:
    """Without the colours that a compressed log may have."""
    return (
        re.sub(rb"\x1b\[\d+m", b"", gzip.decompress(path.read_bytes()))
        if path.suffix == ".gz"
        else path.read_bytes()
    )


def files(*patterns: str) -> list[Subject]:
    paths = [path for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]
    return [Subject(str(path.relative_to(FIXTURES)), read(path)) for path in paths]


def in_series(stages: Sequence[Subject]) -> list[Subject]:
    """Each stage that differs from the one before it, with that one."""
    pairs = [(a, b) for a, b in pairwise(stages) if a.contents != b.contents]
    return [Subject(b.name, b.contents, a.contents) for a, b in pairs]


def stages_of_log(name: str, banner: str, having: str) -> list[Subject]:
    """The pieces between the banners that have this text."""
    pieces = re.split(banner, read(FIXTURES / name).decode(), flags=re.MULTILINE)
    return in_series(
        [
            Subject(f"{name}, dump {i}", it.strip("\n").encode() + b"\n")
            for i, it in enumerate(pieces)
            if having in it
        ]
    )
