"""Holds 50 clients on a viewer while its files change: soak.py IRSCOPE [SECONDS]

Fails on a failed request, on a sanitizer's report, or if the server's memory keeps growing.
"""

import http.client
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/passes"
CLIENTS = 50
MOST_GROWTH = 1.25  # From half time to the end.


def question(dice: random.Random) -> str:
    stage, op = f"stage={dice.randrange(1, 6)}", f"op={dice.randrange(3)}"
    return dice.choice(
        [
            "api/session",
            "app.js",
            *(f"api/{it}?{stage}" for it in ("graph", "prepare", "export")),
            *(f"api/{it}?{stage}&{op}" for it in ("op", "history")),
            *(f"api/{it}?{stage}&base=0&{op}" for it in ("changes", "change")),
            f"api/picture?{stage}&expand={dice.choice(['all', 'none'])}",
            f"api/picture?{stage}&base=0&context={dice.randrange(10**6)}",
            f"api/search?{stage}&query=re:{dice.randrange(10**6)}|nn",
            f"api/table?{stage}&table=compute",
            f"api/plot?{stage}&table=memory",
        ]
    )


def client(address: SplitResult, seed: int, end: float) -> int:
    """Returns how many answers it had. Now and then it hangs up without waiting for one."""
    dice, answers = random.Random(seed), 0
    while time.monotonic() < end:
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        asked = question(dice)
        connection.request("GET", address.path + asked)
        if dice.random() > 0.05:
            response = connection.getresponse()
            body = response.read()
            if response.status != 200:
                raise RuntimeError(f"{asked}: {response.status} {body[:200]!r}")
            answers += 1
        connection.close()
    return answers


def resident_mb(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000


def soak(program: str, folder: Path, seconds: int) -> bool:
    with subprocess.Popen([program, folder, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        address, end = urlsplit(server.stdout.readline().strip()), time.monotonic() + seconds
        try:
            with ThreadPoolExecutor(CLIENTS) as pool:
                clients = [pool.submit(client, address, seed, end) for seed in range(CLIENTS)]
                sizes = []
                while time.monotonic() < end:
                    time.sleep(1)
                    random.choice(sorted(folder.iterdir())).touch()
                    if server.poll() is not None:
                        sys.exit(f"the server ended with status {server.returncode}")
                    sizes.append(resident_mb(server.pid))
                answers = sum(it.result() for it in clients)
        finally:
            server.send_signal(signal.SIGINT)
    halfway = max(sizes[: len(sizes) // 2])
    print(f"{answers:,} answers; {halfway:.0f} MB at half time, {max(sizes):.0f} MB at most")
    return server.returncode in (0, -signal.SIGINT) and max(sizes) <= MOST_GROWTH * halfway


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(EXAMPLE, Path(scratch, "passes"))
        return int(not soak(sys.argv[1], Path(folder), int(sys.argv[2]) if sys.argv[2:] else 60))


if __name__ == "__main__":
    sys.exit(main())
