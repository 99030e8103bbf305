"""Cuts a function that is written as text, by keeping some of its statements as they are."""

import abc
import bisect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...errors import Error
from ...graph import Op, Stage, Value
from .cutter import Part, blocks_of, owners_of

STRING = r'"(?:[^"\\\n]|\\.)*"'
TOKEN = re.compile(STRING + r"|/\*.*?\*/|//[^\n]*|[(){}\[\]\n]")
QUOTED = re.compile(STRING + r"|/\*.*?\*/|//[^\n]*")


@dataclass(eq=False)
class Span:
    begin: int
    end: int
    text: str

    def holds(self, op: Op) -> bool:
        return bool(self.begin <= op._fields["offset"] < self.end)

    @cached_property
    def code(self) -> str:
        """The text without its strings and comments."""
        return QUOTED.sub("", self.text)


@dataclass(eq=False)
class Statement(Span):
    defines: list[str] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    op: Op | None = None
    is_element: bool = False
    """Whether it only takes an element of a tuple."""

    @property
    def is_bundle(self) -> bool:
        """Whether it makes something that cannot be an input, such as a tuple or a function."""
        return not self.is_element and (self.op is None or self.op.type in ("$tuple", "$closure", "tuple"))

    @property
    def goes_with_users(self) -> bool:
        """A constant does too, unless the dump has left out its contents."""
        if self.op is None or self.is_bundle:
            return not self.is_element
        is_stored = any(result.role == "weight" for result in self.op.results)
        return not self.uses and (
            not is_stored or not re.search(r"\{\.\.\.\}|__elided__|dense_resource", self.text)
        )


def spans_in(text: str, begin: int, end: int) -> Iterator[Span]:
    """Yields each line, together with the lines that its brackets span."""
    depth, start = 0, begin
    for token in TOKEN.finditer(text, begin, end):
        depth += (token[0] in ("(", "{", "[")) - (token[0] in (")", "}", "]"))
        if token[0] == "\n" and depth <= 0:
            if text[start : token.end()].strip():
                yield Span(start, token.end(), text[start : token.end()])
            start = token.end()
    if text[start:end].strip():
        yield Span(start, end, text[start:end] + "\n")


def body_of(text: str, definition: Span) -> tuple[int, int]:
    """Returns the range within the definition's last pair of outermost braces that spans lines."""
    depth, opened, found = 0, 0, (definition.end, definition.end)
    for token in TOKEN.finditer(text, definition.begin, definition.end):
        if token[0] in ("(", "{", "["):
            opened = token.end() if depth == 0 else opened
            depth += 1
        elif token[0] in (")", "}", "]"):
            depth -= 1
            if depth == 0 and token[0] == "}" and "\n" in text[opened : token.start()]:
                found = opened, token.start()
    return found


@dataclass
class Selection:
    function: Span
    kept: list[Statement]
    inputs: list[str]
    outputs: list[str]
    definers: dict[str, Statement]
    values: dict[str, Value]

    @property
    def text(self) -> str:
        return "".join(statement.text for statement in self.kept)


class TextCutter(abc.ABC):
    """The text is held as Latin-1, so that an offset in bytes is an index."""

    suffix: str
    functions: list[Span]

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.text = stage._call("text", 0).extra.decode("latin-1")
        begin, own = stage._text
        is_spelled_anew = not self.text.startswith(own[:200].decode("latin-1"), begin)
        self.begin, self.end = (0, len(self.text)) if is_spelled_anew else (begin, begin + len(own))
        self.blocks = blocks_of(stage)

    @abc.abstractmethod
    def statements_of(self, function: Span) -> list[Statement]:
        """Lists them with what each defines and uses. One that returns from the function defines nothing."""

    @abc.abstractmethod
    def parameters_of(self, function: Span, statements: list[Statement]) -> list[str]: ...

    @abc.abstractmethod
    def spell(self, selection: Selection) -> Part: ...

    def with_ops(self, function: Span) -> tuple[list[Statement], dict[str, Value]]:
        """Gives each statement its op, and returns the value that each name stands for."""
        statements = self.statements_of(function)
        starts = [statement.begin for statement in statements]
        inside = [block for block in self.blocks if block and function.holds(block[-1])]
        body = min(inside, key=lambda block: len(owners_of(block[-1])), default=[])
        for op in filter(function.holds, body):
            statement = statements[bisect.bisect_right(starts, op._fields["offset"]) - 1]
            statement.op, statement.is_element = op, op.type == "$get"
        ids = self.stage._fields["arguments"][body[0]._fields["block"]] if body else []
        arguments = [Value(self.stage, index) for index in ids]
        return statements, self.values_of(statements, self.parameters_of(function, statements), arguments)

    def values_of(
        self, statements: list[Statement], parameters: list[str], arguments: list[Value]
    ) -> dict[str, Value]:
        values = dict(zip(parameters, arguments, strict=False))
        for statement in statements:
            values |= zip(statement.defines, statement.op.results if statement.op else [], strict=False)
        return values

    def function_for(self, chains: list[list[Op]]) -> Span:
        """Returns the innermost function that has most of the ops, counting those of its callees."""
        counts: Counter[Span] = Counter()
        depths: dict[Span, int] = {}
        for chain in chains:
            holders = {
                function: len(chain) - step
                for step, op in enumerate(chain)
                for function in self.functions
                if function.holds(op)
            }
            counts.update(holders.keys())
            depths |= holders
        if not counts:
            raise Error("the flags pick no op of a function")
        main = [function for function in counts if self.blocks[0] and function.holds(self.blocks[0][-1])]
        return max(
            counts,
            key=lambda function: (len(chains) if function in main else counts[function], depths[function]),
        )

    def cut(self, ops: Iterable[Op]) -> Part:
        chains = [owners_of(op) for op in ops]
        function = self.function_for(chains)
        statements, values = self.with_ops(function)
        picked = {op for chain in chains for op in chain}
        definers = {name: statement for statement in statements for name in statement.defines}
        parameters = set(self.parameters_of(function, statements))
        kept = {
            one
            for one in statements[:-1]
            if one.op in picked and one.op and one.op.operands and not one.is_bundle
        }
        if not kept:
            raise Error("the flags pick no op but inputs and constants")
        count = len(kept)
        # An element of a tuple is taken on the side of the cut where the tuple is made.
        for statement in statements:
            if statement.is_element:
                is_kept = any(definers.get(name) in kept for name in statement.uses)
                kept = kept | {statement} if is_kept else kept - {statement}
        working = set(kept)
        used: dict[str, None] = {}
        for statement in reversed(statements):
            is_needed = any(name in used and name not in parameters for name in statement.defines)
            if statement in kept or (is_needed and statement.goes_with_users):
                kept.add(statement)
                used |= dict.fromkeys(reversed(statement.uses))
        wanted = {name for statement in statements if statement not in kept for name in statement.uses}
        outputs = []
        for statement in (one for one in statements if one in working):
            leaving = [name for name in statement.defines if name in wanted]
            outputs += leaving if leaving or used.keys() & statement.defines else statement.defines[:1]
        inputs = [
            name
            for name in reversed(used)
            if name in parameters or (name in definers and definers[name] not in kept)
        ]
        part = self.spell(
            Selection(function, [one for one in statements if one in kept], inputs, outputs, definers, values)
        )
        part.text, part.ops = part.text.encode("latin-1").decode("utf-8", "replace"), count
        return part

    def reached_from(self, text: str, definitions: dict[str, Span], reference: re.Pattern[str]) -> list[Span]:
        """Returns the definitions that the text refers to, directly or not, in the file's order."""
        found: dict[str, Span] = {}
        waiting = [text]
        while waiting:
            for name in reference.findall(waiting.pop()):
                if name in definitions and name not in found:
                    found[name] = definitions[name]
                    waiting.append(found[name].text)
        return sorted(set(found.values()), key=lambda span: span.begin)


def numbered(stem: str, names: list[str], values: dict[str, Value]) -> dict[str, Value | None]:
    return {f"{stem}_{index}": values.get(name) for index, name in enumerate(names)}
