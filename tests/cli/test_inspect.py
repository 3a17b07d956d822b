import json
import os
import subprocess
import sys

import pytest
from pytest import approx
from typer.testing import CliRunner

from hingeline.cli.main import app
from hingeline.common.errors import HingelineError
from hingeline.gltf.build import Builder
from tests.support.gltf_files import as_gltf
from tests.support.rigs import AILERON, FLAP, PROPELLER, Model, both, complete


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    model = complete()
    model.add("[red]FlapTrack\x1b[2J", FLAP)
    path = tmp_path_factory.mktemp("inspect") / "plane.glb"
    path.write_bytes(model.builder.glb())
    return path


def inspect(*arguments):
    result = CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False, env={"COLUMNS": "160"})
    assert result.exit_code == 0
    return result.stdout


def test_the_json_settles_the_controls(path):
    found = json.loads(inspect(path, "--json", "--controls", "roll=1, Flaps=0.5"))
    parts = {part["name"]: part for part in found["parts"]}
    assert (found["forward"], found["up"], found["bounds"][1][0]) == ("-Z", "+Y", 5)
    assert parts["Flap_L"]["value"] == 20
    expected = {
        "kind": "aileron",
        "side": "right",
        "source": "name",
        "nodes": [3],
        "unit": "deg",
        "min": -25,
        "value": -25,
    }
    assert expected.items() <= parts["Aileron_R"].items()
    assert parts["Aileron_R"]["hinge"]["axis"] == approx([1, 0, 0], abs=1e-9)
    assert found["skipped"][0]["why"].startswith("fixed")


def test_the_table_shows_names_as_text(path):
    shown = inspect(path, "--controls", "yaw=-1", "--forward", "-z", "--up", "y")
    assert next(line for line in shown.splitlines() if line.startswith("Rudder")).split()[1:7] == [
        "rudder",
        "centre",
        "-30",
        "to",
        "30°",
        "-30°",
    ]
    assert "[red]FlapTrack?[2J" in shown


def parts_of(*arguments):
    return {part["name"]: part for part in json.loads(inspect(*arguments, "--json"))["parts"]}


def test_names_extras_and_some_nodes_can_be_left_out(tmp_path):
    model = Model()
    model.rigged("Aileron")
    model.pair("Flap", FLAP)
    (path := tmp_path / "plane.glb").write_bytes(model.builder.glb())
    assert list(parts_of(path, "--no-names")) == ["Aileron"]
    assert parts_of(path, "--no-extras")["Aileron"]["source"] == "name"
    assert list(parts_of(path, "--skip", "*_l", "--skip", "aileron")) == ["Flap_R"]
    assert "no node is named 'flap'" in inspect(path, "--skip", "flap")


def test_a_split_mesh_is_listed_by_the_files_own_node_and_can_be_overruled(tmp_path):
    model = Model()
    node = model.add("Ailerons", both(AILERON))
    (path := tmp_path / "plane.glb").write_bytes(model.builder.glb())
    (own := tmp_path / "own.toml").write_text('[[parts]]\nname = "Ailerons_left"\nmax = 9', encoding="utf-8")
    parts = parts_of(path, "--overrides", own, "--controls", "roll=1").values()
    assert [(part["nodes"], part["split"], part["value"]) for part in parts] == [([node], True, -25), ([node], True, 9)]
    assert "Overruled by" in inspect(path, "--overrides", own)


def test_a_file_outside_the_models_folder_is_read_only_if_allowed(tmp_path):
    builder = complete().builder
    (tmp_path / "data.bin").write_bytes(builder.binary)
    (tmp_path / "model").mkdir()
    (path := tmp_path / "model/plane.gltf").write_bytes(as_gltf(builder, "../data.bin"))
    with pytest.raises(HingelineError, match="outside"):
        inspect(path)
    assert "Rudder" in parts_of(path, "--allow-outside")


def test_one_object_with_no_name_is_not_quoted(tmp_path):
    (tmp_path / "plane.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n")
    assert "one object, and only" in " ".join(inspect(tmp_path / "plane.obj").split())


def test_an_empty_scene_can_be_inspected(tmp_path):
    (tmp_path / "empty.glb").write_bytes(Builder().glb())
    assert "No moving parts" in inspect(tmp_path / "empty.glb")


@pytest.mark.parametrize(
    ("objects", "said"),
    [
        ({}, ["No moving parts: the whole model is one object, 'Airframe'", "press P", "cuts the controls"]),
        ({"Cube.001": FLAP}, ["no object or bone is named like a surface", "'Cube.001'", "in plane.rig.toml"]),
        ({"Flap_Track": FLAP}, ["No moving parts: all that was named like one was skipped"]),
        ({"Propeller": PROPELLER}, ["No control surfaces:", "spins"]),
        ({"Aileron": AILERON}, ["No surface was found for pitch or yaw", "can be flown as it is"]),
    ],
)
def test_it_says_why_surfaces_are_missing_and_what_to_do(objects, said, tmp_path):
    model = Model()
    for name, shape in objects.items():
        model.add(name, shape)
    (path := tmp_path / "plane.glb").write_bytes(model.builder.glb())
    shown = " ".join(inspect(path).split())
    assert [words for words in said if words not in shown] == []


def test_the_model_is_not_blamed_for_what_is_there_or_was_switched_off(path):
    assert "No " not in inspect(path)
    assert "No moving parts are left by --no-names" in inspect(path, "--no-names")


def test_a_built_in_aircraft_can_be_inspected():
    assert {"elevon", "canard", "nozzle_petal"} <= {part["kind"] for part in parts_of("delta").values()}
    with pytest.raises(HingelineError, match="Did you mean 'delta'"):
        inspect("detla")


def test_an_ascii_console_gets_degrees_in_words(path):
    command, ascii_only = [sys.executable, "-m", "hingeline", "inspect", path], {"PYTHONIOENCODING": "ascii"}
    assert b"-25 to 25 deg" in subprocess.run(command, capture_output=True, env=os.environ | ascii_only).stdout


@pytest.mark.parametrize(
    ("controls", "complaint"), [("roll", "a name and a number"), ("flap=1", "'flaps'"), ("flaps=40", "from 0 to 1")]
)
def test_bad_controls_are_refused(path, controls, complaint):
    with pytest.raises(HingelineError, match=complaint):
        inspect(path, "--controls", controls)


def test_inspect_loads_no_compiler(path):
    command = [sys.executable, "-X", "importtime", "-m", "hingeline", "inspect", path]
    imports = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"hingeline.rig.rig" in imports
    assert b"llvmlite" not in imports
