"""Edits the formats that are JSON: Paddle's PIR, a Relax module of `tvm.ir.save_json`, and irscope's FX."""

import base64
import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy

from ...errors import Error
from ..variants import SMALL_DIM
from .editor import Change, Editor, Numbering, numpy_dtype, small_dims

Entry = dict[str, Any]


def objects_in(value: Any) -> Iterator[Entry]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


class JsonEditor(Editor):
    def __init__(self, text: str) -> None:
        self.model = json.loads(text)

    def spelled(self) -> str:
        return json.dumps(self.model, separators=(",", ":"))


class PirEditor(JsonEditor):
    def change_tensors(self, change: Change) -> None:
        """The cutter has made an input of each parameter, which leaves the ops that assign a literal."""
        for op in (entry for entry in objects_in(self.model) if "assign_value" in str(entry.get("#"))):
            given = {attribute["N"]: attribute["AT"] for attribute in op["A"]}
            items, dims = given["values"]["D"], [dim["D"] for dim in given["shape"]["D"]]
            array = numpy.array([item["D"] for item in items], numpy_dtype(given["dtype"]["D"]))
            new = change(array.reshape(dims)).ravel().tolist()
            given["values"]["D"] = [items[0] | {"D": type(items[0]["D"])(number)} for number in new]

    def shrink(self, size: int) -> None:
        for entry in objects_in(self.model):
            if entry.get("#") == "0.t_dtensor":
                entry["D"][1] = small_dims(entry["D"][1], size)
            elif entry.get("N") == "shape" and entry["AT"]["#"] == "1.a_intarray":
                entry["AT"]["D"] = small_dims(entry["AT"]["D"], size)

    def remove_names(self) -> dict[str, str]:
        for entry in (entry for entry in objects_in(self.model) if "A" in entry):
            for key in entry.keys() & {"A", "OA"}:
                entry[key] = [
                    attribute
                    for attribute in entry[key]
                    if attribute["N"] not in ("struct_name", "op_callstack", "op_namescope")
                ]
        return {}


class RelaxEditor(JsonEditor):
    """Each object is a node of one list, and its fields are indices into that."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        if "root_index" not in self.model:
            raise Error("irscope cannot edit the JSON of this older TVM")
        self.nodes: list[Entry] = self.model["nodes"]

    def data_of(self, *kinds: str) -> list[Any]:
        return [node["data"] for node in self.nodes if node["type"].rpartition(".")[2] in kinds]

    def change_tensors(self, change: Change) -> None:
        """A tensor is saved as 24 bytes of heading, its rank, its dtype, its dims, its size and its bytes."""
        for node in (node for node in self.nodes if node["type"] == "ffi.Tensor"):
            saved = base64.b64decode(node["data"])
            rank, code, bits = struct.unpack_from("<iBB", saved, 24)
            kind = {0: "int", 1: "uint", 2: "float"}.get(code, f"code {code}, bits ")
            dtype = numpy_dtype("bool" if code == 6 or bits == 1 else f"{kind}{bits}")
            dims = struct.unpack_from(f"<{rank}q", saved, 32)
            array = change(numpy.frombuffer(saved, dtype, offset=40 + 8 * rank).reshape(dims))
            sizes = struct.pack(f"<{rank + 1}q", *array.shape, array.nbytes)
            node["data"] = base64.b64encode(saved[:32] + sizes + array.tobytes()).decode()

    def shrink(self, size: int) -> None:
        if self.data_of("PrimFunc"):
            raise Error("the loops of TIR have their sizes built in")
        self.nodes.append({"type": "int", "data": SMALL_DIM})
        for shape in self.data_of("ShapeExpr", "ShapeType"):
            for dim in (self.nodes[index] for index in self.nodes[shape["values"]].get("data", [])):
                if dim["type"].endswith(".IntImm") and self.nodes[dim["data"]["value"]]["data"] == size:
                    dim["data"]["value"] = len(self.nodes) - 1

    def remove_names(self) -> dict[str, str]:
        """Equal strings are one node, so a name that is also the key of an attribute has to stay."""
        keys = {index for entries in self.data_of("Map") for index in entries[::2]}
        functions = {data["name_hint"] for data in self.data_of("GlobalVar")}
        named = self.data_of("Var", "DataflowVar", "SizeVar", "Id", "Buffer", "SBlock", "Block")
        indices = {data[key] for data in named for key in ("name", "name_hint") if key in data}
        names = Numbering()
        for node in (self.nodes[index] for index in sorted((indices - keys) | functions)):
            if node.get("data") not in (None, "main", "root", "global", ""):
                node["data"] = names[node["data"]]
        for node in (node for node in self.nodes if node["type"].endswith(".SourceName")):
            node["data"] = names[node["data"]]
        return names


class FxEditor(JsonEditor):
    def change_tensors(self, change: Change) -> None:
        """Its constants are files of their own."""

    def shrink(self, size: int) -> None:
        for spec in (entry for entry in objects_in(self.model) if "strides" in entry and "dtype" in entry):
            spec["shape"], step = small_dims(spec["shape"], size), 1
            for axis in sorted(range(len(spec["shape"])), key=lambda axis: spec["strides"][axis]):
                spec["strides"][axis] = step
                step *= spec["shape"][axis]

    def remove_names(self) -> dict[str, str]:
        names = Numbering()
        for entry in objects_in(self.model):
            if "op" in entry and "name" in entry:
                entry["name"] = names[entry["name"]]
            elif entry.keys() == {"node"}:
                entry["node"] = names[entry["node"]]
        return {}
