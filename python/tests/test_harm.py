"""Nothing of the user's is overwritten, mixed up or left behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy
import onnx
import pytest
from conftest import PROGRAM, irscope_does, net


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.parametrize(
    "command",
    [
        "run m.onnx --profile t.graph.onnx.data",
        "run m.onnx --profile link",
        "run m.onnx --dump-tensors t",
        "run m.onnx --option optimized_model_filepath=m.onnx",
        "run net.onnx --vs m.onnx --profile t.graph.onnx.data",
        "run net.onnx --data x:x.npy --profile x.npy",
        "pack m.onnx -o t.graph.onnx.data",
        "pack net.onnx -d x.npy -o x.npy",
        "pack net.onnx -d @cases.txt -o x.npy",
        "pack net.onnx -d @cases.txt -o cases.txt",
        "draw m.onnx -o link.json",
    ],
)
def test_no_output_replaces_a_file_that_is_read(command):
    onnx.save(net(), "m.onnx", save_as_external_data=True, location="t.graph.onnx.data", size_threshold=0)
    for link in ("link", "link.json"):
        Path(link).symlink_to("t.graph.onnx.data")
    numpy.save("x.npy", numpy.ones((1, 3, 8, 8), "float32"))
    Path("cases.txt").write_text("x.npy\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "this is the input" in irscope_does(*command.split(), status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_run_has_its_folder_alone_and_leaves_nothing_when_it_is_stopped(ending):
    Path("tmp").mkdir()
    words = [PROGRAM, "run", "net.onnx", "--iter", str(10**9), "--dump-tensors", "t"]
    environment = {**os.environ, "TMPDIR": str(Path("tmp").absolute())}

    def as_in_a_terminal():
        signal.signal(ending, signal.SIG_DFL)

    with subprocess.Popen(
        words, env=environment, start_new_session=True, preexec_fn=as_in_a_terminal
    ) as child:
        try:
            wait_until(lambda: list(Path("tmp").glob("*/inputs/x.npy")))
            assert (
                "another irscope is writing"
                in irscope_does("run", "net.onnx", "--dump-tensors", "t", status=2).stderr
            )
        finally:
            child.send_signal(ending)
    assert child.returncode == 128 + ending
    assert sorted(map(str, Path().rglob("*"))) == ["net.onnx", "tmp"]
    with pytest.raises(ProcessLookupError):
        os.killpg(child.pid, 0)


def test_a_command_that_is_stopped_leaves_no_unfinished_file():
    os.mkfifo("trace.json")  # The command opens its output, and then waits for this.
    with subprocess.Popen([PROGRAM, "export", "trace.json", "--to", "perfetto", "-o", "out.json"]) as child:
        try:
            wait_until(lambda: list(Path().glob("*.part")))
        finally:
            child.terminate()
    assert child.returncode == -signal.SIGTERM
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize(
    "use", ["irscope.stats('net.onnx')", "viewer = irscope.view('net.onnx', browser=False)"]
)
def test_a_mapped_file_of_the_hosts_does_not_read_as_zeros(use):
    numpy.ones(100_000).tofile("numbers")
    code = f"""
import irscope, numpy, os
{use}
numbers = numpy.memmap("numbers", "float64", "r")
os.truncate("numbers", 0)
print(numbers[-1])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == -signal.SIGBUS, done.stdout + done.stderr
