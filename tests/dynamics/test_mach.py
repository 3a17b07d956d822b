"""Mach number's effects against linear theory, on wings that are heavy enough to be compressible."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.compressibility import lattice_with, mach_effects
from hingeline.aircraft.description import Control
from hingeline.aircraft.lattice import Lattice
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for
from hingeline.dynamics.airframe.build import build_airframe
from hingeline.simulation.batch import Batch
from tests.support.descriptions import descriptions
from tests.support.toys import builtin, glider, simulation, surface

SOUND = 340.294
pytestmark = pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")


def wing(tip_aft, half_span, tip_chord, **options):
    """Its root chord is 1, and its centre of mass is at the apex."""
    outline = [((0, 0, 0), 1.0), ((tip_aft, half_span, 0), tip_chord)]
    aircraft = glider(surface(outline, thickness=0.04, drag=0.0, **options), centre=(0, 0, 0), mass=2000.0 * half_span)
    return evaluator_for(aircraft, hingeline.PropPhysics(max_speed=2000))


def coefficients(evaluator, mach, alpha=0.0, parts=0.0):
    """CD, CL, and the centre of pressure in root chords."""
    motion, parked = np.array([[alpha, 0, 0, 0, 0]]), Batch(evaluator.compiled, 1)
    drag, _, lift, _, moment, _ = stability.coefficients(evaluator, parked, 0.0, mach * SOUND, motion, parts)[0]
    return drag, lift, -moment / (lift or 1.0) * evaluator.compiled.airframe.chord


@pytest.mark.parametrize("mach", [0.3, 0.6, 0.8])
def test_the_subsonic_lift_slope_is_the_datcoms(mach):
    def datcom(mach):
        return 2 * np.pi * 6 / (2 + np.sqrt(6**2 * (1 - mach**2 + 0.5**2) + 4))

    swept = wing(1.5, 3.0, 1.0)
    ratio = coefficients(swept, mach, 0.01)[1] / coefficients(swept, 0.01, 0.01)[1]
    assert ratio == pytest.approx(datcom(mach) / datcom(0.0), rel=0.025)


@pytest.mark.parametrize("mach", [1.55, 2.0, 3.0])
def test_a_supersonic_rectangle_has_busemanns_lift_at_mid_chord_and_no_suction(mach):
    plank, beta = wing(0.0, 2.0, 1.0), np.sqrt(mach**2 - 1)
    drag, lift, centre = coefficients(plank, mach, 0.01)
    assert lift / 0.01 == pytest.approx(4 / beta * (1 - 1 / (2 * 4 * beta)), rel=0.02)
    assert centre == pytest.approx(0.5, abs=0.005)
    assert drag - coefficients(plank, mach)[0] == pytest.approx(lift * 0.01, rel=0.1)


def test_a_supersonic_delta_has_stewarts_lift_at_two_thirds_of_its_root_chord():
    _, lift, centre = coefficients(wing(0.999, 0.5, 0.001), 1.55, 0.001)
    assert lift / 0.001 == pytest.approx(np.pi / 1.272, rel=0.01)  # E(k), where k² = 1 - (0.5 beta)²
    assert centre == pytest.approx(2 / 3, abs=0.01)


def test_supersonic_camber_gives_no_lift_and_a_flap_lifts_only_its_own_chord():
    flap = Control(name="flap", kind="flap", chord_share=0.25)
    flapped = wing(0.0, 20.0, 1.0, camber=0.02, controls=(flap,))
    assert abs(coefficients(flapped, 2.1)[1]) < 1e-6 < 0.2 < coefficients(flapped, 0.3)[1]
    assert coefficients(flapped, 2.1, parts=0.02)[1] / 0.02 == pytest.approx(0.25 * 4 / np.sqrt(2.1**2 - 1), rel=0.02)


@pytest.mark.parametrize("name", ["jet", "delta"])
def test_the_control_laws_derivatives_follow_those_that_fly(name):
    evaluator = evaluator_for(builtin(name))
    airframe, mach = evaluator.compiled.airframe, 1.8
    steps = [step.change for step in airframe.mach_schedule.derivatives if step.interval.start < mach**2]
    lift_slope = airframe.derivatives.lift_slope + sum(step.lift_slope for step in steps)
    stiffness = airframe.derivatives.pitch_stiffness + sum(step.pitch_stiffness for step in steps)
    flown = stability.derivatives(evaluator, Batch(evaluator.compiled, 1), 0.0, mach * SOUND, 0.0)
    assert lift_slope / airframe.wing_area == pytest.approx(flown["CL_alpha"], rel=0.03)
    assert stiffness / (airframe.wing_area * airframe.chord) == pytest.approx(-flown["Cm_alpha"], rel=0.05)


def test_a_slow_aircraft_has_no_schedule_and_a_fast_propeller_aircraft_has_one():
    trainer = builtin("trainer").description
    racer = replace(trainer, engines=(replace(trainer.engines[0], power_kw=1200),))
    slow, fast = (build_airframe(assemble(each)) for each in (trainer, racer))
    assert (slow.is_compressible, len(slow.mach_schedule.surfaces)) == (False, 0)
    assert (fast.is_compressible, len(fast.mach_schedule.surfaces)) == (True, 3)


def test_an_aircraft_gets_the_same_bits_whatever_its_neighbours_mach_numbers():
    mixed, alone = simulation("jet", count=3), simulation("jet")
    mixed.reset(altitude=11000, mach=[0.7, 1.1, 1.9], trim=False)
    alone.reset(altitude=11000, mach=0.7, trim=False)
    for sim in (mixed, alone):
        sim.controls.pitch = 0.5
        sim.step(120)
    assert mixed.state.rates_body[0].tolist() == alone.state.rates_body[0].tolist()


@pytest.mark.parametrize("dtype", ["float64", pytest.param("float32", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["jet", "delta"])
def test_tumbling_at_up_to_mach_three_stays_finite(name, dtype):
    random, sim = np.random.default_rng(3), simulation(name, count=128, dtype=dtype)
    sim.reset(
        altitude=random.uniform(12_000, 25_000, sim.count),
        velocity_ned=np.outer(random.uniform(0, 900, sim.count), [1, 0, 0]),
        attitude=random.normal(size=(sim.count, 4)),
        trim=False,
    )
    for _ in range(10):
        sim.controls.pitch, sim.controls.roll, sim.controls.yaw = random.uniform(-1, 1, (3, sim.count))
        sim.step(120)
    assert all(np.isfinite(array).all() for array in vars(sim.state).values())
    assert not sim.state.guard_trips.any()


@settings(max_examples=8, phases=[Phase.generate])
@given(descriptions(spans_m=(8.0, 60.0)), st.sampled_from([0.5, 1.2, 2.0, 5.0]))
def test_any_plausible_aircraft_has_finite_effects_and_a_positive_lift_slope(description, mach):
    lattice = Lattice(description)
    effects = mach_effects(lattice, mach)
    assert np.isfinite(effects).all()
    assert max(abs(effect.upwash) for effect in effects) < 1
    lift_slope = lattice_with(lattice, effects).static_derivatives().lift_slope
    assert 0.1 < lift_slope / lattice.static_derivatives().lift_slope < 2
