"""In each language, an exported aircraft flies as Python does: through a take-off, a turn, a stall and a cruise."""

import numpy as np
import pytest

import hingeline
from hingeline.aircraft.file import builtin_names
from hingeline.export.languages import LANGUAGES
from hingeline.export.program import FlightProgram
from tests.support.exported import RESTORE, SNAPSHOT, STEP, assert_same_rows, rows_of, run_calls, snapshot_of

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")]
LEG_STEPS = 120


def flown_states(sim):
    """Stops once a second."""
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, altitude=200)
    for _ in range(90):
        yield "take-off"
        autopilot.fly(1.0)
        if sim.instruments.height[0] > 30:
            break
    assert sim.instruments.height[0] > 30
    sim.world.wind_ned, sim.world.gustiness, sim.world.turbulence = (3, -4, 0), 0.3, 0.5
    sim.reset(altitude=1500, turn_rate=4.0 / sim.stall_speed / 2)
    for _ in range(5):
        yield "turn"
        sim.step(120)
    assert sim.instruments.bank[0] > 0.1
    sim.reset(altitude=3000, trim=False, airspeed=0.8 * sim.stall_speed, pitch=1.2)
    sim.controls.pitch, has_stalled = 1.0, False
    for _ in range(20):
        yield "stall"
        sim.step(60)
        has_stalled |= bool(sim.state.stalled[0])
    assert has_stalled


def check(aircraft, folder):
    program, sim = FlightProgram(aircraft), hingeline.Simulation(aircraft)
    sim.step(1200)
    calls, expected, cruised = [(STEP, 1200), (SNAPSHOT,)], [], sim.state.position_ned[0].copy()
    for _ in flown_states(sim):
        calls += [(RESTORE, *snapshot_of(program, sim)), (STEP, 1), (SNAPSHOT,), (STEP, LEG_STEPS - 1), (SNAPSHOT,)]
        before = sim.snapshot()
        for steps, tolerance in ((1, 1e-9), (LEG_STEPS - 1, 1e-6)):
            sim.step(steps)
            expected.append((rows_of(sim), tolerance))
        sim.restore(before)
    position = program.variables.slot_of(program.views.state["position_ned"])
    for language in LANGUAGES:
        results = run_calls(program, language, folder, calls)
        cruise, *legs = (result for call, result in zip(calls, results, strict=True) if call[0] == SNAPSHOT)
        assert np.linalg.norm(cruise[position : position + 3] - cruised) < 0.01
        for found, (rows, tolerance) in zip(legs, expected, strict=True):
            assert_same_rows(sim, found, rows, tolerance)


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in(name, tmp_path):
    check(hingeline.load(name), tmp_path)


@pytest.mark.parametrize("name", ["fam_a319/A319.glb", "sketchbook_airplane/airplane.glb"])
def test_another_authors_model(name, shared, tmp_path):
    check(hingeline.load(shared / "models" / name), tmp_path)
