import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hingeline import HingelineError, Rig
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.read import read_bytes
from hingeline.gltf.transforms import compose
from hingeline.shape.frame import axis_vector
from tests.support.rigs import AFT, ORIENTATIONS, RIGHT, UP, complete, quaternion


@pytest.fixture(scope="module")
def plain():
    return complete().rig()


@given(turn=st.sampled_from(ORIENTATIONS), power=st.floats(-4, 4), shift=st.tuples(*[st.floats(-100, 100)] * 3))
@pytest.mark.slow
def test_turning_scaling_or_shifting_a_model_changes_none_of_its_parts(plain, turn, power, shift):
    scale, placing = 10**power, np.eye(4)
    placing[:3, :3], placing[:3, 3] = scale * turn, scale * np.array(shift)
    rig = complete(placing).rig()
    assert axis_vector(rig.forward) == approx(turn @ axis_vector(plain.forward))
    assert axis_vector(rig.up) == approx(turn @ axis_vector(plain.up))
    assert len(plain.parts) == 14
    for before, after in zip(plain.parts, rig.parts, strict=True):
        assert (after.name, after.kind, after.side, after.nodes) == (
            before.name,
            before.kind,
            before.side,
            before.nodes,
        )
        assert after.hinge.axis == approx(turn @ before.hinge.axis, abs=1e-6)
        assert np.array(after.hinge.point) / scale == approx(turn @ before.hinge.point + shift, abs=1e-5)


@pytest.mark.parametrize(("axis", "degrees"), [(RIGHT, 14), (RIGHT, -14), (UP, 4), (UP, 20), (AFT, 15)])
def test_a_model_saved_on_its_tail_or_in_a_turn_keeps_its_axes_sides_and_hinges(plain, axis, degrees):
    placing = compose([3.0, 0.0, 0.0], quaternion(axis, degrees), np.ones(3))
    rig = complete(placing).rig()
    assert (rig.forward, rig.up) == (plain.forward, plain.up)
    for before, after in zip(plain.parts, rig.parts, strict=True):
        assert (after.name, after.kind, after.side) == (before.name, before.kind, before.side)
        assert after.hinge.axis @ placing[:3, :3] @ before.hinge.axis > np.cos(np.radians(2))


def test_the_example_poses_a_model_without_a_simulation(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/rig_any_engine.py"), run_name="__main__")
    last = capsys.readouterr().out.splitlines()
    assert any("ileron" in line and "quaternion" in line for line in last)


def test_the_manuals_python_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/mixing.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plane.glb").write_bytes(complete().builder.glb())
    (tmp_path / "page.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), encoding="utf-8")
    assert np.isfinite(runpy.run_path(str(tmp_path / "page.py"))["sim"].controls.part_override).any()


def test_the_first_update_jumps_and_later_ones_keep_to_the_rate():
    rig = complete().rig()
    assert rig.update(0.01, flaps=1)["Flap_L"] == approx(40)
    assert rig.update(0.5, flaps=0)["Flap_L"] == approx(35)
    assert rig.update(0.5)["Flap_L"] == approx(30)
    assert rig.update()["Flap_L"] == rig.values["Flap_L"] == 0


def test_inputs_are_held_to_their_ranges(plain):
    assert plain.update(roll=7, alpha_deg=12)["Aileron_L"] == approx(25)
    assert plain.values["Slat_L"] == approx(14)


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [({"rol": 1}, "Did you mean 'roll'"), ({"roll": float("nan")}, "finite"), ({"dt": -1}, "zero or more")],
)
def test_bad_inputs_are_refused(plain, inputs, complaint):
    with pytest.raises(HingelineError, match=complaint):
        plain.update(**inputs)


NAMES = ["Aileron", "Flap", "Rudder", "Airbrake", "Wheel", "Prop", "Canard", "Slat", "Body"]
CORNERS = st.lists(st.sampled_from([0.0, 0.0, 1.0, -1.0, 3.0, 1e-9, 1e9]), min_size=18, max_size=18)


@given(st.lists(st.tuples(st.sampled_from(NAMES), CORNERS, st.sampled_from([0, 1, 1, -1]), st.booleans()), max_size=5))
def test_degenerate_shapes_give_finite_parts(meshes):
    builder = Builder()
    for name, corners, scale, is_rigged in meshes:
        extras = {"ctrl_type": "rotation"} if is_rigged else None
        builder.node(name, mesh=builder.mesh(PrimitiveData(corners)), scale=[1, scale, 1], extras=extras)
    rig = Rig(read_bytes(builder.glb(), "odd.glb"))
    rig.update(0.1, roll=1, flaps=1, airbrake=1, rolling_speed=1)
    assert all(np.linalg.norm(each.hinge.axis) == approx(1) for each in rig.parts)
    assert all(np.isfinite(matrix).all() for matrix in rig.node_transforms().values())


def test_other_authors_models_have_their_axes_surfaces_and_helpers(shared):
    for model in json.loads((shared / "models/manifest.json").read_text(encoding="utf-8"))["models"]:
        if model["gltf_version"] == "2.0" and not model["name"].startswith("derived"):
            rig = Rig(shared / "models" / model["file"])
            sides = {node: each.side for each in rig.parts for node in each.nodes}
            sides |= dict.fromkeys(rig.split_from.values(), "centre")
            assert (rig.forward, rig.up) == (model["nose"], model["up"]), model["name"]
            assert all(sides.get(each["node"]) == each["side"] for each in model["parts"]), model["name"]
            assert {each["node"] for each in model["helper_meshes"]} <= set(rig.helpers), model["name"]
