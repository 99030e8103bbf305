"""Keeps the stages of a recording in the forms that runtimes load, with each constant stored once.

docs/running.md gives the format.
"""

from __future__ import annotations

import errno
import gzip
import json
import os
import re
import sys
import threading
from pathlib import Path
from typing import Any, Callable, Dict, List, Union

from .digests import digest_of

MANIFEST = "irscope-recording.json"
FOLDER = "irscope-runnable"
VERSION = 1

Parts = List[Union[str, bytes]]
"""The contents of a file. Text stays with its stage, and bytes are stored once for all stages."""
Files = Dict[str, Parts]


def write_manifest(folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps({"format": "irscope-recording", "version": VERSION}) + "\n")


class Store:
    def __init__(self, recording: Path) -> None:
        self.folder = recording / FOLDER

    def put(self, content: bytes) -> str:
        key = digest_of("", content)
        if not (self.folder / key).exists():
            self.folder.mkdir(exist_ok=True)
            unfinished = self.folder / f".{key}-{os.getpid()}-{threading.get_ident()}"
            unfinished.write_bytes(content)
            unfinished.replace(self.folder / key)
        return key

    def get(self, key: str) -> bytes:
        content = (self.folder / key).read_bytes() if re.fullmatch("[0-9a-f]{32}", key) else b""
        if digest_of("", content) != key:
            raise OSError(errno.EBADMSG, "it is damaged", str(self.folder / key))
        return content

    def put_files(self, files: Files) -> str:
        """The first file is the model."""
        listed = {
            name: [part if isinstance(part, str) else [self.put(part)] for part in parts]
            for name, parts in files.items()
        }
        return self.put(gzip.compress(json.dumps(listed).encode(), 1, mtime=0))

    def write_files(self, key: str, folder: Path) -> Path:
        """Returns the model."""
        listed = json.loads(gzip.decompress(self.get(key)))
        for name, parts in listed.items():
            with (folder / Path(name).name).open("wb") as out:
                out.writelines(
                    part.encode() if isinstance(part, str) else self.get(part[0]) for part in parts
                )
        return folder / Path(next(iter(listed))).name

    def entries(self) -> list[dict[str, Any]]:
        """A process that was killed may have left its last line unfinished."""
        texts = (path.read_text("utf-8") for path in sorted(self.folder.glob("*.jsonl")))
        return [json.loads(line) for text in texts for line in text.split("\n")[:-1]]


class StageWriter:
    """Appends stages to their files, and notes for each where its runnable form is."""

    def __init__(self, recording: Path, keeps_weights: bool) -> None:
        self.recording = recording
        self.store = Store(recording) if keeps_weights else None
        self.keys: dict[str, str] = {}

    def write(
        self,
        path: Path,
        heading: str,
        text: str,
        runtime: str,
        describe: Callable[[], tuple[Files, object] | None],
        identity: str = "",
    ) -> None:
        """`describe` gives the files and the interface, or None if the stage cannot be run.

        Only stages of one interface can be compared. `describe` is called once for each `identity` that is
        not empty.
        """
        content = (heading + text).encode("utf-8", "backslashreplace")
        with path.open("ab") as out:
            begin = out.tell()
            out.write(content)
        if self.store is None:
            return
        try:
            known = self.keys.get(identity) if identity else None
            if known is None:
                found = describe()
                known = self.keys[identity] = (
                    f"{self.store.put_files(found[0])} {digest_of('', repr(found[1]).encode())}"
                    if found
                    else ""
                )
            if known:
                files, interface = known.split()
                entry = {
                    "file": path.relative_to(self.recording).as_posix(),
                    "begin": begin,
                    "end": begin + len(content),
                    "digest": digest_of("", content),
                    "runtime": runtime,
                    "files": files,
                    "interface": interface,
                }
                with (self.store.folder / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as index:
                    index.write(json.dumps(entry) + "\n")
        except Exception as error:  # The user's compilation must go on all the same.
            print(
                f"irscope: warning: cannot keep a stage of {path.name} runnable: {error!r}", file=sys.stderr
            )
