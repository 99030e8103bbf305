"""Makes TVM, Paddle, GE, XLA and torch.compile write every pass into a folder.

Each stage is on disk before the next pass starts.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import io
import os
import shlex
import sys
from pathlib import Path
from typing import Any, Callable, Iterator

from . import digests, torch_passes
from .imports import ImportHooks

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
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.undo = contextlib.ExitStack()
        self.is_open = True
        for name, value in dump_variables(self.folder).items():
            self.set_variable(name, value)
        hooks: dict[str, Callable[[Any], None]] = {
            "tvm": self.hook_tvm,
            "paddle": self.hook_paddle,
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

    def hook_tvm(self, tvm: Any) -> None:
        """Writes what TVM's PrintAfterAll would, without the helper modules that fold constants."""
        capture, log = self, self.log("tvm")
        kernels: set[str] = set()

        def write(when: str, module: Any, info: Any) -> None:
            kinds = {type(function).__module__.split(".")[1] for function in module.functions.values()}
            names = {name.name_hint for name in module.functions}
            if "relax" in kinds:
                kernels.clear()
                kernels.update(
                    name.name_hint
                    for name, body in module.functions.items()
                    if type(body).__name__ == "PrimFunc"
                )
            if capture.is_open and (kinds & {"relay", "relax"} or names & kernels):
                try:
                    text = (digests.relay_text if "relay" in kinds else digests.relax_text)(module)
                except Exception as error:  # The user's compilation must go on all the same.
                    print(
                        f"irscope: warning: cannot hash the constants after {info.name}: {error!r}",
                        file=sys.stderr,
                    )
                    text = str(module)
                with log.open("a", encoding="utf-8") as out:
                    out.write(f"{when} Running Pass: {info}\n{text}\n")

        class Writer:
            def run_before_pass(self, module: Any, info: Any) -> None:
                if not log.exists():
                    write("Before", module, info)

            def run_after_pass(self, module: Any, info: Any) -> None:
                write("After", module, info)

        writer = tvm.ir.instrument.pass_instrument(Writer)()

        def make_context(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
            given = args[4] if len(args) > 4 else kwargs.get("instruments")
            instruments = [other for other in given or [] if other != writer] + [writer]
            if len(args) > 4:
                original(*args[:4], instruments, *args[5:], **kwargs)
            else:
                original(*args, **{**kwargs, "instruments": instruments})

        self.replace(tvm.transform.PassContext, "__init__", make_context)
        current = tvm.transform.PassContext.current()
        before = list(current.instruments)
        current.override_instruments([*before, writer])
        self.undo.callback(current.override_instruments, before)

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
                for path in set(self.folder.glob("module_*.txt")) - before:
                    digests.shorten_hlo(path)

        self.replace(compiler, "backend_compile_and_load", compile_module)

    def hook_paddle(self, paddle: Any) -> None:
        """Paddle prints its passes on standard output, so that is redirected, but only while passes run."""

        def printing(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            before = paddle.get_flags("FLAGS_print_ir")
            paddle.set_flags({"FLAGS_print_ir": True})
            try:
                with redirect_stdout(self.log("paddle")):
                    return original(*args, **kwargs)
            finally:
                paddle.set_flags(before)

        def create_predictor(original: Callable[..., Any], config: Any) -> Any:
            config.switch_ir_debug(True)
            return printing(original, config)

        def run_passes(original: Callable[..., Any], manager: Any, *args: Any) -> Any:
            manager.enable_ir_printing()
            return printing(original, manager, *args)

        self.replace(paddle.inference, "create_predictor", create_predictor)
        self.replace(paddle.pir.PassManager, "run", run_passes)
        self.replace(paddle.base.libpaddle.pir, "apply_cinn_pass", printing)


@contextlib.contextmanager
def redirect_stdout(path: Path) -> Iterator[None]:
    """Appends standard output to the file, including what C and C++ code prints."""
    flush = ctypes.CDLL(None).fflush
    sys.stdout.flush()
    flush(None)
    saved = os.dup(1)
    with path.open("ab") as log:
        os.dup2(log.fileno(), 1)
    try:
        yield
    finally:
        flush(None)
        os.dup2(saved, 1)
        os.close(saved)


@contextlib.contextmanager
def capture(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """Captures the passes that a compiler runs inside the `with` into a folder that irscope opens."""
    with contextlib.closing(Capture(folder)) as running:
        yield running.folder


def start(folder: str) -> None:
    import atexit

    atexit.register(Capture(folder).close)
