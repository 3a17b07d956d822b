"""The time that importing a model takes, as a ratio to only reading it in the same run, and its peak memory.

Run: python benchmarks/importing.py [MODEL ...]
With no models, it takes the trainer's mesh as it is, and divided up to two million triangles.
Each figure is of a whole new process, start-up included. It needs Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import hingeline
from hingeline.common.arrays import Floats
from hingeline.gltf.build import Builder, PrimitiveData

ROUNDS = 3
LARGE_TRIANGLES = 2_000_000
READ = "import sys; from hingeline.gltf import read, scene; print(scene.Scene(read.read(sys.argv[1])).triangle_count)"


def divided(triangles: Floats, count: int) -> Floats:
    """Split the largest triangles into four each, until there are `count`."""
    while (splits := min(-((len(triangles) - count) // 3), len(triangles))) > 0:
        by_size = triangles[np.argsort(-np.ptp(triangles, axis=1).max(axis=1), kind="stable")]
        a, b, c = by_size[:splits].transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        quarters = [np.stack(corners, axis=1) for corners in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))]
        triangles = np.concatenate([*quarters, by_size[splits:]])
    return triangles


def save_bare_trainer(path: str, count: str) -> None:
    """One unnamed mesh, which is the most work: everything has to be found from its shape."""
    model = hingeline.load("trainer", fit=False).model
    assert model
    builder = Builder()
    triangles = divided(hingeline.Rig(model.glb).airframe_triangles(), int(count))
    builder.node("mesh", mesh=builder.mesh(PrimitiveData(triangles)))
    Path(path).write_bytes(builder.glb())


def cost(*arguments: str) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes and the output of one Python process."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=one_thread) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace").strip()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(output)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output


def measure(model: str, scratch: Path) -> str:
    rounds = []
    for _ in range(ROUNDS):
        (scratch / "out.toml").unlink(missing_ok=True)
        read_s, _, triangles = cost("-c", READ, model)
        import_s, peak_mb, _ = cost("-m", "hingeline", "import", model, "-o", str(scratch / "out.toml"))
        rounds.append((import_s / read_s, import_s, peak_mb))
    ratio, seconds, peak_mb = map(statistics.median, zip(*rounds, strict=True))
    return f"{int(triangles):9,} triangles: {ratio:4.1f} x reading it, {seconds:5.1f} s of CPU, {peak_mb:5,.0f} MB"


def main(models: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for count in () if models else (0, LARGE_TRIANGLES):
            models.append(str(Path(scratch, "large.glb" if count else "trainer.glb")))
            cost(__file__, "--save", models[-1], str(count))  # apart, since a child starts with its parent's peak
        for model in models:
            try:
                print(f"{Path(model).name:26} {measure(model, Path(scratch))}", flush=True)
            except RuntimeError as error:
                print(f"{Path(model).name:26} {str(error).splitlines()[-1]}")


if __name__ == "__main__":
    save_bare_trainer(*sys.argv[2:]) if sys.argv[1:2] == ["--save"] else main(sys.argv[1:])
