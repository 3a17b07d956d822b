import numpy as np
import pytest

from tests.support.commands import run_command
from tests.support.toys import simulation

INPUTS = (
    "time_s,pitch,roll,yaw\n0.2,.04,0,0\n0.8,-.04,0,0\n1.4,0,.05,0\n1.9,0,-.05,0\n2.4,0,0,.05\n3.2,0,0,-.05\n4,0,0,0\n"
)


def logged(folder, rate, seconds=6):
    (folder / "in.csv").write_text(INPUTS, encoding="utf-8")
    options = "--seconds", seconds, "--altitude", 500, "--airspeed", 50, "--inputs", "in.csv", "--rate", rate
    done = run_command("run", "trainer", *options, "-o", "log.csv", cwd=folder)
    assert done.returncode == 0, done.stderr
    return np.genfromtxt(folder / "log.csv", delimiter=",", names=True)


def test_the_rate_sets_the_rows_and_does_not_change_the_flight(tmp_path):
    slow, fast, odd = (logged(tmp_path, rate, 1.5) for rate in (1, 60, 50))
    assert slow["time_s"].tolist() == [0, 1, 1.5]
    assert slow.tolist() == fast[[0, 60, 90]].tolist()
    np.testing.assert_allclose(odd["time_s"], np.arange(76) / 50)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [10, 100])
def test_least_squares_on_the_log_recovers_the_derivatives(tmp_path, rate):
    """The equation-error method, on the angular accelerations and the normal force."""
    log, sim = logged(tmp_path, rate), simulation()
    sim.reset(altitude=500, airspeed=50)
    model = sim.linearise(inputs=["elevator", "aileron_left", "aileron_right", "rudder"])
    known = dict(zip((*model.states, *model.inputs), np.hstack([model.A, model.B]).T, strict=True))
    known["aileron"] = known["aileron_left"] - known["aileron_right"]
    speed, pressure = log["airspeed_m_s"] / 50, log["dynamic_pressure_pa"] / log["dynamic_pressure_pa"][0]
    angles = {
        "v": log["beta_deg"] * 50,
        "w": log["alpha_deg"] * 50,
        "p": log["roll_rate_deg_s"] / speed,
        "q": log["pitch_rate_deg_s"] / speed,
        "r": log["yaw_rate_deg_s"] / speed,
        "elevator": log["part_elevator_left_deg"],
        "aileron": (log["part_aileron_left_deg"] - log["part_aileron_right_deg"]) / 2,
        "rudder": log["part_rudder_deg"],
    }
    regressors = np.column_stack([*np.radians(list(angles.values())), speed, np.ones(len(log))])
    for column, row, names in (
        ("roll_acceleration_deg_s2", 3, "v p r aileron"),
        ("pitch_acceleration_deg_s2", 4, "w q elevator"),
        ("yaw_acceleration_deg_s2", 5, "v r rudder"),
        ("specific_force_z_m_s2", 2, "w"),
    ):
        measured = np.radians(log[column]) if "deg" in column else log[column]
        found = np.linalg.lstsq(regressors, measured / pressure)[0]
        slopes = dict(zip(angles, found, strict=False))
        expected = {name: known[name][row] for name in names.split()}
        assert {name: slopes[name] for name in expected} == pytest.approx(expected, rel=0.03)
