"""Cuts a function of MLIR, in any dialect."""

import re
from collections.abc import Iterator

from ...errors import Error
from ...graph import Stage, Value
from .cutter import Part
from .statements import Selection, Span, Statement, TextCutter, body_of, numbered, spans_in

VALUE = re.compile(r"%[\w$.\-]+(?:#\d+)?")
RESULTS = re.compile(r"\s*((?:%[\w$.\-]+(?::\d+)?(?:, )?)+) = ")
FUNCTION = re.compile(r'\s*"?(\w+)\.func\b')
MODULE = re.compile(r'\s*"?(?:builtin\.)?module\b')
REFERENCE = re.compile(r'(@"[^"]*"|[@#!][\w$.\-]+)')
SYMBOL = re.compile(r'^([#!][\w$.\-]+) =|(@"[^"]*"|@[\w$.\-]+)|sym_name = "([^"]*)"')
TYPE = re.compile(r"![\w.]+|\b(?:tensor|memref|vector|complex|tuple)(?=<)|\b(?:index|[su]?i\d+|b?f\d+\w*)\b")


def types_in(text: str) -> Iterator[str]:
    """Yields the outermost types."""
    position = 0
    while found := TYPE.search(text, position):
        position, depth = found.end(), 0
        for bracket in (
            re.compile(r"(?<!-)>|<").finditer(text, position) if text.startswith("<", position) else ()
        ):
            depth += 1 if bracket[0] == "<" else -1
            if depth == 0:
                position = bracket.end()
                break
        yield text[found.start() : position]


def dtype_of(element: str) -> str:
    if element.startswith("complex"):
        return "complex128" if "64" in element else "complex64"
    kinds = {"f": "float", "bf": "bfloat", "i": "int", "si": "int", "ui": "uint"}
    name = re.sub(r"^(b?f|[su]?i)(?=\d)", lambda kind: kinds[kind[1]], element)
    return "bool" if name == "int1" else re.sub(r"(?<=\d)E", "_e", name).lower()


def fit_of(spelling: str, value: Value) -> int:
    """Says how well a written type fits the value: 0 not at all, 1 by its dims, and 2 by its dtype too."""
    if value._fields["spelling"]:
        return 2 if spelling == value._fields["spelling"] else 0
    if shaped := re.fullmatch(
        r"(tensor|memref|vector)<((?:[\d?*\[\]]+x)*)(complex<\w+>|[!\w.]+).*", spelling
    ):
        kind, dims, element = shaped[1], shaped[2].split("x")[:-1], shaped[3]
    elif shaped := re.fullmatch(r"!torch\.v?tensor<\[([\d?,]*)\],(\w+)>", spelling):
        kind, dims, element = "tensor", list(filter(None, shaped[1].split(","))), shaped[2]
    else:
        kind, dims, element = "scalar", [], spelling
    wanted = (
        ["*"] if value.shape is None else [str(dim) if isinstance(dim, int) else "?" for dim in value.shape]
    )
    layout = next((word for word in ("memref", "vector") if value.layout.startswith(word)), "")
    if dims != wanted or (kind if kind in ("memref", "vector") else "") != layout:
        return 0
    return 2 if dtype_of(element) == value.dtype else 1


class MlirCutter(TextCutter):
    suffix = ".mlir"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.top = list(self.definitions_in(self.begin, self.end))
        self.functions = [span for span in self.top if FUNCTION.match(span.text)]

    def definitions_in(self, begin: int, end: int) -> Iterator[Span]:
        for span in spans_in(self.text, begin, end):
            if span.text.startswith('"builtin.module"'):
                raise Error(
                    f"{self.stage.path}: it is in MLIR's generic form; "
                    "print it without --mlir-print-op-generic"
                )
            yield from self.definitions_in(*body_of(self.text, span)) if MODULE.match(span.text) else [span]

    def statements_of(self, function: Span) -> list[Statement]:
        statements: list[Statement] = []
        for span in spans_in(self.text, *body_of(self.text, function)):
            if span.code.lstrip().startswith("^"):
                raise Error(
                    f"{self.stage.path}: the function has several blocks, which irscope cannot cut apart"
                )
            # A reduction or a loop of StableHLO goes on in a line that starts with a plain word.
            if statements and re.match(r"\s*(?:(?!return\b|call\b)\w+(?![\w.])|[{:(]|->|$)", span.text):
                statements[-1] = Statement(statements[-1].begin, span.end, statements[-1].text + span.text)
            elif span.code.strip():
                statements.append(Statement(span.begin, span.end, span.text))
        for statement in statements:
            found = RESULTS.match(statement.code)
            for name, count in re.findall(r"(%[\w$.\-]+)(?::(\d+))?", found[1] if found else ""):
                statement.defines += [f"{name}#{index}" for index in range(int(count))] if count else [name]
            statement.uses = VALUE.findall(statement.code, found.end() if found else 0)
        # A region may use a name again that the function defines only later.
        known = set(self.parameters_of(function, statements))
        for statement in statements:
            statement.uses = [name for name in statement.uses if name in known]
            known.update(statement.defines)
        return statements

    def signature_of(self, function: Span) -> str:
        return Span(0, 0, self.text[function.begin : body_of(self.text, function)[0]]).code

    def parameters_of(self, function: Span, statements: list[Statement]) -> list[str]:
        return VALUE.findall(self.signature_of(function))

    def type_of(self, name: str, selection: Selection) -> str:
        """A type is taken from the text, which has its encoding and its layout too."""
        if name not in selection.definers:
            signature = self.signature_of(selection.function)
            return next(types_in(signature[signature.index(f"{name}:") + len(name) :]))
        value = selection.values[name]
        near = [selection.definers[name], *(one for one in selection.kept if name in one.uses)]
        # Within a statement, the types of the results come last.
        spellings = [
            spelling for one in near for spelling in list(types_in(re.sub(r" loc\(.*", "", one.code)))[::-1]
        ]
        # An op that gives a scalar may name only the tensor that it is taken from.
        spellings += [
            found[1] for spelling in spellings if (found := re.search(r"[x<]([a-z]+\d+\w*)[,>]", spelling))
        ] + ["index"]
        best = max(spellings, key=lambda spelling: fit_of(spelling, value), default="")
        if value._fields["spelling"]:
            return str(value._fields["spelling"])
        if value.dtype == "bool" and fit_of(best, value) == 1:  # A comparison writes only its operands' type.
            return re.sub(r"(?:b?f|[su]?i)\d+(?=>|,|$)|index$", "i1", best, count=1)
        if fit_of(best, value) < 2:
            raise Error(
                f"{self.stage.path}: the text does not give the type of {name}, "
                "so the graph cannot be cut there"
            )
        return best

    def spell(self, selection: Selection) -> Part:
        def renamed(found: re.Match[str]) -> str:
            is_input = found[0] in selection.inputs
            return f"%input_{selection.inputs.index(found[0])}" if is_input else found[0]

        dialect = FUNCTION.match(selection.function.text)
        assert dialect
        parameters = [
            f"%input_{index}: {self.type_of(name, selection)}" for index, name in enumerate(selection.inputs)
        ]
        results = ", ".join(self.type_of(name, selection) for name in selection.outputs)
        returned = f" {', '.join(selection.outputs)} : {results}" if results else ""
        function = (
            f"  {dialect[1]}.func public @main({', '.join(parameters)}) -> ({results}) {{\n"
            f"{VALUE.sub(renamed, selection.text)}    {dialect[1]}.return{returned}\n  }}\n"
        )
        named = {}
        for span in self.top:
            if span is not selection.function and (found := SYMBOL.search(span.text.lstrip()[:500])):
                named[found[1] or found[2] or f"@{found[3]}"] = span
        needed = self.reached_from(function, named, REFERENCE)
        aliases = "".join(span.text for span in needed if span.text[0] in "#!")
        others = "".join(span.text for span in needed if span.text[0] not in "#!")
        text = f"{aliases}module {{\n{function}{others}}}\n"
        values = selection.values
        return Part(
            text,
            0,
            numbered("input", selection.inputs, values),
            numbered("output", selection.outputs, values),
        )
