"""python -m mutants IRSCOPE [--count N] [--seed N] [FORMAT…], from the folder bench/."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

from . import onnx_format, record_formats, text_formats
from .judges import Judge
from .subject import Editor, Format, Subject

# The formats with the most syntax, or with a judge, get three shares of the mutants, and the others one.
FORMATS = [onnx_format.FORMAT, *text_formats.FORMATS, *record_formats.FORMATS]
LARGE = ("onnx", "hlo", "mlir", "fx")
COLUMNS = ("mutants", "on a pass", "run and unlike", "run and alike", "missed", "harmless", "false alarms")
MOST_TRIES = 200


class Campaign:
    def __init__(self, irscope: str, folder: Path, keep: Path | None) -> None:
        self.irscope, self.folder, self.keep = irscope, folder, keep
        self.judge = Judge()
        self.sound_diff = lru_cache(maxsize=None)(self.diff)
        self.failures = 0

    def diff(self, before: bytes, after: bytes) -> Any:
        """What the diff lists, or None if it cannot read all of a file."""
        paths = [self.folder / "before", self.folder / "after"]
        for path, contents in zip(paths, (before, after), strict=True):
            path.write_bytes(contents)
        done = subprocess.run(
            [self.irscope, "diff", *paths, "--json"], capture_output=True, timeout=60, check=False
        )
        if done.returncode not in (0, 1, 2):
            raise RuntimeError(f"irscope ended with {done.returncode}: {done.stderr.decode()}")
        found = json.loads(done.stdout or "null")
        if found is None or found["partial"]:
            return None
        assert bool(found["changes"] or found["boundary"]) == (done.returncode == 1)
        return found["changes"] + found["boundary"]

    def fail(self, what: str, subject: Subject, edited: bytes) -> None:
        self.failures += 1
        start = len(os.path.commonprefix([subject.contents, edited]))
        print(f"FAILED {self.failures}, {what}: {subject.name}")
        for sign, contents in (("-", subject.contents), ("+", edited)):
            print(f"  {sign} {contents[max(start - 100, 0) : start + 60]!r}")
        if self.keep:
            self.keep.mkdir(parents=True, exist_ok=True)
            for name, kept in (
                ("earlier", subject.earlier),
                ("sound", subject.contents),
                ("edited", edited),
            ):
                (self.keep / f"{self.failures}-{name}").write_bytes(kept or b"")

    def draw(
        self, editors: Mapping[str, Editor], subjects: list[Subject], dice: Random
    ) -> tuple[str, Subject, bytes, Any]:
        """An edit that irscope can read, with its diff. All kinds of edit that apply are equally likely."""
        for _ in range(MOST_TRIES):
            name = dice.choice(sorted(editors))
            for subject in dice.choices(subjects, k=20):
                edited = editors[name](subject.contents, dice)
                found = self.diff(subject.contents, edited) if edited and edited != subject.contents else None
                if edited and found is not None:
                    return name, subject, edited, found
        raise RuntimeError("no edit applies")

    def mutate(self, kind: Format, subjects: list[Subject], dice: Random, tally: Counter[str]) -> None:
        name, subject, mutant, alone = self.draw(kind.mutators, subjects, dice)
        agree = self.judge.agree(kind.judge, subject.contents, mutant)
        tally.update({"mutants": 1, "on a pass": subject.earlier is not None})
        tally.update({"run and unlike": agree is False, "run and alike": agree is True})
        is_hidden = subject.earlier is not None and self.diff(subject.earlier, mutant) == self.sound_diff(
            subject.earlier, subject.contents
        )
        if (not alone or is_hidden) and not agree:
            tally["missed"] += 1
            self.fail(
                f"{kind.name}, {name}, missed {'on its pass' if alone else 'by itself'}", subject, mutant
            )

    def edit_harmlessly(
        self, kind: Format, subjects: list[Subject], dice: Random, tally: Counter[str]
    ) -> None:
        name, subject, edited, found = self.draw(kind.harmless, subjects, dice)
        tally["harmless"] += 1
        if found:
            tally["false alarms"] += 1
            self.fail(f"{kind.name}, {name}, false alarm {json.dumps(found[0])[:400]}", subject, edited)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irscope")
    parser.add_argument("formats", nargs="*", metavar="FORMAT")
    parser.add_argument(
        "--count", type=int, default=10_000, help="of mutants; there are a tenth as many harmless edits"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to save the files of each failure")
    args = parser.parse_intermixed_args()
    shares = {
        it.name: 3 if it.name in LARGE else 1 for it in FORMATS if not args.formats or it.name in args.formats
    }
    tallies = {}
    with tempfile.TemporaryDirectory() as scratch:
        campaign = Campaign(args.irscope, Path(scratch), args.keep)
        for kind in (it for it in FORMATS if it.name in shares):
            subjects, dice = list(kind.subjects()), Random(f"{kind.name} {args.seed}")
            tally = tallies[kind.name] = Counter[str]()
            count = -(-args.count * shares[kind.name] // sum(shares.values()))
            for _ in range(count):
                campaign.mutate(kind, subjects, dice, tally)
            for _ in range(count // 10 + 1 if kind.harmless else 0):
                campaign.edit_harmlessly(kind, subjects, dice, tally)
            if kind.judge and not tally["run and unlike"]:
                sys.exit(f"{kind.name}: the judge told no mutant from its original")
    tallies["all"] = sum(tallies.values(), Counter())
    print(f"{'format':12}", *COLUMNS, sep="  ")
    for name, tally in tallies.items():
        print(f"{name:12}", *(f"{tally[it]:{len(it)},}" for it in COLUMNS), sep="  ")
    sys.exit(campaign.failures > 0)


if __name__ == "__main__":
    main()
