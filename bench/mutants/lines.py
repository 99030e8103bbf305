"""Editors for the formats that write an op on a line, given a few regular expressions for each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from .subject import Editor

NUMBER = re.compile(r"(?<![\w.%#@^])(?<![<x]-)\d+(\.\d*)?(e[-+]?\d+)?(?=f?\d*\b|x)(?![.\d])")
ZERO = re.compile(r"(?<![\w.%#@^-])0\.0*(?=e\+00|f|\b)(?![.\d])")


@dataclass(frozen=True)
class Syntax:
    meaningless: tuple[
        str, ...
    ]  # What no mutator touches: comments, locations, and copies of facts that stand elsewhere.
    value: str  # The name of a value.
    definition: str  # The start of a line, up to and with the sign after the names that it defines.
    header: str  # A line that opens a function, whose values are its parameters.
    commutative: str
    impure: str  # A line that may not be moved.
    in_place: str = "(?!)"  # An op whose result is its operand.
    packaging: str = r"(?!)"  # A line that only packs, unpacks or renames values.
    fixed_name: str = r"(?!)"  # A name that says more than which value is meant.
    function: str = r"(?!)"  # The name of a function, as the group "name", where it is called.
    words: tuple[str, ...] = ()  # In each of these, any word between spaces may take another's place.


@dataclass
class Line:
    text: str
    plain: str  # With spaces in the place of what means nothing.
    defined: list[str]
    uses: list[re.Match[str]]
    depth: int
    is_header: bool


def blank(found: re.Match[str]) -> str:
    """Puts spaces in the place of the match, or of its group if it has one."""
    start, end = (at - found.start() for at in found.span(found.lastindex or 0))
    return found[0][:start] + re.sub(".", " ", found[0][start:end]) + found[0][end:]


@lru_cache(maxsize=256)
def parse(syntax: Syntax, contents: bytes) -> list[Line]:
    text = contents.decode()
    blanked = text
    for pattern in syntax.meaningless:
        blanked = re.sub(pattern, blank, blanked, flags=re.MULTILINE)
    lines, names = [], set[str]()
    for written, plain in zip(text.split("\n"), blanked.split("\n"), strict=True):
        is_header = bool(re.match(syntax.header, written))
        start = None if is_header else re.match(syntax.definition, written)
        defined = re.findall(syntax.value, plain if is_header else start[0] if start else "")
        found = re.compile(syntax.value).finditer(plain, start.end() if start else 0)
        uses = [] if is_header else [it for it in found if it[0] in names]
        names.update(defined)
        lines.append(Line(written, plain, defined, uses, len(written) - len(written.lstrip()), is_header))
    return lines


def edited(lines: list[Line], index: int, *edits: tuple[re.Match[str], str]) -> bytes:
    text = lines[index].text
    for place, new in sorted(edits, key=lambda it: -it[0].start()):
        text = text[: place.start()] + new + text[place.end() :]
    return "\n".join(text if i == index else it.text for i, it in enumerate(lines)).encode()


class LineEditors:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax

    def visible(self, lines: list[Line], index: int) -> dict[str, Line]:
        """The values that a line may use, with the lines that define them."""
        found: dict[str, Line] = {}
        depth = lines[index].depth
        for line in reversed(lines[:index]):
            if line.plain.strip() and line.depth <= depth and (line.depth == depth or line.is_header):
                found = dict.fromkeys(line.defined, line) | found
            if line.text.strip() and line.depth < depth:
                if not line.text.lstrip().startswith(("with ", "#")):
                    break
                depth = line.depth
        return found

    def may_be_equal(self, a: str, b: str, visible: dict[str, Line]) -> bool:
        """Two names may be one value if either is only a second name, or both are the same constant."""
        if a == b or a not in visible or b not in visible:
            return True
        if any(
            re.search(f"{self.syntax.packaging}|{self.syntax.in_place}", visible[it].text) for it in (a, b)
        ):
            return True
        plain = [visible[it].plain.partition(" = ")[2].split() for it in (a, b)]
        return plain[0] == plain[1] and not visible[a].is_header

    def pick(self, contents: bytes, dice: Random, fits: Callable[[Line], object]) -> tuple[list[Line], int]:
        """Gives -1 if no line fits. Packaging that nothing uses means nothing, so that never fits."""
        lines = parse(self.syntax, contents)
        fitting = [i for i, it in enumerate(lines) if fits(it)]
        index = dice.choice(fitting) if fitting else -1
        if (
            index >= 0
            and re.search(self.syntax.packaging, lines[index].text)
            and "ROOT " not in lines[index].text
        ):
            users = [
                it for it in lines[index + 1 :] if {use[0] for use in it.uses} & set(lines[index].defined)
            ]
            if all(re.search(self.syntax.packaging, it.text) for it in users):
                return lines, -1
        return lines, index

    def swap_operands(self, contents: bytes, dice: Random) -> bytes | None:
        lines, index = self.pick(
            contents, dice, lambda it: len(it.uses) > 1 and not re.search(self.syntax.commutative, it.plain)
        )
        if index < 0:
            return None
        a, b = dice.sample(lines[index].uses, 2)
        if self.may_be_equal(a[0], b[0], self.visible(lines, index)):
            return None
        return edited(lines, index, (a, b[0]), (b, a[0]))

    def rewire(self, contents: bytes, dice: Random) -> bytes | None:
        lines, index = self.pick(contents, dice, lambda it: it.uses)
        visible = self.visible(lines, index) if index >= 0 else {}
        if not visible:
            return None
        use, other = dice.choice(lines[index].uses), dice.choice(list(visible)[-8:])
        return None if self.may_be_equal(use[0], other, visible) else edited(lines, index, (use, other))

    def replace(self, pattern: str | re.Pattern[str], new: Callable[[str, Random], str]) -> Editor:
        """An editor that replaces one match of the pattern, outside what means nothing."""

        def edit(contents: bytes, dice: Random) -> bytes | None:
            lines, index = self.pick(contents, dice, lambda it: re.search(pattern, it.plain))
            if index < 0:
                return None
            place = dice.choice(list(re.finditer(pattern, lines[index].plain)))
            return edited(lines, index, (place, new(place[0], dice)))

        return edit

    def change_word(self, contents: bytes, dice: Random) -> bytes | None:
        words = dice.choice(self.syntax.words).split()
        pattern = r"(?<![A-Za-z_%@])(" + "|".join(map(re.escape, words)) + r")(?![\w-]|\.\d)"
        return self.replace(pattern, lambda old, _: dice.choice([it for it in words if it != old]))(
            contents, dice
        )

    def retarget(self, contents: bytes, dice: Random) -> bytes | None:
        lines, index = self.pick(
            contents, dice, lambda it: not it.is_header and re.search(self.syntax.function, it.plain)
        )
        if index < 0:
            return None
        names = {it["name"] for line in lines for it in re.finditer(self.syntax.function, line.plain)}
        call = dice.choice(list(re.finditer(self.syntax.function, lines[index].plain)))
        other = dice.choice(sorted(names))
        if self.body_of(other, lines) == self.body_of(call["name"], lines):
            return None
        return edited(lines, index, (call, call[0].replace(call["name"], other)))

    def body_of(self, function: str, lines: list[Line]) -> list[str]:
        """Its lines without their names, which tells copies of one function."""
        starts = [
            i
            for i, it in enumerate(lines)
            if it.is_header and re.search(re.escape(function) + r"(?![\w.])", it.text)
        ]
        body: list[str] = []
        for line in lines[starts[0] + 1 :] if starts else []:
            if line.text.strip() and line.depth <= lines[starts[0]].depth:
                break
            names = [*line.defined, *(it[0] for it in line.uses)]
            body.append(" ".join(it for it in re.split(r"[\s(),]+", line.plain) if it not in names))
        return body

    def rename(self, contents: bytes, dice: Random) -> bytes:
        lines = parse(self.syntax, contents)
        fixed = {
            name
            for it in lines
            for name in it.defined
            if it.is_header or re.search(self.syntax.fixed_name, it.text)
        }
        fixed |= {
            "%" + it for it in re.findall(r"return \(?(\w+)", contents.decode())
        }  # A listing drops the sign there.
        names = sorted({name for it in lines for name in it.defined} - fixed)
        numbers = dice.sample(range(10_000, 100_000), len(names))
        new = {old: ("%" if old[0] == "%" else "v") + str(it) for old, it in zip(names, numbers, strict=True)}
        texts = []
        for line in lines:
            start = re.match(self.syntax.definition, line.text)
            places = [
                *(re.finditer(self.syntax.value, start[0]) if start and not line.is_header else ()),
                *line.uses,
            ]
            texts.append(edited([line], 0, *((it, new.get(it[0], it[0])) for it in places)))
        return b"\n".join(texts)

    def reorder(self, contents: bytes, dice: Random) -> bytes:
        lines = list(parse(self.syntax, contents))

        def is_movable(line: Line) -> bool:
            return bool(line.defined) and not line.is_header and not re.search(self.syntax.impure, line.text)

        for i in (dice.randrange(len(lines) - 1) for _ in range(8 * len(lines))):
            a, b = lines[i : i + 2]
            is_free = not {it[0] for it in b.uses} & set(a.defined) and a.depth == b.depth
            if is_free and is_movable(a) and is_movable(b):
                lines[i : i + 2] = b, a
        return "\n".join(it.text for it in lines).encode()

    def mutators(self) -> dict[str, Editor]:
        def other_number(old: str, dice: Random) -> str:
            return str(int(old) + dice.randint(1, 2)) if old.isdecimal() else repr(float(old) * 1.25 + 0.5)

        return {
            "swap operands": self.swap_operands,
            "rewire": self.rewire,
            "number": self.replace(NUMBER, other_number),
            "negative zero": self.replace(ZERO, lambda old, _: "-" + old),
            "word": self.change_word,
            "callee": self.retarget,
        }

    def harmless(self) -> dict[str, Editor]:
        return {"rename": self.rename, "reorder": self.reorder}


def exchange_lines(marks: str) -> Editor:
    """Exchanges two neighbouring lines that a fixture marks with one number, as in `// in order 1`."""

    def edit(contents: bytes, dice: Random) -> bytes | None:
        lines = contents.decode().split("\n")
        numbers = [
            set(it[1].split()) if (it := re.search(marks + r"([\d ]+)", line)) else set() for line in lines
        ]
        places = [i for i in range(len(lines) - 1) if numbers[i] & numbers[i + 1]]
        if not places:
            return None
        i = dice.choice(places)
        lines[i : i + 2] = lines[i + 1], lines[i]
        return "\n".join(lines).encode()

    return edit
