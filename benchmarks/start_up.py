"""How long a first command takes, with empty caches, and what editing a hook adds to a later one.

Run: python benchmarks/start_up.py [MODEL ...]
With no models, `run` takes the trainer. Each figure is of a whole new process. It needs Linux or macOS.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROUNDS = 3
VARIANT = Path(__file__).parents[1] / "examples/rocket_boost.py"


class Times(NamedTuple):
    elapsed_s: float
    processor_s: float


def timed(home: Path, *arguments: str) -> Times:
    """Until the command ends, or prints its link. Its caches are under `home`."""
    environment = os.environ | {name: str(home) for name in ("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")}
    command, before, started = [sys.executable, "-m", "hingeline", *arguments], os.times(), time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        if link := process.stdout.readline():
            process.kill()
        elapsed_s, (_, errors) = time.perf_counter() - started, process.communicate()
    if process.returncode and not link:
        sys.exit(errors.decode())
    after = os.times()
    return Times(elapsed_s, after.children_user + after.children_system - before.children_user - before.children_system)


def one_round(home: Path, models: list[str]) -> dict[str, Times]:
    log = "--seconds", "60", "-o", str(home / "flight.csv"), "--force"
    found = {"`fly`, to its link, with empty caches": timed(home / "fly", "fly", "--no-browser")}
    found["`fly` again"] = timed(home / "fly", "fly", "--no-browser")
    for number, model in enumerate(models):
        label = f"`run {Path(model).name}` for 60 s under the autopilot"
        found[f"{label}, with empty caches"] = timed(home / str(number), "run", model, *log)
        found[f"{label}, again"] = timed(home / str(number), "run", model, *log)

    variant = Path(shutil.copy(VARIANT, home))
    run_variant = home / "fly", "run", "trainer", *log, "--physics", f"{variant}:RocketBoost"
    timed(*run_variant)
    found["`run` of a variant, unchanged"] = timed(*run_variant)
    variant.write_bytes(variant.read_bytes().replace(b"fuel_s > 0", b"fuel_s > 0.5"))
    found["`run` of a variant, after its hook is edited"] = timed(*run_variant)
    return found


def main(models: list[str]) -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as home:
            rounds.append(one_round(Path(home), models or ["trainer"]))
    print("| Command | Elapsed, s | Processor, s |\n|---|--:|--:|")
    for label in rounds[0]:
        elapsed_s, processor_s = map(statistics.median, zip(*(each[label] for each in rounds), strict=True))
        print(f"| {label} | {elapsed_s:.1f} | {processor_s:.1f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
