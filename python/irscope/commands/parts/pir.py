"""Cuts a program of Paddle's in PIR's JSON. A parameter becomes an input too."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import Error
from ...graph import Op, Stage, Value
from .cutter import Part, blocks_of, dims_of, owners_of

Entry = dict[str, Any]
SOURCES = ("p", "0.parameter", "0.constant", "1.data", "1.feed")


def results_of(entry: Entry) -> list[Entry]:
    return [entry["O"]] if isinstance(entry["O"], dict) else list(entry["O"])


def operands_of(entry: Entry) -> Iterator[int]:
    """Yields the ids of the values that an op uses, in its regions too."""
    yield from (operand["%"] for operand in entry.get("I", []))
    for region in entry.get("regions", []):
        for block in region["blocks"]:
            for inner in block["ops"]:
                yield from operands_of(inner)


def attributes(**given: tuple[str, Any]) -> list[Entry]:
    return [{"AT": {"#": kind, "D": content}, "N": name} for name, (kind, content) in given.items()]


def flags(**given: bool) -> list[Entry]:
    return attributes(**{name: ("0.a_array", [{"#": "0.a_bool", "D": flag}]) for name, flag in given.items()})


class PirCutter:
    suffix = ".json"

    def __init__(self, stage: Stage) -> None:
        self.model = json.loads(stage._call("text", 0).extra)
        self.block = self.model["program"]["regions"][0]["blocks"][0]
        self.entries: list[Entry] = self.block["ops"]
        self.ops = blocks_of(stage)[0]
        self.results = {result["%"]: result for entry in self.entries for result in results_of(entry)}
        self.producers = {
            result["%"]: index for index, entry in enumerate(self.entries) for result in results_of(entry)
        }
        self.values = {
            result["%"]: value
            for entry, op in zip(self.entries, self.ops, strict=True)
            for result, value in zip(results_of(entry), op.results, strict=False)
        }

    def kept_for(self, picked: set[int]) -> list[int]:
        """Constants and lists go with their users, and the members of a list with its producer."""
        kept = set(picked)
        for index, entry in enumerate(self.entries):
            if entry["#"] in ("0.split", "0.slice"):
                kept = kept | {index} if self.producers[entry["I"][0]["%"]] in kept else kept - {index}
        for index in reversed(range(len(self.entries))):
            for producer in (
                self.producers.get(used) for used in operands_of(self.entries[index]) if index in kept
            ):
                entry = self.entries[producer] if producer is not None else {"#": "p"}
                if (
                    producer is not None
                    and entry["#"] not in SOURCES
                    and (entry["#"] == "0.combine" or not entry["I"])
                ):
                    kept.add(producer)
        return sorted(kept)

    def data_op(self, name: str, number: int) -> Entry:
        value = self.values[number]
        dims = [dim if isinstance(dim, int) else -1 for dim in dims_of(value, f"%{number}")]
        given = attributes(
            name=("0.a_str", name),
            shape=("1.a_intarray", dims),
            dtype=("1.a_dtype", value.dtype),
            place=("1.a_place", [0, 0, ""]),
        )
        return {
            "#": "1.data",
            "A": given,
            "I": [],
            "O": [self.results[number]],
            "OA": flags(stop_gradient=True),
        }

    def fetch_op(self, column: int, number: int) -> Entry:
        result = {"%": self.unused_id + column, "TT": self.results[number]["TT"]}
        given = attributes(name=("0.a_str", f"output_{column}"), col=("0.a_i32", column))
        return {
            "#": "1.fetch",
            "A": given,
            "I": [{"%": number}],
            "O": [result],
            "OA": flags(persistable=True, stop_gradient=True),
        }

    @property
    def unused_id(self) -> int:
        return len(self.ops[0].stage.values) + int(max(self.results)) + 1

    def cut(self, ops: Iterable[Op]) -> Part:
        outermost = {owners_of(op)[-1] for op in ops}
        picked = {
            index
            for index, (entry, op) in enumerate(zip(self.entries, self.ops, strict=True))
            if op in outermost
            and entry.get("I")
            and entry["#"] not in ("1.fetch", "0.combine", "0.shadow_output")
        }
        kept = self.kept_for(picked)
        if not picked & set(kept):
            raise Error("the flags pick no op but inputs and constants")
        used = dict.fromkeys(number for index in kept for number in operands_of(self.entries[index]))
        wanted = {
            number
            for index, entry in enumerate(self.entries)
            if index not in kept
            for number in operands_of(entry)
        }
        outputs = []
        for entry in (self.entries[index] for index in kept if self.entries[index]["I"]):
            tensors = [result["%"] for result in results_of(entry) if result["TT"]["#"] == "0.t_dtensor"]
            leaving = [number for number in tensors if number in wanted]
            outputs += leaving if leaving or used.keys() & tensors else tensors[:1]
        cut = {
            f"input_{index}": number
            for index, number in enumerate(
                number for number in used if number in self.producers and self.producers[number] not in kept
            )
        }
        self.block["ops"] = [
            *(self.data_op(name, number) for name, number in cut.items()),
            *(self.entries[index] for index in kept),
            *(self.fetch_op(column, number) for column, number in enumerate(outputs)),
        ]
        inputs: dict[str, Value | None] = {name: self.values[number] for name, number in cut.items()}
        text = json.dumps(self.model, separators=(",", ":"))
        return Part(
            text,
            len(picked),
            inputs,
            {f"output_{column}": self.values[number] for column, number in enumerate(outputs)},
        )
