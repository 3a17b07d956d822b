import csv
import runpy
import sys
from pathlib import Path

import numpy as np

import hingeline

EXAMPLE = str(Path(__file__).parents[2] / "examples/crosswind_landings.py")


def test_every_landing_is_gentle_and_on_the_runway(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "argv", [EXAMPLE, "--landings", "4", "--csv", str(tmp_path / "landings.csv")])
    runpy.run_path(EXAMPLE, run_name="__main__")
    summary = [line.split()[:2] for line in capsys.readouterr().out.splitlines()[2:]]
    assert summary == [[crosswind, "4/4"] for crosswind in "0246"]
    rows = list(csv.DictReader((tmp_path / "landings.csv").read_text(encoding="utf-8").splitlines()))
    assert len({row["distance"] for row in rows}) == 16
    for row in rows:
        assert 0 < float(row["distance"]) < 1000 and abs(float(row["off_centre"])) < 15 and float(row["sink_rate"]) < 2


def test_a_landing_does_not_depend_on_how_long_its_neighbours_take():
    study, trainer = runpy.run_path(EXAMPLE)["study"], hingeline.load("trainer")
    together, apart = study(trainer, 1, workers=1), study(trainer, 1, workers=2, batch_size=1)
    assert np.ptp(together["seconds"]) > 1
    for name, values in together.items():
        assert values.tobytes() == apart[name].tobytes(), name
