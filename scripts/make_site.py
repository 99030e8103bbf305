"""Puts the browser build into one page: make_site.py BUILD_FOLDER SITE_FOLDER

The page loads nothing, so it works from any web server and from a file, and its policy forbids all requests.
"""

import base64
import gzip
import json
import subprocess
import sys
from pathlib import Path
from string import Template

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "web/src/site"

EXAMPLES = [
    ("A small CNN through five of TVM's passes", "examples/passes"),
    ("A decoder with fused kernels and a loop, in Relay", "examples/decoder.relay"),
    ("A compilation by Ascend GE, with streams", "fixtures/ge/dumps"),
    ("A broken graph, for the table Check", "examples/broken.relay"),
]


def packed(contents: bytes) -> str:
    return base64.b64encode(gzip.compress(contents, mtime=0)).decode()


def bundled(name: str) -> str:
    command = [
        "esbuild",
        str(SOURCES / name),
        "--bundle",
        "--minify",
        "--target=es2021",
        "--log-level=warning",
    ]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def example(title: str, path: Path) -> dict[str, object]:
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return {
        "title": title,
        "files": [
            {"path": str(file.relative_to(path.parent)), "base64": packed(file.read_bytes())}
            for file in files
        ],
        "options": [{"name": "path", "value": path.name}],
    }


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build, site = Path(sys.argv[1]), Path(sys.argv[2])
    page = Template((SOURCES / "page.html").read_text(encoding="utf-8")).substitute(
        style=bundled("style.css"),
        script=bundled("main.ts"),
        engine=packed((build / "engine.wasm").read_bytes()),
        worker=packed((build / "engine.js").read_bytes() + b";\n" + bundled("worker.ts").encode()),
        examples=json.dumps([example(title, ROOT / path) for title, path in EXAMPLES]),
        licences=packed((build / "licences.txt").read_bytes()),
    )
    site.mkdir(parents=True, exist_ok=True)
    (site / "index.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
