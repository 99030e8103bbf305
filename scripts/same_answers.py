"""Checks that two builds of irscope answer alike: same_answers.py 'COMMAND' 'OTHER COMMAND'

It asks about the examples, and about a corpus of real dumps if one lies beside the checkout.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CORPUS = ROOT.parent / "shared/corpus"
PICTURE = "picture.svg"


def questions() -> Iterator[list[str | Path]]:
    graphs, series = [ROOT / "examples/decoder.relay"], [ROOT / "examples/passes"]
    if CORPUS.exists():
        names = json.loads((CORPUS / "truth.json").read_text())
        paths = [CORPUS / name for name in names if (CORPUS / name).is_file()]
        graphs += [path for path in paths if "hpa_2020_all_stages" not in path.parts]
        series += [
            CORPUS / "ge/hpa_2020_all_stages",
            CORPUS / "onnx/llama12_passes",
            CORPUS / "onnx/llama12_nameless",
        ]
        yield ["profile", CORPUS / "onnx/llama2_extended.profile.json", "--json"]
        yield ["compare", *sorted((CORPUS / "onnx/llama2_fault").glob("*.npz")), "--json"]
    for graph in graphs:
        yield from ([command, graph, "--json"] for command in ("info", "stats", "memory", "check"))
        yield ["draw", graph, "-o", PICTURE]
    for path in series:
        yield ["passes", path, "--json"]
        yield ["diff", path, "--stage", "last", "--json"]


def answer(program: str, question: list[str | Path]) -> tuple[int, bytes, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([*shlex.split(program), *question], capture_output=True, cwd=folder)
        picture = Path(folder, PICTURE)
        return done.returncode, done.stdout + (picture.read_bytes() if picture.exists() else b""), done.stderr


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    asked = list(questions())
    with ThreadPoolExecutor(2) as pool:
        pairs = list(
            pool.map(lambda question: [answer(program, question) for program in sys.argv[1:]], asked)
        )
    different = [question for question, (one, other) in zip(asked, pairs, strict=True) if one != other]
    for question in different:
        print("they differ on:", *question)
    refused = sum(one[0] not in (0, 1) for one, _ in pairs)
    print(f"{len(asked) - len(different)} of {len(asked)} answers are the same; {refused} are errors")
    sys.exit(bool(different) or 2 * refused > len(asked))


if __name__ == "__main__":
    main()
