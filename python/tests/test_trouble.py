"""Limits and a hostile machine, which only a whole process can show."""

import gzip
import os
import re
import resource
import subprocess
import zipfile
from pathlib import Path

import irscope
import onnx
import onnx.parser
import pytest
from conftest import PROGRAM, ROOT, net

RELAY = ROOT / "examples/decoder.relay"


def refusal(*words, limits=(), environment=None, **streams):
    """The message of a command that must end in trouble, within 1 GB and 20 s of processor time."""

    def cap():
        for kind, most in [(resource.RLIMIT_DATA, 10**9), (resource.RLIMIT_CPU, 20), *limits]:
            resource.setrlimit(kind, (most, most))

    done = subprocess.run(
        [PROGRAM, *map(str, words)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=cap,
        env={**os.environ, **(environment or {})},
        **{"stdout": subprocess.DEVNULL, **streams},
    )
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_refuses_too_many_ops():
    message = refusal("info", "net.onnx", environment={"IRSCOPE_MAX_OPS": "5"})
    assert "net.onnx: byte" in message
    assert "more than 5 ops, which is the limit; IRSCOPE_MAX_OPS sets another" in message
    assert "'many', which is no whole number" in refusal(
        "info", RELAY, environment={"IRSCOPE_MAX_OPS": "many"}
    )


def test_refuses_too_high_a_rank():
    Path("m.txt").write_text(f"def @main(%x: Tensor[({', '.join(['1'] * 100_000)}), float32]) {{ abs(%x) }}")
    assert "has rank 100000, and the limit is 256" in refusal("info", "m.txt")


@pytest.mark.parametrize(
    "text",
    [
        "def @main(%x) { " + "abs(" * 10**6,
        'graph { name: "g" op { name: "a" type: "Data" ' + "attr { value { func { " * 10**5,
        '{"base_code":{"magic":"pir","version":1},"program":' + "[" * 10**6,
    ],
    ids=["relay", "ge", "pir"],
)
def test_refuses_too_deep_a_nesting(text):
    Path("m.txt").write_text(text)
    done = subprocess.run([PROGRAM, "info", "m.txt"], capture_output=True, text=True, timeout=60)
    assert done.returncode in (0, 2)
    assert re.search("nest.* [18],?000", done.stdout + done.stderr)


def test_refuses_to_unpack_too_much():
    Path("m.gz").write_bytes(gzip.compress(b" " * 10**7) * 300)
    message = refusal("info", "m.gz", environment={"IRSCOPE_MAX_UNPACKED": "100000000"})
    assert "m.gz: it unpacks to more than 100,000,000 bytes" in message


def test_refuses_a_member_by_the_size_that_it_claims():
    with zipfile.ZipFile("m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("m.txt", " " * 10**7)
    no_room = [(resource.RLIMIT_FSIZE, 1000)]
    assert "unpacks to more" in refusal(
        "info", "m.zip", limits=no_room, environment={"IRSCOPE_MAX_UNPACKED": "9999"}
    )
    assert "set TMPDIR to one with room" in refusal("info", "m.zip", limits=no_room)


def test_a_full_disk_leaves_the_old_picture_even_behind_a_link():
    Path("old.svg").write_text("old")
    Path("link.svg").symlink_to("old.svg")
    for name in ("old.svg", "link.svg"):
        message = refusal("draw", RELAY, "-o", name, limits=[(resource.RLIMIT_FSIZE, 100)])
        assert "old.svg: cannot write it: File too large" in message
    assert Path("old.svg").read_text() == "old"
    assert sorted(os.listdir()) == ["link.svg", "net.onnx", "old.svg"]
    with open("/dev/full", "w") as full:
        assert "standard output: cannot write it: No space left" in refusal("info", RELAY, stdout=full)


def test_a_closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    assert "standard output: cannot write it: Broken pipe" in refusal("info", RELAY, stdout=writing)
    os.close(writing)


def test_a_loop_of_links():
    Path("a.svg").symlink_to("b.svg")
    Path("b.svg").symlink_to("a.svg")
    assert "a.svg: cannot read it: Too many levels of symbolic links" in refusal("info", "a.svg")
    assert "a.svg: cannot write it: Too many levels of symbolic links" in refusal(
        "draw", RELAY, "-o", "a.svg"
    )
    Path("dumps").mkdir()
    Path("dumps/again").symlink_to("../dumps")
    assert "dumps" in refusal("info", "dumps")


def test_a_file_that_cannot_be_read():
    assert "/proc/self/mem: cannot read it: Input/output error" in refusal("info", "/proc/self/mem")


def test_never_writes_over_an_input():
    Path("p.json").write_text("{}")
    Path("q.json").symlink_to("p.json")
    for flags in (["--profile", "p.json"], ["--compare", "net.onnx", "p.json"]):
        assert "this is the input" in refusal("draw", "net.onnx", *flags, "-o", "q.json")
    assert Path("p.json").read_text() == "{}"


def heavy_model():
    model = net()
    model.graph.initializer[1].CopyFrom(
        onnx.helper.make_tensor("v", 1, [4, 50_000], bytes(800_000), raw=True)
    )
    onnx.save(model, "heavy.onnx")


def test_a_dump_that_is_cut_short_while_it_is_mapped():
    """The command maps its first file, then waits at the pipe that is its second."""
    heavy_model()
    os.mkfifo("second")
    words = [PROGRAM, "diff", "heavy.onnx", "second", "-o", "out.svg"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as child:
        with open("second", "wb") as pipe:
            pipe.write(Path("heavy.onnx").read_bytes())
            os.truncate("heavy.onnx", 10)
        assert "heavy.onnx: it was cut short while it was being read" in child.communicate(timeout=60)[1]
    assert child.returncode == 2
    assert not Path("out.svg").exists()


def test_weights_that_are_cut_off_are_not_taken_for_zeros():
    heavy_model()
    weight = next(it for it in irscope.open("heavy.onnx")[-1].weights if it.name == "v")
    os.truncate("heavy.onnx", 10)
    with pytest.raises(irscope.Error, match="cut short"):
        weight.numpy()
