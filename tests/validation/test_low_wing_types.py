"""Low-wing aircraft from their geometry, against their published derivatives."""

import json

import pytest

import hingeline
from hingeline.aircraft.lattice import unstable_axes
from tests.support.published import derivatives_and_modes
from tests.support.reference import figures

TYPES = figures("low_wing_types")
NAMES = ("Cn_beta", "Cl_beta", "Cn_p", "Cn_r", "Cm_alphadot")
# The errors that the manual gives, in percent.
ERRORS = {"navion": (-14, -17, -34, 53, 0), "beech_99": (85, -17, 27, 21, 23), "cherokee": (-17, -5, -63, 7, -22)}


@pytest.mark.parametrize("name", ERRORS)
def test_the_derivatives_are_as_close_as_the_manual_says(name):
    ours, _ = derivatives_and_modes(TYPES[f"{name}_geometry"], TYPES[name])
    errors = [100 * (ours[key] / TYPES[name]["derivatives"][key] - 1) for key in NAMES]
    assert errors == pytest.approx(ERRORS[name], abs=0.5)


@pytest.mark.slow
def test_a_pc_12_is_stable_in_yaw(shared):
    models = json.loads((shared / "models/census.json").read_text(encoding="utf-8"))["models"]
    model = next(model for model in models if model["name"] == "pc12")
    aircraft = hingeline.load(shared / "models" / model["file"], span=model["span_m"], fit=False)
    assert not unstable_axes(aircraft.description)
