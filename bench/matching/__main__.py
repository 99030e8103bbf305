"""Scores irscope's diff against the keys."""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .keys import HELD_OUT

TARGETS = {"found": 0.98, "wrong": 0.002, "fusions": 0.95}


def ask(irscope: str, *words: object) -> Any:
    done = subprocess.run([irscope, *map(str, words), "--json"], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{done.args}: exit {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)


def addresses(irscope: str, path: Path) -> dict[int, str]:
    """What the key calls each op: its name in ONNX, and otherwise its line."""
    found: dict[str, int] = {}
    for op in ask(irscope, "find", path, "type:*")["ops"]:
        line = re.search(r":(\d+):\d+$", op["place"])
        found.setdefault(line[1] if line else op["name"], op["id"])
    return {number: address for address, number in found.items()}


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)

    def share(self, name: str) -> float | None:
        total = self.counts["kept" if name in ("found", "wrong") else f"all {name}"]
        return self.counts[name] / total if total else None


def score_of(irscope: str, folder: Path) -> Score:
    key = json.loads((folder / "key.json").read_text())
    paths = [next(folder.glob(f"{side}.*")) for side in ("before", "after")]
    known = [addresses(irscope, path) for path in paths]
    titles: list[dict[str, str]] = [{}, {}]
    others: list[dict[str, set[str]]] = [{}, {}]  # For each op, those that stand for it in the other graph.
    pairs = {}
    for change in ask(irscope, "diff", *paths, "--all")["changes"]:
        sides = []
        for side, name in enumerate(("before", "after")):
            ops = [op for op in change[name] if op["id"] in known[side]]
            titles[side] |= {known[side][op["id"]]: f"{op['type']}@{op['id']}" for op in ops}
            sides.append({known[side][op["id"]] for op in ops})
        if len(change["before"]) == len(change["after"]) == len(sides[0]) == len(sides[1]) == 1:
            pairs[min(sides[0])] = min(sides[1])
        for side in (0, 1):
            twin = known[1 - side].get(change["twin"]["id"]) if change.get("twin") else None
            others[side] |= dict.fromkeys(sides[side], {twin} if twin else sides[1 - side])

    def told(side: int, ops: Any) -> str:
        return " + ".join(sorted(titles[side].get(op, op) for op in ops)) or "nothing"

    score, taken = Score(), set(pairs.values())
    for old, copies in key["kept"].items():
        is_found = pairs.get(old) in copies
        is_wrong = not is_found and (old in pairs or taken.issuperset(copies))
        score.counts.update(kept=1, found=is_found, wrong=is_wrong)
        if not is_found:
            score.misses.append(
                f"{'wrong' if is_wrong else 'lost'}: {told(0, [old])} is {told(1, copies)}, "
                f"not {told(1, others[0].get(old, []))[:150]}"
            )
    for group in key["groups"]:
        wanted = [set(group["before"]), set(group["after"])]
        got = [
            {op for other in wanted[1 - side] for op in others[1 - side].get(other, [])}
            & {*key["compute"][side]}
            for side in (0, 1)
        ]
        is_right = got[0] == wanted[0] and (group["is_region"] or got[1] == wanted[1])
        name = "fusions" if max(map(len, wanted)) > 1 else "others"
        score.counts.update({f"all {name}": 1, name: is_right})
        if not is_right:
            score.misses.append(
                f"{name}: {told(0, wanted[0])} → {told(1, wanted[1])}, "
                f"not {told(0, got[0])[:200]} → {told(1, got[1])[:200]}"
            )
    score.counts["pairs"] = 1
    return score


def row_of(title: str, score: Score) -> str:
    shares = {name: score.share(name) for name in ("found", "wrong", "fusions", "others")}
    cells = {name: "" if share is None else f"{share:.4f}" for name, share in shares.items()}
    counts = score.counts
    return (
        f"| {title:13} | {counts['pairs']:3} | {counts['kept']:6} | {cells['found']:6} | {cells['wrong']:6} "
        f"| {counts['all fusions']:5} | {cells['fusions']:6} "
        f"| {counts['all others']:5} | {cells['others']:6} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irscope")
    parser.add_argument("pairs", type=Path, help="the folder that the make_* modules filled")
    parser.add_argument(
        "--held-out", action="store_true", help="score the third that is set aside, as totals"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="only the pairs whose folders match")
    parser.add_argument(
        "--misses", type=int, default=0, metavar="N", help="list N misses of each tuning pair"
    )
    args = parser.parse_args()
    folders = [
        folder
        for folder in sorted(path.parent for path in args.pairs.glob("*/key.json"))
        if (folder.name.split("-")[1] in HELD_OUT) == args.held_out and re.search(args.only, folder.name)
    ]
    totals: dict[str, Score] = {}
    with ThreadPoolExecutor(2) as pool:
        for folder, score in zip(
            folders, pool.map(lambda path: score_of(args.irscope, path), folders), strict=True
        ):
            for title in (folder.name.split("-")[0], "~all"):
                totals.setdefault(title, Score()).counts.update(score.counts)
            if args.misses and score.misses and not args.held_out:
                print(row_of(folder.name, score), *score.misses[: args.misses], sep="\n    ")
    print("| Compiler | Pairs | Kept ops | Found | Wrong | Fusions | Exact | Other rewrites | Exact |")
    for title, score in sorted(totals.items()):
        print(row_of(title.lstrip("~"), score))
    for name, target in TARGETS.items():
        share = totals["~all"].share(name)
        if share is not None and (share > target if name == "wrong" else share < target):
            sys.exit(f"{name}: {share:.4f} misses the target of {target}")


if __name__ == "__main__":
    main()
