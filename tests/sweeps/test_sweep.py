import io
import json
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hingeline
from hingeline import HingelineError, SweepError, sweep
from tests.support.sweeps import GUSTS, bits, ride_gusts

TEN = {"x": np.arange(10.0)}


def double(cases):
    return {"y": 2 * cases["x"]}


def failing_at(number, error):
    def function(cases):
        if number in cases["case"]:
            raise error
        return double(cases)

    return function


@pytest.fixture(scope="module")
def ride():
    return partial(ride_gusts, hingeline.load("trainer"))


@pytest.mark.parametrize(("workers", "batch_size"), [(1, 1), (2, None), (3, 5), (4, 9)])
def test_turbulent_flights_do_not_depend_on_the_split(ride, workers, batch_size):
    assert bits(sweep(ride, **GUSTS, workers=workers, batch_size=batch_size)) == bits(sweep(ride, **GUSTS, workers=1))


def test_each_case_has_its_own_turbulence_and_can_be_flown_again_alone(ride):
    table = sweep(ride, {"airspeed": [45], "mass": [1]}, repeats=12)
    assert len(set(table["bank"])) == 12
    again = sweep(ride, {name: table[name][[7]] for name in ("airspeed", "mass", "seed")})
    assert again["position"].tolist() == table["position"][[7]].tolist()


def test_a_batchs_simulation_takes_one_thread():
    trainer = hingeline.load("trainer")
    assert sweep(lambda cases: {"threads": [cases.simulation(trainer).threads]})["threads"] == [1]


@given(st.integers(1, 60), st.integers(1, 5), st.none() | st.integers(1, 70))
def test_every_case_is_run_once_and_comes_back_in_order(count, workers, batch_size):
    seen, reports = [], []

    def function(cases):
        seen.extend(cases["case"])
        cases["x"][:] *= 2
        return {"y": cases["x"]}

    options = {"workers": workers, "batch_size": batch_size, "progress": lambda *report: reports.append(report)}
    table = sweep(function, {"x": range(count)}, **options)
    assert sorted(seen) == table["x"].tolist() == (table["y"] / 2).tolist() == list(range(count))
    assert reports == sorted(set(reports)) and (reports[0], reports[-1]) == ((0, count), (count, count))


@pytest.mark.slow
def test_threads_that_arrive_together_in_a_new_process_load_and_fly_alike():
    script = """
import threading, hingeline
together = threading.Barrier(4)
def fly(cases):
    together.wait(120)
    sim = cases.simulation(hingeline.load("trainer"))
    hingeline.Autopilot(sim, altitude=1100).fly(5)
    return {"altitude": sim.instruments.altitude}
print(hingeline.sweep(fly, repeats=4, workers=4)["altitude"].tolist())
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=600, check=False)
    assert run.returncode == 0, run.stderr
    (altitude,) = set(json.loads(run.stdout))
    assert altitude > 1001


def test_an_error_names_its_batch_and_keeps_what_finished():
    cause = KeyError("flaps")
    with pytest.raises(SweepError, match=r"cases 4 to 5 failed. KeyError: 'flaps'. 4 of 10 cases finished") as caught:
        sweep(failing_at(5, cause), TEN, workers=1, batch_size=2)
    assert caught.value.__cause__ is cause
    assert caught.value.table["y"].tolist() == [0, 2, 4, 6]
    with pytest.raises(SweepError, match=r"Case 5 \(seed=\d+, x=5.0\) failed"):
        sweep(failing_at(5, cause), TEN, batch_size=1)


def test_a_batch_that_is_running_when_another_fails_is_kept():
    failed = threading.Event()

    def function(cases):
        if cases["case"][0] == 0:
            failed.set()
            raise SystemExit
        assert failed.wait(60)
        return double(cases)

    with pytest.raises(SweepError, match="cases 0 to 4") as caught:
        sweep(function, TEN, workers=2)
    assert caught.value.table["case"].tolist() == [5, 6, 7, 8, 9]


def test_ctrl_c_keeps_what_finished_and_does_not_wait():
    release = threading.Event()

    def function(cases):
        if cases["case"][0] == 0:
            release.wait(60)
        return double(cases)

    def interrupt(done, _):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="5 of 10 cases finished") as caught:
        sweep(function, TEN, workers=2, progress=interrupt)
    release.set()
    assert caught.value.table["y"].tolist() == [10, 12, 14, 16, 18]


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), ZeroDivisionError()])
def test_a_checkpoint_runs_only_what_is_missing(tmp_path, stop):
    cases = TEN | {"file": ["é"] * 10}
    with pytest.raises((KeyboardInterrupt, SweepError), match="carries on from"):
        sweep(failing_at(7, stop), cases, workers=1, batch_size=3, checkpoint=tmp_path / "kept")
    resumed = sweep(failing_at(5, stop), cases, batch_size=2, checkpoint=tmp_path / "kept", keep_finished=True)
    assert bits(resumed) == bits(sweep(double, cases))
    longer = sweep(failing_at(9, stop), cases, repeats=2, checkpoint=tmp_path / "kept", keep_finished=True)
    assert bits(longer) == bits(sweep(double, cases, repeats=2))


def test_a_checkpoint_of_another_study_or_a_damaged_one_is_refused(tmp_path):
    sweep(double, TEN, workers=1, checkpoint=tmp_path)
    for other in ({"cases": TEN, "seed": 1}, {"cases": {"x": TEN["x"] + 1}}, {"cases": {"x": TEN["x"][:5]}}):
        with pytest.raises(HingelineError, match="checkpoint of other cases"):
            sweep(double, **other, checkpoint=tmp_path)
    (file,) = tmp_path.glob("*.npz")
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(HingelineError, match="cannot be read"):
        sweep(double, TEN, checkpoint=tmp_path)
    with pytest.raises(HingelineError, match="Cannot make the checkpoint folder"):
        sweep(double, TEN, checkpoint=file)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (None, "takes a function"),
        (lambda cases: None, "must be a dictionary"),
        (lambda cases: {"y": cases["x"].mean()}, "'y' needs one value for each of the 5 cases"),
        (lambda cases: {"x": cases["x"]}, "has an input's name"),
        (lambda cases: {"y": cases["xx"]}, "Did you mean 'x'"),
        (lambda cases: {"y": np.zeros((5, 1 + cases["case"][0]))}, "Return the same from each"),
        (lambda cases: cases.simulation(None, seed=1), "decide their simulation's seed"),
    ],
)
def test_a_function_that_breaks_the_rules_is_told_which(function, message):
    with pytest.raises(HingelineError, match=message):
        sweep(function, TEN, batch_size=5)


def test_without_ray_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(HingelineError, match=r"hingeline\[ray\]"):
        sweep(double, TEN, ray=True)


@pytest.mark.parametrize(("is_terminal", "progress"), [(True, True), (True, False), (False, True)])
def test_the_bar_is_only_for_a_terminal(monkeypatch, is_terminal, progress):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    sweep(double, TEN, progress=progress)
    assert "10/10" in stderr.getvalue() if is_terminal and progress else not stderr.getvalue()
