"""Propellers are cut out of merged meshes, whole and on their shafts, and nothing else is."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hingeline import Simulation, load, write_rig
from hingeline.aircraft.file import builtin_description
from hingeline.common.geometry import rotate_points
from hingeline.loading.cutting import with_cut_controls
from hingeline.loft.mesh import AFT, Paint, revolve
from hingeline.rig.cutting.propellers import find_rotor
from hingeline.rig.rig import Rig
from tests.support import airframes as made
from tests.support.bare_models import AXES, WORLD_FROM_DRAWING, saved
from tests.support.cuts import area, cut, model_of
from tests.support.lofts import Lofted

TRAINER = builtin_description("trainer")
BLADE = made.panel((-0.02, 0.1, 0), 0.9, 0.05) * [1, 1, 25]


def turned_solid(*profile):
    mesh = revolve(np.zeros(3), AFT, profile, Paint.BODY, 12)
    triangles = mesh.points[mesh.triangles]
    return triangles[[area(each[None]) > 0 for each in triangles]]


COWLING = turned_solid((0.12, 0.15), (0.5, 0.5), (3.0, 0.5))
SPINNER = turned_solid((-0.3, 0.0), (-0.1, 0.15), (0.1, 0.15))


def blades(*angles_deg, blade=BLADE):
    return np.concatenate([rotate_points(blade, np.zeros(3), AFT, np.radians(a)) for a in angles_deg])


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(2, 6), st.floats(0, 360), st.floats(-6, 6), st.floats(-0.08, 0.08), st.floats(0.6, 1.5))
def test_the_shaft_is_found_from_a_rough_guess(count, phase_deg, tilt_deg, offset, size):
    rotor = np.concatenate([blades(*(phase_deg + np.arange(count) * 360 / count)), SPINNER])
    tilt = np.zeros(3), np.array([0, 1.0, 0]), np.radians(tilt_deg)
    hub = np.array([0, offset, -offset])
    found = find_rotor(size * rotate_points(np.concatenate([rotor, COWLING]), *tilt) + hub)
    assert found.chosen.tolist() == [True] * len(rotor) + [False] * len(COWLING)
    assert found.axis == pytest.approx(rotate_points(AFT, *tilt), abs=0.01)
    assert np.cross(found.hub - hub, found.axis) == pytest.approx(0, abs=0.002)


def test_a_spinner_that_holds_its_blades_parts_from_the_cowling_at_a_ring():
    nose = turned_solid((-0.3, 0.0), (-0.05, 0.15), (0.05, 0.15), (0.12, 0.15))
    blade = np.array([[(-0.05, 0.15, 0), (-0.03, 1, -0.06), (0.03, 1, 0.06)]])
    rotor = np.concatenate([blades(0, 120, 240, blade=blade), nose])
    found = find_rotor(np.concatenate([rotor, COWLING]))
    assert found.chosen[:3].all()
    assert not found.chosen[len(rotor) :].any()


@pytest.mark.parametrize(
    "thing",
    [
        SPINNER,
        blades(0),
        blades(0, 120),
        blades(0, 100, 200),
        turned_solid((0.0, 0.0), (0.0, 0.7), (0.1, 0.7)),
        np.concatenate([made.wheel((0, 0, -0.9)), blades(90)]),
        np.concatenate([blades(0, 180), [[BLADE[0, 0], COWLING[-1, 0], COWLING[-1, 1]]]]),
    ],
    ids=["no blades", "one", "one missing", "uneven", "a round cowl", "a wheel on its leg", "joined to the body"],
)
def test_what_is_in_doubt_stays(thing):
    assert find_rotor(np.concatenate([thing, COWLING])) is None


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"blades": 3, "tilt_deg": -4.0, "rotation": "anticlockwise"},
        {"blades": 4, "position_m": (0.9, 2.2, 0.9), "mirrored": True},
    ],
)
def test_a_lofted_propeller_comes_back_from_one_mesh(changes):
    engine = replace(TRAINER.engines[0], **changes)
    lofted = Lofted(description := replace(TRAINER, engines=(engine,)))
    rig = cut(model_of(lofted.triangles()[[area(each[None]) > 0 for each in lofted.triangles()]]), description)
    parts = [part for part in rig.parts if part.kind == "propeller"]
    assert [part.side for part in parts] == (["left", "right"] if engine.mirrored else ["centre"])
    for part in parts:
        name = engine.name + part.name.removeprefix("propeller")
        hub, axis = lofted.hinge(name)
        assert area(rig.part_triangles(part)) == pytest.approx(area(lofted.triangles(name)), rel=1e-4)
        assert part.hinge.axis == pytest.approx(axis, abs=0.01)
        assert np.cross(part.hinge.point - hub, axis) == pytest.approx(0, abs=0.002)


def test_the_saved_file_keeps_the_propeller_and_flies_the_same(tmp_path):
    path = saved(tmp_path / "plane.glb", Mesh=Lofted(TRAINER).triangles())
    (tmp_path / "cut").mkdir()
    write_rig(path, output := tmp_path / "cut" / "plane.glb", cut=True, **AXES)
    [propeller] = (part for part in Rig(output).parts if part.kind == "propeller")
    assert propeller.hinge.axis @ WORLD_FROM_DRAWING == pytest.approx([-1, 0, 0], abs=0.05)

    original, again = load(path, **AXES), load(output)
    assert [part.kind for part in again.parts].count("propeller") == 1
    assert again.description.engines == original.description.engines
    rig = Rig(output)
    assert with_cut_controls(rig, again.description, again.model.drawing_from_model) is rig

    still = type(original)(original.description, tuple(part for part in original.parts if part.kind != "propeller"))
    ends = []
    for aircraft in (original, still):
        sim = Simulation(aircraft)
        sim.reset(altitude=300)
        sim.controls.roll[:], sim.controls.throttle[:] = 0.2, 1.0
        sim.step(240)
        ends.append(sim.state.position_ned.tolist())
    assert ends[0] == ends[1]


@pytest.mark.parametrize(("name", "count"), [("fam_p40", 1), ("inav_vtail", 1), ("addmix_cessna172", 0)])
def test_other_authors_propellers(shared, name, count):
    assert [part.kind for part in load(shared / "models" / name).parts].count("propeller") == count
