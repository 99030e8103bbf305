"""Adds a hash of each constant to the text of a stage, so that a diff shows which pass changed it.

Each hash is a comment in the stage's own language: `irscope-digest HASH NAME`. A constant that cannot be
identified for certain gets no hash, and is then reported as not compared.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import re
from pathlib import Path
from typing import Any, Callable

RELAX_REFERENCE = re.compile(r'metadata\["[\w.]*Const\w*"\]\[(\d+)\]')
HLO_LITERAL = re.compile(
    rb"^(\s*(?:ROOT )?%?(\S+) = \w+\[[^(\n]*?(?:\{[^}\n]*\})? constant\()(\{[^)\n]{8192,}\})(\).*)$",
    re.MULTILINE,
)
SHORTENED_LITERAL = re.compile(rb"\{\.\.\.\}(\).*)\n  // irscope-digest (\w+) \S+")


def digest_of(kind: str, content: Any) -> str:
    """Returns 128 bits of the SHA-256 of a constant. `kind` is its dtype and shape, `content` its bytes."""
    digest = hashlib.sha256(kind.encode())
    digest.update(content)
    return digest.hexdigest()[:32]


def comments(start: str, digests: dict[str, str]) -> str:
    return "".join(f"{start} irscope-digest {digest} {name}\n" for name, digest in digests.items())


def tensor_of(constant: Any) -> Any:
    """Returns a constant's tensor, which is `data` in some versions of TVM and `value` in others."""
    return constant.data if hasattr(constant, "data") else constant.value


def tvm_digest(constant: Any) -> str:
    array = tensor_of(constant).numpy()
    return digest_of(f"{array.dtype}{array.shape}", array.reshape(-1).view("uint8"))


def relay_text(module: Any) -> str:
    relay = importlib.import_module("tvm.relay")
    marked = module.astext(
        False, lambda node: f" digest={tvm_digest(node)}" if isinstance(node, relay.Constant) else ""
    )
    digests = dict(re.findall(r"(meta\[relay\.Constant\]\[\d+\]) digest=(\w+)", marked))
    text = str(module)
    end = text.find("\n}\n", max(text.find("def @main("), text.find("def @"))) + 1
    return text[:end] + comments("  //", digests) + text[end:] if end > 0 else text


def relax_constants(function: Any) -> list[Any]:
    """Returns the constants that are printed as references to the metadata, in order of first use."""
    found: dict[Any, None] = {}

    def visit(node: Any) -> None:
        if "Const" in type(node).__name__ and len(getattr(tensor_of(node), "shape", ())) > 0:
            found[node] = None

    importlib.import_module("tvm.relax").analysis.post_order_visit(function, visit)
    return list(found)


def relax_text(module: Any) -> str:
    text = str(module)
    functions = {name.name_hint: function for name, function in module.functions.items()}
    digests = {}
    for definition in text.split("\n    def ")[1:]:
        numbers = list(dict.fromkeys(RELAX_REFERENCE.findall(definition)))
        function = functions.get(definition[: definition.find("(")])
        constants = relax_constants(function) if numbers and function is not None else []
        if len(constants) == len(numbers):
            digests.update(
                {f"metadata[{number}]": tvm_digest(constant) for number, constant in zip(numbers, constants)}
            )
    return re.sub(
        r"(?m)^class \w+:\n", lambda heading: heading[0] + comments("    #", digests), text, count=1
    )


def fx_text(torch: Any, module: Any, text: str) -> str:
    """Adds hashes to the text of an FX graph, except for a name that submodules use for unequal tensors."""
    found: dict[str, set[str]] = {}
    # The compiler's modes would trace the reading of a tensor, or answer it with a fake one.
    with torch.utils._python_dispatch._disable_current_modes():
        for owner in (part for part in module.modules() if isinstance(part, torch.fx.GraphModule)):
            for name in {node.target for node in owner.graph.nodes if node.op == "get_attr"}:
                tensor = functools.reduce(getattr, name.split("."), owner)
                found.setdefault(name, set()).add(torch_digest(torch, tensor))
    digests = {
        name: min(hashes) for name, hashes in sorted(found.items()) if len(hashes) == 1 and "" not in hashes
    }
    heading, _, rest = text.lstrip("\n").partition("\n")
    return f"{heading}\n{comments('    #', digests)}{rest}"


def torch_digest(torch: Any, tensor: Any) -> str:
    """Returns the hash of a tensor's contents, or an empty string if it is not a plain tensor with data."""
    is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.layout == torch.strided
    if not is_plain or tensor.is_meta or tensor.is_quantized:
        return ""
    resolved = tensor.detach().cpu().resolve_conj().resolve_neg()
    flat = resolved.reshape(-1).clone(memory_format=torch.contiguous_format)
    return digest_of(f"{tensor.dtype}{tuple(tensor.shape)}", flat.view(torch.uint8).numpy())


def shorten_hlo(path: Path, keep: Callable[[bytes], str]) -> None:
    """Replaces each long literal in a dump of XLA's by the hash that `keep` gives for it."""

    def shortened(line: re.Match[bytes]) -> bytes:
        comment = comments("  //", {line[2].decode(): keep(line[3])})
        return line[1] + b"{...}" + line[4] + b"\n" + comment.rstrip().encode()

    text, count = HLO_LITERAL.subn(shortened, path.read_bytes())
    if count > 0:
        unfinished = path.with_name(f".{path.name}")
        unfinished.write_bytes(text)
        unfinished.replace(path)


def restore_hlo(text: bytes, fetch: Callable[[str], bytes]) -> bytes:
    """Undoes `shorten_hlo`."""
    return SHORTENED_LITERAL.sub(lambda line: fetch(line[2].decode()) + line[1], text)
