"""The panels' stability derivatives against a fine vortex lattice's."""

import pytest

from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for
from hingeline.simulation.batch import Batch
from tests.support.reference import figures
from tests.support.toys import glider, surface

# The errors that the manual gives, in percent. The neutral point's is in percent of the chord.
ERRORS = {
    "rectangle": {"CL_alpha": -0.7, "Cl_p": -1.4, "neutral_point": 0.9},
    "swept": {"CL_alpha": 0.7, "Cl_p": -1.7, "neutral_point": -0.3},
    "cessna_wing": {"CL_alpha": -0.6, "Cl_p": -1.3, "neutral_point": 0.7},
    "cessna": {"CL_alpha": -0.6, "Cl_p": -1.1, "neutral_point": 0.9}
    | {"Cm_q": -0.6, "Cn_beta": -1.5, "Cn_r": -1.1, "Cl_beta": -0.2},
}


@pytest.mark.parametrize("name", ERRORS)
def test_the_derivatives_are_as_close_as_the_manual_says(name):
    case = figures("vortex_lattice")[name]
    surfaces = [
        surface([(section[:3], section[3]) for section in case[role]], role=role, mirrored=role != "fin", drag=0.0)
        for role in ("wing", "tailplane", "fin")
        if role in case
    ]
    evaluator = evaluator_for(glider(*surfaces, centre=case["centre_m"]))
    found = stability.derivatives(evaluator, Batch(evaluator.compiled, 1), 0.0, 30.0, 0.0)
    chord = evaluator.compiled.airframe.chord
    found["Cm_q"] *= (chord / case["chord_m"]) ** 2
    neutral_point = case["centre_m"][0] - found["Cm_alpha"] / found["CL_alpha"] * chord
    errors = {key: 100 * (found[key] / value - 1) for key, value in case["derivatives"].items()}
    errors["neutral_point"] = 100 * (neutral_point - case["neutral_point_m"]) / case["chord_m"]
    assert errors == pytest.approx(ERRORS[name], abs=0.05)
