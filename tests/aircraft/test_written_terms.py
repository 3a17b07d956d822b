import math

import numpy as np
import pytest

from hingeline.aircraft.coefficients import body_coefficients, lift_and_drag, summed_terms
from hingeline.aircraft.file import check_description
from hingeline.aircraft.own_coefficients import own_coefficients, static_margin
from hingeline.aircraft.written_terms import written_terms
from hingeline.common.toml import SchemaError
from tests.support.coefficients import TOURER, described

TABLE = """
[[aerodynamics.terms]]
coefficient = "Cl"
over = ["beta_deg", "alpha_deg"]
breakpoints = { alpha_deg = [0, 10, 30], beta_deg = [-10, 10] }
values = [[1, 2, 4], [3, 6, 12]]
times = ["rudder_deg"]
scale = 0.5
"""


def test_a_derivatives_name_may_use_symbols_powers_products_degrees_and_any_case_but_that_of_cl():
    extra = "cm_Delta_E2 = 1\nCNBETA_alpha = 2\nCD_flap_deg = 3\n'Cl 0' = 4\n"
    terms = written_terms(described(TOURER + extra))[-4:]
    assert [(term.coefficient, term.times) for term in terms] == [
        ("Cm", ("elevator", "elevator")),
        ("Cn", ("alpha", "beta")),
        ("CD", ("flap",)),
        ("Cl", ()),
    ]
    assert terms[2].values == pytest.approx([3 * 180 / math.pi])


@pytest.mark.parametrize(("extrapolate", "past_the_end"), [("false", 8), ("true", 10)])
def test_a_table_is_linear_between_breakpoints_and_is_held_or_continued_past_them(extrapolate, past_the_end):
    description = described(TOURER.replace("chord_m", f"extrapolate = {extrapolate}\nchord_m") + TABLE)
    check_description(description)
    given = {"alpha": np.radians([5, 20, 40]), "rudder": math.radians(2)}
    assert summed_terms(own_coefficients(description), given)["Cl"] == pytest.approx([3, 6, past_the_end])


def test_terms_are_summed_for_more_variables_than_numpy_broadcasts_at_once():
    model, alphas = own_coefficients(described(TOURER)), {"alpha": np.radians([2, 5])}
    controls = {f"control_{number}": 0.1 for number in range(70)}
    assert summed_terms(model, alphas | controls)["CL"] == pytest.approx(summed_terms(model, alphas)["CL"])


def test_past_the_stall_derivatives_give_way_to_a_flat_plate_that_always_has_drag():
    model = own_coefficients(described(TOURER.replace("chord_m", "stall_deg = [-12, 14]\nchord_m")))
    alphas = np.radians(np.arange(-180.0, 181.0))
    body = body_coefficients(model, {"alpha": alphas})
    lift, drag = lift_and_drag(body, alphas)
    assert lift[168:195] == pytest.approx(0.41 + 4.44 * alphas[168:195])
    assert lift.max() == pytest.approx(lift[194])
    assert (lift[270], drag[270]) == pytest.approx((0, 1.3), abs=0.02)
    assert drag.min() > 0.03
    assert static_margin(model) == pytest.approx(0.683 / 4.44)
    assert (body[200:350, 4] < 0).all()
    assert body[0] == pytest.approx(body[-1], abs=1e-9)
    assert np.abs(np.diff(body, axis=0)).max() < 0.1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CL_alpha", "Cl_alpha", "Write CL for lift"),
        ("Cl_beta", "CL_beta", "Write CL for lift"),
        ("4.44", "0.0775", "per degree"),
        ("CL_alpha = 4.44", "CZ_alpha = -0.0775", "write CZ_alpha_deg"),
        ("CL0", "cl0", "either of two"),
        ("Cm_q", "Cm_alpah", "Did you mean 'alpha'"),
        ("Cm_q", "Cm_elevator", "given twice"),
        ("Cm_q", "stall", "is no derivative"),
        ("CL_q", "CL_CL", "cannot depend on CL"),
        ("CL_q", "CZ_q", "two sets of axes"),
        ("CD0 = 0.037\nCD_CL2 = 0.075", "", "There is no CD.*overrides"),
        ("CD0 = 0.037", "CD0 = nan", "finite number"),
        ("CD0 = 0.037", "CD0 = '0.037'", "without quotes"),
        ("span_m = 10.18", "", "'span_m' is missing"),
        ("span_m", "stall_deg = [15, -12]\nspan_m", "lower angle first"),
        ("span_m", "overrides = { Cm_q = -9 }\nspan_m", "Move them to derivatives"),
        ("mass =", "controls = [{ name = 'elevon', kind = 'elevon' }]\nmass =", "has no rudder"),
        ("[3, 6, 12]", "[3, 6]", r"values\[2\]: Give 3 numbers, one for each breakpoint of alpha, not 2"),
        ("[3, 6, 12]", "[3, 6, inf]", "finite number"),
        ("[0, 10, 30]", "[0, 30, 10]", "do not rise"),
        ("alpha_deg", "alpha", "For degrees, write alpha_deg"),
        (", beta_deg = [-10, 10]", "", "beta_deg has no breakpoints"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(old, new, message):
    with pytest.raises(SchemaError, match=message):
        described((TOURER + TABLE).replace(old, new))
