import csv

import pytest

from tests.support.bare_models import saved
from tests.support.commands import run_command
from tests.support.wingless import box


def hingeline(folder, command):
    saved(folder / "box.glb", box=box(2, 1, 1))
    return run_command(*command.split(), cwd=folder)


@pytest.mark.parametrize(
    "command",
    [
        "fly box.glb --no-browser --port 0",
        "run box.glb --physics classic --seconds 1 -o out.csv",
        "report box.glb -o out.html",
        "import box.glb -o out.toml",
    ],
)
def test_what_needs_a_wing_gives_one_line_and_writes_nothing(tmp_path, command):
    done = hingeline(tmp_path, command)
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert all(words in line for words in ("box.glb", "no wing", "--forward", "arcade or kinematic with --physics"))
    assert [path.name for path in tmp_path.iterdir()] == ["box.glb"]


@pytest.mark.parametrize(
    ("flags", "altitude_m"), [("arcade --hold-altitude 60", 60), ("kinematic --altitude 400", 400)]
)
def test_a_box_flies_from_the_runway_and_from_the_air(tmp_path, flags, altitude_m):
    done = hingeline(tmp_path, f"run box.glb --seconds 60 -o out.csv --physics {flags}")
    assert done.returncode == 0, done.stderr
    assert "no aeroplane" in done.stderr
    *_, last = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert float(last["altitude_m"]) == pytest.approx(altitude_m, abs=3)
