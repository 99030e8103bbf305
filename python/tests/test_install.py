import os
import shutil
import subprocess
import sys
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, irscope_does


def install_and_use(*pip_words, is_pinned):
    venv.create("new", with_pip=True, symlinks=True)
    subprocess.run(["new/bin/pip", "install", "--quiet", *pip_words], check=True)
    program, examples = Path("new/bin/irscope").absolute(), ROOT / "examples"

    def run(*words):
        return subprocess.run(
            words, capture_output=True, text=True, env={"PATH": "/nowhere", "LD_DEBUG": "libs"}
        )

    done = run(program, "draw", ROOT / "fixtures/tvm/relay/mlp.txt.gz", "-o", "g.png")
    assert (done.returncode, Path("g.png").stat().st_size > 1000) == (0, True), done.stderr[-500:]
    if is_pinned:
        loaded = {
            Path(line.split()[-1]).name.split(".")[0]
            for line in done.stderr.splitlines()
            if "calling init:" in line
        }
        assert {name for name in loaded if not name.startswith("ld-")} <= {
            "libc",
            "libdl",
            "libirscope",
            "libm",
            "libpthread",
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
    wheel = os.environ["IRSCOPE_WHEEL"]
    names = zipfile.ZipFile(wheel).namelist()
    install_and_use("--no-deps", wheel, is_pinned=any(name.endswith("licences.txt") for name in names))


def test_the_library_exports_only_its_own_functions():
    """A framework in the same process would otherwise replace the standard templates with its own."""
    wheel = zipfile.ZipFile(os.environ["IRSCOPE_WHEEL"])
    library = wheel.extract(next(name for name in wheel.namelist() if name.endswith("libirscope.so")))
    listed = subprocess.run(
        ["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True
    )
    assert {line.split()[-1].partition("_")[0] for line in listed.stdout.splitlines()} == {"irscope"}


def test_the_wheel_works_from_a_target_folder():
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "packages"]
    subprocess.run([*pip, os.environ["IRSCOPE_WHEEL"]], check=True)
    code = f"import irscope; print(irscope.info({str(ROOT / 'examples/passes')!r}).ops)"
    done = subprocess.run(
        [sys.executable, "-S", "-c", code], env={"PYTHONPATH": "packages"}, capture_output=True, text=True
    )
    assert done.stdout == "10\n", done.stderr


@pytest.mark.skipif(
    "IRSCOPE_FRAMEWORKS" not in os.environ, reason="builds everything again; see ./dev test --frameworks"
)
def test_a_git_url_installs():
    install_and_use(f"git+file://{ROOT}", is_pinned=False)


def with_op_named(name):
    Path("m.txt").write_text(f'graph {{ op {{ name: "{name}" type: "Data" }} }}', encoding="utf-8")
    return "m.txt"


def test_chinese_names_are_drawn_with_the_fonts_that_irscope_brings():
    assert irscope_does("draw", with_op_named("卷积层 conv"), "-o", "m.pdf").stderr == ""
    assert "卷积层 conv" in subprocess.check_output(["pdftotext", "m.pdf", "-"], encoding="utf-8")
    assert "WenQuanYiMicroHei" in subprocess.check_output(["pdffonts", "m.pdf"], text=True)
    # Characters without a glyph would all look alike.
    for name in ("甲", "乙"):
        assert irscope_does("draw", with_op_named(name), "-o", f"{name}.png").stderr == ""
    assert Path("甲.png").read_bytes() != Path("乙.png").read_bytes()


def test_a_character_that_no_font_has_is_reported():
    assert "no installed font" in irscope_does("draw", with_op_named("\U0010fffd"), "-o", "m.png").stderr


@pytest.mark.skipif("IRSCOPE_STANDALONE" not in os.environ, reason="see ./dev test --wheels")
def test_the_standalone_program_needs_no_other_file():
    program = shutil.copy(os.environ["IRSCOPE_STANDALONE"], Path("alone").absolute())
    for words in (["draw", "-o", "m.png"], ["export", "--to", "html", "-o", "m.html"]):
        done = subprocess.run([program, *words, with_op_named("卷积层")], capture_output=True, env={})
        assert (done.returncode, done.stderr) == (0, b"")
    assert Path("m.html").stat().st_size > 1_000_000


def test_a_build_that_lacks_packages_stops_at_once_with_one_line():
    hidden = ["-DCMAKE_DISABLE_FIND_PACKAGE_simdjson=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"]
    done = subprocess.run(["cmake", "-S", ROOT, "-B", "build", *hidden], capture_output=True, text=True)
    (line,) = (line for line in done.stderr.splitlines() if "apt-get install" in line)
    assert done.returncode != 0
    assert {"pkg-config", "libre2-dev", "libsimdjson-dev"} <= set(line.split())
