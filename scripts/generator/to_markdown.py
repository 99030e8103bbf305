"""The reference of flags and JSON keys."""

import argparse
import importlib
import re
import sys
from collections import Counter

from .schema import NOTICE, ROOT, Option, Question, Schema

PYTHON_COMMANDS = ("run", "bisect", "reduce", "extract", "precision", "pack", "bench", "record")
VALUES = {"flag": "", "int": "integer", "float": "number", "str": "text", "path": "path", "shape": "shape"}
INTRODUCTION = f"""# Reference

<!-- {NOTICE} -->

This page lists every flag and JSON key. [Commands](commands.md) has the conventions, and links to examples.
In [Python](python.md), a flag is a keyword with underscores. A key that is marked *optional* is absent where
it does not apply. A `Row` has the columns of its table as keys.
"""


def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n" + "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def flag_row(option: Option) -> tuple[str, ...]:
    value = ", ".join(f"`{choice}`" for choice in option.choices) or VALUES.get(option.type, "path")
    flags = ", ".join(f"`{flag}`" for flag in option.flags.split(","))
    return (
        flags,
        value + ", repeatable" * option.is_list + ", required" * option.is_required,
        option.description,
    )


def key_table(schema: Schema, name: str) -> str:
    def linked(annotation: str) -> str:
        escaped = annotation.replace("[", "\\[").replace("]", "\\]").replace("None", "null")
        return re.sub(
            r"\w+",
            lambda word: f"[{word[0]}](#{word[0].lower()})" if word[0] in schema.records else word[0],
            escaped,
        )

    rows: list[tuple[str, ...]] = [
        (f"`{field.key}`", linked(field.type) + ", *optional*" * field.is_omittable, field.comment)
        for field in schema.records[name]
    ]
    return table(("Key", "Type", "Meaning"), rows)


def command(schema: Schema, question: Question, shared: list[tuple[str, ...]]) -> str:
    rows = [flag_row(option) for option in question.options]
    others = [row[0] for row in rows if row in shared] + [
        "`--json`",
        "`--csv`",
        "`--markdown`",
    ] * question.prints
    text = f"\n## irscope {question.name}\n\n{question.purpose}.\n"
    text += table(("Argument", "Value", "Meaning"), [row for row in rows if row not in shared])
    text += f"\nIt also takes {', '.join(others)}.\n"
    return text + (key_table(schema, question.answer) if question.prints else "")


def python_command(name: str) -> str:
    module = importlib.import_module(f"irscope.commands.{name}")
    parser = argparse.ArgumentParser(add_help=False)
    module.add_arguments(parser)
    rows: list[tuple[str, ...]] = [
        (
            ", ".join(
                f"`{flag}`" for flag in action.option_strings or [str(action.metavar or action.dest).upper()]
            ),
            ", ".join(f"`{choice}`" for choice in action.choices or []),
            (action.help or "") % vars(action),
        )
        for action in parser._actions
        if action.help != argparse.SUPPRESS
    ]
    purpose = (module.__doc__ or "").partition("\n\n")[0]
    return f"\n## irscope {name}\n\n{purpose} [Running](running.md) says more.\n" + table(
        ("Argument", "Choices", "Meaning"), rows
    )


def reference(schema: Schema) -> str:
    sys.path.insert(0, str(ROOT / "python"))
    counts = Counter(
        flag_row(option)
        for question in schema.questions
        for option in question.options
        if not option.is_operand
    )
    shared = [row for row, count in counts.items() if count > 2]
    text = INTRODUCTION + "\n## Shared flags\n" + table(("Flag", "Value", "Meaning"), shared)
    text += "".join(command(schema, question, shared) for question in schema.questions)
    text += "".join(map(python_command, PYTHON_COMMANDS)) + "\n## Types\n"
    answers = [question.answer for question in schema.questions if question.prints]
    for name in schema.reachable_from(answers):
        if name not in answers:
            text += f"\n### {name}\n" + key_table(schema, name)
    return text
