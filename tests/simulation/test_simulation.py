import copy
import pickle
import signal
import threading

import numpy as np
import pytest

import hingeline
from hingeline import HingelineError
from hingeline.simulation.simulation import TrimWarning
from tests.support.toys import G, builtin, part_index, scaled, simulation


def everything(sim):
    return [array.copy() for group in (sim.controls, sim.state, sim.external) for array in vars(group).values()]


def assert_same(one, other):
    for a, b in zip(one, other, strict=True):
        np.testing.assert_array_equal(a, b)


def stirred(count=100, **options):
    world = hingeline.World(wind_ned=(3, 4, 0), gustiness=0.3, turbulence=1.5)
    sim = simulation(count=count, world=world, **options)
    sim.reset(altitude=np.linspace(5, 12_000, 100)[:count], airspeed=55, trim=False, seed=3)
    sim.controls.roll, sim.controls.throttle = np.linspace(-1, 1, 100)[:count], 0.7
    return sim


def test_a_reset_is_steady_and_level():
    sim = simulation(count=3)
    sim.reset(altitude=[500, 1000, 2000], airspeed=[35, 50, 55], heading=[0, 1, 5])
    sim.step(2400)
    now = sim.instruments
    np.testing.assert_allclose(
        [now.altitude, now.airspeed, now.heading], [[500, 1000, 2000], [35, 50, 55], [0, 1, 5]], atol=0.02
    )
    np.testing.assert_allclose(now.load_factor, np.cos(now.pitch), atol=1e-3)


def test_a_trimmed_turn_banks_and_loads_as_the_textbook_says():
    sim = simulation()
    sim.reset(altitude=500, airspeed=50, turn_rate=0.15)
    sim.step(600)
    now, bank = sim.instruments, np.arctan(50 * 0.15 / G)
    assert now.heading[0] == pytest.approx(0.75, abs=2e-3)
    assert now.bank[0] == pytest.approx(bank, abs=0.01)
    assert np.linalg.norm(now.specific_force[0]) / G == pytest.approx(1 / np.cos(bank), rel=1e-3)


def test_a_trimmed_climb_and_glide_hold_their_paths():
    sim = simulation()
    sim.reset(altitude=500, airspeed=40, climb=2.0)
    sim.step(360)
    assert sim.instruments.altitude[0] == pytest.approx(506, abs=0.05)
    glide = sim.reset(altitude=500, airspeed=35, throttle=0)
    sim.step(360)
    assert glide.climb[0] < -2
    assert sim.instruments.climb[0] == pytest.approx(glide.climb[0], abs=0.02)


def test_a_failed_trim_flags_only_its_own_aircraft_and_names_the_limit():
    sim = simulation(count=3)
    with pytest.warns(TrimWarning):
        found = sim.reset(altitude=100, airspeed=[15, 50, 90])
    assert sim.state.trim_failed.tolist() == [True, False, True]
    assert found.reasons[0].startswith(("lift: the wing stalls", "pitch: the control is fully back"))
    assert found.reasons[1:] == ("", "thrust: the throttle is fully open, and the aircraft still loses speed")


@pytest.mark.parametrize(("control", "axis"), [("roll", 0), ("pitch", 1), ("yaw", 2)])
def test_each_control_turns_the_aircraft_its_own_way(control, axis):
    sim = simulation(count=2)
    setattr(sim.controls, control, [0.5, -0.5])
    sim.step(40)
    rates = sim.state.rates_body
    assert rates[0, axis] > 0.05 > -0.05 > rates[1, axis]
    assert (np.abs(rates).argmax(axis=1) == axis).all()


def test_parts_move_at_their_own_rates_to_their_own_limits():
    sim = simulation()
    sim.controls.flaps = sim.controls.roll = 1
    sim.step(120)
    degrees = {
        name: np.degrees(sim.state.part_values[0, part_index(sim, name)])
        for name in ("flap_left", "aileron_left", "aileron_right")
    }
    assert degrees == pytest.approx({"flap_left": 10, "aileron_left": 15, "aileron_right": -20})


def test_a_masked_reset_leaves_the_others_alone():
    sim = stirred(10)
    sim.step(50)
    before = everything(sim)
    sim.reset(mask=np.arange(10) % 2 == 1, altitude=[100, 200, 300, 400, 500])
    assert_same([a[::2] for a in before], [a[::2] for a in everything(sim)])
    assert sim.instruments.altitude[1::2].tolist() == [100, 200, 300, 400, 500]
    assert not sim.controls.roll[1::2].any()


def test_an_inactive_aircraft_stands_still_in_time():
    sim, free = stirred(20), stirred(20)
    sim.state.active[[3, *range(8, 16)]] = False
    before, resting = everything(sim), ~sim.state.active
    sim.step(30)
    free.step(30)
    assert_same([a[resting] for a in before], [a[resting] for a in everything(sim)])
    assert_same([a[~resting] for a in everything(free)], [a[~resting] for a in everything(sim)])


def test_restore_pickle_and_copy_replay_bit_for_bit():
    sim = stirred()
    sim.step(60)
    saved, twins = sim.snapshot(), [pickle.loads(pickle.dumps(sim)), copy.deepcopy(sim)]
    live = sim.state.position_ned
    sim.step(600)
    wanted = everything(sim)
    sim.restore(saved)
    for twin in (sim, *twins):
        twin.step(600)
        assert_same(wanted, everything(twin))
    assert live is sim.state.position_ned


def test_results_depend_on_neither_threads_nor_batch_size_nor_steps_a_call():
    whole, threaded, few = stirred(threads=1), stirred(threads=3), stirred(3)
    whole.step(600)
    threaded.step(600)
    for _ in range(600):
        few.step()
    assert_same(everything(whole), everything(threaded))
    assert_same([a[:3] for a in everything(whole)], everything(few))


def test_a_seed_decides_the_turbulence():
    def flown(seed):
        sim = simulation(count=2, seed=seed, world=hingeline.World(turbulence=1.0))
        sim.step(120)
        return sim.state.wind_ned

    np.testing.assert_array_equal(flown(1), flown(1))
    assert (flown(1) != flown(2)).all()
    assert (flown(1)[0] != flown(1)[1]).all()


def test_a_long_step_is_split():
    coarse, fine = simulation(dt=0.05), simulation()
    for sim, steps in ((coarse, 40), (fine, 240)):
        sim.controls.roll = 0.3
        sim.step(steps)
    np.testing.assert_allclose(coarse.state.position_ned, fine.state.position_ned, atol=0.05)


def test_instruments_are_copies_and_state_is_live():
    sim = simulation(count=2)
    sim.instruments.altitude[:] = 0
    sim.state.position_ned[1, 2] = -50
    assert sim.instruments.altitude.tolist() == [1000, 50]


def test_the_linear_model_predicts_a_small_input():
    from scipy.linalg import expm

    sim = simulation(physics=hingeline.PropPhysics(stick_rate=0))
    model = sim.linearise()
    sim.controls.pitch = sim.controls.roll = 0.01
    sim.step(240)
    forced = np.block([[model.A, model.B @ [[0.01], [0.01], [0], [0]]], [np.zeros((1, 13))]])
    np.testing.assert_allclose(sim.state.rates_body[0], expm(2 * forced)[3:6, -1], rtol=0.05, atol=1e-4)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: setattr(sim.controls, "roll", [0, np.nan]), "roll must be finite, but is nan for aircraft 1"),
        (lambda sim: setattr(sim.controls, "roll", [0, 0, 0]), r"roll needs .* shape \(2,\)"),
        (lambda sim: setattr(sim.controls, "roll", "left"), "roll must be a number"),
        (lambda sim: sim.reset(altitud=5), "Did you mean 'altitude'"),
        (lambda sim: sim.reset(airspeed=np.inf), "airspeed must be finite"),
        (lambda sim: sim.reset(airspeed=0), "parked=True"),
        (lambda sim: sim.reset(parked=True, altitude=5), "both parked and altitude"),
        (lambda sim: sim.reset(attitude=(0, 0, 0, 0)), "all zeros"),
        (lambda sim: sim.reset(mask=[True]), "2 booleans"),
        (lambda sim: sim.reset(mask=[1, 1]), "names an aircraft twice"),
        (lambda sim: sim.reset(flaps=30), "flaps is a share of its travel"),
        (lambda sim: sim.reset(trim=0.2), "True or False"),
        (lambda _: hingeline.PropPhysics(spool_time=-1), "spool_time cannot be negative"),
        (lambda sim: sim.step(-1), "steps must be a whole number"),
        (lambda sim: sim.step(0.5), "steps must be a whole number"),
        (lambda sim: sim.restore(simulation(count=3).snapshot()), r"another count \(3\)"),
        (lambda sim: sim.restore(simulation(count=2, physics="arcade").snapshot()), r"another flight model \(arcade\)"),
        (lambda sim: sim.restore(hingeline.Simulation(scaled(sim.aircraft, 50), 2).snapshot()), "another aircraft"),
        (lambda sim: sim.reset(airspeed=50, mach=0.2), "both airspeed and mach"),
        (lambda sim: sim.reset(velocity_ned=(0, 0, 0)), "trim=False"),
        (lambda sim: sim.reset(altitude=np.ma.masked_equal([500, 0], 0)), "altitude has masked values"),
        (lambda _: simulation(count=0), "count must be"),
        (lambda _: simulation(dt=0), "dt is the step"),
        (lambda _: simulation(physics="prob"), "Did you mean 'prop'"),
        (lambda _: hingeline.Simulation("trainer"), r"hingeline.load\('trainer'\)"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    sim = hingeline.Simulation(builtin("trainer"), count=2)
    before = everything(sim)
    with pytest.raises(HingelineError, match=message):
        mistake(sim)
    assert_same(before, everything(sim))


def test_a_misspelt_control_is_not_silently_added():
    with pytest.raises(AttributeError, match="Did you mean 'throttle'"):
        simulation().controls.trottle = 1


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_number_written_in_place_stays_with_its_aircraft(bad):
    clean = stirred(8)
    clean.step(20)
    for group in ("controls", "state", "external"):
        for name, array in vars(getattr(clean, group)).items():
            if array.dtype != float:
                continue
            sim = stirred(8)
            getattr(getattr(sim, group), name)[5] = bad
            sim.step(20)
            assert_same([np.delete(a, 5, 0) for a in everything(clean)], [np.delete(a, 5, 0) for a in everything(sim)])
            state = sim.state
            assert np.isfinite(
                np.hstack([state.position_ned, state.velocity_ned, state.attitude, state.rates_body])
            ).all(), name


def test_values_follow_the_order_of_an_index_mask():
    sim = simulation(count=3)
    sim.reset(mask=[2, 0, 1], altitude=[100, 200, 300])
    assert sim.instruments.altitude.tolist() == [200, 300, 100]


def test_a_trim_and_a_linear_model_allow_for_damage_and_jams():
    sim, jams = simulation(count=3), np.full((3, len(builtin("trainer").parts)), np.nan)
    jams[2, part_index(sim, "aileron_left")] = 0.1
    found = sim.reset(airspeed=42, health=[1, 0.7, 1], part_override=jams)
    assert found.throttle[1] * (0.25 + 0.75 * 0.7) == pytest.approx(found.throttle[0], rel=1e-3)
    assert found.roll[2] < -0.2
    assert sim.linearise(1).B[0, 3] == pytest.approx(0.775 * sim.linearise(0).B[0, 3], rel=1e-3)
    sim.step(600)
    assert sim.instruments.altitude == pytest.approx(1000, abs=0.01)


def test_an_attitude_of_any_length_means_the_same():
    sim = simulation(count=2)
    sim.state.attitude[1] *= 3
    sim.step(10)
    np.testing.assert_allclose(*sim.state.velocity_ned, atol=1e-9)


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_step_every_aircraft_exactly_once_in_each_of_many_short_calls(threads):
    alone, shared = (simulation(count=4099, threads=n) for n in (1, threads))
    for sim in (alone, shared):
        sim.state.active[1000:3000] = False  # so that one share is soon done, and its thread takes from the others
        for _ in range(200):
            sim.step(3)
    assert_same(everything(alone), everything(shared))
    assert shared.state.time == pytest.approx(5 * shared.state.active)


def test_a_large_reset_is_made_in_pieces_that_nobody_can_tell_apart():
    count = 40_000
    sim, few, some = simulation(count=count), simulation(count=3), [0, 16_384, count - 1]
    airspeeds, norths = 40.0 + np.arange(count) % 7, np.arange(count)
    trim = sim.reset(airspeed=airspeeds, north=norths, seed=norths)
    assert np.array_equal(trim.alpha[some], few.reset(airspeed=airspeeds[some], north=some, seed=some).alpha)
    assert len(trim.reasons) == count
    before = sim.snapshot().data
    assert before[:, some].tobytes() == few.snapshot().data.tobytes()
    assert before.nbytes < 1300 * count

    airspeeds[-1] = 0.0
    with pytest.raises(HingelineError, match="airspeed above 0"):
        sim.reset(airspeed=airspeeds)
    assert sim.snapshot().data.tobytes() == before.tobytes()


def test_threads_is_checked_when_it_is_changed():
    sim = hingeline.Simulation(hingeline.load("trainer"), threads=1)
    with pytest.raises(hingeline.HingelineError, match="threads must be a whole number"):
        sim.threads = 2.0
    sim.threads = None
    assert sim.threads == hingeline.Simulation(sim.aircraft).threads


def test_slips_with_the_live_arrays_are_told_the_mend():
    sim = simulation(dtype="float32")
    with pytest.raises(AttributeError, match=r"sim\.instruments\.altitude"):
        _ = sim.state.altitude
    with pytest.raises(HingelineError, match="three parts"):
        sim.external.wind_ned = 5
    with pytest.raises(HingelineError, match="too large for float32"):
        sim.controls.roll = 1e39
    sim.external.force_body = 0


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("altitude", r"sim.reset\(altitude="),
        ("velocity_ned", "sim.state.velocity_ned"),
        ("turbulence", "sim.world.turbulence"),
        ("alpha", "can only be read"),
        ("thottle", "no 'thottle'"),
        ("aircraft", "aircraft"),
    ],
)
def test_setting_what_a_simulation_would_ignore_is_refused(name, advice):
    with pytest.raises(AttributeError, match=advice):
        setattr(simulation(), name, 5)


@pytest.mark.parametrize("count", [1, 300])
def test_ctrl_c_stops_a_long_step_with_every_aircraft_at_the_same_time(count, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    sim = simulation(count=count, threads=2)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sim.step(2**36)
    assert np.ptp(sim.state.time) == 0 < sim.state.time[0]
