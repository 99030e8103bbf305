"""Makes TVM, Paddle, GE, XLA and torch.compile write every pass into a folder.

Each stage is on disk before the next pass starts.
"""

from __future__ import annotations

import contextlib
import functools
import io
import os
import shlex
from pathlib import Path
from typing import Any, Callable, Iterator

from . import digests, paddle_passes, torch_passes, tvm_passes
from .imports import ImportHooks
from .runnable import StageWriter, write_manifest

# For a larger module, printing its constants after each of XLA's passes would take minutes.
MAX_XLA_BYTES = 16 << 20


def dump_variables(folder: Path) -> dict[str, str]:
    """Returns the environment variables that make GE and XLA dump. XLA reads them when it first compiles."""
    flags = os.environ.get("XLA_FLAGS", "")
    every_pass = "" if "--xla_dump_hlo_pass_re" in flags else " --xla_dump_hlo_pass_re=.*"
    return {
        "DUMP_GE_GRAPH": os.environ.get("DUMP_GE_GRAPH", "2"),
        "DUMP_GRAPH_LEVEL": os.environ.get("DUMP_GRAPH_LEVEL", "1"),
        "DUMP_GRAPH_PATH": str(folder),
        "XLA_FLAGS": f"{flags}{every_pass} --xla_dump_to={shlex.quote(str(folder))}".strip(),
        "JAX_ENABLE_COMPILATION_CACHE": "false",
    }


class Capture:
    def __init__(self, folder: str | os.PathLike[str], keeps_weights: bool) -> None:
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.stages = StageWriter(self.folder, keeps_weights)
        self.undo = contextlib.ExitStack()
        self.is_open = True
        for name, value in dump_variables(self.folder).items():
            self.set_variable(name, value)
        hooks: dict[str, Callable[[Any], None]] = {
            "tvm": functools.partial(tvm_passes.hook, self),
            "paddle": functools.partial(paddle_passes.hook, self),
            "torch": functools.partial(torch_passes.hook, self),
            "jax._src.compiler": self.hook_jax,
        }
        self.undo.callback(ImportHooks(hooks).stop)

    def close(self) -> None:
        self.is_open = False
        self.undo.close()

    def set_variable(self, name: str, value: str) -> None:
        before = os.environ.get(name)
        os.environ[name] = value
        self.undo.callback(
            lambda: os.environ.pop(name) if before is None else os.environ.update({name: before})
        )

    def log(self, framework: str) -> Path:
        return self.folder / f"{framework}-{os.getpid()}.log"

    def replace(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """Monkey-patches `owner.name` until `close`. `wrapper` gets the original as its first argument."""
        original = getattr(owner, name, None)
        if original is None:
            return

        @functools.wraps(original)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        setattr(owner, name, replacement)
        self.undo.callback(setattr, owner, name, original)

    def hook_jax(self, compiler: Any) -> None:
        """XLA prints its constants only on request, and then in full. They are replaced by hashes at once."""

        def compile_module(
            original: Callable[..., Any], backend: Any, module: Any, *args: Any, **kwargs: Any
        ) -> Any:
            options = next(
                (given for given in (*args, *kwargs.values()) if hasattr(given, "env_option_overrides")), None
            )
            bytecode = io.BytesIO()
            module.operation.write_bytecode(bytecode)
            if options is None or bytecode.tell() > MAX_XLA_BYTES:
                return original(backend, module, *args, **kwargs)
            before, overrides = set(self.folder.glob("module_*.txt")), list(options.env_option_overrides)
            options.env_option_overrides = [*overrides, ("xla_dump_large_constants", True)]
            try:
                return original(backend, module, *args, **kwargs)
            finally:
                options.env_option_overrides = overrides
                store = self.stages.store
                for path in set(self.folder.glob("module_*.txt")) - before:
                    digests.shorten_hlo(
                        path, store.put if store else functools.partial(digests.digest_of, "")
                    )

        self.replace(compiler, "backend_compile_and_load", compile_module)


@contextlib.contextmanager
def capture(folder: str | os.PathLike[str], *, weights: bool = True) -> Iterator[Path]:
    """Captures the passes that a compiler runs inside the `with` into a folder that irscope opens.

    The folder keeps the model's weights, so that its stages can be run, unless `weights` is false.
    """
    with contextlib.closing(Capture(folder, weights)) as running:
        write_manifest(running.folder)
        yield running.folder


def start(folder: str) -> None:
    import atexit

    atexit.register(Capture(folder, "IRSCOPE_RECORD_NO_WEIGHTS" not in os.environ).close)
