import json
from importlib.resources import files

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

import hingeline
from hingeline.cli.main import app
from hingeline.common.errors import HingelineError
from hingeline.gltf.read import read
from tests.support.bare_models import saved
from tests.support.exports import assert_clips_agree, assert_same_rig, validator_errors
from tests.support.rigged_models import with_gear_clip
from tests.support.rigs import AILERON, FLAP, RUDDER, SPOILER, Model, both, complete


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.fixture
def plane(tmp_path):
    path = tmp_path / "plane.glb"
    path.write_bytes(complete().builder.glb())
    return path


def test_inspecting_the_output_gives_the_same_parts_from_extras(plane, tmp_path):
    said = run("rig", plane, "-o", tmp_path / "Out.GLB", "--clips")
    assert "14 moving parts, forward -Z, up +Y" in said
    assert "pitch, roll, yaw, flaps" in said
    before, after = (
        json.loads(run("inspect", path, "--json", "--controls", "roll=1,flaps=0.5"))["parts"]
        for path in (plane, tmp_path / "Out.GLB")
    )
    assert {part["source"] for part in after} == {"extras"}
    for key in ("name", "kind", "side", "min", "max", "value"):
        assert [part[key] for part in after] == [part[key] for part in before]


def test_a_model_need_not_fly_and_keeps_the_stated_axes(tmp_path):
    (tmp_path / "fin.glb").write_bytes(Model(RUDDER).builder.glb())
    assert "0 moving parts" in run(
        "rig", tmp_path / "fin.glb", "-o", tmp_path / "out.glb", "--forward", "x", "--up", "z"
    )
    rig = hingeline.Rig(tmp_path / "out.glb")
    assert (rig.forward, rig.up) == ("+X", "+Z")


@pytest.mark.parametrize("source", ["trainer", str(files("hingeline.aircraft") / "builtin" / "trainer.toml")])
def test_a_description_gives_its_lofted_mesh(source, tmp_path):
    run("rig", source, "-o", tmp_path / "out.glb", "--clips")
    rig = hingeline.Rig(tmp_path / "out.glb")
    assert {"aileron", "elevator", "rudder", "flap", "propeller", "wheel"} <= {part.kind for part in rig.parts}
    assert_clips_agree(rig, hingeline.Rig(tmp_path / "out.glb"), shares=(0.3,))
    assert validator_errors(tmp_path / "out.glb") == [{}]


def test_a_file_outside_the_folder_needs_leave(plane, tmp_path):
    document = read(plane)
    (tmp_path / "data.bin").write_bytes(document.buffers[0])
    document.json["buffers"][0]["uri"] = "../data.bin"
    (source := tmp_path / "inside" / "plane.gltf").parent.mkdir()
    source.write_text(json.dumps(document.json), encoding="utf-8")
    with pytest.raises(HingelineError, match="allow_outside=True"):
        run("rig", source, "-o", tmp_path / "out.glb")
    assert "14 moving parts" in run("rig", source, "-o", tmp_path / "out.glb", "--allow-outside")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plane.glb", "-o", "plane.glb"], "is an input"),
        ([".", "-o", "plane.glb"], "is an input"),
        (["plane.glb", "-o", "out.gltf"], "ends in .glb"),
        (["plane.glb", "-o", "nowhere/out.glb"], "does not exist"),
        (["plane.glb", "-o", "out.glb", "--up", "north"], "no axis"),
        (["trainr", "-o", "out.glb"], "trainer"),
        (["trainer", "-o", "out.glb", "--up", "+Z"], "Only a 3D model"),
    ],
)
def test_a_mistake_writes_nothing(plane, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    content = plane.read_bytes()
    with pytest.raises(HingelineError, match=message):
        run("rig", *arguments)
    assert (list(tmp_path.iterdir()), plane.read_bytes()) == ([plane], content)


OVERRIDES = """
skip = ["Spoiler_L", "Nozzle_Open"]
helpers = ["Cone"]

[[parts]]
name = "Aileron_R"
max = 12
reverse = true

[[clips]]
name = "Take 001"
role = "gear_extend"
"""


def test_overrides_and_split_meshes_are_written_in(tmp_path):
    model = with_gear_clip(name="Take 001")
    model.add("Aileron_R", AILERON)
    model.add("Elevons", both(FLAP))
    model.pair("Spoiler", SPOILER)
    (tmp_path / "plane.glb").write_bytes(model.builder.glb())
    (tmp_path / "plane.rig.toml").write_text(OVERRIDES, encoding="utf-8")
    assert hingeline.write_rig(tmp_path / "plane.glb", tmp_path / "out.glb", clips=True).warnings == ()
    source, copy = hingeline.Rig(tmp_path / "plane.glb"), hingeline.Rig(tmp_path / "out.glb")
    assert source.split_from
    assert not copy.split_from
    assert {"Take 001", "Spoiler_R"} <= copy.values.keys()
    assert_clips_agree(source, copy)
    assert_same_rig(source, copy)
    assert validator_errors(tmp_path / "out.glb") == [{}]
    with pytest.raises(HingelineError, match="is an input"):
        hingeline.write_rig(tmp_path / "plane.glb", tmp_path / "plane.glb")
    (warning,) = hingeline.write_rig(tmp_path / "out.glb", tmp_path / "plane.glb", force=True).warnings
    assert "plane.rig.toml will also overrule plane.glb" in warning


@pytest.fixture
def bare(tmp_path):
    """The trainer as one unnamed mesh."""
    return saved(
        tmp_path / "bare.glb",
        turn=np.eye(3),
        mesh=hingeline.Rig(hingeline.load("trainer").model.glb).airframe_triangles(),
    )


def test_a_cut_file_has_the_same_parts_and_flies_as_the_original(bare, tmp_path):
    output = tmp_path / "cut.glb"
    assert "Cut out of the mesh: flap_left, flap_right, aileron_left" in run("rig", bare, "-o", output, "--cut")
    before, after = hingeline.load(bare), hingeline.load(output)
    assert [part.name for part in after.parts] == [part.name for part in before.parts]
    assert {part.source for part in before.parts if part.nodes} == {"cut"}
    assert {part.source for part in after.parts if part.nodes} == {"extras"}
    surfaces = [
        replace(each, controls=tuple(replace(c, parts=()) for c in each.controls))
        for each in after.description.surfaces
    ]
    assert replace(after.description, name="bare", surfaces=tuple(surfaces)) == before.description
    assert "nothing to cut" in run("rig", output, "-o", tmp_path / "again.glb", "--cut")
    assert validator_errors(output) == [{}]


def test_the_engine_decides_what_is_cut_and_is_refused_without_cut(bare, tmp_path):
    assert "spoiler_left" in run("rig", bare, "-o", tmp_path / "glider.glb", "--cut", "--engine", "none")
    with pytest.raises(HingelineError, match=r"engine=\. Add cut=True"):
        hingeline.write_rig(bare, tmp_path / "other.glb", engine="none")
