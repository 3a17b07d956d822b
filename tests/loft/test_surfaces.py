import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.aircraft import part_name, sides_of
from hingeline.aircraft.description import Control
from hingeline.aircraft.file import builtin_description
from tests.support.descriptions import descriptions
from tests.support.layouts import BARE_MASS, LAYOUTS, control, surface
from tests.support.lofts import Lofted, alone, area_vectors, outline_area, shadow, volume

PLANK = [(0, 0, 0, 2.0), (0, 10, 0, 2.0)]
RIGHT, UP = 1, 2


def lofted(sections, *controls, role="wing", **more):
    return Lofted(alone(BARE_MASS, surface("surface", role, sections, *controls, **more)))


def assert_controls_move_as_their_kinds_do(description):
    model = Lofted(description)
    for panel in description.surfaces:
        for moving in panel.controls:
            for side in sides_of(panel):
                name = part_name(panel, moving, side)
                points = model.points(name)
                moved = model.points(name, turned_deg=5) - points
                edge = points[:, 0].argmin() if moving.kind == "le_flap" else points[:, 0].argmax()
                if panel.role == "fin":
                    assert moved[edge, RIGHT] > 0, name
                else:
                    assert (moved[edge, UP] > 0) == (moving.kind in ("spoiler", "airbrake", "drag_rudder")), name
                if side != "centre":
                    assert (points[:, RIGHT].mean() > 0) == (side == "right")
                areas = area_vectors(model.triangles(name))
                assert np.abs(areas.sum(axis=0)).max() < 1e-4 * np.abs(areas).sum(), f"{name} is not closed"
                assert volume(model.triangles(name)) > 0, f"{name} is inside out"


@pytest.mark.parametrize("description", [builtin_description("trainer"), *LAYOUTS[:-1]], ids=lambda d: d.name)
def test_controls_of_every_layout_are_closed_and_move_the_right_way(description):
    assert_controls_move_as_their_kinds_do(description)


@settings(max_examples=12)
@given(descriptions())
def test_controls_of_any_aircraft_are_closed_and_move_the_right_way(description):
    assert_controls_move_as_their_kinds_do(description)


@pytest.mark.parametrize(
    ("role", "tip", "kinds"),
    [
        ("wing", (0.5, -6, 0.3, 1), ("aileron", "le_flap", "spoiler")),
        ("fin", (0.5, 0, -2, 1), ("rudder",)),
    ],
)
def test_a_surface_given_leftward_or_downward_moves_the_same_way(role, tip, kinds):
    controls = [control(kind, 0.2, 0.9, 0.2) for kind in kinds]
    assert_controls_move_as_their_kinds_do(
        alone(BARE_MASS, surface("surface", role, [(0, 0, 0, 2), tip], *controls, mirrored=False))
    )


@settings(max_examples=12)
@given(descriptions())
def test_span_and_area_are_as_described(description):
    for panel in description.surfaces:
        across = UP if panel.role == "fin" else RIGHT
        root, tip = panel.sections
        reach = (tip.leading_edge_m[across] - root.leading_edge_m[across]) * (1 if panel.role == "fin" else 2)
        triangles = Lofted(alone(description, panel)).triangles()
        assert np.ptp(triangles[..., across]) == pytest.approx(reach, rel=0.015 if panel.role == "fin" else 0.003)
        assert outline_area(triangles, across) == pytest.approx(reach * (root.chord_m + tip.chord_m) / 2, rel=0.02)


def test_the_section_is_the_naca_four_digit_one():
    # With a closed trailing edge it has an area of 0.6809 t c², and is thickest at 30% of the chord.
    model = lofted(PLANK, thickness=0.15)
    assert volume(model.triangles()) == pytest.approx(0.6809 * 0.15 * 2**2 * 20, rel=0.025)
    assert np.ptp(model.points()[:, UP]) == pytest.approx(0.15 * 2, rel=0.01)
    assert model.points()[model.points()[:, UP].argmax(), 0] == pytest.approx(0.3 * 2, abs=0.13)


@pytest.mark.parametrize("tip", [10, -10])
def test_camber_arches_upward_and_twist_turns_about_the_quarter_chord(tip):
    wing = surface("wing", "wing", [(0, 0, 0, 2.0), (0, tip, 0, 2.0)], mirrored=False)
    arched = Lofted(alone(BARE_MASS, replace(wing, aerofoil=Aerofoil(thickness=0.001, camber=0.05)))).points()
    assert arched[:, UP].max() == pytest.approx(0.05 * 2, rel=0.02)
    sections = tuple(replace(section, twist_deg=30) for section in wing.sections)
    points = Lofted(alone(BARE_MASS, replace(wing, sections=sections))).points()
    assert points[points[:, 0].argmax(), ::2] == pytest.approx([0.5 + 1.5 * np.cos(np.pi / 6), -0.75], abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "hinge_aft"), [("aileron", 1.4), ("le_flap", 0.6), ("drag_rudder", 1.4), ("spoiler", 0.9)]
)
def test_a_control_has_its_share_of_span_and_chord(kind, hinge_aft):
    model = lofted(PLANK, control(kind, 0.4, 0.8, 0.3))
    points, (pivot, axis) = model.points(f"{kind}_right"), model.hinge(f"{kind}_right")
    assert (points[:, RIGHT].min(), points[:, RIGHT].max()) == pytest.approx((4, 8))
    assert pivot[0] == pytest.approx(hinge_aft)
    assert np.abs(points[:, 0] - pivot[0]).max() == pytest.approx(0.6, abs=1e-5)
    assert np.abs(axis) == pytest.approx([0, 1, 0], abs=1e-6)


@pytest.mark.parametrize("kind", ["flap", "le_flap", "spoiler", "drag_rudder"])
@pytest.mark.parametrize("angle", [0, 40])
def test_no_daylight_shows_along_a_hinge(kind, angle):
    model = lofted([(0, 0, 0, 2.0), (3, 8, 0.5, 1.0)], control(kind, 0.2, 0.9, 0.2))
    triangles = np.concatenate([model.triangles("airframe"), *(model.triangles(name, angle) for name in model.extras)])
    for right in (2.5, 4.0, 6.0):
        cuts = shadow(triangles, RIGHT, right)
        assert (cuts[1:, 0] <= np.maximum.accumulate(cuts[:-1, 1]) + 1e-6).all()


def test_an_all_moving_surface_pivots_at_the_quarter_of_its_mean_chord():
    # A pointed delta's mean chord is 2/3 of its root, so the quarter point is at half the root chord.
    pivot, axis = lofted([(0, 0, 0, 3.0), (2.999, 2, 0, 0.001)], control("canard", chord=1)).hinge("canard_right")
    assert pivot[0] == pytest.approx(1.5, abs=0.01)
    assert axis == pytest.approx([0, 1, 0], abs=1e-6)


def test_a_drag_rudder_opens_both_ways():
    model = lofted(PLANK, control("drag_rudder", 0.5, 0.9))
    for side in ("left", "right"):
        assert model.points(f"drag_rudder_{side}", 30)[:, UP].max() == pytest.approx(0.25, abs=0.01)
        assert model.points(f"drag_rudder_{side}_lower", 30)[:, UP].min() == pytest.approx(-0.25, abs=0.01)


def test_a_tab_is_cut_out_of_the_surface_that_it_overlaps():
    tab = Control(name="tab", kind="other", span=(0.2, 0.4), chord_share=0.1)
    model = lofted(PLANK, control("elevator", chord=0.4), tab)
    assert shadow(model.triangles("elevator_right"), RIGHT, 3.0).max() == pytest.approx(1.8)
    assert np.ptp(shadow(model.triangles("tab_right"), RIGHT, 3.0)[:, 1:]) < 0.3
