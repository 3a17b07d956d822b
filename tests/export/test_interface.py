"""What an export does around its step gives what Python's calls of the same names do."""

import gzip
import math
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

import hingeline
from hingeline.export.languages import LANGUAGES, source_files
from hingeline.export.program import FlightProgram
from hingeline.hooks import Vec3, add_force
from tests.support.exported import (
    ADVANCE,
    INSTRUMENTS,
    MIX,
    POSES,
    READINGS,
    RESTORE,
    SNAPSHOT,
    STEP,
    TO_NED,
    assert_same_rows,
    reset_call,
    rows_of,
    run_calls,
    snapshot_of,
    write_source,
)
from tests.support.toolchains import run_c, run_node

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")]
STARTS = [
    {},
    {"altitude": 2000, "airspeed": 45, "heading": 2.0, "north": 30, "east": -70},
    {"altitude": 300, "airspeed": 35, "climb": 2, "flaps": 0.5, "turn_rate": 0.1},
    {"airspeed": 40, "throttle": 0.2},
    {"parked": True, "heading": -1.0, "north": 200, "east": 10},
]
ENGINES = [("y", "right", 1.0), ("y", "left", 1.0), ("z", "right", 1.0), ("z", "left", 100.0)]


@pytest.fixture(scope="module")
def trainer():
    return FlightProgram(hingeline.load("trainer"))


def engine_numbers(up, handedness, units):
    return up == "z", handedness == "left", units


def flat_poses(poses):
    each = (poses.root, poses.body, *poses.nodes.values())
    return np.concatenate([x[0] for one in each for x in (one.position, one.quaternion_xyzw, one.scale)])


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_call(trainer, language, tmp_path):
    sim, calls, checks = hingeline.Simulation(trainer.aircraft), [], {}

    def expect(call, expected, tolerance=1e-9):
        checks[len(calls)] = expected, tolerance
        calls.append(call)

    sim.external.ground_point_ned, sim.external.ground_normal_ned = (0, 0, -20), (0.05, -0.03, -1)
    sim.external.mass_scale, sim.external.centre_of_mass_shift_body = 0.9, (0.05, 0, 0)
    sim.world.wind_ned, sim.world.temperature_offset = (4, 3, 0), 10
    calls.append((RESTORE, *snapshot_of(trainer, sim)))
    for start in STARTS:
        sim.reset(**start)
        expect(reset_call(**start), [1])
        expect((SNAPSHOT,), rows_of(sim), 1e-6)
    expect(reset_call(airspeed=10), [0])

    sim.reset(altitude=500, turn_rate=0.2, flaps=0.4)
    calls.append((RESTORE, *snapshot_of(trainer, sim)))
    for seconds in (0.016, 0.002, 0.1):
        expect((ADVANCE, seconds), [sim.advance(seconds)])
    expect((ADVANCE, -1.0), [0])
    expect((INSTRUMENTS,), [getattr(sim.instruments, name)[0] for name in READINGS])
    for up, handedness, units in ENGINES:
        poses, numbers = sim.poses(up, handedness, units_per_metre=units), engine_numbers(up, handedness, units)
        expect((POSES, *numbers), flat_poses(poses), 1e-7)
        expect((TO_NED, *numbers, 1, 2, 3), [*poses.axes.point_to_ned([1, 2, 3]), *poses.axes.from_ned([1, 2, 3])])

    results = run_calls(trainer, language, tmp_path, calls)
    for number, (expected, tolerance) in checks.items():
        if calls[number][0] == SNAPSHOT:
            assert_same_rows(sim, results[number], expected, tolerance)
        else:
            np.testing.assert_allclose(results[number], expected, rtol=0, atol=tolerance, err_msg=str(calls[number]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_snapshot_with_other_variables_restores_and_a_wrong_one_changes_nothing(trainer, language, tmp_path):
    sim = hingeline.Simulation(trainer.aircraft)
    sim.reset(altitude=500, turn_rate=0.2)
    sim.external.mass_scale = 1.0 + (scale_change := 0.25)
    (version, aircraft, _), pairs = np.split(snapshot_of(trainer, sim), [3])
    expected, scale = pairs[1::2].copy(), trainer.variables.slot_of(trainer.views.external["mass_scale"])
    expected[scale] -= scale_change
    other = [*np.delete(pairs.reshape(-1, 2), scale, axis=0)[::-1].ravel(), 12345, 7, 67890, 8]
    wrong = [(version + 1, aircraft, 3), (version, aircraft + 1, 3), (version, aircraft, 5), (version,)]
    calls = [(version, aircraft, 3 + len(other), *other), *wrong]
    *refusals, found = run_calls(trainer, language, tmp_path, [*((RESTORE, *call) for call in calls), (SNAPSHOT,)])
    assert np.ravel(refusals).tolist() == [0, 1, 1, 1, 1]
    np.testing.assert_allclose(found, expected, rtol=1e-15)


def test_mix_moves_the_parts_as_a_flight_does_and_leaves_the_aircraft_where_it_is(trainer, tmp_path):
    sim = hingeline.Simulation(trainer.aircraft)
    sim.controls.pitch, sim.controls.roll, sim.controls.flaps = 0.5, -1.0, 1.0
    start, calls = rows_of(sim), [(RESTORE, *snapshot_of(trainer, sim)), *[(MIX, 1 / 120)] * 30, (SNAPSHOT,)]
    found = run_calls(trainer, "js", tmp_path, calls)[-1]
    sim.step(30)
    parts, position = (trainer.variables.slot_of(trainer.views.state[name]) for name in ("part_values", "position_ned"))
    for number, part in enumerate(sim.aircraft.parts):
        if part.kind in ("elevator", "aileron", "flap"):
            assert found[parts + number] == pytest.approx(sim.state.part_values[0, number]) != start[parts + number]
    assert found[position : position + 10].tolist() == start[position : position + 10].tolist()


GAINS = np.array([1.0, 0.5, 0.25, 0.0, 5e-324])


class Tug(hingeline.PropPhysics):
    pull_n: float = 600.0
    axes = ("switch",)
    states = {"towed_s": 0.0}  # noqa: RUF012

    def on_aero_step(self, craft, dt):
        if craft.controls.switch > 0.5:
            craft.state.towed_s += dt
        gain = GAINS[int(craft.state.towed_s * 8) % 5] + np.interp(craft.air.speed, [30, 60], [0, 1])
        add_force(craft, Vec3(-self.pull_n * gain * math.tanh(craft.state.towed_s), 0.0, 0.0), Vec3(-4.5, 0.0, 0.0))


@pytest.mark.parametrize(
    ("physics", "language"), [(Tug(pull_n=900), "c"), ("arcade", "js"), ("kinematic", "js"), ("classic", "csharp")]
)
def test_any_flight_model(trainer, physics, language, tmp_path):
    program, sim = FlightProgram(trainer.aircraft, physics), hingeline.Simulation(trainer.aircraft, physics=physics)
    sim.reset(altitude=400, heading=1.0)
    started, sim.controls.roll, sim.controls.pitch = rows_of(sim), 0.3, 0.1
    for name in sim.physics.axes:
        sim.controls[name] = 1.0
    calls = [reset_call(altitude=400, heading=1.0), (SNAPSHOT,), (RESTORE, *snapshot_of(program, sim))]
    results = run_calls(program, language, tmp_path, [*calls, (STEP, 240), (SNAPSHOT,)])
    sim.step(240)
    assert_same_rows(sim, results[1], started, 1e-6)
    assert_same_rows(sim, results[-1], rows_of(sim), 1e-8)


def test_the_trainers_module_is_under_150_kb_zipped(trainer):
    assert len(gzip.compress(source_files(trainer, LANGUAGES["js"])["aircraft.mjs"].encode())) < 150_000


def test_a_step_in_node_allocates_nothing_once_it_is_optimised(trainer, tmp_path):
    write_source(trainer, "js", tmp_path)
    text = """
        import { Simulation } from "./aircraft.mjs";
        const sim = new Simulation(), start = sim.snapshot();
        sim.world.turbulence = 0.5;
        for (let n = 0; n < 30; n++) sim.step(2000);
        gc();
        const before = process.memoryUsage().heapUsed;
        sim.step(20000);
        console.log(process.memoryUsage().heapUsed - before);
    """
    flags = "--expose-gc", "--no-concurrent-recompilation", "--min-semi-space-size=64"
    assert float(run_node(tmp_path, text, flags)) < 20_000


def test_javascript_refuses_a_misspelt_or_missing_value(trainer, tmp_path):
    write_source(trainer, "js", tmp_path)
    text = """
        import { Simulation } from "./aircraft.mjs";
        const sim = new Simulation();
        for (const wrong of [
          () => { sim.controls.rol = 1; }, () => { sim.controls.roll = undefined; }, () => sim.reset({ speed: 3 }),
          () => { sim.world.wind_ned = [1, 2]; }, () => sim.advance(), () => sim.poses("x"), () => sim.restore([1]),
          () => { sim.controls.roll = "0.5"; },
        ]) try { wrong(); } catch (error) { console.log(error.message); }
    """
    messages = run_node(tmp_path, text).splitlines()
    assert len(messages) == 8 and "not text" in messages[7]
    assert "rol" in messages[0] and "finite" in messages[1] and "airspeed" in messages[2]


def test_a_name_stays_text(trainer, tmp_path):
    name = '*/ "\\ \n\u2028 {{generated}} ??/ </script> ${x} Ж\\'
    aircraft = trainer.aircraft
    parts = (replace(aircraft.parts[0], name=name), *aircraft.parts[1:])
    trainer.aircraft = replace(aircraft, description=structs.replace(aircraft.description, name=name), parts=parts)
    try:
        for language in LANGUAGES:
            write_source(trainer, language, tmp_path, "spitfire")
    finally:
        trainer.aircraft = aircraft
    assert "</script" not in (tmp_path / "aircraft.mjs").read_text("utf-8")
    printing = 'import { Simulation } from "./aircraft.mjs"; const s = new Simulation();'
    assert run_node(tmp_path, printing + "process.stdout.write(s.name + s.part_names[0]);") == 2 * name
    printing = '#include <stdio.h>\n#include "aircraft.h"\nint main(void) { printf("%s%s", SPITFIRE_NAME, spitfire_part_names[0]); }'  # noqa: E501
    assert run_c(tmp_path, printing, ["aircraft.c"], ("-O0",)) == 2 * name
    assert name not in (tmp_path / "Aircraft.cs").read_text("utf-8")
