"""Run an unchanged script under its framework's profiler, or capture every pass of its compiler.

Example: irscope record --passes -o dumps -- python build.py
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ..errors import Error
from ..guest import runnable
from ..guest.passes import dump_variables
from .console import print_answer, print_diagnostic
from .guard import lock_empty_folder
from .runtimes import BOOT

MLIR_TOOL = re.compile(r".*-opt(-\d+)?|iree-compile")
MLIR_FLAGS = (
    "--mlir-print-ir-before-all",
    "--mlir-print-ir-after-all",
    "--mlir-print-ir-module-scope",
    "--mlir-disable-threading",
)
PART_OF_MODULE = re.compile(rb'[\s#!}]|\{-#|module\b|"?builtin\.module')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--passes", action="store_true", help="capture a compiler's passes, not a trace")
    parser.add_argument(
        "--no-weights",
        action="store_true",
        help="with --passes: keep no weights or inputs, so that no stage can be run",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: profile, or passes")
    parser.add_argument(
        "--merge_trace_events",
        "--merge",
        action="store_true",
        help="also join the processes' traces in merged.trace",
    )
    parser.add_argument("-m", "--module", action="store_true", help="the command is a module for this Python")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="after --")


def command_of(args: argparse.Namespace) -> list[str]:
    words: list[str] = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not words:
        raise Error("there is nothing to record; write: irscope record -- python train.py")
    if args.module or (words[0].endswith(".py") and shutil.which(words[0]) is None):
        return [sys.executable, *["-m"] * args.module, *words]
    return words


def wait_for(child: "subprocess.Popen[bytes]") -> int:
    """Returns the child's exit status. Ctrl-C is ignored here: the child gets it too, and must save."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: child.send_signal(number))
    status = child.wait()
    return status if status >= 0 else 128 - status


def split_mlir_output(lines: Iterable[bytes], out: BinaryIO) -> None:
    """Writes the IR dumps to `out`, and passes all other lines on to standard error."""
    is_in_dump = False
    for line in lines:
        is_in_dump = line.startswith(b"// -----// IR Dump") or (
            is_in_dump and bool(PART_OF_MODULE.match(line))
        )
        if is_in_dump:
            out.write(line)
        else:
            sys.stderr.buffer.write(line)
            sys.stderr.flush()


def run_mlir_tool(command: list[str], log: Path) -> int:
    given = {"--" + word.lstrip("-").partition("=")[0] for word in command}
    words = [*command, *(flag for flag in MLIR_FLAGS if flag not in given)]
    with log.open("wb") as out, subprocess.Popen(words, stderr=subprocess.PIPE) as child:
        splitter = threading.Thread(target=split_mlir_output, args=(child.stderr, out))
        splitter.start()
        status = wait_for(child)
        splitter.join()
    if log.stat().st_size == 0:
        log.unlink()
    return status


def describe_recording(folder: Path) -> None:
    runnable.write_manifest(folder)
    if (kept := folder / runnable.FOLDER).exists():
        size = sum(path.stat().st_size for path in kept.iterdir())
        print_diagnostic(
            "note",
            f"{kept} has the model's weights and inputs ({size / 1e6:,.1f} MB), for `run` and `bisect`; "
            "--no-weights leaves it out",
        )
    if (folder / "kernels").exists():
        print_diagnostic("note", f"to see the passes on TIR: irscope {folder} {folder / 'kernels'}")
    print_diagnostic("note", f"to see them: irscope {folder}")


def main(args: argparse.Namespace) -> int:
    command = command_of(args)
    folder: Path = args.output or Path("passes" if args.passes else "profile")
    if args.passes:
        with lock_empty_folder(folder, "compilation"):
            return record(command, folder, args)
    folder.mkdir(parents=True, exist_ok=True)
    return record(command, folder, args)


def record(command: list[str], folder: Path, args: argparse.Namespace) -> int:
    before = set(folder.iterdir())
    paths = [str(BOOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(paths),
        f"IRSCOPE_RECORD_{'PASSES' if args.passes else 'TRACE'}": str(folder.absolute()),
    }
    if args.passes:  # A compiler that is not a Python script, such as atc, reads these variables.
        environment |= dump_variables(folder.absolute())
    if args.no_weights:
        environment["IRSCOPE_RECORD_NO_WEIGHTS"] = "1"
    if args.passes and MLIR_TOOL.fullmatch(Path(command[0]).name):
        status = run_mlir_tool(command, folder / "mlir.log")
    else:
        status = wait_for(subprocess.Popen(command, env=environment))
    made = sorted(set(folder.iterdir()) - before)
    if not made:
        frameworks = (
            "ran a pass of TVM, Paddle, GE, XLA, MLIR or torch.compile"
            if args.passes
            else "imported torch, paddle or megengine and ended through Python"
        )
        print_diagnostic(
            "warning",
            f"nothing was recorded: no process {frameworks}, or Python's -I, -E or -S kept irscope out",
        )
    elif args.passes:
        describe_recording(folder)
    else:
        more = f", and {len(made) - 1} more" if len(made) > 1 else ""
        print_diagnostic("note", f"to read it: irscope profile {made[0]}{more}")
        if args.merge_trace_events:
            print_answer("export", path=made, to="perfetto", output=folder / "merged.trace")
    return status
