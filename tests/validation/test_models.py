"""Sixteen models by other authors: what is estimated from each mesh against the real type, and that each flies."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from msgspec import structs

import hingeline
from benchmarks.landings import flown
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.planform import reference
from hingeline.analysis.performance import best_glide, stall_speed
from hingeline.analysis.report import evaluator_for
from tests.support.reference import KNOT, figures

REAL = figures("real_aircraft")["types"]
FILES = {
    "cessna_172": "addmix_cessna172/cessna172.glb",
    "cessna_208": "fam_c208/C208.glb",
    "p40": "fam_p40/P40.glb",
    "cessna_550": "fam_c550/C550.glb",
    "b717": "bluebell_b717/B717_DAL.gltf",
    "a319": "fam_a319/A319.glb",
    "b787": "fam_b788/B788.glb",
    "a380": "amvlab_a380/A380_nologo.glb",
    "sailplane": "underpoly_sailplane/scene.gltf",
    "brabazon": "brabazon_draco/plane-transformed.glb",
    "b2": "addmix_b2/b2.glb",
    "f14": "addmix_f14/f14.glb",
    "f22": "retro_f22/f22_static.glb",
    "toy": "sketchbook_airplane/airplane.glb",
    "toy_biplane": "ww1_draco/plane-transformed.glb",
    "v_tail": "inav_vtail/model_vtail_plane.gltf",
}
NOT_IN_METRES = {"a380"}

# The manual's bounds on the errors, in percent, and the errors that it gives as beyond them.
BOUNDS = {"area_m2": 8, "clean_kt": 7, "flaps_kt": 7, "glide": 15}
MISSES = {"a380": {"area_m2": 20, "flaps_kt": 15}, "cessna_208": {"glide": 22}}
# The least and the most sink rate and distance from the threshold: in calm air, and then in wind.
LANDINGS = {
    "all": [((0.1, 80), (0.8, 1300)), ((0.3, 90), (1.6, 1300))],
    "sailplane": [((0.29, 240),) * 2, ((0.96, 266),) * 2],
}
loaded = cache(hingeline.load)


@pytest.fixture
def path(shared, name):
    return shared / "models" / FILES[name]


@pytest.fixture
def untuned(name, path):
    """With no help but its true span, where the file is not in metres."""
    return loaded(path, span=REAL[name]["span_m"] if name in NOT_IN_METRES else None)


def without_jets(aircraft):
    """A jet's published glide ratio is its airframe's L/D, with no drag from dead engines."""
    engines = tuple(engine for engine in aircraft.description.engines if not isinstance(engine, Jet))
    return replace(aircraft, description=structs.replace(aircraft.description, engines=engines))


@pytest.mark.parametrize("name", [name for name, real in REAL.items() if real.keys() & BOUNDS.keys()])
def test_from_its_shape_span_and_mass_it_is_as_close_to_the_real_type_as_the_manual_says(name, path):
    real = REAL[name]
    aircraft = hingeline.load(path, span=real.get("span_m"), mass=real["mass_kg"], like="none")
    evaluator = evaluator_for(aircraft)
    found = {
        "area_m2": reference(aircraft.description).area_m2,
        "clean_kt": stall_speed(evaluator) / KNOT,
        "flaps_kt": stall_speed(evaluator, flaps=1.0) / KNOT,
        "glide": best_glide(evaluator_for(without_jets(aircraft)))[0],
    }
    errors = {key: round(100 * (found[key] / real[key] - 1)) for key in found if key in real}
    assert {key: error for key, error in errors.items() if abs(error) > BOUNDS[key]} == MISSES.get(name, {})


@pytest.mark.parametrize("name", FILES)
def test_it_takes_off_climbs_turns_east_and_holds_its_course_with_no_tuning(name, untuned):
    sim, is_glider = hingeline.Simulation(untuned), name == "sailplane"
    sim.reset(altitude=1000) if is_glider else sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, altitude=None if is_glider else 300, heading=math.pi / 2)
    autopilot.fly(220)
    lowest, highest = (500, 1000) if is_glider else (280, 320)
    for _ in range(20):
        autopilot.fly(1)
        assert lowest < sim.instruments.altitude[0] < highest
        assert np.degrees(sim.instruments.heading[0]) == pytest.approx(90, abs=5)
    assert not sim.state.crashed[0]


@pytest.mark.parametrize("windy", [False, True], ids=["calm", "windy"])
@pytest.mark.parametrize("name", FILES)
def test_it_flies_a_circuit_and_lands_at_the_first_try_within_the_manuals_figures(name, untuned, windy):
    worst = flown(untuned, windy)
    assert not worst.faults
    least, most = LANDINGS["sailplane" if name == "sailplane" else "all"][windy]
    assert least[0] <= round(worst.sink_rate, 2) <= most[0]
    assert least[1] <= round(worst.distance) <= most[1]
    assert worst.off_centre < 13
    assert worst.damage <= (0.012 if name == "toy_biplane" else 0)
