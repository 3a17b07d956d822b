import numpy as np
import pytest
from msgspec.structs import replace

from hingeline.aircraft.aircraft import assemble
from hingeline.dynamics.airframe.build import build_airframe
from hingeline.loading.load import load
from hingeline.scene.panels import describe_panels

DOWN = 2


@pytest.fixture(scope="module", params=["trainer", "jet", "delta"])
def aircraft(request):
    return load(request.param, fit=False)


def area(corners):
    a, b, c, d = np.array(corners)
    return np.linalg.norm(np.cross(c - a, d - b)) / 2


def test_they_are_the_kernels_panels_in_its_order(aircraft):
    for drawn, flown in zip(describe_panels(aircraft), build_airframe(aircraft).panels, strict=True):
        corners = np.array(drawn.corners_body_m)
        assert np.array([3, 3, 1, 1]) / 8 @ corners == pytest.approx(flown.position, abs=1e-5)
        assert area(corners) == pytest.approx(flown.area, rel=0.25)  # a strip's chord may have a corner in it
        assert len(drawn.portions) == len(flown.control_effects)


def test_a_rectangular_wing_is_tiled_and_its_aileron_has_its_share():
    trainer = load("trainer", fit=False)
    wing = trainer.description.surfaces[0]
    root, tip = wing.sections[0], wing.sections[-1]
    [aileron] = [control for control in wing.controls if control.kind == "aileron"]
    wing = replace(
        wing,
        sections=tuple(
            replace(end, leading_edge_m=(2.0, right_m, 1.0), chord_m=1.5, twist_deg=4.0)
            for end, right_m in ((root, 0.0), (tip, 5.0))
        ),
        controls=(replace(aileron, span=(0.55, 0.95), chord_share=0.2),),
    )
    panels = describe_panels(assemble(replace(trainer.description, surfaces=(wing,))))
    assert sum(area(panel.corners_body_m) for panel in panels) == pytest.approx(15, rel=1e-4)
    portions = [portion for panel in panels for portion in panel.portions]
    assert sum(area(portion.corners_body_m) for portion in portions) == pytest.approx(15 * 0.4 * 0.2, rel=1e-4)
    for panel in panels:
        leading, *_, trailing = np.array(panel.corners_body_m)
        assert (trailing - leading)[DOWN] == pytest.approx(1.5 * np.sin(np.radians(4)), abs=1e-5)


def test_portions_turn_the_way_that_their_parts_meshes_do(aircraft):
    portions = [portion for panel in describe_panels(aircraft) for portion in panel.portions]
    assert portions
    for portion in portions:
        start, end = np.array(portion.hinge_body_m)
        mesh_axis = aircraft.body_from_model[:3, :3] @ aircraft.parts[portion.part].hinge.axis
        assert portion.radians_per_si * mesh_axis @ (end - start) / np.linalg.norm(end - start) > 0.7, portion.kind
