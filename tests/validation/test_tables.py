"""Published coefficient models, flown as tables, against the trims and modes that others found from them."""

import json

import numpy as np
import pytest
import tomlkit

import hingeline
from hingeline.analysis.report import evaluator_for, trim_cruise
from tests.support.coefficients import loaded, trim_and_modes
from tests.support.reference import FOOT, POUND, SLUG, figures
from tests.support.toys import builtin


@pytest.mark.slow
def test_the_wing_has_the_x8s_trims_and_modes():
    evaluator, x8 = evaluator_for(builtin("wing")), figures("x8")
    names = [part.name for part in builtin("wing").parts]
    for airspeed, *wanted in zip(*list(x8["trim"].values())[2:], strict=True):
        alpha, parts, _, _ = trim_and_modes(evaluator, 0.0, airspeed)
        left, right = parts[names.index("elevon_left")], parts[names.index("elevon_right")]
        assert [alpha, (left + right) / 2, (left - right) / 2] == pytest.approx(wanted, abs=0.1)
    _, _, oscillations, (roll, spiral) = trim_and_modes(evaluator, 0.0, 18.0)
    wanted = np.array([x8["modes"][name] for name in ("short_period", "phugoid", "dutch_roll")])
    assert [*oscillations[:, 0], roll] == pytest.approx([*wanted[:, 0], x8["modes"]["roll"]], rel=0.02)
    assert oscillations[:, 1] == pytest.approx(wanted[:, 1], abs=0.03)
    assert spiral == pytest.approx(x8["modes"]["spiral"], abs=0.02)


def f16_file(book, centre_of_mass):
    """Stevens and Lewis's model, term by term."""
    terms = [
        {"coefficient": "CY", "values": -0.02, "times": ["beta_deg"]},
        {"coefficient": "CY", "values": 0.021 / 20, "times": ["aileron_deg"]},
        {"coefficient": "CY", "values": 0.086 / 30, "times": ["rudder_deg"]},
        {"coefficient": "CZ", "values": -0.19 / 25, "times": ["elevator_deg"]},
    ]
    for name, table in book["tables"].items():
        coefficient, _, factor = name.partition("_")
        over = [table[key] for key in ("rows", "columns") if key in table]
        factor, scale = {"da": ("aileron_deg", 1 / 20), "dr": ("rudder_deg", 1 / 30)}.get(factor, (factor, 1))
        times = [factor] if factor else ["sign_beta"] if "abs_beta_deg" in over else []
        terms.append(
            {"coefficient": coefficient, "over": over, "values": table["values"], "times": times, "scale": scale}
        )
        if name == "CZ":
            terms.append(terms[-1] | {"times": ["beta", "beta"], "scale": -1})
    sizes, inertia = book["mass_geometry"], SLUG * FOOT**2
    chord = sizes["c_ft"] * FOOT
    mass = {
        "mass_kg": sizes["weight_lb"] * POUND,
        "centre_m": [centre_of_mass * chord, 0, 0],
        "inertia_kg_m2": [sizes[name] * inertia for name in ("Ixx", "Iyy", "Izz")],
        "products_kg_m2": [0, sizes["Ixz"] * inertia, 0],
    }
    aerodynamics = {"area_m2": sizes["S_ft2"] * FOOT**2, "span_m": sizes["b_ft"] * FOOT, "chord_m": chord}
    aerodynamics |= {"axes": "body", "moment_centre_m": [sizes["xcg_ref"] * chord, 0, 0], "extrapolate": True}
    engine = {"name": "engine", "kind": "jet", "position_m": [7, 0, 0], "diameter_m": 1.1}
    return tomlkit.dumps(
        {
            "name": "F-16",
            "mass": mass,
            "engines": [engine | {"thrust_n": 56400, "reheat_thrust_n": 89000}],
            "controls": [{"name": x, "kind": x, "limits_deg": [-end, end]} for x, end in sizes["travel_deg"].items()],
            "aerodynamics": aerodynamics | {"breakpoints": book["axes"], "terms": terms},
        }
    )


@pytest.mark.slow
def test_the_f16s_tables_trim_as_in_the_book(shared, tmp_path):
    book, trims = (json.loads((shared / f"reference/{x}.json").read_text("utf-8")) for x in ("f16_tables", "f16"))
    cases = {0.35: [(speed, alpha, elevator) for speed, _, alpha, elevator in trims["trim_SL_xcg035"]["rows"][1:]]}
    cases |= {x: [(502, np.degrees(alpha), elevator)] for x, alpha, _, elevator in trims["trim_502fps"]["rows"][1:]}
    for centre_of_mass, rows in cases.items():
        aircraft = loaded(tmp_path, f16_file(book, centre_of_mass))
        evaluator = evaluator_for(aircraft, hingeline.JetPhysics(limiter=False, augmentation=False))
        column = [part.name for part in aircraft.parts].index("elevator_left")
        for speed, *wanted in rows:
            condition, flying = trim_cruise(evaluator, 0.0, speed * FOOT)
            found = condition.alpha_deg, np.degrees(flying.state.part_values[0, column])
            assert (condition.trim_failure, found) == (None, pytest.approx(wanted, abs=0.1)), speed
