"""Cuts Relay's text and Relax's TVMScript. A constant in the metadata becomes an input too."""

import re
import textwrap

from ...errors import Error
from ...graph import Stage, Value
from .cutter import Part, dims_of
from .statements import Selection, Span, Statement, TextCutter, body_of, numbered, spans_in

RELAY_VALUE = re.compile(r"%[\w.:/\-]*\w")
RELAY_CONSTANT = re.compile(r"meta\[relay\.Constant\]\[(\d+)\]")
# TVM 0.19 hides the number of a split's sections, which its type gives away.
RELAY_SECTIONS = re.compile(
    r"(indices_or_sections=)meta\[runtime\.BoxInt\]\[\d+\](.*? /\* ty=(\(.*?\)) (?:span=.*?)?\*/)"
)
RELAX_CONSTANT = re.compile(r'metadata\["[\w.]+"\]\[(\d+)\]')
WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?!\w*=[^=])")


def constants_in(selection: Selection, reference: re.Pattern[str]) -> dict[str, Value | None]:
    """Finds the value of each reference to the metadata, by its place among the operands of its op."""
    found: dict[str, Value | None] = {}
    for statement in selection.kept:
        operands = [
            value
            for value in ([*statement.op.operands, *statement.op.inputs] if statement.op else [])
            if value and not value.producer
        ]
        stored = [
            value
            for value in dict.fromkeys(operands)
            if value.role in ("weight", "constant")
            and value.shape != ()
            and value not in selection.values.values()
        ]
        for number in reference.findall(statement.text):
            named = [value for value in stored if value.name.endswith(f"[{number}]")]
            found.setdefault(f"constant_{number}", None)
            if named or stored:
                found[f"constant_{number}"] = (named or stored)[0]
                stored.remove((named or stored)[0])
    return found


class RelayCutter(TextCutter):
    suffix = ".relay"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        end = self.text.find("#[metadata]", self.begin, self.end)
        self.top = list(spans_in(self.text, self.begin, self.end if end < 0 else end))
        self.functions = [span for span in self.top if span.text.lstrip().startswith(("def ", "fn "))]

    def parameters_of(self, function: Span, statements: list[Statement]) -> list[str]:
        return RELAY_VALUE.findall(
            re.sub(r":\s", " ", Span(0, 0, self.text[function.begin : body_of(self.text, function)[0]]).code)
        )

    def statements_of(self, function: Span) -> list[Statement]:
        statements: list[Statement] = []
        known = set(self.parameters_of(function, []))
        spans = [span for span in spans_in(self.text, *body_of(self.text, function)) if span.code.strip()]
        for span in spans:
            found = (
                re.match(r"\s*(?:let )?(%[\w.]+)", span.code) if span.code.rstrip().endswith(";") else None
            )
            name = found[1] if found else "%result"
            # A member of a tuple is written as if it were part of the name.
            words = [
                word if word in known else word.rpartition(".")[0]
                for word in RELAY_VALUE.findall(span.code, found.end() if found else 0)
            ]
            inner = set(re.findall(r"(%[\w.]+)(?::| =) ", span.code))
            text = span.text if found else f"  let {name} = {span.text.strip()};\n"
            statements.append(
                Statement(
                    span.begin, span.end, text, [name], [word for word in words if word in known - inner]
                )
            )
            known.add(name)
        return [*statements, Statement(function.end, function.end, "", [], ["%result"])]

    def spell(self, selection: Selection) -> Part:
        def declared(name: str, value: Value | None) -> str:
            definer = selection.definers.get(f"%{name.removeprefix('cut_')}")
            if definer and (
                written := re.search(
                    r"/\* ty=(\(.*?\)) (?:span=\S* )?\*/;\s*$", definer.text[definer.text.rfind("/* ty=") :]
                )
            ):
                return f"%{name}: {written[1]}"  # It is a tuple.
            dims = [str(dim) if isinstance(dim, int) else "?" for dim in dims_of(value, name)]
            assert value
            return f"%{name}: Tensor[({', '.join(dims)}), {value.dtype}]"

        names = {
            name: re.sub(r"\W", "_", name[1:]) if name not in selection.definers else f"cut_{name[1:]}"
            for name in selection.inputs
        }
        names = {name: f"v{new}" if new[0].isdigit() else new for name, new in names.items()}
        inputs = {new: selection.values.get(name) for name, new in names.items()} | constants_in(
            selection, RELAY_CONSTANT
        )
        # TVM's parser wants the numbers of a graph's values to count up from 0.
        numbers: dict[str, str] = {}

        def renamed(found: re.Match[str]) -> str:
            name = found[0] if found[0] in names else re.sub(r"(\.\d+)+$", "", found[0])
            member = found[0][len(name) :]
            if name in names:
                return f"%{names[name]}{member}"
            return (numbers.setdefault(name, f"%{len(numbers)}") if name[1:].isdigit() else name) + member

        body = RELAY_CONSTANT.sub(r"%constant_\1", selection.text)
        body = RELAY_SECTIONS.sub(lambda split: f"{split[1]}{split[3].count('Tensor[')}{split[2]}", body)
        if "meta[" in body:
            raise Error(
                f"{self.stage.path}: an op's attributes are only in the metadata, which irscope cannot cut"
            )
        results = ", ".join(selection.outputs) + "," * (len(selection.outputs) == 1)
        body = re.sub(r" /\* (?:ty|span)=.*?\*/", "", f"{body}  ({results})\n")
        named = {
            found[0]: span
            for span in self.functions
            if span is not selection.function and (found := re.search(r"@\w+", span.text))
        }
        others = "".join(span.text for span in self.reached_from(body, named, re.compile(r"@\w+")))
        parameters = ", ".join(declared(*entry) for entry in inputs.items())
        text = f"def @main({parameters}) {{\n{RELAY_VALUE.sub(renamed, body)}}}\n"
        return Part(
            f'#[version = "0.0.5"]\n{others}{text}',
            0,
            inputs,
            numbered("output", selection.outputs, selection.values),
        )


class RelaxCutter(TextCutter):
    suffix = ".py"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        starts = list(
            re.compile(r"(?m)^( {4}|)@\w+\.(?:function|prim_func)\b").finditer(
                self.text, self.begin, self.end
            )
        )
        begins = [start.start() for start in starts if start[1] == starts[0][1]]
        outside = re.compile(r"(?m)^[^\s@d]").search(self.text, begins[-1], self.end) if begins else None
        ends = [*begins[1:], outside.start() if outside else self.end]
        self.functions = [
            Span(begin, end, self.text[begin:end]) for begin, end in zip(begins, ends, strict=False)
        ]

    def lines_of(self, function: Span) -> list[Span]:
        """Returns the lines after the decorator, of which the first is the signature."""
        return [
            span
            for span in spans_in(self.text, function.begin, function.end)
            if not span.text.lstrip().startswith("#")
        ][1:]

    def parameters_of(self, function: Span, statements: list[Statement]) -> list[str]:
        return re.findall(r"(\w+): ", self.lines_of(function)[0].code)

    def statements_of(self, function: Span) -> list[Statement]:
        """A statement takes in the lines that are indented further, as those of an `if` are."""
        statements: list[Statement] = []
        margin = 0
        for span in self.lines_of(function)[1:]:
            line = span.text.lstrip(" ")
            indent = len(span.text) - len(line)
            is_decorated = bool(statements) and statements[-1].text.rstrip().rpartition("\n")[
                2
            ].lstrip().startswith("@")
            if line.startswith(("with R.dataflow", "R.output(", "R.func_attr(")):
                margin = 1 << 30
            elif statements and (indent > margin or is_decorated or line.startswith("else:")):
                statements[-1] = Statement(
                    statements[-1].begin, span.end, statements[-1].text + span.text[margin:]
                )
            else:
                margin = indent
                statements.append(Statement(span.begin, span.end, line))
        known = set(self.parameters_of(function, []))
        for statement in statements:
            targets = re.findall(r"(?m)^ *(?:def (\w+)|(\w+(?:, \w+)*)(?::.*)? = )", statement.code)
            # Each branch of an `if` ends by binding its result.
            target = "".join(targets[-1 if statement.text.startswith("if ") else 0]) if targets else ""
            statement.defines = target.split(", ") if target else []
            statement.uses = [
                word
                for word in WORD.findall(statement.code)
                if word in known and word not in statement.defines
            ]
            known.update(statement.defines)
        return statements

    def type_of(self, name: str, value: Value | None, selection: Selection) -> str:
        """A symbol in a parameter's type is written in quotes."""
        if name not in selection.definers and (
            written := re.search(
                rf"\b{name}: (R\.\w+(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?)",
                self.lines_of(selection.function)[0].text,
            )
        ):
            return written[1]
        declared = re.findall(r"(?m)^(\w+) = TypeVar", self.text[self.begin : self.functions[0].begin])
        dims = [
            str(dim) if isinstance(dim, int) or dim in declared else f'"{dim or f"{name}_dim{axis}"}"'
            for axis, dim in enumerate(dims_of(value, name))
        ]
        assert value
        return f'R.Tensor(({", ".join(dims)}{"," * (len(dims) == 1)}), dtype="{value.dtype}")'

    def spell(self, selection: Selection) -> Part:
        inputs = {name: selection.values.get(name) for name in selection.inputs} | constants_in(
            selection, RELAX_CONSTANT
        )
        parameters = ", ".join(
            f"{name}: {self.type_of(name, value, selection)}" for name, value in inputs.items()
        )
        results = f"({', '.join(selection.outputs)},)" if selection.outputs else "R.tuple()"
        body = RELAX_CONSTANT.sub(r"constant_\1", selection.text) + f"return {results}\n"
        named = {
            found[1]: span
            for span in self.functions
            if span is not selection.function and (found := re.search(r"def (\w+)", span.text))
        }
        others = "".join(
            span.text.rstrip() + "\n\n"
            for span in self.reached_from(body, named, re.compile(r"\bcls\.(\w+)"))
        )
        if RELAX_CONSTANT.search(others):
            raise Error(
                f"{self.stage.path}: a function that the part calls has a constant in the metadata; "
                "cut an earlier stage"
            )
        # A script imports its dialects in comments, and may declare its symbols before the class.
        heading = self.text[self.begin : self.functions[0].begin]
        preamble = "".join(re.findall(r"(?m)^(?:# from \w.*|\w+ = (?:[IT]\.\w+|TypeVar)\(.*)\n", heading))
        purity = "(pure=False)" if "pure=False" in selection.function.text.partition("\n")[0] else ""
        main = f"@R.function{purity}\ndef main({parameters}):\n{textwrap.indent(body, '    ')}"
        text = f"{preamble}\n@I.ir_module\nclass Module:\n{others}{textwrap.indent(main, '    ')}"
        text = re.sub(r', span="[^"]*"', "", text)  # A module from JSON is spelled with these.
        return Part(text, 0, inputs, numbered("output", selection.outputs, selection.values))
