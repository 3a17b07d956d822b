"""--physics and --set."""

import csv
import json
import sys
from pathlib import Path, PureWindowsPath

import pytest

from hingeline import ArcadePhysics, HingelineError, Simulation, load, read_recording
from hingeline.cli.options import ready_to_fly
from hingeline.cli.physics import physics_options
from hingeline.hooks import Vec3
from tests.support.commands import run_command

ROCKET = Path(__file__).parents[2] / "examples/rocket_boost.py"
HEAD = "import hingeline\n\nclass Mine(hingeline.PropPhysics):\n"
TYPED = """\
from __future__ import annotations
from typing import Literal
import hingeline
from hingeline.hooks import Vec3

class Typed(hingeline.PropPhysics):
    needed: float
    count: int = 1
    arm: Vec3 = Vec3(0, 0, 0)
    table = (0.0, 1.0)
    pair: tuple[float, float] = (0.0, 0.0)
    mode: Literal["slow", "quick"] = "slow"
    label: str = ""

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


@pytest.fixture(scope="module")
def trainer():
    return load("trainer")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def test_values_are_read_by_the_parameters_types(trainer):
    Path("typed.py").write_text(TYPED, encoding="utf-8")
    settings = ["needed=1e3", "count=3", "arm=1,0,-2", "table=(1, 2, 3)", "pair=[4,5]", "mode=Quick", "label=a=b"]
    found = physics_options("typed.py:Typed", [*settings, "augmentation = off"]).physics_for(trainer)
    assert (found.needed, found.count, found.table, found.pair) == (1000, 3, (1, 2, 3), (4, 5))
    assert (found.mode, found.label, found.augmentation) == ("quick", "a=b", False)
    assert isinstance(found.arm, Vec3) and found.arm == (1, 0, -2)


def test_settings_are_laid_over_the_fit(trainer):
    fitted = Simulation(trainer, physics="arcade").physics
    found = physics_options("Arcade", ["roll_rate=9"]).physics_for(trainer)
    assert (found.roll_rate, found.stall_speed) == (9, fitted.stall_speed)
    assert fitted.stall_speed != ArcadePhysics.stall_speed
    assert physics_options(None, ["spool_time=2"]).physics_for(trainer).spool_time == 2


def test_a_file_may_import_its_neighbours_and_its_only_class_needs_no_name(tmp_path, trainer):
    (folder := tmp_path / "my variants").mkdir()
    (folder / "neighbouring_numbers.py").write_text("LAG = 3.0")
    (folder / "mine.py").write_text(f"from neighbouring_numbers import LAG\n{HEAD}    spool_time = LAG")
    assert physics_options(str(folder / "mine.py"), None).physics_for(trainer).spool_time == 3


@pytest.mark.parametrize("ending", ["", ":Mine"])
def test_a_drives_colon_is_part_of_the_path(ending):
    with pytest.raises(HingelineError) as error:
        physics_options(rf"Q:\no such\mine.py{ending}", None)
    assert f"There is no file {PureWindowsPath('Q:/no such/mine.py')}. " in str(error.value)


@pytest.mark.parametrize(
    ("text", "physics", "setting", "words"),
    [
        ("", "mien.py:Mine", None, "There is no file mien.py. Did you mean mine.py?"),
        ("", "mine:Mine", None, "names no Python file. Write it like"),
        ("", "Mine", None, "For a class of your own, give FILE.py:Class."),
        ("", "mine.py:Mine", None, "mine.py defines no flight model"),
        (f"{HEAD}    pass", "mine.py:Mien", None, "has no class 'Mien'. Give --physics mine.py:Mine."),
        (f"{HEAD}    pass\nclass Two(Mine): ...", "mine.py", None, "mine.py:Mine or mine.py:Two"),
        ("class Mine: ...", "mine.py:Mine", None, "is no flight model's class"),
        (f"{HEAD}    x = (", "mine.py:Mine", None, "mine.py, line 4: SyntaxError"),
        (f"{HEAD}    x = 1 / 0", "mine.py:Mine", None, "mine.py, line 4: ZeroDivisionError: division by zero."),
        ("import sys\nsys.exit()", "mine.py:Mine", None, "mine.py, line 2: SystemExit."),
        ("raise ValueError('one\\ntwo')", "mine.py:Mine", None, "ValueError: one two."),
        (f"{HEAD}    x: 'Absent' = 0", "mine.py:Mine", None, "NameError"),
        (f"{HEAD}    def as_flown(self, airframe):\n        [][0]", "mine.py:Mine", None, "line 5: IndexError"),
        (f"{HEAD}    def on_aero_step(self, c, dt):\n        print(dt)", "mine.py:Mine", None, "line 5: Mine.on_aero"),
        (f"{HEAD}    def on_aero_stop(self, c, dt): ...", "mine.py:Mine", None, "Did you mean 'on_aero_step'?"),
        (TYPED, "mine.py:Typed", None, "Give --set needed=VALUE."),
        (TYPED, "mine.py:Typed", "count=1.5", "Give a whole number."),
        (TYPED, "mine.py:Typed", "arm=1,2", "Give three numbers"),
        (TYPED, "mine.py:Typed", "pair=1,2,3", "Give 2 numbers"),
        (TYPED, "mine.py:Typed", "mode=fast", "Give slow or quick."),
        ("", None, "spool_time", "needs a name and a value"),
        ("", None, "spool_tim=1", "Did you mean 'spool_time'?"),
        ("", None, "spool_time=0,5", "Give a number with no unit, such as 0.5"),
        ("", None, "spool_time=nan", "Give a number"),
        ("", None, "spool_time=-1", "cannot be negative"),
        ("", None, "augmentation=2", "Give true or false."),
        ("", None, "limiter=off", "It is one of jet"),
        ("", f"{ROCKET}:RocketBoost", "rocket=1", "That is a control"),
        ("", f"{ROCKET}:RocketBoost", "fuel_s=1", "That is a state"),
    ],
)
def test_a_mistake_is_one_line_with_a_remedy(trainer, text, physics, setting, words):
    Path("mine.py").write_text(text, encoding="utf-8")
    with pytest.raises(HingelineError) as error:
        ready_to_fly(trainer, physics_options(physics, setting and [setting]))
    assert words in str(error.value)
    assert "\n" not in str(error.value)


def test_a_run_on_tables_takes_inputs_and_is_recorded():
    Path("in.csv").write_text("time_s,pitch\n0,0\n1,0.1\n", encoding="utf-8")
    done = run_command(
        "run",
        "trainer",
        "--seconds",
        2,
        "--physics",
        "Tables",
        "--inputs",
        "in.csv",
        "-o",
        "t.csv",
        "--record",
        "t.hlrec",
    )
    assert done.returncode == 0, done.stderr
    assert read_recording("t.hlrec")


@pytest.mark.slow
def test_a_run_takes_a_variants_axis_and_logs_its_state_so_that_the_log_flies_the_same():
    Path("in.csv").write_text("time_s,Rocket\n0,0\n1,1\n", encoding="utf-8")
    run = "run", "trainer", "--seconds", 3, "--altitude", 500, "--physics", f"{ROCKET}:RocketBoost"
    done = run_command(*run, "--set", "boost_n=4444", "--inputs", "in.csv", "-o", "a.csv", "--record", "a.hlrec")
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader(Path("a.csv").read_text(encoding="utf-8").splitlines()))
    assert [float(rows[row]["variant_fuel_s"]) for row in (0, 10, 30)] == pytest.approx([5, 5, 3])
    gained_m_s = float(rows[11]["airspeed_m_s"]) - float(rows[10]["airspeed_m_s"])
    assert gained_m_s == pytest.approx(0.1 * 4444 / 1111, rel=0.05)
    assert read_recording("a.hlrec")[0].variant == "RocketBoost, boost_n=4444"
    assert run_command(*run, "--set", "boost_n=4444", "--inputs", "a.csv", "-o", "b.csv").returncode == 0
    again = list(csv.DictReader(Path("b.csv").read_text(encoding="utf-8").splitlines()))
    assert float(again[-1]["airspeed_m_s"]) == pytest.approx(float(rows[-1]["airspeed_m_s"]), abs=0.01)


def test_no_output_replaces_the_variants_file():
    Path("mine.py").write_text(text := f"{HEAD}    pass", encoding="utf-8")
    done = run_command("run", "trainer", "--seconds", 1, "--physics", "mine.py", "-o", "mine.py", "--force")
    assert (done.returncode, Path("mine.py").read_text(encoding="utf-8")) == (2, text)


@pytest.mark.slow
def test_a_report_is_of_the_variant_and_names_it():
    Path("mine.py").write_text(
        f"{HEAD}    area = 0.0\n    def fuselage_drag_area(self, craft):\n"
        "        return super().fuselage_drag_area(craft) + self.area",
        encoding="utf-8",
    )
    done = run_command("report", "trainer", "--physics", "mine.py:Mine", "--set", "area=0.5", "--json", "-o", "a.html")
    found = json.loads(done.stdout)
    assert found["flight_model"] == "Mine, area=0.5"
    assert found["performance"]["top_speed_m_s"] < 0.9 * found["handbook"]["top_speed_m_s"]
    assert "Flight model: Mine, area=0.5." in Path("a.html").read_text(encoding="utf-8")
