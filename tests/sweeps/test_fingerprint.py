"""A checkpoint is refused when its function would now give other results, and only then."""

import os
import subprocess
import sys

import numpy as np
import pytest

from hingeline import HingelineError, SweepError, sweep
from tests.support import airframes
from tests.support.bare_models import saved

FOUR = {"x": np.arange(4.0)}
SCRIPT = '''
import argparse, dataclasses, functools, threading
import numpy as np
import hingeline
import study_settings

SCALE = 2.0
UNUSED = 1
TABLE = np.zeros(5000)
args = argparse.Namespace(offset=1, workers=2)
world = hingeline.World(turbulence=1.0)
lock = threading.Lock()
rng = np.random.default_rng(1)

@functools.cache
def depth(n):
    return depth(n - 1) + 1 if n else 0

@np.errstate(all="ignore")
def helper(x):
    return np.clip(x, a_min=0, a_max=SCALE)

@dataclasses.dataclass
class Law:
    gain: float = 3.0

    @property
    def bias(self):
        return 0.25

def make(power):
    def study(extra, cases, floor=0.5, *, ceiling=9):
        """The study."""
        from study_late import LATE
        with lock:
            y = helper(cases["x"]) ** power + extra + (floor + ceiling) + args.offset + depth(2)
        y = y + sum(TABLE[i] for i in range(3)) + Law().gain + Law().bias + world.turbulence
        return {"y": y + study_settings.mass() + LATE + 0 * rng.random()}
    return study

function = functools.partial(make(power=1), 7)
'''
FILES = {
    "script": SCRIPT,
    "study_settings": "MASS = 10\nOTHER = 1\ndef mass():\n    return MASS\n",
    "study_late": "LATE = 100\n",
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The script's function, after an edit to whichever file holds the old text."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def written(old="", new=""):
        assert not old or sum(text.count(old) for text in FILES.values()) == 1
        for name, text in FILES.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, new), encoding="utf-8")
            sys.modules.pop(name, None)
        return __import__("script").function

    yield written
    for name in FILES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("+ extra", "- extra", "its code or arguments"),
        ("floor=0.5", "floor=0.6", "its code or arguments"),
        ("ceiling=9", "ceiling=8", "its code or arguments"),
        ("1), 7)", "1), 8)", "its code or arguments"),
        ("range(3)", "range(4)", "its code or arguments"),
        ("power=1", "power=2", "power"),
        ("a_min=0, a_max=SCALE", "a_max=0, a_min=SCALE", "helper"),
        ("SCALE = 2.0", "SCALE = 2.5", "SCALE"),
        ("n else 0", "n else 1", "depth"),
        ("np.zeros(5000)", "np.eye(1, 5000, 2500)[0]", "TABLE"),
        ("offset=1", "offset=2", "args.offset"),
        ("turbulence=1.0", "turbulence=2.0", "world"),
        ("default_rng(1)", "default_rng(2)", "rng"),
        ("float = 3.0", "float = 4.0", "Law"),
        ("return 0.25", "return 0.75", "Law"),
        ("MASS = 10", "MASS = 11", "MASS"),
        ("LATE = 100", "LATE = 101", "study_late.LATE"),
    ],
)
def test_a_change_is_refused_by_name(written, tmp_path, old, new, named):
    sweep(written(), FOUR, checkpoint=tmp_path / "kept")
    with pytest.raises(HingelineError, match=rf"has changed .*\({named}\).* keep_finished=True to keep its 4 finished"):
        sweep(written(old, new), FOUR, checkpoint=tmp_path / "kept")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def make(power):", "# A comment\n\n\ndef make(power):  # and another"),
        ('"""The study."""', ""),
        ("np.clip(x, a_min=0, a_max=SCALE)", "np.clip(\n        x,\n        a_min=0,\n        a_max=SCALE,\n    )"),
        ("(floor + ceiling)", "(floor\n + ceiling)"),
        ("with lock:\n", "with lock:\n            pass\n"),
        ("import numpy as np", "np = __import__('numpy')"),  # as when a notebook's import moves to another cell
        ("UNUSED = 1", "UNUSED = 2"),
        ("workers=2", "workers=8"),
        ("OTHER = 1", "OTHER = 2"),
    ],
)
def test_what_cannot_change_the_results_is_no_change(written, tmp_path, old, new):
    first = sweep(written(), FOUR, checkpoint=tmp_path / "kept")
    longer = sweep(written(old, new), FOUR, repeats=2, checkpoint=tmp_path / "kept")
    assert longer["y"].tolist() == 2 * first["y"].tolist()


def times(factor):
    return lambda cases: {"y": factor * cases["x"]}


class Scaled:
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, cases):
        return {"y": self.factor * cases["x"]}


@pytest.mark.parametrize("make", [Scaled, lambda factor: Scaled(factor).__call__], ids=["object", "method"])
def test_an_objects_attributes_count(tmp_path, make):
    for _ in range(2):
        sweep(make(1), FOUR, checkpoint=tmp_path)
    with pytest.raises(HingelineError, match="has changed"):
        sweep(make(2), FOUR, checkpoint=tmp_path)


def test_keep_finished_keeps_them_and_is_needed_once(tmp_path):
    sweep(times(1), FOUR, checkpoint=tmp_path)
    files = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(HingelineError, match="has changed"):
        sweep(times(10), FOUR, repeats=2, checkpoint=tmp_path)
    assert files == {file: file.read_bytes() for file in tmp_path.iterdir()}
    for options in ({"keep_finished": True}, {}):
        table = sweep(times(10), FOUR, repeats=2, checkpoint=tmp_path, **options)
        assert table["y"].tolist() == [0, 1, 2, 3, 0, 10, 20, 30]
    with pytest.raises(HingelineError, match="has changed"):
        sweep(times(1), FOUR, repeats=2, checkpoint=tmp_path)


def test_a_function_that_finished_nothing_may_be_mended(tmp_path):
    with pytest.raises(SweepError):
        sweep(times(None), FOUR, checkpoint=tmp_path)
    assert sweep(times(2), FOUR, checkpoint=tmp_path)["y"].tolist() == [0, 2, 4, 6]


def test_a_users_own_file_in_the_checkpoint_folder_is_not_replaced(tmp_path):
    (tmp_path / "function.json").write_bytes(own := b'{"runtime": "python"}')
    with pytest.raises(HingelineError, match=r"function\.json is not a sweep's"):
        sweep(times(1), FOUR, checkpoint=tmp_path)
    assert (tmp_path / "function.json").read_bytes() == own


def test_a_function_may_keep_a_log_of_its_calls(tmp_path):
    ran = []

    def logged(cases):
        ran.extend(cases["case"])
        if len(ran) == 3:
            raise KeyboardInterrupt
        return {"y": cases["x"]}

    with pytest.raises(KeyboardInterrupt):
        sweep(logged, FOUR, workers=1, batch_size=1, checkpoint=tmp_path)
    sweep(logged, FOUR, workers=1, checkpoint=tmp_path)
    assert ran == [0, 1, 2, 2, 3]
    ran.clear()
    sweep(logged, FOUR, checkpoint=tmp_path)
    assert not ran


def test_a_checkpoint_with_no_fingerprint_is_carried_on_and_a_damaged_fingerprint_is_refused(tmp_path):
    inputs = {"case": np.arange(2), "seed": np.array([5, 6]), "x": np.arange(2.0)}
    np.savez(tmp_path / "cases-0.npz", *inputs.values(), np.array([-1.0, -2.0]), names=[*inputs, "y"], input_count=3)
    cases = FOUR | {"seed": [5, 6, 7, 8]}
    assert sweep(times(1), cases, checkpoint=tmp_path)["y"].tolist() == [-1, -2, 2, 3]
    with pytest.raises(HingelineError, match="has changed"):
        sweep(times(2), cases, checkpoint=tmp_path)
    (tmp_path / "function.json").write_bytes(b"{")
    with pytest.raises(HingelineError, match=r"cannot be read.*keep_finished=True"):
        sweep(times(1), cases, checkpoint=tmp_path)


@pytest.mark.slow
def test_a_new_process_carries_on_until_the_aircraft_changes(tmp_path):
    """The second run has other hashes and addresses, and takes its aircraft from the cache."""
    saved(tmp_path / "plane.glb", plane=airframes.monoplane())
    script = """
import enum, functools, sys, numpy as np, hingeline
from scipy import interpolate, stats
class Boosted(hingeline.PropPhysics):
    boost_n: float = 1.0
    def thrust_magnitude(self, craft, engine):
        return super().thrust_magnitude(craft, engine) + self.boost_n
class Mode(enum.Enum):
    CLIMB = 1
@functools.cache
def twice(x):
    return 2 * x
plane = hingeline.load("plane.glb", mass=float(sys.argv[1]))
world = hingeline.World(terrain=hingeline.HeightField(np.zeros((4, 4)), 50))
held = Boosted(boost_n=5), Mode.CLIMB, twice, stats.norm(1, 2), interpolate.CubicSpline([0, 1], [0, 1]), {*"abcdef"}
def study(cases):
    print("ran", file=sys.stdout)
    return {"y": [bool(plane and world and held) and "wing" in {"wing", "fin", "tail"}]}
hingeline.sweep(study, checkpoint="kept")
"""

    def run(mass, hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "XDG_CACHE_HOME": str(tmp_path)}
        command = [sys.executable, "-c", script, mass]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    first, again, heavier = run("900", "1"), run("900", "2"), run("950", "1")
    assert (first.stdout, first.returncode) == ("ran\n", 0), first.stderr
    assert (again.stdout, again.returncode) == ("", 0), again.stderr
    assert "has changed since its checkpoint was written (plane)" in heavier.stderr
