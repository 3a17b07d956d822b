"""Float32 against float64, and against closed forms where rounding could pile up."""

import pickle

import numpy as np
import pytest

import hingeline
from hingeline.hooks import Vec3, add_force


@pytest.fixture(scope="module")
def trainer():
    return hingeline.load("trainer")


def weaving(aircraft, dtype, seconds, count=32, north=0.0):
    """With no autopilot, so that nothing takes an error out again."""
    random = np.random.default_rng(0)
    sim = hingeline.Simulation(aircraft, count, dtype=dtype, world=hingeline.World(wind_ned=(3, 4, 0), turbulence=0.5))
    sim.reset(north=north, altitude=1000, airspeed=sim.stall_speed * random.uniform(1.7, 2.1, count))
    sim.external.ground_point_ned = (0, 0, 1e5)
    for _ in range(seconds):
        sim.controls.pitch, sim.controls.roll, sim.controls.yaw = random.uniform(-0.1, 0.1, (3, count))
        sim.step(120)
    return sim


@pytest.mark.parametrize(("name", "median_m", "worst_m"), [("trainer", 0.03, 0.15), ("jet", 0.1, 0.6)])
@pytest.mark.slow
def test_a_minute_of_flight_ends_as_near_to_float64s_as_the_manual_says(name, median_m, worst_m):
    single, double = (weaving(hingeline.load(name), dtype, 60, count=1024).state for dtype in ("float32", "float64"))
    assert (single.velocity_ned.dtype, single.position_ned.dtype) == (np.float32, np.float64)
    assert not double.crashed.any()
    apart = np.linalg.norm(single.position_ned - double.position_ned, axis=1)
    turned_deg = np.degrees(2 * np.linalg.norm(single.attitude - double.attitude, axis=1))
    assert np.median(apart) < median_m
    assert apart.max() < worst_m
    assert turned_deg.max() < 0.02


def test_it_flies_the_same_a_thousand_kilometres_out(trainer):
    near, far = (weaving(trainer, np.float32, 10, north=north).state.position_ned for north in (0.0, 1e6))
    assert far - (1e6, 0, 0) == pytest.approx(near, abs=1e-5)


def test_an_hour_of_steps_adds_up_to_an_hour(trainer):
    sim = hingeline.Simulation(trainer, dtype="float32")
    sim.reset(parked=True)
    start = sim.state.position_ned.copy()
    sim.step(3600 * 120)
    assert sim.state.time == pytest.approx(3600, abs=1e-6)
    assert sim.state.position_ned == pytest.approx(start, abs=0.01)


def test_the_autopilot_lands_it_on_terrain(trainer):
    sim = hingeline.Simulation(trainer, 3, dtype="float32", world=hingeline.World(terrain=hingeline.landscape()))
    sim.reset(north=-3000, east=[-100, 0, 100], altitude=sim.instruments.altitude - 800, airspeed=35)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land()
    autopilot.fly(160)
    assert autopilot.finished.all()
    assert (sim.state.health == 1).all()


def test_results_depend_on_neither_neighbours_nor_threads_nor_the_steps_in_a_call(trainer):
    def flown(which, threads, steps_a_call):
        sim = hingeline.Simulation(trainer, len(which), threads=threads, dtype="float32")
        sim.reset(altitude=3 + 5 * which, airspeed=40, pitch=0.0, seed=which, trim=False)
        sim.controls.pitch, sim.controls.roll = np.sin(which), np.cos(3 * which)
        for _ in range(600 // steps_a_call):
            sim.step(steps_a_call)
        return sim

    everyone, some = flown(np.arange(200), 2, 600), np.array([199, 0, 77, 5])
    assert 0 < everyone.state.crashed.sum() < 200
    assert flown(some, 1, 1).snapshot().data.tobytes() == everyone.snapshot().data[:, some].tobytes()


def test_snapshots_pickles_masks_and_resting_aircraft_are_exact(trainer):
    sim = weaving(trainer, "float32", 1, count=20)
    saved, twin = sim.snapshot(), pickle.loads(pickle.dumps(sim))
    twin.step(50)
    sim.reset(mask=[3], altitude=500)
    sim.state.active[17] = False
    sim.step(50)
    assert np.array_equal(sim.state.velocity_ned[:3], twin.state.velocity_ned[:3])
    assert sim.instruments.altitude[3] == pytest.approx(500, abs=1)
    sim.state.active[17] = True
    assert sim.snapshot().data[:, 17].tobytes() == saved.data[:, 17].tobytes()
    sim.restore(saved)
    sim.step(50)
    assert twin.dtype == np.float32
    assert sim.snapshot().data.tobytes() == twin.snapshot().data.tobytes()

    double = hingeline.Simulation(trainer, 20, world=sim.world)
    double.restore(sim.snapshot())
    assert np.array_equal(double.state.attitude, sim.state.attitude)
    assert np.array_equal(double.linearise(5).A, sim.linearise(5).A)
    assert np.array_equal(double.panel_loads(5).force_body, sim.panel_loads(5).force_body)


class Catapulted(hingeline.ArcadePhysics):
    states = {"shots": 0.0}  # noqa: RUF012

    def add_thrust(self, craft):
        if craft.state.position_ned.x < 0.0 and not craft.state.crashed:  # an aircraft at a time
            craft.state.shots = 1.0
            add_force(craft, Vec3(1e4, 0.0, 0.0), Vec3(0.0, 0.0, 0.0))

    def flap_target_angle(self, craft):
        return 0.01 * craft.state.time  # float64, where float32 is wanted


def test_hooks_need_no_change(trainer):
    sims = [hingeline.Simulation(trainer, 20, Catapulted, dtype=dtype) for dtype in ("float32", "float64")]
    for sim in sims:
        sim.reset(north=np.where(np.arange(20) % 3, 1e3, -1e3), trim=False)
        sim.step(120)
    assert sims[0].state.shots.tolist() == (np.arange(20) % 3 == 0).tolist()
    assert sims[0].state.velocity_ned == pytest.approx(sims[1].state.velocity_ned, abs=1e-3)
    assert sims[0].state.part_values == pytest.approx(sims[1].state.part_values, abs=1e-3)


@pytest.mark.parametrize("dtype", ["float16", int, "fast"])
def test_another_type_is_refused(trainer, dtype):
    with pytest.raises(hingeline.HingelineError, match="'float64' or 'float32'"):
        hingeline.Simulation(trainer, dtype=dtype)


def test_north_reads_as_zero_and_no_heading_as_a_whole_turn(trainer):
    sim = hingeline.Simulation(trainer, 101, dtype="float32")
    sim.step(600)
    assert (sim.instruments.heading < 1e-4).all()
    sim.reset(heading=np.linspace(-2e-5, 0, 101))
    assert (sim.instruments.heading.astype(float) < 2 * np.pi).all()
