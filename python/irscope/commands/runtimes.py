"""Starts a runtime's adapter in a child process, and exchanges lines of JSON with it."""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..errors import Error
from ..guest.runtime import input_spec
from .console import ask

BOOT = Path(__file__).parent.parent / "guest/boot"
PACKAGES = {
    "onnxruntime": "onnxruntime onnx",
    "paddle": "paddlepaddle",
    "tvm": "apache-tvm (and onnx, for an ONNX model or for bench)",
    "megengine": "megengine",
    "torch": "torch",
    "jax": "jax",
}
ALIASES = {
    "ort": "onnxruntime",
    "onnx": "onnxruntime",
    "pytorch": "torch",
    "mge": "megengine",
    "relay": "tvm",
    "relax": "tvm",
    "xla": "jax",
}
BY_FORMAT = {
    "onnx": "onnxruntime",
    "pir-json": "paddle",
    "pdmodel": "paddle",
    "relay": "tvm",
    "relax": "tvm",
    "mge": "megengine",
    "hlo": "jax",
    "mlir": "jax",
}
# MegEngine's own switches, which become options of its adapter.
LAYOUTS = ["io16xc32", "ioc16", "hwcd4", "nchw4", "nchw88", "nchw44", "nchw44-dot", "nchw32", "chwn4"]
FUSIONS = ["fuse-conv-bias-nonlinearity", "fuse-conv-bias-with-z", "fuse-preprocess"]
ENGINE_SWITCHES = [
    "fast-run",
    "reproducible",
    "weight-preprocess",
    "optimize-for-inference",
    *(f"enable-{name}" for name in LAYOUTS + FUSIONS),
]


def runtime_named(word: str) -> str:
    name = ALIASES.get(word.lower(), word.lower())
    if name not in PACKAGES:
        raise Error(f"there is no runtime '{word}'; there are {', '.join(PACKAGES)}")
    return name


def runtime_for(model: Path) -> str:
    if model.name.endswith(".fx.json"):
        return "torch"
    with model.open("rb") as file:
        if b'"root' in file.read(64):  # tvm.ir.save_json starts its files with this key.
            return "tvm"
    found = ask("info", path=model)["format"]
    if found not in BY_FORMAT:
        raise Error(
            f"{model}: no runtime runs the format {found}; irscope runs ONNX, Paddle's saved models, "
            "Relay, Relax, HLO, StableHLO, .mge, and the stages of `irscope record --passes`"
        )
    return BY_FORMAT[found]


def option_of(text: str) -> tuple[str, Any]:
    key, sign, value = text.partition("=")
    try:
        return key, json.loads(value) if sign else True
    except ValueError:
        return key, value


def add_runtime_arguments(parser: argparse.ArgumentParser, *device_flags: str) -> None:
    group = parser.add_argument_group("runtime")
    group.add_argument(
        "--runtime", type=runtime_named, help=f"one of {', '.join(PACKAGES)} (default: by the model)"
    )
    group.add_argument("--python", default=sys.executable, metavar="PATH", help="the interpreter that has it")
    group.add_argument(*device_flags, "--device", default="cpu", help="such as cpu or gpu:1")
    group.add_argument("--threads", type=int, default=0, metavar="N")
    group.add_argument("-O", "--opt-level", type=int, choices=range(4), help="default: the runtime's own")
    group.add_argument(
        "--option",
        type=option_of,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="for the runtime; repeatable",
    )
    group.add_argument("-v", "--verbose", action="store_true", help="show the traceback of a runtime's error")


def add_engine_switches(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("MegEngine")
    for name in ENGINE_SWITCHES:
        group.add_argument(
            f"--{name}", dest="option", action="append_const", const=(name.replace("-", "_"), True)
        )
    group.add_argument(
        "--get-static-mem-info",
        dest="option",
        action="append",
        type=lambda folder: ("static_mem_info", folder),
        metavar="DIR",
    )


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "device": args.device,
        "threads": args.threads,
        "level": args.opt_level,
        "options": dict(args.option),
    }


def written_by_options(args: argparse.Namespace) -> dict[Path, str]:
    """Returns the files that the runtime will write because of an option, each with its flag."""
    options = dict(args.option)
    written = {
        Path(str(options[key])): f"--option {key}" for key in ["optimized_model_filepath"] if key in options
    }
    if "static_mem_info" in options:
        written |= dict.fromkeys(Path(str(options["static_mem_info"])).glob("*"), "--get-static-mem-info")
    return written


class NotInstalled(Error):
    pass


class Runtime:
    """A child process that hosts one runtime. Its standard output is redirected to standard error."""

    def __init__(self, name: str, python: str, is_verbose: bool = False, flag: str = "--python") -> None:
        self.name, self.python, self.is_verbose, self.flag = name, python, is_verbose, flag
        replies, child_end = os.pipe()
        self.replies = os.fdopen(replies)
        # The parent owns the child's temporary folder, because a child that is killed cannot clean up.
        self.scratch = tempfile.TemporaryDirectory(prefix="irscope-")
        try:
            words = [python, "-B", str(BOOT / "irscope_boot.py"), name, str(child_end)]
            self.child = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=sys.stderr,
                pass_fds=[child_end],
                text=True,
                env=os.environ | {"TMPDIR": self.scratch.name},
            )
        except OSError as error:
            raise Error(f"{flag}: cannot start {python}: {error.strerror}") from error
        finally:
            os.close(child_end)
        try:
            self.version: str = self.ask("version")
        except BaseException:
            self.__exit__()
            raise

    def ask(self, action: str, **arguments: object) -> Any:
        assert self.child.stdin is not None
        try:
            print(
                json.dumps({"do": action, **arguments}, default=os.fspath), file=self.child.stdin, flush=True
            )
            reply = json.loads(self.replies.readline())
        except (BrokenPipeError, ValueError) as error:
            raise Error(f"{self.name} died in `{action}`, with exit status {self.child.wait()}") from error
        if "missing" in reply:
            raise NotInstalled(
                f"{self.python} cannot run {self.name} ({reply['missing']}); run `pip install "
                f"{PACKAGES[self.name]}`, or give {self.flag} an interpreter that has it"
            )
        if "error" in reply:
            raise Error(f"{self.name}: {reply['traceback'] if self.is_verbose else reply['error'][-1500:]}")
        return reply["result"]

    def load(self, model: Path, settings: dict[str, Any]) -> dict[str, Any]:
        """Returns the model's inputs and files. Types that the runtime omits are read from the model."""
        loaded: dict[str, Any] = self.ask("load", model=model, settings=settings)
        if untyped := [
            given for given in loaded["inputs"] if given["shape"] is None or given["dtype"] is None
        ]:
            declared = {found["name"]: found for found in ask("info", path=model)["inputs"]}
            for given in untyped:
                found = declared.get(given["name"], {})
                shape = found.get("shape") if given["shape"] is None else given["shape"]
                given |= input_spec(given["name"], given["dtype"] or found.get("dtype"), shape)
        return loaded

    def has_exited(self) -> bool:
        return self.child.poll() is not None

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *error: object) -> None:
        self.child.kill()  # All replies have arrived, and some runtimes are slow to exit by themselves.
        self.child.wait()
        self.replies.close()
        self.scratch.cleanup()


def second_runtime(name: str, args: argparse.Namespace) -> Runtime:
    """Starts the runtime for --vs. Without --vs-python, tries --python and then irscope's own Python."""
    if not args.vs_python and args.python != sys.executable:
        with contextlib.suppress(NotInstalled):
            return Runtime(name, args.python, args.verbose)
    return Runtime(name, args.vs_python or sys.executable, args.verbose, "--vs-python")
