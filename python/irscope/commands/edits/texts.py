"""Edits HLO, MLIR and Relay, as the cutters write them."""

import math
import re
from typing import Any

import numpy

from ...errors import Error
from ...guest.hlo_text import INSTRUCTION
from ..parts.mlir import dtype_of
from ..parts.statements import STRING
from ..variants import SMALL_DIM
from .editor import Change, Editor, Numbering, numpy_dtype

ELEMENT = re.compile(r"[^\s,{}\[\]]+")


def with_small_dims(text: str, dims: str, size: int) -> str:
    """`dims` is a pattern that matches a list of dims."""
    return re.sub(dims, lambda found: re.sub(rf"(?<!\d){size}(?!\d)", str(SMALL_DIM), found[0]), text)


def array_of(elements: str, dims: list[int], dtype: Any) -> Any:
    words = ELEMENT.findall(re.sub(r"/\*.*?\*/", "", elements))
    try:
        if dtype.kind == "b":
            return numpy.array([word in ("true", "1") for word in words]).reshape(dims)
        return numpy.array(list(map(float if dtype.kind == "f" else int, words)), dtype).reshape(dims)
    except ValueError as error:
        raise Error(f"irscope cannot read the elements of a constant: {error}") from error


def elements_of(array: Any, brackets: str) -> str:
    if array.ndim == 0:
        return f"{array:.16e}" if array.dtype.kind == "f" else str(array).lower()
    return brackets[0] + ", ".join(elements_of(row, brackets) for row in array) + brackets[1]


def without_calls(text: str, opening: str) -> str:
    """Drops each match of the pattern, which ends in a bracket, up to the bracket that closes it."""
    tokens = re.compile(STRING + r"|[(){}]")
    while found := re.search(opening, text):
        depth, end = 1, len(text)
        for token in tokens.finditer(text, found.end()):
            depth += (token[0] in "({") - (token[0] in ")}")
            if depth == 0:
                end = token.end()
                break
        text = text[: found.start()] + text[end:]
    return text


class HloEditor(Editor):
    def change_tensors(self, change: Change) -> None:
        def changed(found: re.Match[str]) -> str:
            kinds = {"pred": "bool", "s": "int", "u": "uint", "f": "float"}
            dtype = numpy_dtype(re.sub("^[a-z]+", lambda kind: kinds.get(kind[0], kind[0]), found[2]))
            array = array_of(found[4], list(map(int, found[3].split(","))), dtype)
            return f"{found[1]}{elements_of(change(array), '{}')})"

        if re.search(r" constant\(\(", self.text):
            raise Error("irscope cannot replace a constant that is a tuple")
        self.text = re.sub(r"( (\w+)\[([\d,]+)\]\S* constant\()([^)]*)\)", changed, self.text)

    def shrink(self, size: int) -> None:
        self.text = with_small_dims(self.text, r"(?<=\w)\[[\d,]+\]", size)

    def remove_names(self) -> dict[str, str]:
        text = without_calls(self.text, r",? (?:metadata|frontend_attributes|origin|original_value)=\{")
        # The tables of stack frames have the lines that start with a number or are one word.
        lines = [line for line in text.splitlines() if not re.match(r"\d|\w+$", line)]
        defined = {found[2] for line in lines if (found := INSTRUCTION.match(line))}
        defined |= {found[1] for line in lines if (found := re.match(r"(?:ENTRY )?%?([\w.\-]+) .*\{$", line))}
        # A computation's signature repeats the names of its parameters, and may be left out.
        lines = [re.sub(r"^(\S+) \(.*\) -> .*\{$", r"\1 {", line) for line in lines]
        names = Numbering()

        def numbered(found: re.Match[str]) -> str:
            return f"%{names[found[1]]}" if found[1] in defined else found[0]

        # An opcode comes before a bracket, and an attribute before an equals sign.
        word = STRING + r"|%?(?<![\w.\-])([A-Za-z_][\w.\-]*)(?![\w.\-(=\[])"
        self.text = re.sub(word, numbered, "\n".join(lines)) + "\n"
        return {}


class MlirEditor(Editor):
    def change_tensors(self, change: Change) -> None:
        def changed(found: re.Match[str]) -> str:
            dims = [int(dim) for dim in found[3].split("x")[:-1]]
            dtype = numpy_dtype(dtype_of(found[4]))
            if found[1].startswith('"'):
                array = numpy.frombuffer(bytes.fromhex(found[1][3:-1]), dtype)
                if array.size != math.prod(dims):
                    raise Error("irscope cannot read the packed elements of a constant")
            else:
                array = array_of(found[1], dims, dtype)
            return f"dense<{elements_of(change(array.reshape(dims)), '[]')}>{found[2]}"

        if re.search(r"dense_resource<|sparse<", self.text):
            raise Error("irscope cannot replace a constant that is sparse or a resource")
        stored = r'dense<(\[[^>]*|"0x[0-9A-Fa-f]*")>'
        self.text, count = re.subn(stored + r"( : \w+<((?:\d+x)+)(\w+)>)", changed, self.text)
        if count != len(re.findall(stored, self.text)):
            raise Error("irscope cannot tell the type of a constant")

    def shrink(self, size: int) -> None:
        self.text = with_small_dims(self.text, r"(?<=<)(?:[\d?]+x)+", size)

    def remove_names(self) -> dict[str, str]:
        text = without_calls(re.sub(r"(?m)^#loc\w* = loc\(.*\n", "", self.text), r" ?\bloc\(")
        described = r'([\w.]*(?:name|info|path|metadata)[\w.]*"? = )' + STRING
        text = re.sub(described, lambda found: found[0] if "target" in found[1] else found[1] + '""', text)
        symbol = r'@(?:"[^"]*"|[\w$.\-]+)'
        defined = set(re.findall(rf"\.(?:func|global|mesh)\b[^@\n]*({symbol})", text)) - {"@main"}
        names = Numbering()

        def numbered(found: re.Match[str]) -> str:
            is_own = found[0] in defined or (found[0][0] == "%" and not found[0].startswith("%input_"))
            return found[0][0] + names[found[0]] if is_own else found[0]

        self.text = re.sub(rf"{symbol}|{STRING}|%[\w$.\-]+", numbered, text)
        return {}


class RelayEditor(Editor):
    def change_tensors(self, change: Change) -> None:
        """The cutter has made an input of each constant."""

    def shrink(self, size: int) -> None:
        self.text = with_small_dims(self.text, r"(?<=Tensor\[)\([\d, ?]*\)", size)

    def remove_names(self) -> dict[str, str]:
        text = re.sub(r" /\* (?:ty|span)=.*?\*/", "", self.text)
        text = re.sub(r', (?:hash|global_symbol|PartitionedFromPattern)="[^"]*"', "", text)
        names = Numbering()

        def numbered(found: re.Match[str]) -> str:
            return found[0] if found[0] == "@main" or not found[1] else found[1] + names[found[2]]

        # A member of a tuple is written after a dot, and a value of the graph has a number already.
        self.text = re.sub(STRING + r"|([%@])([A-Za-z_](?:[\w:/\-]*\w)?(?:\.[A-Za-z_]\w*)*)", numbered, text)
        return names
