"""Legs are drawn only where a model has none, and reach from its wheels' contact points to its skin."""

import msgspec
import numpy as np
import pytest

from hingeline import Simulation, load, write_rig
from hingeline.common.geometry import transformed
from hingeline.gltf.read import read
from hingeline.rig.rig import Rig
from hingeline.scene.aircraft_visual import AircraftInfo, aircraft_visual
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved
from tests.support.cuts import area, first_hits


def loaded(tmp_path, triangles, **options):
    return load(saved(tmp_path / "plane.glb", Mesh=triangles), **AXES, **options)


@pytest.mark.parametrize(
    ("shape", "options", "tyres"),
    [
        (made.monoplane(), {}, [1, 1, 1]),
        (made.glider(), {}, [1, 1, 1]),
        (made.airliner(), {}, [2, 2, 2]),
        (made.airliner(), {"span": 60}, [2, 4, 4]),
    ],
)
def test_legs_reach_from_the_contacts_to_the_skin(tmp_path, shape, options, tyres):
    aircraft = loaded(tmp_path, shape, **options)
    (nose, main), legs = aircraft.description.wheels, aircraft.model.legs
    contacts = [nose.contact_m, np.multiply(main.contact_m, (1, -1, 1)), main.contact_m]
    assert np.array([leg.contact_m for leg in legs]) == pytest.approx(np.array(contacts))
    assert [leg.tyres for leg in legs] == tyres
    skin = transformed(Rig(read(tmp_path / "plane.glb")).airframe_triangles(), aircraft.model.drawing_from_model)
    tops = np.array([leg.top_m for leg in legs])
    ways = tops - contacts
    misses = np.minimum(*first_hits(skin, tops + np.array([0, 1e-6, 0]), ways / np.linalg.norm(ways, axis=1)[:, None]))
    assert misses == pytest.approx(0, abs=1e-3)
    assert all(2.5 * leg.radius_m < height for leg, height in zip(legs, ways[:, 2], strict=True))


def test_a_high_wing_has_its_legs_on_the_fuselage(tmp_path):
    _, left, right = loaded(tmp_path, made.monoplane(root=(2, 0, 1.5))).model.legs
    assert -0.6 < left.top_m[1] < 0 < right.top_m[1] < 0.6


@pytest.mark.parametrize("main_aft", [2.9, 4.4])
def test_a_wheel_that_was_moved_for_balance_is_not_doubled(tmp_path, main_aft):
    wheels = made.wheel((0.9, 0, -1.3)), made.paired(made.wheel((main_aft, 1.2, -1.3)))
    aircraft = loaded(tmp_path, made.monoplane(*wheels))
    assert aircraft.description.wheels[1].contact_m[0] < 3.5
    assert aircraft.model.legs == ()


def test_a_glider_with_its_own_wheel_and_a_stand_in_get_none(tmp_path):
    assert loaded(tmp_path, np.concatenate([made.glider(), made.wheel((2.3, 0, -0.52), 0.16)])).model.legs == ()
    assert loaded(tmp_path, made.fuselage()).model.legs == ()


def test_legs_are_not_written_into_the_model(tmp_path):
    path = saved(tmp_path / "plane.glb", Mesh=made.monoplane())
    write_rig(path, tmp_path / "cut.glb", cut=True, **AXES)
    rig = Rig(tmp_path / "cut.glb")
    assert not {part.kind for part in rig.parts} & {"gear", "wheel"}
    assert area(rig.airframe_triangles()) == pytest.approx(area(made.monoplane()))


def test_a_recording_that_lists_no_legs_still_opens(tmp_path):
    fields = msgspec.to_builtins(aircraft_visual(Simulation(loaded(tmp_path, made.monoplane()))).info)
    assert len(fields.pop("legs")) == 3
    assert msgspec.convert(fields, AircraftInfo).legs == ()


def test_gear_that_a_clip_lowers_is_not_doubled(shared):
    assert load(shared / "models" / "bluebell_b717").model.legs == ()
