"""Cuts XLA's HLO."""

import re

from ...graph import Stage
from ...guest.hlo_text import INSTRUCTION
from .cutter import Part
from .statements import QUOTED, Selection, Span, Statement, TextCutter, body_of, numbered, spans_in

WORD = re.compile(r"[A-Za-z_][\w.\-]*")
CONTROL = re.compile(r", control-predecessors=\{[^}]*\}")


def operands_in(rest: str) -> str:
    """Returns what stands before the bracket that closes the operands."""
    depth = 1
    for bracket in re.finditer(r"[()]", rest):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return rest[: bracket.start()]
    return rest


class HloCutter(TextCutter):
    suffix = ".hlo"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.top = list(spans_in(self.text, self.begin, self.end))
        self.functions = [span for span in self.top if span.text.count("\n") > 1]

    def statements_of(self, function: Span) -> list[Statement]:
        statements: list[Statement] = []
        known: set[str] = set()
        roots: list[str] = []
        for span in spans_in(self.text, *body_of(self.text, function)):
            if found := INSTRUCTION.match(span.text):
                words = (
                    []
                    if found[4] in ("constant", "parameter")
                    else WORD.findall(QUOTED.sub("", operands_in(found[5])))
                )
                text = CONTROL.sub("", span.text).replace(found[1], "  ", 1)
                statements.append(
                    Statement(
                        span.begin, span.end, text, [found[2]], [word for word in words if word in known]
                    )
                )
                known.add(found[2])
                roots += [found[2]] * ("ROOT" in found[1])
        return [*statements, Statement(function.end, function.end, "", [], roots)]

    def parameters_of(self, function: Span, statements: list[Statement]) -> list[str]:
        found = ((re.search(r" parameter\((\d+)\)", one.code), one) for one in statements)
        return [
            one.defines[0]
            for _, one in sorted(
                ((int(number[1]), one) for number, one in found if number), key=lambda pair: pair[0]
            )
        ]

    def spell(self, selection: Selection) -> Part:
        def type_of(name: str) -> str:
            found = INSTRUCTION.match(selection.definers[name].text)
            assert found
            return found[3]

        named = {WORD.findall(span.text.removeprefix("ENTRY")[:500])[0]: span for span in self.functions}
        callees = self.reached_from(
            selection.text,
            {name: span for name, span in named.items() if span is not selection.function},
            WORD,
        )
        # The tables of stack frames come between the heading and the first computation.
        first = next(index for index, span in enumerate(self.top) if span.text.startswith("HloModule"))
        tables = self.text[self.top[first].end : self.functions[0].begin]
        sharding = re.findall(r", (?:num_partitions|replica_count)=\d+", self.top[first].text)
        outputs = selection.outputs
        text = (
            f"HloModule part{''.join(sharding)}\n{tables}"
            + "".join(span.text + "\n" for span in callees)
            + "ENTRY %irscope.part {\n"
            + "".join(
                f"  %{name} = {type_of(name)} parameter({index})\n"
                for index, name in enumerate(selection.inputs)
            )
            + selection.text
            + f"  ROOT %irscope.results = ({', '.join(map(type_of, outputs))})"
            + f" tuple({', '.join('%' + name for name in outputs)})\n}}\n"
        )
        return Part(
            text,
            0,
            numbered("input", selection.inputs, selection.values),
            numbered("output", outputs, selection.values),
        )
