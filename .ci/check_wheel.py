"""Build the wheel from the sdist, install it outside the checkout, and see that it serves the whole viewer."""

import re
import subprocess
import sys
import tempfile
import threading
import urllib.request
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PATIENCE_S = 300


def install(scratch: Path) -> Path:
    subprocess.run([sys.executable, "-m", "build", "--outdir", scratch, CHECKOUT], check=True)
    venv.create(scratch / "venv", with_pip=True)
    python = scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *scratch.glob("*.whl")], check=True)
    return python


def check_viewer(link: str) -> None:
    def fetch(name: str) -> bytes:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link + name) as response:
            return response.read()

    linked = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', fetch("").decode())
    assert "fly.js" in linked, linked
    for name in [*linked, "draco_wasm_wrapper.js", "draco_decoder.wasm"]:
        assert fetch(name), f"{name} is empty"
    assert b"three.js authors" in fetch("licences.txt")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        command = [install(Path(scratch)), "-I", "-m", "hingeline", "fly", "--no-browser", "--port", "0"]
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
            watchdog = threading.Timer(PATIENCE_S, server.kill)
            watchdog.start()
            try:
                link = re.search(r"http://\S+", server.stdout.readline())
                assert link, "hingeline fly printed no link"
                check_viewer(link[0])
            finally:
                watchdog.cancel()
                server.terminate()
    print("The installed wheel serves the viewer.")


if __name__ == "__main__":
    main()
