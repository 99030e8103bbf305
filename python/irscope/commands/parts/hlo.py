"""Cuts XLA's HLO."""

import re

from ...graph import Stage, Value
from ...guest.hlo_text import INSTRUCTION, elements_of, leaf_count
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
        self.leaves: dict[str, list[Value]] = {}
        """By the name of an instruction of the function that is being cut, the arrays in its value."""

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

    def values_of(
        self, statements: list[Statement], parameters: list[str], arguments: list[Value]
    ) -> dict[str, Value]:
        """A tuple and its elements are no ops of the graph, which has only their leaves."""
        lines = [(one, found) for one in statements if (found := INSTRUCTION.match(one.text))]
        types = {found[2]: found[3] for _, found in lines}
        self.leaves, bundles = {}, set()
        for name in parameters:
            count = leaf_count(types[name])
            self.leaves[name], arguments = arguments[:count], arguments[count:]
        for statement, found in lines:
            if statement.op:
                self.leaves[found[2]] = statement.op.results
            elif found[4] == "tuple":
                self.leaves[found[2]] = [
                    leaf for name in statement.uses for leaf in self.leaves.get(name, [])
                ]
                bundles.add(found[2])
            elif found[4] == "get-tuple-element" and (index := re.search(r", index=(\d+)", found[5])):
                source = statement.uses[0]
                start = sum(map(leaf_count, elements_of(types[source])[: int(index[1])]))
                self.leaves[found[2]] = self.leaves.get(source, [])[start : start + leaf_count(found[3])]
                statement.is_element = source not in bundles
                bundles |= set() if statement.is_element else {found[2]}
        return {name: leaves[0] for name, leaves in self.leaves.items() if leaves and types[name][0] != "("}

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
        leaves = [leaf for name in outputs for leaf in self.leaves[name]]
        return Part(
            text,
            0,
            numbered("input", selection.inputs, selection.values),
            {f"output_{index}": leaf for index, leaf in enumerate(leaves)},
        )
