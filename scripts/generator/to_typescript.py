"""The types and the enumerations that the viewer shares with the server."""

import re

from .schema import NOTICE, ROOT, Field, Schema

SCALARS = {
    "int": "number",
    "float": "number",
    "str": "string",
    "bool": "boolean",
    "None": "null",
    "Any": "unknown",
}
# The viewer's names for enumerations of scene/picture.h.
ENUMERATIONS = {"Look": "Look", "Mark": "Mark", "LineStyle": "Style", "TextStyle": "TextStyle"}


def typescript(annotation: str) -> str:
    text = re.sub(r"\w+", lambda word: SCALARS.get(word[0], word[0]), annotation)
    text = text.replace("list[", "Array<").replace("dict[", "Record<").replace("]", ">")
    while (shorter := re.sub(r"Array<([\w\[\]]+)>", r"\1[]", text)) != text:
        text = shorter
    return re.sub(r"Array<([^<>]+)>", r"(\1)[]", text)


def member(field: Field) -> str:
    return f"{field.key}{'?' if field.is_omittable else ''}: {typescript(field.type)}"


def enumeration(name: str, declared_as: str) -> str:
    header = re.sub(r"//.*", "", (ROOT / "src/scene/picture.h").read_text("utf-8"))
    words = re.findall(r"\w+", re.findall(rf"enum class {declared_as} : \w+ \{{(.*?)\}}", header, re.S)[0])
    members = ", ".join(f"{word[0].lower()}{word[1:]}: {number}" for number, word in enumerate(words))
    return f"export const {name} = {{ {members} }} as const;\n"


def answers(schema: Schema) -> str:
    text = f"// The JSON that the server writes.\n// {NOTICE}\n\n"
    text += "".join(enumeration(*names) for names in ENUMERATIONS.items())
    for name in schema.reachable_from([*schema.routes.values(), "Embedded", "Report"]):
        fields = schema.records[name]
        if name in schema.tuples:
            text += f"\nexport type {name} = [{', '.join(map(member, fields))}];\n"
            continue
        lines = (
            f"/** {field.comment} */\n" * bool(field.comment) + member(field) + ";\n" for field in fields
        )
        text += f"\nexport interface {name} {{\n{''.join(lines)}}}\n"
    routes = "".join(f"{route}: {typescript(answer)};\n" for route, answer in schema.routes.items())
    return text + f"\n/** By route. */\nexport interface Answers {{\n{routes}}}\n"
