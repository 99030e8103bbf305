import os
import subprocess
import urllib.request
import venv
from pathlib import Path

import pytest
from conftest import ROOT


def install_and_use(*pip_words):
    venv.create("new", with_pip=True, symlinks=True)
    subprocess.run(["new/bin/pip", "install", "--quiet", *pip_words], check=True)
    program, examples = Path("new/bin/irscope").absolute(), ROOT / "examples"

    def run(*words):
        return subprocess.run(
            words, capture_output=True, text=True, env={"PATH": "/nowhere", "LD_DEBUG": "libs"}
        )

    for picture in ("g.svg", "g.png"):
        done = run(program, "draw", ROOT / "fixtures/tvm/relay/mlp.txt.gz", "-o", picture)
        assert (done.returncode, Path(picture).stat().st_size > 1000) == (0, True), done.stderr[-500:]
    loaded = {line.split()[-1] for line in done.stderr.splitlines() if "calling init:" in line}
    foreign = {Path(it).name.split(".")[0] for it in loaded if "/irscope/libs/" not in it}
    assert foreign <= {
        "ld-linux-x86-64",
        "ld-linux-aarch64",
        "libc",
        "libm",
        "libgcc_s",
        "libstdc++",
        "libresolv",
    }
    assert run(program, "diff", examples / "passes", "--stage", "FuseOps").returncode == 1
    assert (
        run("new/bin/python", "-c", f"import irscope; print(len(irscope.open('{examples}/passes')))").stdout
        == "6\n"
    )
    with subprocess.Popen(
        [program, examples / "passes", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert len(urllib.request.urlopen(server.stdout.readline().strip() + "app.js").read()) > 10_000
        finally:
            server.terminate()


def test_the_wheel_works_by_itself():
    install_and_use("--no-deps", os.environ["IRSCOPE_WHEEL"])


@pytest.mark.skipif(
    "IRSCOPE_FRAMEWORKS" not in os.environ, reason="builds everything again; see ./dev test --frameworks"
)
def test_a_git_url_installs():
    install_and_use(f"git+file://{ROOT}")
