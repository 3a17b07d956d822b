import math
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.aircraft.sections.outline import naca_outline, read_outline, thin_aerofoil
from hingeline.aircraft.sections.rows import DataError
from tests.support.aerofoils import lines_of, parabolic_sides, selig

UPPER, LOWER = parabolic_sides()
LAYOUTS = {
    "selig": selig(),
    "no title": selig().partition("\n")[2],
    "clockwise": lines_of([*LOWER[::-1], *UPPER[1:]]),
    "lednicer": f"Title\n 41.  41.\n\n{lines_of(UPPER)}\n{lines_of(LOWER)}",
    "no counts": f"Upper side\n{lines_of(UPPER)}Lower side\n{lines_of(LOWER)}",
    "per cent": lines_of(100 * np.array([*UPPER[::-1], *LOWER[1:]])),
    "commas": "x,y\n" + selig().partition("\n")[2].replace(" ", ","),
    "decimal commas": selig().replace(" ", ";").replace(".", ","),
    "for CAD": lines_of(np.insert([*UPPER[::-1], *LOWER[1:]], 1, 0.0, axis=1)),
    "accounting": re.sub(r"-([\d.]+)", r"(\1)", selig()),
    "bracketed": re.sub(r"(?m) (-?[\d.]+)$", r" (\1)", selig()),
    "notes": selig() + "\nMeasured in 1932 at 3 places\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_parabolic_mean_line_has_its_closed_form_in_any_layout(layout):
    outline = read_outline(LAYOUTS[layout])
    assert thin_aerofoil(outline.mean_line) == pytest.approx((-2 * 0.04, -math.pi * 0.04), rel=0.005)
    assert outline.thickness.max() == pytest.approx(0.1, rel=0.005)


@pytest.mark.parametrize(
    ("name", "zero_lift_deg", "cm0"),
    [("NACA 2412", -2.077, -0.053), ("naca23012", -1.09, -0.0127), ("0012", 0, 0), ("65(2)-412", -3.03, -0.081)],
)
def test_naca_names_give_the_textbooks_figures(name, zero_lift_deg, cm0):
    """Bertin's and Anderson's worked examples, and Abbott and von Doenhoff's a = 0.8 mean line: all recalled."""
    outline = naca_outline(name)
    zero_lift, moment = thin_aerofoil(outline.mean_line)
    assert (math.degrees(zero_lift), 10 * moment) == pytest.approx((zero_lift_deg, 10 * cm0), abs=0.01)
    assert outline.thickness.max() == pytest.approx(0.12, abs=0.001)


@pytest.mark.parametrize("name", ["22112", "23112", "24112", "25112"])
def test_reflexed_five_digit_sections_have_no_moment(name):
    assert abs(thin_aerofoil(naca_outline(name).mean_line)[1]) < 0.003


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "neither"),
        (selig()[:1200], "whole chord"),
        (selig().replace("0.500000 ", "0.5OOOOO "), "Line 22 is not a point"),
        (selig().replace("1.000000 ", "1.0OOOOO ", 1), "Line 2 is not a point"),
        ("1.0OOOOO ".join(selig().rsplit("1.000000 ", 1)), "Line 82 is not a point"),
        (selig() + selig().partition("\n")[2], "double back"),
        (lines_of(np.column_stack([UPPER, LOWER[:, 1]])), "three columns"),
    ],
    ids=["empty", "truncated", "typing", "first point", "last point", "two elements", "both sides on a line"],
)
def test_bad_coordinates_are_refused_with_the_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        read_outline(text)


@given(st.lists(st.tuples(st.floats(-2, 2), st.floats(-2, 2)), max_size=12))
def test_any_points_are_read_or_refused(points):
    with suppress(DataError):
        assert np.isfinite(read_outline(lines_of(points)).mean_line).all()
