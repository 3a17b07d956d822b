"""Install the oldest version of each dependency that pyproject.toml allows, and run smoke.py on them."""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[1]
EXTRAS = ("learn", "sb3", "casadi")  # Ray is pinned, so the tests run on its floor already


def floors(project: dict) -> list[str]:
    extras = project["optional-dependencies"]
    wanted = [Requirement(line) for line in project["dependencies"] + [line for e in EXTRAS for line in extras[e]]]
    wanted = [each for each in wanted if each.name != project["name"] and (not each.marker or each.marker.evaluate())]
    oldest = {each.name: limit.version for each in wanted for limit in each.specifier if limit.operator in (">=", "==")}
    if missing := {each.name for each in wanted} - oldest.keys():
        sys.exit(f"pyproject.toml gives no oldest version of {', '.join(sorted(missing))}. Add one with >=.")
    return [f"{name}=={version}" for name, version in oldest.items()]


def main() -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = floors(project)
    torch = [line for line in project["optional-dependencies"]["dev"] if Requirement(line).name == "torch"]
    print("Trying", *pins, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        venv.create(scratch / "venv", with_pip=True)
        python = scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *pins, *torch, CHECKOUT], check=True)
        # Empty caches, so that nothing worked out by newer versions is reused.
        environment = os.environ | dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME"), folder)
        environment["PYTHONPATH"] = str(CHECKOUT)  # for the tests' glTF builders
        subprocess.run([python, CHECKOUT / ".ci" / "smoke.py"], cwd=scratch, env=environment, check=True)
    print("Hingeline works on the oldest versions that it allows.")


if __name__ == "__main__":
    main()
