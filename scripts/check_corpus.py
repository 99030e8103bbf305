"""Holds irscope against the real files in a shared folder: counts, geometry, operands, DOT and diffs."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

GE_STAGES = "ge/hpa_2020_all_stages"
# Of the 37 stages that are nearly alike, the first, the largest and the last are drawn.
LIKE_STAGES = r"hpa_2020_all_stages/(?!ge_proto_000(01|23|37))"


@dataclass
class Checker:
    irscope: str
    shared: Path

    def run(self, *words: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=300)
        if done.returncode not in statuses:
            raise AssertionError(f"{' '.join(map(str, words))}: {done.stdout[-2000:]}{done.stderr[-500:]}")
        return done.stdout

    def ask(self, command: str, name: str, *flags: str) -> Any:
        path = self.shared / "corpus" / name
        return json.loads(self.run(self.irscope, command, path, *flags, "--json", statuses=(0, 1)))

    def counts(self) -> None:
        self.run(
            sys.executable,
            self.shared / "tools/check-corpus",
            self.irscope,
            "--commands=info,stats,streams,profile",
        )

    def picture(self, name: str) -> None:
        """No fault in the geometry, every operand in sight, and DOT that Graphviz lays out."""
        with tempfile.TemporaryDirectory() as folder:
            geometry, dot = Path(folder, "g.json"), Path(folder, "g.dot")
            draw = partial(self.run, self.irscope, "draw", self.shared / "corpus" / name, "-o")
            for flags in ([], ["--direction", "right"], ["--expand", "all"]):
                draw(geometry, *flags)
                self.run(sys.executable, self.shared / "tools/score-layout", geometry)
            self.operands(name, json.loads(geometry.read_text()))
            draw(dot)
            self.run("dot", "-Tplain", dot)

    def operands(self, name: str, geometry: Any) -> None:
        """Where there is no frame and no other function, the drawn slots are exactly the file's operands."""
        nodes, info = geometry["nodes"], self.ask("info", name)
        if any(n["kind"] == "frame" and n["op"] is not None for n in nodes) or info["functions"] > 0:
            return
        slots = {(e["to"], e["slot"]) for e in geometry["edges"] if e["slot"] is not None}
        slots |= {(n["id"], row["slot"]) for n in nodes for row in n["rows"]}
        drawn = sum(nodes[node]["op"] is not None for node, _ in slots)
        wanted = info["operands"]
        assert drawn == wanted, f"{drawn} operands are drawn, of {wanted}"

    def beside_dot(self, name: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            geometry = Path(folder, "g.json")
            flags = ["--expand", "all", "--group", "none", "--edge-labels", "none"]
            self.run(self.irscope, "draw", self.shared / "corpus" / name, "-o", geometry, *flags)
            report = json.loads(
                self.run(sys.executable, self.shared / "tools/score-layout", geometry, "--vs-dot")
            )
        ours, dot = report["ours"], report["dot"]
        assert ours["width"] * ours["height"] <= 1.5 * dot["width"] * dot["height"], report
        assert ours["crossings"] + 5 <= 1.5 * (dot["crossings"] + 5), report

    def summary(self, name: str, *flags: str) -> dict[str, int]:
        return {line["pattern"]: line["count"] for line in self.ask("diff", name, *flags)["summary"]}

    def visutvm(self, case: str) -> Any:
        after = self.shared / f"corpus/tvm/visutvm_{case}_ap.txt"
        return self.ask("diff", f"tvm/visutvm_{case}_bp.txt", str(after), "--all")

    def relay_passes(self) -> None:
        for case in ("example_fo", "resnet18_fo"):
            for change in self.visutvm(case)["changes"]:
                assert [detail["aspect"] for detail in change["details"]] == ["region"], change
        kinds = [(c["kind"], c["before"][0]["type"]) for c in self.visutvm("custom_net_fc")["changes"]]
        assert sorted(it for it in kinds if it[0] != "same") == [
            ("removed", "add"),
            ("removed", "multiply"),
        ], kinds
        summary = self.visutvm("tvm_mc_case2")["summary"]
        assert summary == [{"count": 2, "pattern": "add + subtract + multiply moved into add_sub_mul"}], (
            summary
        )

    def ge_passes(self) -> None:
        assert len(self.ask("passes", GE_STAGES)["stages"]) == 37
        chosen = {pattern.split()[0] for pattern in self.summary(f"{GE_STAGES}@00019")}
        assert {"dtype", "layout"} <= chosen, chosen
        fused = self.summary(f"{GE_STAGES}@00023")
        wanted = {
            "Conv2D + LeakyRelu → Conv2D": 24,
            "Conv2D + Sigmoid → Conv2D": 1,
            "Cast added": 52,
            "TransData added": 31,
        }
        assert wanted.items() <= fused.items(), fused
        folded = self.summary(f"{GE_STAGES}@00024")
        assert folded == {"Const + TransData + Cast → Const": 25, "Const + Cast → Const": 25}, folded
        streams = self.summary(f"{GE_STAGES}@00030")
        assert list(streams) == ["stream 0 → -1"], streams

    def ge_histories(self) -> None:
        last = self.ask("history", GE_STAGES, "relu1_1")["events"][-1]
        assert (last["name"], last["after"][0]["name"]) == ("Build", "conv1_1relu1_1"), last
        first = self.ask("history", GE_STAGES, "dynamic_const_124")["events"][0]
        assert (first["stage"], first["after"][0]["name"]) == (0, "dynamic_const_0"), first
        added = self.ask("history", GE_STAGES, "trans_Cast_0")["events"][0]
        assert added["cause"]["number"] == "00019", added

    def stream_faults(self) -> None:
        def faults(path: Path) -> list[tuple[str, str]]:
            found = json.loads(self.run(self.irscope, "check", path, "--json", statuses=(0, 1)))["findings"]
            return [(it["rule"], it["ops"][0]["name"]) for it in found if it["severity"] == "fault"]

        unet = self.shared / "corpus/ge/unet_init_2020/ge_proto_00001_AfterInsertEventNodes.txt"
        assert faults(unet) == faults(self.shared / "corpus/ge/atc_json/test.om.json") == []
        for event, rules in ((21, ["dangling", "unordered", "unpaired"]), (0, ["dangling", "unpaired"])):
            with tempfile.TemporaryDirectory() as folder:
                recv = rf'^  op \{{\n    name: "_Recv_{event}"\n.*?^  \}}\n'
                damaged = Path(folder, "g.txt")
                damaged.write_text(re.sub(recv, "", unet.read_text(), count=1, flags=re.S | re.M))
                found = faults(damaged)
            assert sorted({rule for rule, _ in found}) == rules, found
            assert ("unpaired", f"_Send_{event}") in found, found

    def lanes(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name in ("ge/unet_init_2020@0", "ge/atc_json/test.om.json"):
                self.run(
                    self.irscope,
                    "draw",
                    self.shared / "corpus" / name,
                    "--group",
                    "stream",
                    "-o",
                    Path(folder, "g.json"),
                )
                self.run(sys.executable, self.shared / "tools/score-layout", Path(folder, "g.json"))

    def costs(self) -> None:
        """Two spellings of one model agree, and a late GE stage gets its windows from an earlier one."""
        shape = ("--shape", "x=1x3x488x488")
        slanets = [
            self.ask("stats", f"paddle/slanet_{it}", *shape)
            for it in ("while_if.json", "legacy_subblocks.pdmodel")
        ]
        assert slanets[0]["macs"] == slanets[1]["macs"] > 0 and slanets[0]["uncounted"] == {}, slanets[0][
            "macs"
        ]
        stages = [self.ask("stats", f"{GE_STAGES}@{it}") for it in (0, 10, 36)]
        fields = [[row["receptive_field"] for row in it["rows"] if row["type"] == "Conv2D"] for it in stages]
        assert len({it["macs"] for it in stages}) == 1, [it["macs"] for it in stages]
        assert sorted(fields[0]) == sorted(fields[2]) and "unknown" not in fields[2], fields

    def planted_fault(self) -> None:
        folder = self.shared / "corpus/onnx/llama2_fault"
        fault = json.loads((folder / "fault.json").read_text())
        words: list[str | Path] = [
            folder / "expect.npz",
            folder / "actual.npz",
            "--graph",
            folder / fault["graph"],
            "--json",
        ]
        roots = json.loads(self.run(self.irscope, "compare", *words, statuses=(1,)))["roots"]
        assert [op["name"] for op in roots] == fault["roots"], roots

    def nameless(self) -> None:
        pair = self.shared / "corpus/onnx/llama12_nameless"
        score = json.loads(self.run(sys.executable, self.shared / "tools/score-diff", self.irscope, pair))
        assert score["found"] >= 0.99 and score["wrong"] <= 0.002 and score["fused"] >= 0.95, score

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        checks = (self.counts, self.relay_passes, self.ge_passes, self.ge_histories, self.nameless)
        for check in (*checks, self.stream_faults, self.lanes, self.costs, self.planted_fault):
            yield check.__name__, check
        for name, facts in json.loads((self.shared / "corpus/truth.json").read_text()).items():
            is_graph = ("ops" in facts or "stages" in facts) and (self.shared / "corpus" / name).is_file()
            if is_graph and not re.search(LIKE_STAGES, name):
                yield f"picture of {name}", partial(self.picture, name)
        for name in ("onnx/resnet50.onnx", "onnx/llama2_passes/0_exported.onnx"):
            yield f"{name} beside dot", partial(self.beside_dot, name)


def fails(check: tuple[str, Callable[[], None]]) -> bool:
    try:
        check[1]()
    except (AssertionError, subprocess.TimeoutExpired) as error:
        print(f"FAILED {check[0]}: {error}", flush=True)
        return True
    return False


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: check_corpus.py IRSCOPE SHARED_FOLDER")
    checker = Checker(sys.argv[1], Path(sys.argv[2]))
    with ThreadPoolExecutor(2) as pool:
        failures = list(pool.map(fails, checker.checks()))
    print(f"corpus: {failures.count(False)} passed, {failures.count(True)} failed")
    sys.exit(any(failures))


if __name__ == "__main__":
    main()
