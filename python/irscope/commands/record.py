"""Run an unchanged script under its framework's profiler, or capture every pass of its compiler.

Example: irscope record --passes -o dumps -- python build.py
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from ..errors import Error
from .console import native, remark
from .runtimes import BOOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--passes", action="store_true", help="capture the passes of TVM, Paddle or GE, not a trace"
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
    """Ctrl-C reaches the child by itself, and it needs the time to save."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
    status = child.wait()
    return status if status >= 0 else 128 - status


def main(args: argparse.Namespace) -> int:
    command = command_of(args)
    folder: Path = args.output or Path("passes" if args.passes else "profile")
    if args.passes and folder.exists() and any(folder.iterdir()):
        raise Error(
            f"{folder}: it is not empty, and two compilations in one folder would be taken for one; give "
            "-o another"
        )
    folder.mkdir(parents=True, exist_ok=True)
    before = set(folder.iterdir())
    paths = [str(BOOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(paths),
        f"IRSCOPE_RECORD_{'PASSES' if args.passes else 'TRACE'}": str(folder.absolute()),
    }
    if args.passes:  # For a compiler that is no Python script, such as atc.
        environment = {
            "DUMP_GE_GRAPH": "2",
            "DUMP_GRAPH_LEVEL": "1",
            **environment,
            "DUMP_GRAPH_PATH": str(folder.absolute()),
        }
    status = wait_for(subprocess.Popen(command, env=environment))
    made = sorted(set(folder.iterdir()) - before)
    if not made:
        frameworks = (
            "ran a pass of TVM, Paddle or GE"
            if args.passes
            else "imported torch, paddle or megengine and ended through Python"
        )
        remark(
            "warning",
            f"nothing was recorded: no process {frameworks}, or Python's -I, -E or -S kept irscope out",
        )
    elif args.passes:
        remark("note", f"to see them: irscope {folder}")
    else:
        remark(
            "note",
            f"to read it: irscope profile {made[0]}"
            + (f", and {len(made) - 1} more" if len(made) > 1 else ""),
        )
        if args.merge_trace_events:
            native("export", *made, "--to=perfetto", "-o", folder / "merged.trace")
    return status
