"""Sixteen models by other authors: what is estimated from each mesh against the real type, and that each flies."""

import math
from functools import cache

import numpy as np
import pytest

import hingeline
from benchmarks.landings import flown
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

# The manual's errors in percent: of the area, mass, clean stall, stall with flaps and glide. None has no real figure.
KEYS = ("area_m2", "mass_kg", "clean_kt", "flaps_kt", "glide")
ERRORS = {
    "cessna_172": (2, -2, 0, -2, 9),
    "cessna_208": (4, 11, 3, 10, 15),
    "p40": (0, -8, 2, 1, 5),
    "cessna_550": (5, 13, 3, 2, 10),
    "b717": (-3, -8, -9, -8, 2),
    "a319": (2, 2, 5, 3, 6),
    "b787": (-1, 14, 8, 8, -1),
    "a380": (20, 42, 21, 15, 2),
    "sailplane": (None, 5, 1, None, 1),
    "brabazon": (-4, 16, None, None, None),
    "b2": (1, -10, None, None, None),
    "f14": (None, -9, None, None, None),
    "f22": (-8, -7, None, None, None),
}
STALL_ERRORS_AT_THE_TRUE_MASS = {
    "cessna_172": (1, -1),
    "cessna_208": (-2, 4),
    "p40": (7, 6),
    "cessna_550": (-3, -4),
    "b717": (-5, -3),
    "a319": (4, 2),
    "b787": (1, 2),
    "a380": (2, -3),
    "sailplane": (-1, None),
}
# Where no real figure is known, the manual gives the estimates themselves: the two stall speeds, and the glide ratio.
PREDICTIONS = {
    "brabazon": (109, 92, 20.2),
    "b2": (145, 145, 21.9),
    "f14": (136, 123, 15.9),
    "f22": (124, 124, 12.3),
    "toy": (23, 20, 6.5),
    "toy_biplane": (18, 18, 4.8),
    "v_tail": (56, 56, 9.5),
}
GUESSED_MASSES_KG = {"toy": 20.5, "toy_biplane": 3.17, "v_tail": 972}
# The least and the most sink rate and distance from the threshold: in calm air, and then in wind.
LANDINGS = {
    "all": [((0.13, 109), (0.66, 1122)), ((0.32, 122), (1.71, 1225))],
    "sailplane": [((0.28, 258),) * 2, ((0.95, 273),) * 2],
}
loaded = cache(hingeline.load)


@pytest.fixture
def path(shared, name):
    return shared / "models" / FILES[name]


@pytest.fixture
def untuned(name, path):
    """With no help but its true span, where the file is not in metres."""
    return loaded(path, span=REAL[name]["span_m"] if name in NOT_IN_METRES else None)


@cache
def estimates(name, path, mass=None):
    options = {"mass": mass} if mass else {}
    aircraft = loaded(path, span=REAL.get(name, {}).get("span_m"), **options)
    evaluator = evaluator_for(aircraft)
    return {
        "area_m2": reference(aircraft.description).area_m2,
        "mass_kg": aircraft.description.mass.mass_kg,
        "clean_kt": stall_speed(evaluator) / KNOT,
        "flaps_kt": stall_speed(evaluator, flaps=1.0) / KNOT,
        "glide": best_glide(evaluator)[0],
    }


def errors_in_percent(found, real, keys):
    return tuple(round(100 * (found[key] / real[key] - 1)) if key in real else None for key in keys)


@pytest.mark.parametrize("name", ERRORS)
def test_the_estimates_are_as_close_to_the_real_type_as_the_manual_says(name, path):
    assert errors_in_percent(estimates(name, path), REAL[name], KEYS) == ERRORS[name]


@pytest.mark.parametrize("name", STALL_ERRORS_AT_THE_TRUE_MASS)
def test_so_are_the_stall_speeds_at_the_true_mass(name, path):
    found = estimates(name, path, REAL[name]["mass_kg"])
    assert errors_in_percent(found, REAL[name], ("clean_kt", "flaps_kt")) == STALL_ERRORS_AT_THE_TRUE_MASS[name]


@pytest.mark.parametrize("name", PREDICTIONS)
def test_the_other_estimates_are_those_in_the_manual(name, path):
    found = estimates(name, path)
    assert (round(found["clean_kt"]), round(found["flaps_kt"]), round(found["glide"], 1)) == PREDICTIONS[name]
    assert name in REAL or found["mass_kg"] == GUESSED_MASSES_KG[name]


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
    assert worst.off_centre < 14.25
    assert worst.damage <= (0.0125 if name == "toy_biplane" else 0)
