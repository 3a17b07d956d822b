import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Appearance
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.file import builtin_description, builtin_names, check_description
from hingeline.aircraft.ground import Skid
from hingeline.loft.model import loft, lofted_aircraft
from tests.support.descriptions import descriptions
from tests.support.layouts import AIRLINER, BARE_MASS, CANARD_DELTA, FLYING_WING, LAYOUTS, fuselage
from tests.support.lofts import Lofted, Posed, area_vectors, shadow, volume, winding_number

TRAINER = builtin_description("trainer")
every_layout = pytest.mark.parametrize(
    "description", [*map(builtin_description, builtin_names()), *LAYOUTS], ids=lambda d: d.name
)


def primitives(model):
    for mesh in model.document.json["meshes"]:
        for primitive in mesh["primitives"]:
            attributes, floats = primitive["attributes"], model.document.accessors.floats
            arrays = {key: floats(attributes[key], "VEC3") for key in ("POSITION", "NORMAL", "COLOR_0")}
            yield arrays, model.document.accessors.stored(primitive["indices"], "SCALAR").reshape(-1, 3)


def assert_sound(description):
    check_description(description)
    aircraft = lofted_aircraft(description)
    for arrays, indices in primitives(Lofted(description, aircraft.model.glb)):
        assert np.linalg.norm(arrays["NORMAL"], axis=1) == pytest.approx(1, abs=1e-4)
        areas = area_vectors(arrays["POSITION"][indices])
        backward = (areas * arrays["NORMAL"][indices].sum(axis=1)).sum(axis=1) < 0
        assert np.abs(areas[backward]).sum() < 0.002 * np.abs(areas).sum()
    parts = {part.name: part for part in aircraft.parts}
    assert all(part.nodes for part in aircraft.parts)
    for wanted in assemble(description).parts:
        part = parts[wanted.name]
        assert (part.kind, part.side, part.sense) == (wanted.kind, wanted.side, 1)
        assert (part.min, part.max) == pytest.approx((wanted.min, wanted.max))
    assert sum(part.kind == "wheel" for part in aircraft.parts) == sum(1 + w.mirrored for w in description.wheels)


@every_layout
def test_every_layout_faces_outward_and_is_rigged_as_described(description):
    assert_sound(description)


@settings(max_examples=12)
@given(descriptions())
@pytest.mark.slow
def test_any_aircraft_faces_outward_and_is_rigged_as_described(description):
    assert_sound(description)


@settings(max_examples=6)
@given(descriptions())
def test_any_aircraft_can_retract_its_gear_and_vector_its_jets(description):
    wheels = tuple(replace(wheel, retracts=True) for wheel in description.wheels)
    engines = tuple(replace(e, vectoring_deg=10.0) if isinstance(e, Jet) else e for e in description.engines)
    assert_sound(replace(description, wheels=wheels, engines=engines))


def test_the_trainer_is_cheap_to_draw():
    model = Lofted(TRAINER)
    assert len(model.triangles()) < 15_000
    assert len(list(primitives(model))) < 40


def test_the_same_description_gives_the_same_bytes():
    assert loft(TRAINER) == loft(builtin_description("trainer"))


def test_the_model_is_placed_about_the_centre_of_mass():
    aircraft = lofted_aircraft(TRAINER)
    aft, right, up = TRAINER.mass.centre_m
    assert aircraft.body_from_model @ [right + 1, up + 2, aft - 3, 1] == pytest.approx([3, 1, -2, 1])


def test_the_fuselage_passes_through_its_stations_without_bulging():
    body = replace(BARE_MASS, fuselage=TRAINER.fuselage, appearance=Appearance(windows=()))
    triangles = Lofted(body).triangles()
    for station in body.fuselage.stations:
        assert np.ptp(shadow(triangles[..., [1, 0, 2]], 1, station.aft_m)) == pytest.approx(station.width_m, abs=1e-3)
        heights = shadow(triangles[..., [2, 0, 1]], 1, station.aft_m)
        assert (heights.min() + heights.max()) / 2 == pytest.approx(station.up_m, abs=1e-3)
        assert np.ptp(heights) == pytest.approx(station.height_m, abs=1e-3)
    assert np.ptp(triangles[..., 1]) == pytest.approx(max(s.width_m for s in body.fuselage.stations))


def test_a_round_fuselage_has_a_cylinders_volume():
    tube = fuselage((0, 0, 1, 1), (50, 0, 1, 1))
    body = replace(BARE_MASS, fuselage=tube, appearance=Appearance(windows=(), boxiness=0))
    assert volume(Lofted(body).triangles()) == pytest.approx(np.pi / 4 * 50, rel=0.01)


def test_a_bare_mass_is_the_ellipsoid_with_its_inertia():
    # Roll inertia is m (b² + c²) / 5, and so on round.
    body = replace(BARE_MASS, appearance=Appearance(windows=()))
    a, b, c = np.ptp(Lofted(body).points(), axis=0) / 2
    assert np.array([b * b + c * c, a * a + c * c, a * a + b * b]) * 10 / 5 == pytest.approx([1, 2.5, 3], rel=0.01)


def test_colours_are_converted_from_srgb():
    body = replace(BARE_MASS, appearance=Appearance(colour="#FF8000", stripes=False, windows=()))
    ((arrays, _),) = primitives(Lofted(body))
    assert np.unique(arrays["COLOR_0"], axis=0).ravel() == pytest.approx([1, 0.2159, 0], abs=1e-4)


def test_wheels_touch_their_contact_points_and_roll_forward():
    model, main = Lofted(TRAINER), TRAINER.wheels[1]
    for name, side in (("main_wheel_left", -1), ("main_wheel_right", 1)):
        points = model.points(name)
        lowest = points[points[:, 2] < points[:, 2].min() + 1e-4]
        assert (lowest.min(axis=0) + lowest.max(axis=0)) / 2 == pytest.approx(np.multiply(main.contact_m, [1, side, 1]))
        top = points[:, 2].argmax()
        assert model.points(name, 10)[top, 0] < points[top, 0]
        assert model.extras[name]["radius_m"] == main.radius_m


@pytest.mark.parametrize("description", [CANARD_DELTA, AIRLINER, FLYING_WING], ids=lambda d: d.name)
def test_retracted_wheels_are_inside_the_airframe(description):
    model = Posed(description)
    for wheel in ("single_wheel", "main_wheel_left", "main_wheel_right"):
        assert winding_number(model.triangles("airframe"), model.points(wheel, gear=0).mean(axis=0)) > 0.9, wheel


@pytest.mark.parametrize(("rotation", "top_goes_right"), [("clockwise", True), ("anticlockwise", False)])
def test_a_propeller_turns_its_stated_way_and_screws_forward(rotation, top_goes_right):
    engine = replace(TRAINER.engines[0], rotation=rotation)
    model = Lofted(replace(TRAINER, engines=(engine,)))
    points = model.points("engine") - engine.position_m
    travel = model.points("engine", 1) - engine.position_m - points
    radii = np.hypot(points[:, 1], points[:, 2])
    assert radii.max() == pytest.approx(engine.diameter_m / 2)
    assert (travel[points[:, 2].argmax(), 1] > 0) == top_goes_right
    blade = (radii > 0.4) & (radii < 0.6) & (points[:, 2] > 0)
    leading_edge = (points[blade] @ travel[blade].mean(axis=0)).argmax()
    assert points[blade][leading_edge, 0] < -0.01


def test_a_jets_nozzle_ends_at_its_position():
    jet = replace(CANARD_DELTA.engines[0], reheat_thrust_n=None)
    points = Lofted(replace(CANARD_DELTA, engines=(jet,))).points("airframe")
    rim = points[points[:, 0] > jet.position_m[0] - 1e-4]
    assert np.hypot(np.abs(rim[:, 1]) - jet.position_m[1], rim[:, 2]).max() == pytest.approx(jet.diameter_m / 2, 1e-5)


def test_a_skid_is_drawn_down_to_its_contact_point():
    skidded = replace(FLYING_WING, wheels=(), skids=(Skid(name="foot", contact_m=(0.4, 0.3, -2.0), mirrored=True),))
    points = np.concatenate([arrays["POSITION"] for arrays, _ in primitives(Lofted(skidded))])
    lowest = points[points[:, 1] < -1.98]  # glTF's axes are right, up and aft
    assert lowest[:, 1].min() == pytest.approx(-2.0, abs=0.01)
    assert np.abs(lowest[:, 0]).mean() == pytest.approx(0.3, abs=0.01)
    assert lowest[:, 0].min() < 0 < lowest[:, 0].max()
